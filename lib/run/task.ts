import { collectAfter } from '../base/garbage.ts';
import { sizeOf, type PageBatch } from '../page/read.ts';
import type { Stage } from '../stages/stage.ts';
import { Passes, type ChainSettings, type NamedChain } from './pass.ts';

/** A chain's task on a worker thread. This is a file of its own so that only the worker's bundle has every stage. */
export default async function ([named, settings]: [NamedChain, ChainSettings]): Promise<Passes['run']> {
  const chain = named.map(async ({ name, options }) => {
    const module = (await import(`../stages/${name}/stage.ts`)) as { default: Stage };
    return { stage: module.default, options };
  });
  const { run } = await Passes.open(await Promise.all(chain), settings);
  if (!settings.isApart) return run;
  return async (job) => {
    const size = sizeOf(job as PageBatch);
    const result = await run(job);
    // Sending the result makes further copies of it.
    await collectAfter(size);
    return result;
  };
}
