/** What makes two records the same. */
import { fieldOf } from '../../records/write/encode.ts';
import { requestKey } from '../../records/request.ts';
import { isFailure, type JsonRecord } from '../../records/types.ts';
import { bareDoi } from '../../url/doi.ts';
import { urlKey } from '../../url/key.ts';
import { withScheme } from '../../url/typed.ts';

export interface Comparison {
  /** The fields to compare. None means the whole line. */
  by: readonly string[];
  /** The least similarity of near-duplicates. Without it, keys must be equal. */
  near?: number;
  /** Compare each paragraph of the field with those of earlier records. */
  paragraphs?: boolean;
  /** A resumed loop repeats the pages that were under way, and none may be taken for its own duplicate. */
  isInLoop?: boolean;
}

/** What a line is. One that is blank or bad is `IGNORED`. `FAILED` is a retryable failure in a file of what is done. */
export const [IGNORED, KEYLESS, KEYED, FAILED] = [0, 1, 2, 3];

export function isUrlField(field: string): boolean {
  return /(?:^|[_.])url$/i.test(field);
}

export function isDoiField(field: string): boolean {
  return /(?:^|[_.])doi$/i.test(field);
}

/** Undefined for a record that lacks one of the fields. */
export function comparisonKey(record: JsonRecord, by: readonly string[]): string | undefined {
  const keys = by.map((field) => valueKey(field, fieldOf(record, field)));
  if (keys.includes('')) return undefined;
  const request = by.some((field) => field === 'url' || field === 'final_url') ? requestKey(record) : '';
  return (keys.length === 1 ? keys[0]! : JSON.stringify(keys)) + request;
}

/** Such a record must not stand in for the good one that may follow it. */
export function isPlaceholder(record: JsonRecord): boolean {
  return record.skip === true || (isFailure(record) && record.error.retryable);
}

/** A failure that a later try may mend. In a table, `error` is JSON text. */
export function passingFailureOf({ error }: JsonRecord): 'untried' | 'tried' | undefined {
  const text = typeof error === 'object' ? JSON.stringify(error) : error;
  if (typeof text !== 'string' || !text.includes('"retryable":true')) return undefined;
  return text.includes('"code":"capped"') ? 'untried' : 'tried';
}

/** In a loop, a label has a line for each of a page's URLs: the one that was asked for, and the one that answered. */
export function urlsOfLabel(label: string): string[] {
  return label.split('\n');
}

/** Empty for no value. A number is its digits, as it would be in a table. */
export function valueKey(field: string, value: unknown): string {
  if (typeof value !== 'string') return value === undefined || value === null ? '' : JSON.stringify(value);
  if (isUrlField(field)) return addressKey(withScheme(value.trim()));
  if (isDoiField(field)) return bareDoi(value) ?? value.trim();
  return value.trim() === '' ? '' : value;
}

/** A bare line such as `Makefile.am` or `1.5` is no address, but `www.a.org` and `a.org/b` are. */
const SURELY_ADDRESS = /^\s*(?:www\.|[\w.-]+\.[a-z]{2,}(?::\d+)?\/|(?:localhost|127\.[\d.]+):\d)/i;

export function addressKey(text: string): string {
  const key = urlKey(!text.startsWith('http') && SURELY_ADDRESS.test(text) ? withScheme(text.trim()) : text);
  if (key === text) return key;
  const address = text.trim();
  // Other columns may follow a URL, and its key would lose them with the fragment.
  return address.includes('\t') || (address.includes('#') && address.includes(' ')) ? text : key;
}
