/** Tells the fields that our commands write from those that a user added. */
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
