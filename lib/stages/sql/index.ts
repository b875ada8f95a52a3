/** Loads records into a table of SQLite, MariaDB or PostgreSQL. */
import { InputError, quote, UsageError } from '../../base/errors.ts';
import { fieldOf } from '../../records/write/encode.ts';
import { keepOrder, setOrder } from '../../records/order.ts';
import { isFailure, type JsonRecord } from '../../records/types.ts';
import { parseAddress } from '../../store/address.ts';
import { isFitName } from './names.ts';
import { bytesOf, rowOf, type SqlRow } from './row.ts';
import { connect, Table } from './table.ts';
import type { SqlConnection } from './types.ts';
import { FingerprintSet } from '../../text/fingerprint-set.ts';
import { FINGERPRINT_LENGTH, fingerprintText } from '../../text/fingerprint.ts';

export const DEFAULT_TABLE = 'records';

export interface SqlOptions {
  table?: string;
  /** Empty to add every record as a new row. By default `url`, if the first record has one. */
  key?: readonly string[];
  /** Store only these, and the key. */
  fields?: readonly string[];
  /** At the end, delete the rows whose key the input did not have. */
  prune?: boolean;
  /** Prune even if that deletes more than half of the rows. */
  force?: boolean;
  /** In a loop, `links` is the loop's own, and each record stands for one page. */
  isInLoop?: boolean;
}

export class SqlLoader {
  private table?: Table;
  private key: readonly string[] = [];
  /** Those of `fields` that no record has had so far. */
  private unmet: readonly string[] = [];
  private readonly visits = new FingerprintSet();
  private readonly contents = new FingerprintSet();
  private hasStored = false;
  private visitCount = 0;
  /** It holds for the rest of the input, in whichever file. */
  private refusal?: UsageError;

  private constructor(
    private readonly connection: SqlConnection,
    private readonly options: SqlOptions,
  ) {}

  static async open(url: string, options: SqlOptions = {}): Promise<SqlLoader> {
    const { table = DEFAULT_TABLE } = options;
    if (!isFitName(table))
      throw new UsageError(`not a name for a table: ${quote(table)}; 63 bytes is the limit`);
    if (options.force && !options.prune) throw new UsageError('--force needs --prune');
    if (options.prune && options.key?.length === 0)
      throw new UsageError('--append and --prune exclude each other');
    return new SqlLoader(await connect(parseAddress(url)), options);
  }

  /** What the user should hear at the end. */
  warnings(): string[] {
    // A loop starts its pipeline again and again, at times for a single page.
    const unmet = this.options.isInLoop ? [] : this.unmet;
    const keyless = this.table?.keyless ? [`${this.table.keyless} without the key, added as new rows`] : [];
    return [...unmet.map((name) => `no record has the field ${quote(name)}`), ...keyless];
  }

  /** A failure, or a record marked `skip`, has no row. It throws an InputError for a record that cannot be stored. */
  rowFor(record: JsonRecord): SqlRow | undefined {
    if (this.refusal) throw this.refusal;
    const { key, fields, prune, isInLoop } = this.options;
    const pick = (names: readonly string[]): JsonRecord =>
      setOrder(Object.fromEntries(names.map((name) => [name, fieldOf(record, name)])), names);
    if (isFailure(record)) {
      // A page that could not be had tonight may well be there still.
      if (prune && record.error.code !== 'not_found')
        this.tableFor(record).keep(rowOf(pick(this.key)), false);
      return undefined;
    }
    if (record.skip === true) return undefined;
    this.tableFor(record);
    if (this.unmet.length > 0) this.unmet = this.unmet.filter((name) => fieldOf(record, name) === undefined);
    const isKeyNested = this.key.some((name) => name.includes('.'));
    const row = rowOf(
      fields
        ? pick([...this.key, ...fields])
        : isKeyNested
          ? keepOrder({ ...record, ...pick(this.key) }, record)
          : record,
    );
    if (isInLoop && !fields) for (const name of ['links', 'skipped_links']) row.delete(name);
    const { bytes, advice } = this.connection.rowLimit;
    if (bytesOf(row) > bytes) throw new InputError(`larger than ${(bytes / 1e6).toFixed(1)} MB; ${advice}`);
    if (!key && !isInLoop && this.key.length > 0) this.checkGuessedKey(record, row);
    return row;
  }

  /** Resolves when the rows are committed. */
  async store(rows: (SqlRow | undefined)[]): Promise<void> {
    if (this.refusal) return;
    const present = rows.filter((row) => row !== undefined);
    this.hasStored ||= present.length > 0;
    if (present.length > 0) await this.table!.store(present);
  }

  /** For when the whole input is stored. It gives the number of rows deleted. */
  prune(signal: AbortSignal): Promise<number> {
    return this.tableFor({}).prune(this.options.force ?? false, signal);
  }

  close(): Promise<void> {
    return this.connection.close().catch(() => {});
  }

  private tableFor(first: JsonRecord): Table {
    if (this.table) return this.table;
    const { table = DEFAULT_TABLE, key, fields = [], prune } = this.options;
    this.key = key ?? (first.url || prune ? ['url'] : []);
    this.unmet = fields;
    return (this.table = new Table(this.connection, table, this.key, prune));
  }

  /** A later visit may replace a page, but several rows from one page must not replace each other unasked. */
  private checkGuessedKey({ url, fetched_at: fetchedAt }: JsonRecord, row: SqlRow): void {
    if (typeof url !== 'string' || url === '') return;
    const visit = JSON.stringify([url, fetchedAt]);
    let content = visit;
    for (const cell of row.values()) content += `\n${cell?.text}`;
    const prints = new Int32Array(2 * FINGERPRINT_LENGTH);
    fingerprintText(visit, prints, 0);
    fingerprintText(content, prints, FINGERPRINT_LENGTH);
    const isNewContent = this.contents.add(prints, FINGERPRINT_LENGTH);
    if (this.visits.add(prints, 0)) this.visitCount++;
    else if (isNewContent) {
      // A table keeps its first key, so none must be made with one that is plainly wrong.
      if (!this.hasStored && this.visitCount === 1) {
        throw (this.refusal = new UsageError(
          `nothing is stored, since several records have the url ${quote(url)}, as rows from one page do; give --key url,FIELD with a field that tells them apart, --append to add them all at every load, or --key url to keep the last`,
        ));
      }
      throw new InputError(
        `a second record for ${quote(url)}; give --key url to keep the last, or --append to keep all in a new table`,
      );
    }
  }
}
