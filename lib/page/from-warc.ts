/** The records of a WARC file as the pages and failures that fetching them gave. */
import { codeOf } from '../base/errors.ts';
import { codingsOf, decodeWhole } from '../http/wire/decode.ts';
import { failure, statusFailure } from '../records/failures.ts';
import { isSecretHeader } from '../http/rules/secrets.ts';
import type { Headers, WebFailure, WebResponse } from '../http/types.ts';
import { isChallenge } from '../http/rules/classify.ts';
import type { Failure, PageRecord } from '../records/types.ts';
import { headerFields, type WarcFields, type WarcRecord } from '../http/warc/read.ts';
import { failureRecord, pageRecord } from './from-response.ts';

export const MAX_DOCUMENT_BYTES = 250_000_000;
const TOO_LARGE = failure('too_large', `larger than ${MAX_DOCUMENT_BYTES / 1e6} MB`);
const CUT_SHORT = failure('truncated', 'the archive holds only part of this body');

/** WARC 1.0's grammar put the address in angle brackets, and wget follows it. */
function targetOf(fields: WarcFields): string {
  return (fields['warc-target-uri'] ?? '').replace(/^<(.*)>$/, '$1');
}

/** A revisit has no body: it says that an earlier record has the same. */
export function holdsPage(fields: WarcFields): boolean {
  const url = URL.parse(targetOf(fields));
  const hasBody = /^(?:response|resource|conversion|continuation)$/.test(fields['warc-type'] ?? '');
  return (
    hasBody && url !== null && /^(?:https?|ftp|file):/.test(url.protocol) && url.pathname !== '/robots.txt'
  );
}

/** Undefined for a redirect or a 304, which is no document. */
export function archivedPage(record: WarcRecord): PageRecord | undefined {
  const input = { url: targetOf(record.fields) };
  const response = responseOf(input.url, record);
  return response && (response.error ? failureRecord(input, response) : pageRecord({ input, response }));
}

function responseOf(
  url: string,
  { fields, block, isTooLarge }: WarcRecord,
): WebResponse | WebFailure | undefined {
  const bytes = Buffer.from(block.buffer, block.byteOffset, block.length);
  const isHttp = fields['warc-type'] === 'response' && /^http/i.test(url);
  const message = isHttp
    ? parseMessage(bytes)
    : { status: 200, headers: { 'content-type': fields['content-type'] ?? '' } as Headers, body: bytes };
  if (!message) return { error: failure('bad_response', 'the archived response is not HTTP') };
  const { status, headers } = message;
  if (status >= 400) return { status, error: statusFailure(status) };
  if (status < 200 || status >= 300) return undefined;
  if (isTooLarge) return { status, error: TOO_LARGE };
  if (fields['warc-truncated'] || isPartial(status, headers)) return { status, error: CUT_SHORT };

  const sent = /chunked/i.test(String(headers['transfer-encoding'])) ? unchunked(message.body) : message.body;
  const body = sent ? decoded(sent, headers['content-encoding']) : CUT_SHORT;
  if (!Buffer.isBuffer(body)) return { status, error: body };
  if (isChallenge({ headers, body })) return { status, error: failure('challenge', 'a challenge page') };
  return { url, status, headers, body, ip: fields['warc-ip-address'], fetchedAt: fields['warc-date']! };
}

function isPartial(status: number, headers: Headers): boolean {
  const [, last, total] = /^bytes 0-(\d+)\/(\d+)/.exec(String(headers['content-range'])) ?? [];
  return status === 206 && Number(last) + 1 !== Number(total);
}

function parseMessage(bytes: Buffer): Pick<WebResponse, 'status' | 'headers' | 'body'> | undefined {
  const head = /^HTTP\/[\d.]+ +(\d{3})[^]*?(?:\n\r?\n|$)/;
  const [header, status] = head.exec(bytes.toString('latin1', 0, 4096)) ?? [];
  if (header === undefined) return undefined;
  const whole = header.length < 4096 ? header : head.exec(bytes.toString('latin1', 0, 1 << 20))![0];
  const headers = new Map<string, string[]>();
  for (const [name, value] of headerFields(whole)) {
    if (!isSecretHeader(name)) (headers.get(name) ?? headers.set(name, []).get(name)!).push(value);
  }
  return {
    status: Number(status),
    headers: Object.fromEntries([...headers].map(([name, all]) => [name, all.length > 1 ? all : all[0]!])),
    body: bytes.subarray(whole.length),
  };
}

/** Undefined if the chunks break off. Some writers join them and keep the header all the same. */
function unchunked(body: Buffer): Buffer | undefined {
  const joined = Buffer.allocUnsafe(body.length);
  for (let at = 0, length = 0; ;) {
    const start = body.indexOf('\n', at + 2) + 1;
    const digits = /^\s*([\da-f]{1,16})[ \t]*(?:;|\r?\n)/i.exec(body.toString('latin1', at, at + 32))?.[1];
    if (digits === undefined) return at === 0 ? body : undefined;
    const size = parseInt(digits, 16);
    if (size === 0) return joined.subarray(0, length);
    if (start === 0 || start + size > body.length) return undefined;
    length += body.copy(joined, length, start, start + size);
    at = start + size;
  }
}

function decoded(body: Buffer, contentEncoding: Headers[string] | undefined): Buffer | Failure {
  try {
    return codingsOf(contentEncoding).reduceRight(
      (bytes, coding) => decodeWhole(coding, bytes, MAX_DOCUMENT_BYTES),
      body,
    );
  } catch (error) {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') return TOO_LARGE;
    if (codeOf(error) === 'Z_BUF_ERROR') return CUT_SHORT;
    return failure('bad_encoding', `cannot decompress a body in ${String(contentEncoding)}`);
  }
}
