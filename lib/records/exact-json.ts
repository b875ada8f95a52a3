/**
 * JSON whose numbers keep their digits. A number that a double would change, such as a 64-bit id, is held as
 * `JSON.rawJSON`, which `JSON.stringify` writes as it was.
 */
import { InputError, quote } from '../base/errors.ts';
import { keepOrder, mayHaveOrder, orderOf, setOrder, withOrderOf } from './order.ts';
import type { JsonRecord } from './types.ts';

export interface ExactNumber {
  readonly rawJSON: string;
}

declare global {
  interface JSON {
    rawJSON(text: string): ExactNumber;
    isRawJSON(value: unknown): value is ExactNumber;
  }
}

/** Far above any real record, and far below what overflows the stack of a function that recurses. */
const MAX_DEPTH = 500;
/** A double holds any number of up to 15 digits, unless its exponent is extreme. */
const LONG_NUMBER = /[:,[]\s*-?\d(?:[\d.]{15}|[\d.]{0,14}[eE][+-]?\d{3})/;
/** It also matches in text, but is quicker to search for. */
const LONG_DIGITS = /\d(?:[\d.][\d.][\d.]{13}|[eE][+-]?\d\d\d)/;

export function parseRecord(line: string): JsonRecord {
  let record: JsonRecord;
  try {
    record = JSON.parse(line) as JsonRecord;
  } catch {
    throw new InputError(`not JSON: ${quote(line)}`);
  }
  if (line[0] !== '{') throw new InputError(`not a JSON object: ${quote(line)}`);
  // A short line cannot be too deep. In a long one, a look at the values saves searching the body of a page.
  if (line.length > 2 * MAX_DEPTH && !somePart(record, isUsersNumber, MAX_DEPTH))
    return withOrderOf(record, line);
  return withOrderOf(withExactNumbers(record, line, JSON.rawJSON), line);
}

/** For a line that this program wrote, from a record that was checked when it came in. */
export function parseOwn<Value>(json: string): Value {
  return withOrderOf(withExactNumbers(JSON.parse(json) as Value, json, JSON.rawJSON), json);
}

/** For a service's answer. A whole number that a double would change, an id or a cursor, becomes a string. */
export function parseIdsAsText(json: string): unknown {
  const value = JSON.parse(json) as unknown;
  checkDepth(value);
  return withExactNumbers(value, json, (source) => (isWhole(source) ? source : Number(source)));
}

/** Parses `json` again, several times as slowly, only if it may have a number that `value` has rounded. */
function withExactNumbers<Value>(value: Value, json: string, keep: (source: string) => unknown): Value {
  if (!LONG_DIGITS.test(json) || !LONG_NUMBER.test(json)) return value;
  const revive = (_: string, part: unknown, context?: { source: string }): unknown =>
    typeof part === 'number' && isChanged(part, context!.source) ? keep(context!.source) : part;
  return JSON.parse(json, revive) as Value;
}

export const isWhole = (source: string): boolean => /^-?\d+$/.test(source);

export const significantDigits = (source: string): string =>
  /[1-9](?:\d*[1-9])?/.exec(source.replace(/e.*|\./gi, ''))?.[0] ?? '';

function isChanged(number: number, source: string): boolean {
  if (isWhole(source)) return !Number.isSafeInteger(number);
  return !Number.isFinite(number) || significantDigits(String(number)) !== significantDigits(source);
}

type PartTest = (part: unknown, name: string) => boolean;

/** Whether `test` holds for a part that has no parts. It refuses a value that has more levels than `levels`. */
function somePart(value: unknown, test: PartTest, levels: number, name = ''): boolean {
  if (!hasParts(value)) return test(value, name);
  if (levels === 0) throw new InputError(`nested more than ${MAX_DEPTH} levels deep`);
  let isFound = false;
  if (Array.isArray(value)) for (const part of value) isFound = somePart(part, test, levels - 1) || isFound;
  else for (const key in value) isFound = somePart(value[key], test, levels - 1, key) || isFound;
  return isFound;
}

/** A list or a plain object, and not a buffer, a date or raw JSON. */
function hasParts(value: unknown): value is JsonRecord {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || Array.isArray(value) || (!prototype && !JSON.isRawJSON(value));
}

/** Nearly every page and link has some of these small numbers of ours. */
const isUsersNumber: PartTest = (part, name) =>
  typeof part === 'number' &&
  !((name === 'status' || name === 'depth' || name === 'marks') && Number.isSafeInteger(part));

export function checkDepth(value: unknown): void {
  somePart(value, () => false, MAX_DEPTH);
}

/** A copy in which the parts that pass `test` are changed, or the value itself if it has none. */
export function replaceParts<Value, Part>(
  value: Value,
  test: (part: unknown) => part is Part,
  change: (part: Part) => unknown,
): Value {
  function copy(part: unknown): unknown {
    if (!hasParts(part)) return test(part) ? change(part) : part;
    if (Array.isArray(part)) return part.map(copy);
    return keepOrder(
      Object.fromEntries(Object.entries(part).map(([name, inner]) => [name, copy(inner)])),
      part,
    );
  }
  return somePart(value, test, Infinity) ? (copy(value) as Value) : value;
}

type Orders = Map<object, readonly string[]>;
interface WithOrders<Value> {
  value: Value;
  ordersOfParts: Orders;
}

/**
 * Raw JSON cannot be sent to a thread. It travels as a boxed string, which no record holds. Nor can the order of a
 * record's fields, which travels beside the value.
 */
export function toCloneable<Value>(given: Value): Value {
  const value = replaceParts(given, JSON.isRawJSON, ({ rawJSON }) => Object(rawJSON));
  if (!mayHaveOrder()) return value;
  const ordersOfParts: Orders = new Map();
  (function collect(part: unknown): void {
    if (!hasParts(part)) return;
    if (orderOf(part)) ordersOfParts.set(part, orderOf(part)!);
    Object.values(part).forEach(collect);
  })(value);
  return { value, ordersOfParts } satisfies WithOrders<Value> as Value;
}

export function fromCloned<Value>(cloned: Value): Value {
  const { value, ordersOfParts } = (cloned ?? {}) as Partial<WithOrders<Value>>;
  for (const [part, names] of ordersOfParts ?? []) setOrder(part, names);
  return replaceParts(
    ordersOfParts ? value! : cloned,
    (part) => part instanceof String,
    (part) => JSON.rawJSON(part.valueOf()),
  );
}

/** The text of a string or a number. */
export function scalarText(value: unknown): string | undefined {
  if (JSON.isRawJSON(value)) return value.rawJSON;
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}
