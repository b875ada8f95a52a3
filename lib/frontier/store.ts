/** What a frontier's storage must do. It holds no policy, so that the loop is written once for every store. */
import type { Failure, Validators } from '../records/types.ts';

/**
 * `taken` is handed out. `alias` is another name of a page that is done. `retryable` has failed and is due for a
 * later run. `dropped` was not returned by a pipeline.
 */
export const STATES = ['todo', 'taken', 'done', 'alias', 'retryable', 'failed', 'dropped'] as const;
export type State = (typeof STATES)[number];

/** A link record, ready to be stored. */
export interface Entry {
  /** 24 hexadecimal digits, from the URL's key and the layer. */
  key: string;
  host: string;
  depth: number;
  /** JSON. */
  record: string;
}

/** What the last attempts found. */
export interface Note {
  error?: Failure;
  status?: number;
  /** Runs that have tried it and failed. */
  tries?: number;
  final_url?: string;
  validators?: Validators;
  /** Of the content last written. */
  digest?: string;
}

export interface Row extends Entry {
  id: number;
  state: State;
  /** For an alias, the row under which its page was written. */
  sameAs: number | null;
  /** JSON of a Note. */
  note: string | null;
}

export interface Update extends Pick<Row, 'key' | 'state' | 'sameAs' | 'note'> {
  /** Milliseconds since 1970: when a page was visited, or from when a retryable one is due. */
  time: number | null;
}

/** Applied in this order, in one transaction. */
export interface Changes {
  /** A key that is there is left as it is, except that a todo row takes a lesser depth and its record. */
  entries?: readonly Entry[];
  /** Rows that are `done` or `alias` are left as they are. */
  updates?: readonly Update[];
  setting?: { name: string; value: string };
}

export interface Demand {
  host: string;
  count: number;
  /** The least depth among the host's rows that the caller holds. */
  heldDepth?: number;
}

/** Rows to make todo again. */
export interface Requeue {
  state: State;
  /** Only those whose time has come by then: for `taken`, the end of the lease. */
  until?: number;
  /** Only failures with this code. */
  code?: string;
}

export interface FrontierStore {
  /** Until `close`, rows taken without a lease are this process's, and todo again as soon as it dies. */
  beginRun(): Promise<void>;
  /** Returns the number of new rows. */
  commit(changes: Changes): Promise<number>;
  /** In order, the hosts after `after` that have todo rows. */
  hostsWithWork(after: string, limit: number): Promise<string[]>;
  /**
   * Marks as taken, for each demand, the host's first todo rows by depth and age. None is more than one level deeper
   * than the shallowest that is held or todo, so every row has its true depth before it is handed out.
   */
  take(demands: readonly Demand[], leaseEnd?: number): Promise<Row[]>;
  find(keys: readonly string[]): Promise<Row[]>;
  /** Returns the number of rows. */
  requeue(which: Requeue): Promise<number>;
  counts(): Promise<Record<State, number>>;
  /** In batches, oldest first. */
  list(states: readonly State[]): AsyncIterable<Row[]>;
  setting(name: string): Promise<string | undefined>;
  /** Makes every row todo, as if it had never been tried, and forgets the settings. */
  reset(): Promise<void>;
  /** Forgets everything. */
  clear(): Promise<void>;
  close(): Promise<void>;
}
