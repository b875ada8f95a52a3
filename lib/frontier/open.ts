import { existsSync, realpathSync } from 'node:fs';
import { InputError } from '../base/errors.ts';
import { stateServer } from '../store/address.ts';
import { SqliteFrontier } from './sqlite/store.ts';
import type { FrontierStore, OpenOptions } from './store.ts';

/** The setting of a local frontier that says where it has gone. */
export const MOVED = 'moved';

/** Opens the frontier at `location` for the length of `work`. Without a location it is a temporary one. */
export async function withFrontier<Result>(
  location: string | undefined,
  options: OpenOptions,
  work: (store: FrontierStore) => Promise<Result>,
): Promise<Result> {
  const server = stateServer(location);
  const store = server
    ? ((await (await import('./postgres/store.ts')).PostgresFrontier.open(server, options)) ??
      absent(server.name))
    : await openFile(location ?? '', options);
  try {
    // A run from the old state would cut the output back to where it was at the move.
    const moved = await store.setting(MOVED);
    if (moved) throw new InputError(`the frontier ${JSON.stringify(location)} ${moved}`);
    return await work(store);
  } finally {
    await store.close();
  }
}

export function openFile(path: string, { create, isRun }: OpenOptions = {}): Promise<SqliteFrontier> {
  // Every name of the file must lead to one lock.
  if (existsSync(path)) return SqliteFrontier.open(realpathSync(path), isRun);
  return create ? SqliteFrontier.open(path) : absent(path);
}

function absent(name: string): never {
  throw new InputError(`no frontier at ${JSON.stringify(name)}; frontier add makes one`);
}
