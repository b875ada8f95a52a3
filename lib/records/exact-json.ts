import { parseRecord } from './read/lists.ts';
import type { JsonRecord } from './types.ts';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Parses a record, with each whole number that a double would round, such as a 64-bit id, as its digits. */
export function parseExactly(line: string): JsonRecord {
  return parseKeepingDigits(line, parseRecord);
}

export function parseKeepingDigits<Value>(text: string, parse: (json: string) => Value): Value {
  const value = parse(text);
  if (!/[:,[]\s*-?\d{16}/.test(text)) return value;
  const isRounded = (token: string): boolean => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  return parse(text.replace(STRING_OR_NUMBER, (token) => (isRounded(token) ? `"${token}"` : token)));
}
