/** What a frontier's storage must do. It holds no policy, so that the loop is written once for every store. */
import type { Failure, Validators } from '../records/types.ts';

/**
 * `taken` is handed out. `alias` is another name of a page that is done. `retryable` has failed and is due for a
 * later run. `dropped` was not returned by a pipeline.
 */
export const STATES = ['todo', 'taken', 'done', 'alias', 'retryable', 'failed', 'dropped'] as const;
export type State = (typeof STATES)[number];

export function isFinished(row: { state: State } | undefined): boolean {
  return row?.state === 'done' || row?.state === 'alias';
}

/** A link record, ready to be stored. */
export interface Entry {
  /** Hexadecimal digits, from the URL's key and the layer. */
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
  /** Runs that have found it redirected for the time being. */
  redirects?: number;
  /** Of the content last written. */
  digest?: string;
}

export interface Row extends Entry {
  id: number;
  state: State;
  /** Milliseconds since 1970: when a page was visited, from when a retryable one is due, or when a lease ends. */
  time: number | null;
  /** For an alias, the row under which its page was written. */
  sameAs: number | null;
  /** JSON of a Note. */
  note: string | null;
  /** From when a row that is done, an alias or failed is asked for again, because its answer was a passing one. */
  due: number | null;
  /** How far runs that died have cast suspicion on it: see suspects.ts. */
  deaths: number;
}

/** Without `due` or `deaths` it clears them. Without `record` it keeps the row's. */
export interface Update
  extends
    Pick<Row, 'key' | 'state' | 'time' | 'sameAs' | 'note'>,
    Partial<Pick<Row, 'due' | 'deaths' | 'record'>> {
  /** Applies also to an alias of this row. */
  owner?: number;
}

export interface Setting {
  name: string;
  value: string;
}

/** Applied in this order, in one transaction. */
export interface Changes {
  /** A key that is there is left as it is, except that a todo row that was never written takes a lesser depth and its record. */
  entries?: readonly Entry[];
  /** At most one for each key. Rows that are `done` or `alias` are left as they are. */
  updates?: readonly Update[];
  setting?: Setting;
  /** If one of these keys is `done` or `alias` by now, nothing is applied and `Overtaken` is thrown. */
  unfinished?: readonly string[];
  /** Not even a power cut may undo it. */
  isDurable?: boolean;
}

/** Another process has finished a page first. */
export class Overtaken extends Error {}

export interface Demand {
  host: string;
  count: number;
  /** The least depth among the host's rows that the caller holds. */
  heldDepth?: number;
  /** Take nothing if another run holds rows of the host. */
  skipIfHeldByOthers?: boolean;
}

/** The runs that share a frontier, and their work. */
export interface WorkerStats {
  workers: number;
  todo: number;
  /** Rows that the runs have taken. */
  held: number;
}

/** Gathers entries, unseen by others, to add them faster than `commit` would. */
export interface Bulk {
  stage(entries: readonly Entry[]): void;
  /** Returns the number of new rows. */
  flush(): number;
}

/** Rows to make todo again. Of the aliases, only those that redirect: the others are their owners' pages. */
export interface Requeue {
  /** `due` stands for the rows that have that time, in any state. */
  state: State | 'due';
  /** Only those whose time has come by then: for `taken`, the end of the lease. */
  until?: number;
  /** Only failures with this code. */
  code?: string;
}

export interface OpenOptions {
  create?: boolean;
  /** `beginRun` follows. */
  isRun?: boolean;
  /** Ends the wait for a server that is down. */
  signal?: AbortSignal;
}

/** Times are given by the caller's clock; a store on another machine converts them to its own. */
export interface FrontierStore {
  /** Until `close`, rows taken with no end to their lease are this process's, and todo again, with `deaths` of at least 1, as soon as it dies. */
  beginRun(): Promise<void>;
  /** Only a store that several runs can share has this. */
  workerStats?(): Promise<WorkerStats>;
  /** Returns the number of new rows. */
  commit(changes: Changes): Promise<number>;
  bulk?(): Bulk;
  /** In order, the hosts after `after` that have todo rows. */
  hostsWithWork(after: string, limit: number): Promise<string[]>;
  /**
   * Marks as taken, for each demand, the host's first todo rows by depth and age. None is more than one level deeper
   * than the shallowest that is todo or held by any run, so every row has its true depth before it is handed out.
   */
  take(demands: readonly Demand[], leaseEnd?: number): Promise<Row[]>;
  find(keys: readonly string[]): Promise<Row[]>;
  /** Only for a row that is taken. */
  setDeaths(key: string, deaths: number): Promise<void>;
  /** Returns the number of rows. */
  requeue(which: Requeue): Promise<number>;
  counts(): Promise<Record<State, number>>;
  /** In batches, oldest first. */
  list(states: readonly State[]): AsyncIterable<Row[]>;
  setting(name: string): Promise<string | undefined>;
  /** Makes every row todo, as if it had never been tried, and forgets the settings. Not while others run. */
  reset(): Promise<void>;
  /** Forgets everything. Not while others run. */
  clear(): Promise<void>;
  close(): Promise<void>;
}
