import { existsSync, realpathSync } from 'node:fs';
import { InputError } from '../errors.ts';
import { SqliteFrontier } from './sqlite-store.ts';
import type { FrontierStore } from './store.ts';

/** Opens the frontier at `location` for the length of `work`. Without a location it is a temporary one. */
export async function withFrontier<Result>(
  location: string | undefined,
  { create }: { create: boolean },
  work: (store: FrontierStore) => Promise<Result>,
): Promise<Result> {
  let path = location ?? '';
  // Every name of the file must lead to one lock.
  if (existsSync(path)) path = realpathSync(path);
  else if (!create)
    throw new InputError(`no frontier at ${JSON.stringify(location)}; frontier add makes one`);
  const store = await SqliteFrontier.open(path);
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}
