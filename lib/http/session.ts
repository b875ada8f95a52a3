/** One set of cookies, caps and connections, shared by the doors of several calls. */
import { FailureError } from '../records/failures.ts';
import { createDoor, type DoorSettings, type SessionParts } from './door.ts';
import { Scheduler } from './hosts/scheduler.ts';
import { openStore } from './hosts/open.ts';
import { type DoorOptions } from './options.ts';
import { accountOf } from './rules/account.ts';
import type { Cookies } from './rules/cookies.ts';
import { Identity } from './rules/identity.ts';
import { Caps } from './rules/limits.ts';
import { openLog } from './rules/log.ts';
import type { Door } from './types.ts';
import { Connections } from './wire/pool.ts';

/** When `--for` is up, requests in flight have this long to finish. */
const GRACE_MS = 2000;

export interface Session {
  /** A door for one call. Aborting or closing it leaves the session open. */
  door(settings?: DoorSettings): Door;
  /** Closes its doors too. */
  close(): Promise<void>;
}

/** Sessions that are given one `jar` share their cookies. `signal` aborts every door. */
export async function openSession(options: DoorOptions & { jar?: Cookies } = {}): Promise<Session> {
  options.signal?.throwIfAborted();
  const identity = new Identity(options, options.jar);
  const account = accountOf(options, identity, (): Door =>
    createDoor({ ...parts, account: undefined }, { signal: ended.signal }, () => {}),
  );
  const ended = new AbortController();
  await identity.load();
  const { warc, log: logPath } = options;
  const archive = warc ? await (await import('./warc/write.ts')).openArchive(warc) : undefined;
  await using opened = new AsyncDisposableStack();
  const log = opened.use(logPath ? await openLog(logPath, identity.userAgent, options) : undefined);
  const connections = new Connections(options);
  const store = opened.adopt(await openStore(options), (store) => store.close());
  const caps = opened.use(new Caps(options));
  const scheduler = opened.use(
    new Scheduler(store, caps, (name) => connections.connector.dns.lookUp(name), options),
  );
  const breakOff = (why: string): void =>
    connections.destroy(new FailureError('capped', `broken off: ${why}`));
  caps.onReached = () => {
    scheduler.dismissCapped();
    if (caps.isTimeUp) setTimeout(breakOff, GRACE_MS, 'the limit of --for was reached').unref();
  };

  const parts: SessionParts = {
    options,
    account,
    identity,
    caps,
    scheduler,
    store,
    connections,
    log,
    archive,
  };
  const doors = new Set<Door>();
  const resources = opened.move();
  let closing: Promise<void> | undefined;
  async function close(): Promise<void> {
    ended.abort(new Error('the session is closed'));
    await Promise.all(doors.values().map((door) => door.close()));
    breakOff('the run was stopped');
    await resources.disposeAsync();
    identity.save();
  }
  return {
    door(settings = {}) {
      if (closing) throw new Error('the session is closed');
      const door = createDoor(parts, settings, () => doors.delete(door));
      doors.add(door);
      return door;
    },
    close: () => (closing ??= close()),
  };
}

/** A door with a session of its own, which closes with it. */
export async function openDoor(options?: Parameters<typeof openSession>[0]): Promise<Door> {
  const session = await openSession(options);
  return { ...session.door(), close: () => session.close() };
}
