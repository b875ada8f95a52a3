/** What makes two records the same. */
import { fieldOf } from '../../records/encode.ts';
import { isFailure, type JsonRecord } from '../../records/types.ts';
import { bareDoi } from '../../url/doi.ts';
import { urlKey } from '../../url/key.ts';

export interface Comparison {
  /** The fields to compare. None means the whole line. */
  by: readonly string[];
  /** The least similarity of near-duplicates. Without it, keys must be equal. */
  near?: number;
  /** A resumed loop repeats the pages that were under way, and none may be taken for its own duplicate. */
  isInLoop?: boolean;
}

export function isUrlField(field: string): boolean {
  return /(?:^|[_.])url$/i.test(field);
}

export function isDoiField(field: string): boolean {
  return /(?:^|[_.])doi$/i.test(field);
}

/** Undefined for a record that lacks one of the fields. */
export function keyOf(record: JsonRecord, by: readonly string[]): string | undefined {
  const keys = by.map((field) => valueKey(field, fieldOf(record, field)));
  if (keys.includes('')) return undefined;
  return keys.length === 1 ? keys[0] : JSON.stringify(keys);
}

/** Such a record must not stand in for the good one that may follow it. */
export function isPlaceholder(record: JsonRecord): boolean {
  return record.skip === true || (isFailure(record) && record.error.retryable);
}

/** Empty for no value. A number is its digits, as it would be in a table. */
export function valueKey(field: string, value: unknown): string {
  if (typeof value !== 'string') return value === undefined || value === null ? '' : JSON.stringify(value);
  if (isUrlField(field)) return addressKey(value.trim());
  if (isDoiField(field)) return bareDoi(value) ?? value.trim();
  return value.trim() === '' ? '' : value;
}

export function addressKey(text: string): string {
  const key = urlKey(text);
  if (key === text) return key;
  // Other columns may follow a URL, and its key would lose them with the fragment.
  return text.includes('\t') || (text.includes('#') && text.includes(' ')) ? text : key;
}
