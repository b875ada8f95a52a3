import type { Stage } from '../stages/stage.ts';
import { chainTask, type ChainSettings, type ChainTask, type NamedChain } from './chain.ts';

/** A chain's task on a worker thread. This is a file of its own so that only the worker's bundle has every stage. */
export default async function ([named, settings]: [NamedChain, ChainSettings]): Promise<ChainTask> {
  const chain = named.map(async ({ name, options }) => {
    const module = (await import(`../stages/${name}/stage.ts`)) as { default: Stage };
    return { stage: module.default, options };
  });
  return chainTask(await Promise.all(chain), settings);
}
