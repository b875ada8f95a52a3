/** What a frontier's storage must do. It holds no policy, so that the loop is written once for every store. */
import type { Failure, Validators } from '../records/types.ts';
import type { Ledger, LedgerChanges } from './ledger.ts';

/**
 * `taken` is handed out. `alias` is another name of a page that is done. `retryable` has failed and is due for a
 * later run. `dropped` was not returned by a pipeline. `skipped` was queued, and is outside a later run's scope.
 */
export const STATES = [
  'todo',
  'taken',
  'done',
  'alias',
  'retryable',
  'failed',
  'dropped',
  'skipped',
] as const;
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

/** A link that was left out. One URL is kept once for each set of marks, at its least depth. */
export interface SkippedEntry extends Omit<Entry, 'host'> {
  marks: number;
  /** Its place in LINK_REASONS. */
  reason: number;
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
  /** Of the page's text alone, which is the same under any of its URLs. */
  content?: string;
  /** Some phrases of that text: see wording.ts. */
  sample?: string;
  /** That text's length. */
  length?: number;
  /** Undefined if nothing has told the page's genre. */
  kind?: 'sitemap' | 'feed' | 'listing' | 'page';
  /** The date by which a sitemap or feed has called for this visit. */
  lastmod?: string;
  /** It is read for its links, which are new if their rows have a later id than this. */
  horizon?: number;
  /** It is not written until its canonical has been seen. */
  isWaiting?: true;
  /** It was in the output, and is gone. */
  wasWritten?: true;
  /** Why the page was not written. */
  skip?: string;
  /** Why a row is `skipped`. */
  outside?: string;
  /** The links that were left out of this page are known. */
  noted?: true;
  /** It is asked for again in full for another scope. Outside a revisit, it is written only if it never was. */
  reread?: true;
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
  /** A key that is there is left as it is, except that a todo row that was never written takes a lesser depth and its record, and a skipped one any. */
  entries?: readonly Entry[];
  skipped?: readonly SkippedEntry[];
  /** At most one for each key. Rows that are `done` or `alias` are left as they are. */
  updates?: readonly Update[];
  ledger?: LedgerChanges;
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

/** The records of the links that one commit left out: see skipped.ts. */
export interface Chunk {
  id: number;
  links: Uint8Array;
}

/** With the key of one such link, and the chunk that has it. */
export type LinkCount = Pick<SkippedEntry, 'reason' | 'key'> & { count: number; chunk: number };
/** With the record of one such row. */
export type UrlCount = Pick<Row, 'state' | 'record'> & { reason: string; count: number };
/** The highest id and the greatest depth of any row. */
export type Extent = { lastId: number; depth: number };

/** What was left out, and the means to change the scope. */
export interface SkippedStore {
  /** In order, beginning with this id. */
  chunks(from: number, limit: number): Promise<Chunk[]>;
  /** Gives the links of a chunk new reasons. */
  rewrite(id: number, entries: readonly SkippedEntry[]): Promise<void>;
  /** The URLs that have no row, each under the last of its reasons. */
  countLinks(): Promise<LinkCount[]>;
  /** The rows that are skipped, that failed, or whose page was left out, by the reason or code in their notes. */
  countUrls(): Promise<UrlCount[]>;
  extent(): Promise<Extent>;
  /** Whether any link is in scope. */
  hasLeftStart(): Promise<boolean>;
  /** Makes these rows todo with these notes, unless they are taken. */
  reopen(rows: readonly Pick<Row, 'id' | 'note'>[]): Promise<void>;
  /** Writes the setting `scope`, whatever another run has made of it. */
  saveScope(value: string): Promise<void>;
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
  readonly skipped: SkippedStore;
  readonly ledger: Ledger;
  /** Until `close`, rows taken with no end to their lease are this process's, and todo again, with `deaths` of at least 1, as soon as it dies. */
  beginRun(): Promise<void>;
  /** Only a store that several runs can share has this. */
  workerStats?(): Promise<WorkerStats>;
  /** The same. It ends this run, and waits for the others to end. */
  outlastOthers?(signal?: AbortSignal): Promise<void>;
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
  /** Makes every row todo, as if it had never been tried, and forgets the skipped links and every setting but `scope`. Not while others run. */
  reset(): Promise<void>;
  /** Forgets everything. Not while others run. */
  clear(): Promise<void>;
  close(): Promise<void>;
}
