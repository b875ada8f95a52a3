/** The order of a record's fields where an object cannot keep it: JavaScript lists names such as `2020` first. */
import type { JsonRecord } from './types.ts';

/** A copy made by spreading keeps this, and JSON leaves it out. */
const ORDER = Symbol('order');
type Ordered = JsonRecord & { [ORDER]?: readonly string[] };

export const isNumberName = (name: string): boolean => /^\d+$/.test(name);

/** The record, to be written with each name that is a number after the name before it in `names`. */
export function withOrder(record: JsonRecord, names: readonly string[]): JsonRecord {
  return names.some(isNumberName) ? { ...record, [ORDER]: names } : record;
}

export function jsonOf(record: Ordered): string {
  const order = record[ORDER];
  if (!order) return JSON.stringify(record);
  const followers = new Map<string | undefined, string[]>();
  let before: string | undefined;
  for (const name of order) {
    if (isNumberName(name)) followers.getOrInsert(before, []).push(name);
    else if (Object.hasOwn(record, name)) before = name;
  }
  const keys = Object.keys(record);
  const others = keys.filter((name) => !isNumberName(name));
  const placed = [undefined, ...others].flatMap((name) => [name ?? [], followers.get(name) ?? []].flat());
  // Given a list of names, JSON.stringify would also filter the objects inside.
  const members = [...new Set([...placed, ...keys])].flatMap((name) =>
    record[name] === undefined ? [] : `${JSON.stringify(name)}:${JSON.stringify(record[name])}`,
  );
  return `{${members.join()}}`;
}

/** The names of a record, in the order of the JSON that it was parsed from. */
export function namesAsWritten(record: JsonRecord, json: string): string[] {
  const keys = Object.keys(record);
  if (!isNumberName(keys[0] ?? '')) return keys;
  const names: string[] = [];
  let depth = 0;
  for (const [token, text, colon] of json.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g)) {
    if (!text) depth += token === '{' ? 1 : -1;
    else if (colon && depth === 1) names.push(JSON.parse(text) as string);
  }
  return names;
}
