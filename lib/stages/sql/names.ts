/** Gives every field a column name that all three databases take, and the same one in each run. */
import { createHash } from 'node:crypto';

/** PostgreSQL's limit; MariaDB's is 64 characters. */
const MAX_NAME_BYTES = 63;
const UNFIT_CHARACTERS = /[\p{Cc}\p{Cs}\u{10000}-\u{10ffff}]|\s$/gu;
/** The names that PostgreSQL, InnoDB, drivers and our own key keep for themselves. */
const RESERVED =
  /^(?:[xc](?:min|max)|ctid|tableoid|db_(?:row_id|trx_id|roll_ptr)|fts_doc_id|_key|_crawlpipe_row|__proto__|)$/i;

/** The primary key in MariaDB. */
export const ROW_NUMBER = '_crawlpipe_row';

export function nameDigest(text: string): string {
  return createHash('sha256').update(JSON.stringify(text)).digest('hex').slice(0, 8);
}

export function isFitName(name: string): boolean {
  return (
    Buffer.byteLength(name) <= MAX_NAME_BYTES && name.search(UNFIT_CHARACTERS) < 0 && !RESERVED.test(name)
  );
}

/** As much of a name as fits before the suffix. */
export function withSuffix(name: string, suffix: string): string {
  let start = name.replace(UNFIT_CHARACTERS, '_').slice(0, MAX_NAME_BYTES);
  while (Buffer.byteLength(start + suffix) > MAX_NAME_BYTES) start = start.slice(0, -1);
  return start + suffix;
}

/** Equal for names that a database may take for the same. */
export function folded(name: string): string {
  return name.replaceAll('İ', 'i').toUpperCase().toLowerCase();
}

/**
 * The column names for one record's fields. A field goes to the column of its name in any case, unless another
 * field of the record has the better claim to it. `known` maps folded names to columns, and gains the new ones.
 */
export function columnNames(fields: readonly string[], known: Map<string, string>): string[] {
  const taken = new Set(fields.filter((field) => known.get(folded(field)) === field));
  return fields.map((field) => {
    const existing = known.get(folded(field));
    if (existing === field && isFitName(field)) return field;
    const apart = withSuffix(field, `_${nameDigest(field)}`);
    const isApart =
      !isFitName(field) || known.has(folded(apart)) || (existing !== undefined && taken.has(existing));
    const name = isApart ? apart : (existing ?? field);
    known.set(folded(name), name);
    taken.add(name);
    return name;
  });
}
