import { parseRecord } from '../records/read.ts';
import type { JsonRecord } from '../records/types.ts';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Parses a record, with each whole number that a double would round, such as a 64-bit id, as its digits. */
export function parseExactly(line: string): JsonRecord {
  const record = parseRecord(line);
  if (!/[:,[]\s*-?\d{16}/.test(line)) return record;
  const isRounded = (token: string): boolean => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  return parseRecord(line.replace(STRING_OR_NUMBER, (token) => (isRounded(token) ? `"${token}"` : token)));
}
