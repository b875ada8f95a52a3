/** The `request` of a URL record: what to send in the place of a plain GET. */
import { hash } from 'node:crypto';
import type { JsonRecord } from './types.ts';

export type FormEntry = [name: string, value: string];

export interface RecordRequest {
  /** Unset, it is POST if there is something to send. */
  method?: string;
  headers?: Record<string, string>;
  /** Anything but text is sent as JSON. */
  body?: unknown;
  body_base64?: string;
  /** A list stands for several fields of one name. */
  form?: Record<string, string | number | boolean | (string | number)[]>;
  /** It changes nothing, so it may be sent again after a failure or a kill. */
  repeatable?: boolean;
  /** Stands for the rest in keys, where hidden fields differ at each visit. */
  key?: string;
  trail?: Trail;
  pager?: PagerPlace;
}

/** How a form was reached, so that it can be filled in again with other cookies. */
export interface Trail {
  /** A page that a GET gives. */
  from: string;
  /** The last is the request itself. */
  steps: Step[];
  /** The `cookie_jar` of the page that had the form. */
  jar?: string;
}

export interface Step {
  /** The form's place among those of its page, from 0. */
  form: number;
  /** The origin and path to which it goes. */
  to: string;
  /** All that is sent but the hidden fields that the page itself filled in. */
  fields: FormEntry[];
  /** What tells the form's row of a list from the others, wherever it stands. */
  row?: string;
  /** The request names its row only by a number, which may be another row's on another day. */
  by_position?: boolean;
  /** Unset for once. */
  times?: number;
}

export type RowMark = Pick<Step, 'row' | 'by_position'>;

/** Which page of a list a pager's button leads to. */
export interface PagerPlace {
  list: string;
  page: number;
  /** The button says no more than "next". */
  is_relative?: boolean;
  /** Digests of the rows of the list's first page, and of the page that had the button. */
  first: string;
  previous: string;
}

const PARTS = ['method', 'headers', 'body', 'body_base64', 'form'];
/** Sets a page's name apart from any URL. */
const NAME_MARK = '#request=';

/** A user's own `request`, such as a text or a number, asks for nothing. */
export function isRequest(value: unknown): value is RecordRequest {
  return typeof value === 'object' && value !== null && PARTS.some((part) => part in value);
}

export function requestOf({ request }: JsonRecord): RecordRequest | undefined {
  return isRequest(request) ? request : undefined;
}

export function methodOf({ method, body, body_base64: encoded, form }: RecordRequest): string {
  return String(method ?? ((body ?? encoded ?? form ?? null) === null ? 'GET' : 'POST')).toUpperCase();
}

export function isSafeMethod(method: string): boolean {
  return method === 'GET' || method === 'HEAD' || method === 'OPTIONS';
}

/** Whether the record's request must not be sent twice. */
export function isSentOnce(record: JsonRecord): boolean {
  const request = requestOf(record);
  return request !== undefined && request.repeatable !== true && !isSafeMethod(methodOf(request));
}

/** What the record's request adds to the key of its URL. Empty for a plain GET. */
export function requestKey(record: JsonRecord): string {
  const request = requestOf(record);
  if (!request) return '';
  const { key, headers, body, body_base64: encoded, form } = request;
  const parts = [sorted(headers, (name) => name.toLowerCase()), body ?? encoded, sorted(form, String)];
  const sent = JSON.stringify([methodOf(request), ...(key === undefined ? parts : [key])]);
  return sent === '["GET",null,null,null]' ? '' : NAME_MARK + hash('sha256', sent).slice(0, 24);
}

function sorted(fields: object | undefined, spelt: (name: string) => string): unknown[] | undefined {
  const entries = Object.entries(fields ?? {}).map(([name, value]) =>
    JSON.stringify([spelt(name), ...[value].flat().map((one) => JSON.stringify(one)?.replace(/^"|"$/g, ''))]),
  );
  return entries.length > 0 ? entries.sort() : undefined;
}

/** Takes apart a URL that has a `requestKey` at its end. */
export function splitRequestKey(name: string): [url: string, key: string] {
  const at = name.lastIndexOf(NAME_MARK);
  return at < 0 ? [name, ''] : [name.slice(0, at), name.slice(at)];
}

/** A form's saved state can be far longer than the rows that it leads to, and its key is enough to know it by. */
export function withRequestInShort<Input extends JsonRecord>(record: Input): Input {
  const request = requestOf(record);
  return request?.key === undefined
    ? record
    : { ...record, request: { method: request.method, key: request.key } };
}

/** A record that a site wrote, with any `request` in it, its links or its rows renamed, so that no fetcher obeys it. */
export function disarmed(record: JsonRecord): JsonRecord {
  for (const name of ['links', 'rows']) {
    const list = record[name] as (JsonRecord | null)[] | undefined;
    if (Array.isArray(list) && list.some((item) => isRequest(item?.request)))
      record = { ...record, [name]: list.map((item) => item && renamed(item)) };
  }
  return renamed(record);
}

function renamed(record: JsonRecord): JsonRecord {
  if (!isRequest(record.request)) return record;
  const { request, ...rest } = record;
  return { ...rest, page_request: request };
}
