/** What all of a user's processes share about hosts. The rules that use it are in pace.ts and robots.ts. */
import { isPostgres } from '../../store/address.ts';
import type { HostState } from './pace.ts';

export interface StoredRobots {
  /** Empty for a site that has none. */
  text: string;
  ageMs: number;
}

export type Change<Result> = (state: HostState, now: number, groups: HostState[]) => Result;

/** Hosts are named by `hostKey`. Every `now` is the store's own clock, in milliseconds since 1970. */
export interface HostStore {
  /**
   * Lets `change` edit a host's state in place, and those of `groups`, with no other process in between, and gives what
   * it returns. A state that is not known starts as `{}`. One process's updates take effect in the order of the calls.
   */
  update<Result>(host: string, change: Change<Result>, groups?: string[]): Promise<Result>;
  /** Nothing older than `ROBOTS_LIFETIME_MS`. */
  readRobots(origin: string): Promise<StoredRobots | undefined>;
  writeRobots(origin: string, host: string, text: string): Promise<void>;
  /** Gives whether there was any. */
  forgetRobots(host: string): Promise<boolean>;
  /** Up to `limit` hosts that have a state or a robots.txt, by name, from the first after `after`. */
  list(after: string, limit: number): Promise<StoredHost[]>;
  close(): Promise<void>;
}

export interface StoredHost {
  host: string;
  /** A `HostState` as JSON. */
  state: string;
  robotsFetchedAt: number | null;
  now: number;
}

/** The workers of a frontier in PostgreSQL keep their hosts there too, unless they name another server for them. */
export function stateDirFor(frontier: string | undefined, stateDir: string | undefined): string | undefined {
  return isPostgres(frontier) && !isPostgres(stateDir) ? frontier : stateDir;
}
