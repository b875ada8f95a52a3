/**
 * What a frontier keeps so that a crawl can follow a site as it changes: which stretch of an output file is which
 * page, what each sitemap and feed listed, and which pages name another as their canonical.
 */

/** The lines that one visit wrote. */
export interface Version {
  /** The number by which the frontier knows the file. */
  file: number;
  /** Where they would begin if nothing had ever been taken out of the file. */
  position: number;
  length: number;
  /** The key of the URL at which the page was found. */
  page: string;
}

export interface StoredVersion extends Version {
  /** When the page was found changed or gone. The lines stay in the file until its worker moves them to the history. */
  ended: number | null;
  ending: Ending | null;
  isLeaving: boolean | number;
}

export type Ending = 'replaced' | 'gone';

/** A page whose `canonical` is another, which may yet turn out to have the same text. */
export interface Claim {
  canonical: string;
  key: string;
}

/** Applied in this order, in the transaction of a commit. */
export interface LedgerChanges {
  /** Ends the current versions of these pages, in any file. */
  ended?: readonly { page: string; ending: Ending }[];
  /** The current version of `page` is that of `to` from now on. */
  moved?: readonly { page: string; to: string }[];
  added?: readonly Version[];
  claims?: readonly Claim[];
  /** Unlike an update, this also changes a row that is finished, unless it has been handed out again. */
  amended?: readonly {
    key: string;
    state: string;
    sameAs: number | null;
    note: string | null;
    due: number | null;
  }[];
  /** Forgets the versions of this file that `markLeaving` marked. */
  leftFile?: number;
}

export interface Ledger {
  /** Marks the file's ended versions as on their way out, and returns how many there are. */
  markLeaving(file: number): Promise<number>;
  /** The versions after a position, in order. */
  versions(file: number, after: number, limit: number): Promise<StoredVersion[]>;
  /** Ends each version of the file that has a later one of the same page. */
  endSuperseded(file: number): Promise<void>;
  claimsOn(canonicals: readonly string[]): Promise<Claim[]>;
  /** The JSON that `saveFeed` was given. */
  feed(key: string): Promise<string | undefined>;
  saveFeed(key: string, entries: string): Promise<void>;
}
