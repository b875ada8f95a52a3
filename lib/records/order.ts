/** The order of a record's fields where an object cannot keep it: JavaScript lists names such as `2020` first. */
import { isRecord, type JsonRecord } from './types.ts';

/** A copy made by spreading keeps this, and JSON leaves it out. */
const ORDER = Symbol('order');
type Ordered = JsonRecord & { [ORDER]?: readonly string[] };

/** The fields that hold lists of records. */
const LISTS = ['rows', 'links'];
const NINE = 0x39;

/** Nearly no run has such a name, and is spared all searching for an order. */
let isAnyOrdered = false;
export const mayHaveOrder = (): boolean => isAnyOrdered;

export const isNumberName = (name: string): boolean => /^\d+$/.test(name);

export const orderOf = (record: object): readonly string[] | undefined => (record as Ordered)[ORDER];

/** Has the record written with each name that is a number after the name before it in `names`. */
export function setOrder<Given extends object>(record: Given, names: readonly string[] | undefined): Given {
  if (!names?.some(isNumberName)) return record;
  isAnyOrdered = true;
  return Object.assign(record, { [ORDER]: names });
}

/** Gives a copy that was made field by field the order of its source. */
export const keepOrder = <Copy extends object>(copy: Copy, source: object): Copy =>
  isAnyOrdered ? setOrder(copy, orderOf(source)) : copy;

/** A copy in which each field has the name that `rename` gives it, and keeps its place. */
export function withNames(record: JsonRecord, rename: (name: string) => string): JsonRecord {
  const copy = Object.fromEntries(Object.entries(record).map(([name, value]) => [rename(name), value]));
  return setOrder(copy, orderOf(record)?.map(rename));
}

/** The names of a record's fields, in their order. */
export function namesOf(record: JsonRecord): string[] {
  const [keys, order] = [Object.keys(record), orderOf(record)];
  if (!order) return keys;
  const followers = new Map<string | undefined, string[]>();
  let before: string | undefined;
  for (const name of order) {
    if (!Object.hasOwn(record, name)) continue;
    if (isNumberName(name)) followers.getOrInsert(before, []).push(name);
    else before = name;
  }
  const others = keys.filter((name) => !isNumberName(name));
  const placed = [undefined, ...others].flatMap((name) => [name ?? [], followers.get(name) ?? []].flat());
  return [...new Set([...placed, ...keys])];
}

function withListsChanged(record: JsonRecord, change: (record: JsonRecord) => JsonRecord): JsonRecord {
  const copy = { ...record };
  for (const name of LISTS) {
    const list = record[name];
    if (Array.isArray(list)) copy[name] = list.map((one: unknown) => (isRecord(one) ? change(one) : one));
  }
  return copy;
}

/** The record as JSON.stringify is to see it. Only a proxy can list names in an order of its own. */
function inOrder(record: JsonRecord): JsonRecord {
  const copy = withListsChanged(record, inOrder);
  return orderOf(record) ? new Proxy(copy, { ownKeys: () => namesOf(record) }) : copy;
}

export const jsonOf = (record: JsonRecord): string => JSON.stringify(isAnyOrdered ? inOrder(record) : record);

/** The record for a program, whose `JSON.stringify` then keeps the order. It shows nothing but its fields. */
export function withOrderedJson(record: JsonRecord): JsonRecord {
  if (!isAnyOrdered) return record;
  const copy = withListsChanged(record, withOrderedJson);
  if (!orderOf(record) || Object.hasOwn(record, 'toJSON')) return copy;
  const hidden = { enumerable: false, writable: true, configurable: true };
  return Object.defineProperties(copy, {
    [ORDER]: { ...hidden, value: orderOf(record) },
    toJSON: { ...hidden, value: () => inOrder(copy) },
  });
}

function beginsWithNumber(value: unknown): boolean {
  if (!isRecord(value)) return false;
  for (const name in value) return name.charCodeAt(0) <= NINE && isNumberName(name);
  return false;
}

/** Gives a value that has just been parsed the order in which `json` has its names. */
export function withOrderOf<Value>(value: Value, json: string): Value {
  if (!isRecord(value)) return value;
  // A link has such names only from its page.
  if (!beginsWithNumber(value) && !(Array.isArray(value.rows) && value.rows.some(beginsWithNumber)))
    return value;
  const { own, inLists } = namesIn(json);
  for (const [name, orders] of inLists) {
    const list = value[name];
    if (Array.isArray(list)) list.filter(isRecord).forEach((one, index) => setOrder(one, orders[index]));
  }
  return setOrder(value, own);
}

/** The names of a record and of those in its lists, as its JSON has them. */
function namesIn(json: string): { own: string[]; inLists: Map<string, string[][]> } {
  const [own, inLists] = [[] as string[], new Map<string, string[][]>()];
  /** For each object or list that is open, where its names go if they are wanted. */
  const open: (string[] | undefined)[] = [];
  let [start, end] = [0, 0];
  for (let at = 0; at < json.length; at++) {
    const mark = json[at];
    if (mark === '"') [start, end] = [at, (at = endOfString(json, at)) + 1];
    else if (mark === ':') open.at(-1)?.push(JSON.parse(json.slice(start, end)) as string);
    else if (mark === '}' || mark === ']') open.pop();
    else if (mark === '[') open.push(undefined);
    else if (mark === '{') {
      const names =
        open.length === 0 ? own : open.length === 2 && LISTS.includes(own.at(-1)!) ? [] : undefined;
      if (names && names !== own) inLists.getOrInsert(own.at(-1)!, []).push(names);
      open.push(names);
    }
  }
  return { own, inLists };
}

function endOfString(json: string, start: number): number {
  for (let end = start; ;) {
    end = json.indexOf('"', end + 1);
    let backslashes = 0;
    while (json[end - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return end;
  }
}
