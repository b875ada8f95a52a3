/** Reads what services answer, and says what is wrong with it. */
import { quote } from '../../base/errors.ts';
import { decodeBody } from '../../page/charset.ts';
import { failure, type FailureCode } from '../../records/failures.ts';
import type { WebFailure, WebResponse } from '../../http/types.ts';
import { fieldOf } from '../../records/write/encode.ts';
import { isObject, type JsonRecord } from '../../records/types.ts';
import { parseIdsAsText, scalarText } from '../../records/exact-json.ts';
import type { ApiReply } from './types.ts';

const MAX_EXPLANATION_LENGTH = 400;

/** Where the services, and most other APIs, say what went wrong; best first. */
const EXPLANATION_PATHS = [
  'service-error.status.statusText',
  'error-response.error-message',
  'message.0.message',
  'message.message',
  'errors.0.message',
  'error.message',
  'message',
  'error',
  'detail',
];

export class ApiError extends Error {
  constructor(readonly outcome: WebFailure) {
    super(outcome.error.message);
  }

  get code(): string {
    return this.outcome.error.code;
  }
}

export function fail(code: FailureCode, message: string, retryAt?: number): never {
  throw new ApiError({ error: failure(code, message), retryAt });
}

export function toReply({ url, status, headers, body }: WebResponse): ApiReply {
  const header = (name: string): string | undefined => headers[name]?.toString();
  const isMarkup = body[0] === 0x3c;
  const type = header('content-type') ?? '';
  const { text } = decodeBody(body, isMarkup || type.includes('charset') ? type : 'json', isMarkup);
  return { url, status, header, text, json: parseJson(text) };
}

/** An id or cursor too long for a double becomes a string, where JSON.parse would change its last digits. */
export function parseJson(text: string): JsonRecord | undefined {
  try {
    const value = parseIdsAsText(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** From a known service, other text is a passing fault, such as a notice of maintenance. */
export function jsonOf({ json, text }: ApiReply, otherText: FailureCode = 'bad_response'): JsonRecord {
  if (json) return json;
  if (/^\s*(?:[{[]|$)/.test(text)) fail('bad_response', 'the answer is broken or unfinished JSON');
  fail(otherText, `the answer is not JSON: ${quote(text.trim())}`);
}

/** The list at a path with dots in a JSON answer. */
export function listAt(reply: ApiReply, path: string): JsonRecord[] {
  const list = fieldOf(jsonOf(reply), path);
  if (Array.isArray(list)) return list as JsonRecord[];
  fail('api_error', `the answer has no list at ${quote(path)}: ${explain(reply)}`);
}

/** The string or number at a path with dots, unless it is empty. */
export function textAt(record: JsonRecord | undefined, path: string): string | undefined {
  return scalarText(record && fieldOf(record, path)) || undefined;
}

/** Services send counts as numbers and as strings. */
export function countOf(text: string | undefined): number | undefined {
  return text && /^\d+$/.test(text) ? Number(text) : undefined;
}

/** A field that has one value or several. */
export function many<Value>(value: Value | Value[] | null | undefined): Value[] {
  return Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
}

/** The service's own words for a failure, on one line. */
export function explain({ json, text }: ApiReply): string {
  const stated = EXPLANATION_PATHS.map((path) => textAt(json, path)).find(Boolean);
  const start = text.slice(0, 10 * MAX_EXPLANATION_LENGTH);
  const words = stated ?? (/^\s*</.test(start) ? start.replace(/<[^<>]*>/g, ' ') : start);
  return words.replace(/\s+/g, ' ').trim().slice(0, MAX_EXPLANATION_LENGTH);
}
