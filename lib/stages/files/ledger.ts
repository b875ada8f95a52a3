/** What a folder remembers: the files that were verified, those that are partly here, and lasting failures. */
import type { WebFailure } from '../../http/types.ts';
import { openDatabase, type FileFormat } from '../../store/sqlite.ts';
import type { Facts } from './verify.ts';

export interface Origin {
  final_url: string;
  status: number;
  content_type?: string;
  fetched_at: string;
}

export interface KnownFile {
  /** The `urlKey` of where it was asked for. */
  source: string;
  facts: Facts;
  /** While the file has this time of last change, `facts` hold without reading it. */
  changedAt?: number;
  origin?: Origin;
}

export interface PartialFile {
  source: string;
  /** For If-Range. */
  validator?: string;
  total?: number;
}

export interface LedgerTable<Value> {
  get(key: string): Value | undefined;
  set(key: string, value: Value): void;
  delete(key: string): void;
}

export interface FileLedger {
  /** By their place in the folder, as are `partials`. */
  files: LedgerTable<KnownFile>;
  partials: LedgerTable<PartialFile>;
  failures: LedgerTable<WebFailure>;
  close(): void;
}

const NO_TABLE: LedgerTable<never> = { get: () => undefined, set() {}, delete() {} };
/** Knows nothing, and keeps nothing. */
export const NO_LEDGER: FileLedger = { files: NO_TABLE, partials: NO_TABLE, failures: NO_TABLE, close() {} };

const FORMAT: FileFormat = {
  name: 'download ledger',
  mark: 'CPdl',
  version: 1,
  schema: ['files', 'partials', 'failures']
    .map((table) => `CREATE TABLE ${table} (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;`)
    .join(''),
};

export async function openLedger(path: string): Promise<FileLedger> {
  const database = await openDatabase(path, FORMAT);
  function table<Value>(name: string): LedgerTable<Value> {
    const select = database.prepare<[string], string>(`SELECT value FROM ${name} WHERE key = ?`).pluck();
    const replace = database.prepare(`REPLACE INTO ${name} VALUES (?, ?)`);
    const remove = database.prepare(`DELETE FROM ${name} WHERE key = ?`);
    return {
      get: (key) => (JSON.parse(select.get(key) ?? 'null') as Value | null) ?? undefined,
      set: (key, value) => replace.run(key, JSON.stringify(value)),
      delete: (key) => remove.run(key),
    };
  }
  return {
    files: table('files'),
    partials: table('partials'),
    failures: table('failures'),
    close: () => database.close(),
  };
}
