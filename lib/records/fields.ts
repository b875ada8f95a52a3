/** Tells the fields that our commands write from those that a user added, and keeps the user's. */
import { isDeepStrictEqual } from 'node:util';
import { keepOrder, orderOf, setOrder } from './order.ts';
import { isRequest } from './request.ts';
import { isObject, GENRES, isFailure, type Genre, type JsonRecord } from './types.ts';

/** What one attempt to fetch a URL gave. The next attempt replaces all of it. */
const RESPONSE_FIELDS = new Set(
  'final_url temporary_redirect status content_type headers fetched_at ip cookie_jar body charset body_base64 rendered unfetched error retry_at revisit'.split(
    ' ',
  ),
);

/** What describes one URL or page, and so must not pass to the pages that it links to. */
const OWN_FIELDS = new Set([
  ...RESPONSE_FIELDS,
  ...'url anchor rel parent parent_ip depth layer links skipped_links rows skip lastmod dest pdf_url'.split(
    ' ',
  ),
  ...'title text tags lang author date modified description'.split(' '),
]);

const isObjectList = (value: unknown): boolean => Array.isArray(value) && value.every(isObject);

/** The fields by which stages talk to each other. A value of any other shape is a user's. */
const SIGNALS = new Map<string, (value: unknown) => boolean>([
  ['error', (error) => isFailure({ error })],
  ['links', isObjectList],
  ['skipped_links', isObjectList],
  ['rows', isObjectList],
  ['revisit', isObject],
  ['skip', (value) => typeof value === 'boolean'],
]);

const isSignal = (name: string, value: unknown): boolean => SIGNALS.get(name)?.(value) ?? false;

/** Whether some records get a field of this name from us, and others none. */
export function isOurField(name: string): boolean {
  return OWN_FIELDS.has(name) || /^(?:doi|canonical|citation|path|size)$/.test(name);
}

function without(record: JsonRecord, isLeftOut: (name: string, value: unknown) => boolean): JsonRecord {
  const rest: JsonRecord = {};
  for (const name in record) {
    const value = record[name];
    // Assigning to this name would set the prototype.
    if (name === '__proto__') Object.defineProperty(rest, name, { value, enumerable: true });
    else if (!isLeftOut(name, value)) rest[name] = value;
  }
  return keepOrder(rest, record);
}

/** More of what describes one page, under names that a user's columns may have too. Ours are told by their shape. */
const PAGE_FACTS = new Map<string, (value: unknown) => boolean>([
  ['request', isRequest],
  ['genre', (genre) => GENRES.includes(genre as Genre)],
  ['noindex', (value) => typeof value === 'boolean'],
  ['markdown', (value) => typeof value === 'string'],
  ['canonical', (url) => typeof url === 'string' && URL.canParse(url)],
  ['citation', isObject],
  ['undecoded_pages', Array.isArray],
  ['blocks', isObjectList],
  ['jsonld', isObjectList],
  ['microdata', isObjectList],
]);

export function usersFields(record: JsonRecord): JsonRecord {
  return without(record, (name, value) => OWN_FIELDS.has(name) || (PAGE_FACTS.get(name)?.(value) ?? false));
}

/** The record as a loop writes it, without what was meant for the loop. */
export function withoutLoopFields<Input extends JsonRecord>(record: Input): Input {
  return without(record, (name, value) => name !== 'rows' && isSignal(name, value)) as Input;
}

/** Whether the record came from one of our fetchers, by the exact form in which they write the time. */
export function wasFetched({ fetched_at: time }: JsonRecord): boolean {
  return typeof time === 'string' && /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z$/.test(time);
}

export function withoutResponse<Input extends JsonRecord>(record: Input): Input {
  return without(record, (name) => RESPONSE_FIELDS.has(name)) as Input;
}

const LINK_FIELDS = new Set(
  'url anchor rel parent parent_ip depth lastmod canonical skipped_links'.split(' '),
);

/** What a record says of its page, whichever URL or link led to it. */
export function withoutLink(record: JsonRecord): JsonRecord {
  return without(record, (name) => RESPONSE_FIELDS.has(name) || LINK_FIELDS.has(name));
}

/** An earlier response's fields are dropped, and a user's values under the same names are moved aside. */
export function clearedForResponse<Input extends JsonRecord>(record: Input): Input {
  const rest = withoutResponse(record);
  if (isFailure(record) || (wasFetched(record) && typeof record.status === 'number')) return rest;
  for (const name in record) if (RESPONSE_FIELDS.has(name)) moveAside(rest, name, record[name]);
  return rest;
}

/** What a table's blank cell or a service's missing value turns into. */
export function isEmpty(value: unknown): boolean {
  return (
    value === undefined || value === null || value === '' || (Array.isArray(value) && value.length === 0)
  );
}

/** The record with these fields. A different value that it had under such a name moves to `input_NAME`. */
export function withFields<Input extends JsonRecord>(record: Input, fields: JsonRecord): Input {
  const result: JsonRecord = { ...record, ...fields };
  for (const name in fields) {
    const had = Object.hasOwn(record, name) ? record[name] : undefined;
    if (had !== undefined && !isSame(had, fields[name])) moveAside(result, name, had);
  }
  if (orderOf(fields) && orderOf(record)) setOrder(result, [...orderOf(record)!, ...orderOf(fields)!]);
  return result as Input;
}

/** A table's cells are text, so its `7` is the same as the number. */
function isSame(given: unknown, value: unknown): boolean {
  const isScalar = typeof value === 'number' || typeof value === 'boolean';
  return (isScalar && given === String(value)) || isDeepStrictEqual(given, value);
}

/** The one rule for a user's value whose name we need. What `input_NAME` held moves on in the same way. */
function moveAside(record: JsonRecord, name: string, value: unknown): void {
  if (isEmpty(value) || isSignal(name, value)) return;
  const aside = `input_${name}`;
  if (!isSame(record[aside], value)) moveAside(record, aside, record[aside]);
  record[aside] = value;
}
