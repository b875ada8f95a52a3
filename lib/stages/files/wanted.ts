/** What a record asks for: where the file comes from, and what it must be. */
import { InputError, quote } from '../../base/errors.ts';
import { isMissing, urlRecord, type ListFormat } from '../../records/read/lists.ts';
import { withNames } from '../../records/order.ts';
import { isFailure, type JsonRecord, type UrlRecord } from '../../records/types.ts';
import { isAddress, typedUrl } from '../../url/typed.ts';

const DIGEST_LENGTHS = { md5: 32, sha1: 40, sha256: 64 };
export type Algorithm = keyof typeof DIGEST_LENGTHS;
export type Digests = Partial<Record<Algorithm, string>>;

export interface Expectation {
  /** Usual extensions, such as `pdf`, or `any`. With none, the file's name decides. */
  types: string[];
  size?: number;
  digests: Digests;
}

export interface Wanted {
  record: UrlRecord;
  /** Empty if the record names no file to fetch. */
  url: string;
  dest?: string;
  size?: number;
  digests: Digests;
}

function valueOf(record: JsonRecord, field: string): string | undefined {
  const value = record[field] ?? '';
  if (typeof value !== 'string' && typeof value !== 'number')
    throw new InputError(`its ${field} is not text`);
  const text = String(value).trim();
  return text === '' || text === 'NA' || (field.endsWith('url') && isMissing(text)) ? undefined : text;
}

/** Throws an InputError for a record that makes no sense. */
export function wantedBy(record: JsonRecord): Wanted {
  const dest = valueOf(record, 'dest');
  let url = '';
  if ('pdf_url' in record) url = typedPdfUrl(record);
  else if (valueOf(record, 'url') || (dest === undefined && !isFailure(record) && !('url' in record)))
    url = urlRecord(record).url;

  const size = valueOf(record, 'size');
  if (size !== undefined && !/^\d{1,15}$/.test(size)) {
    throw new InputError(`size is not a number of bytes: ${quote(size)}`);
  }
  const digests: Digests = {};
  for (const [algorithm, length] of Object.entries(DIGEST_LENGTHS)) {
    const digest = valueOf(record, algorithm);
    if (digest === undefined) continue;
    if (digest.length !== length || /[^\da-f]/i.test(digest)) {
      throw new InputError(`${algorithm} is not ${length} hexadecimal digits: ${quote(digest)}`);
    }
    digests[algorithm as Algorithm] = digest.toLowerCase();
  }
  return { record: record as UrlRecord, url, dest, size: size === undefined ? size : Number(size), digests };
}

function typedPdfUrl(record: JsonRecord): string {
  const url = valueOf(record, 'pdf_url');
  // The page that named the PDF is what led to it, which matters if it is at a private address.
  if (typeof record.ip === 'string') record.parent_ip = record.ip;
  return url === undefined ? '' : typedUrl(url);
}

const COLUMNS = ['url', 'pdf_url', 'dest', 'size', ...Object.keys(DIGEST_LENGTHS)];

/** A checksum under the header `MD5` must not go unchecked. */
function withKnownNames(record: JsonRecord): JsonRecord {
  return withNames(record, (name) => {
    const known = name.toLowerCase().replace('sha-', 'sha');
    return COLUMNS.includes(known) && !(known in record) ? known : name;
  });
}

export const FILE_LIST: ListFormat<JsonRecord> = {
  columns: COLUMNS.slice(0, 3),
  isItem: isAddress,
  check: (record) => wantedBy(withKnownNames(record)).record,
};
