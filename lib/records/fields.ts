/** Tells the fields that our commands write from those that a user added. */
import { isDeepStrictEqual } from 'node:util';
import type { JsonRecord } from './types.ts';

/** What one attempt to fetch a URL gave. The next attempt replaces all of it. */
const RESPONSE_FIELDS = new Set(
  'final_url status content_type headers fetched_at ip body charset body_base64 error retry_at revisit'.split(
    ' ',
  ),
);

/** What describes one URL or page, and so must not pass to the pages that it links to. */
const OWN_FIELDS = new Set([
  ...RESPONSE_FIELDS,
  ...'url anchor rel parent parent_ip depth layer links rows skip lastmod dest pdf_url'.split(' '),
  ...'title text tags lang author date description'.split(' '),
]);

function without(record: JsonRecord, fields: Set<string>): JsonRecord {
  const rest: JsonRecord = {};
  for (const field in record) if (!fields.has(field)) rest[field] = record[field];
  return rest;
}

export function usersFields(record: JsonRecord): JsonRecord {
  return without(record, OWN_FIELDS);
}

export function withoutResponse<Input extends JsonRecord>(record: Input): Input {
  return without(record, RESPONSE_FIELDS) as Input;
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
    if (!isEmpty(had) && !isDeepStrictEqual(had, fields[name])) result[`input_${name}`] = had;
  }
  return result as Input;
}
