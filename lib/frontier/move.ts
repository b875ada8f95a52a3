/** Moves a local frontier to PostgreSQL, so that a crawl can go on there with the same output files. */
import { existsSync } from 'node:fs';
import { InputError, UsageError } from '../base/errors.ts';
import { stateDirOf } from '../http/options.ts';
import type { HostState } from '../http/hosts/pace.ts';
import { openStore } from '../http/hosts/open.ts';
import { stateServer } from '../store/address.ts';
import { MOVED, openFile } from './open.ts';
import { outPathOf, outSettingName } from './out-name.ts';
import { statusOf } from './plumbing.ts';
import { PostgresFrontier } from './postgres/store.ts';
import { chunksOf, skippedEntryOf } from './skipped.ts';
import type { SqliteFrontier } from './sqlite/store.ts';
import { STATES, type Row, type Setting } from './store.ts';

const HOSTS_BATCH = 1000;

export interface MoveOptions {
  /** Where the crawl has kept its hosts' state so far. */
  stateDir?: string;
  signal?: AbortSignal;
}

/** Returns the number of URLs. */
export async function moveFrontier(
  path: string,
  url: string,
  { stateDir, signal }: MoveOptions = {},
): Promise<number> {
  const server = stateServer(url);
  if (!server || stateServer(path))
    throw new UsageError('move goes from a file to postgres://USER@HOST/NAME');
  const source = await openFile(path);
  const mark = (value: string): Promise<number> => source.commit({ setting: { name: MOVED, value } });
  let target: PostgresFrontier | undefined;
  try {
    await source.beginRun();
    const moved = await source.setting(MOVED);
    if (moved?.startsWith('has moved')) throw new InputError(`the frontier ${JSON.stringify(path)} ${moved}`);
    const settings = outSettings(source, path, url);
    target = (await PostgresFrontier.open(server, { create: true, signal }))!;

    if ((await statusOf(target)).total > 0)
      throw new InputError(`the frontier ${JSON.stringify(server.name)} is not empty`);
    if (!stateServer(stateDir)) await copyWaitingHosts(stateDirOf({ stateDir }), url);

    await mark(`was being moved to ${server.name}; carry on there, or if that is empty, move it again`);
    try {
      for await (const { links } of chunksOf(source))
        await target.commit({ skipped: links.map(skippedEntryOf) });
      await target.load(() => rowsOf(source, signal), settings, source.ledger);
    } catch (error) {
      if ((await statusOf(target)).total === 0) await mark('');
      throw error;
    }
    await mark(`has moved to ${server.name}`);
    return (await statusOf(target)).total;
  } finally {
    await target?.close();
    await source.close();
  }
}

async function* rowsOf(source: SqliteFrontier, signal?: AbortSignal): AsyncGenerator<Row[]> {
  for await (const rows of source.list(STATES)) {
    signal?.throwIfAborted();
    yield rows;
  }
}

/** The scope, and what the frontier has noted of the output files that still exist, under the names that they have at `url`. */
function outSettings(source: SqliteFrontier, path: string, url: string): Setting[] {
  return source.settings().flatMap(({ name, value }) => {
    if (name === 'scope') return { name, value };
    const outPath = outPathOf(name, path);
    return outPath && existsSync(outPath) ? { name: outSettingName(outPath, url), value } : [];
  });
}

/** A host that is stopped, has asked us to wait, or was asked a moment ago, is not asked any sooner for the move. */
async function copyWaitingHosts(folder: string, url: string): Promise<void> {
  const from = await openStore({ stateDir: folder });
  const to = await openStore({ stateDir: url });
  try {
    for (
      let after = '', hosts;
      (hosts = await from.list(after, HOSTS_BATCH)).length > 0;
      after = hosts.at(-1)!.host
    ) {
      for (const { host, state: json, now: localNow } of hosts) {
        const state = JSON.parse(json) as HostState;
        const { lastStart = 0, delay = 0, slowdown = 0, notBefore = 0, stoppedUntil = 0 } = state;
        if (Math.max(lastStart + Math.max(delay, slowdown), notBefore, stoppedUntil) <= localNow) continue;
        await to.update(host, (shared, now) => {
          for (const field of ['lastStart', 'notBefore', 'stoppedUntil'] as const)
            if (state[field]) shared[field] = Math.max(shared[field] ?? 0, state[field] - localNow + now);
          shared.slowdown ??= state.slowdown;
          shared.reason ??= state.reason;
        });
      }
    }
  } finally {
    await Promise.all([from.close(), to.close()]);
  }
}
