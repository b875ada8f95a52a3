import { closeSync, openSync, rmSync, statSync } from 'node:fs';
import { codeOf, InputError, reasonOf } from '../base/errors.ts';

export type Unlock = () => void;

/**
 * Takes `PATH.lock`, or returns undefined if another process holds it. The lock is the kernel's, so it dies with
 * its owner; Node can take one only through SQLite.
 */
export async function tryLock(path: string, waitMs = 0): Promise<Unlock | undefined> {
  const { default: Connection } = await import('better-sqlite3');
  const lockPath = `${path}.lock`;
  const identity = (): number | undefined => statSync(lockPath, { throwIfNoEntry: false })?.ino;
  for (;;) {
    let holder;
    try {
      // Closing a file drops this process's locks on it, so one that exists is left to SQLite.
      if (identity() === undefined) closeSync(openSync(lockPath, 'a'));
      const opened = identity();
      const locked = (holder = new Connection(lockPath, { timeout: waitMs }));
      locked.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
      if (opened !== undefined && identity() === opened) {
        return () => {
          rmSync(lockPath, { force: true });
          locked.close();
        };
      }
      // The last owner removed the file while this process waited for it.
      locked.close();
    } catch (error) {
      holder?.close();
      if (codeOf(error) === 'SQLITE_BUSY') return undefined;
      throw new InputError(`cannot write beside ${JSON.stringify(path)}: ${reasonOf(error)}`);
    }
  }
}

const MAX_POLL_MS = 200;

/** Takes `PATH.lock` when it is free. Unlike `waitMs`, this lets the process go on with other work. */
export async function waitForLock(path: string, signal?: AbortSignal): Promise<Unlock> {
  for (let pollMs = 1; ; pollMs = Math.min(1.5 * pollMs, MAX_POLL_MS)) {
    const unlock = await tryLock(path);
    if (unlock) return unlock;
    await new Promise((resolve) => setTimeout(resolve, pollMs));
    signal?.throwIfAborted();
  }
}
