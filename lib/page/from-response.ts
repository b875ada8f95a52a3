/** Responses, and files that stand for them, as page and failure records. */
import { decodeBody } from './charset.ts';
import {
  HEAD_LENGTH,
  isPacked,
  isVagueType,
  kindOfType,
  mediaType,
  sniffType,
  ZIP_START,
} from './content-type.ts';
import { withoutUserinfo } from '../http/rules/secrets.ts';
import type { WebFailure, WebResponse } from '../http/types.ts';
import { failureFields } from '../records/failures.ts';
import { clearedForResponse, withFields } from '../records/fields.ts';
import type { FailureRecord, PageRecord, UrlRecord } from '../records/types.ts';
import { routeOf } from '../url/route.ts';

/** A body that is not yet decoded, which can go to another thread as it is. */
export interface RawPage {
  input: UrlRecord;
  response: Partial<WebResponse> & { body: Uint8Array };
}

export function pageRecord({ input, response }: RawPage): PageRecord {
  const bytes = Buffer.from(response.body.buffer, response.body.byteOffset, response.body.length);
  const contentType = [response.headers?.['content-type'] ?? ''].flat().at(-1)!;
  const declared = mediaType(contentType);
  const start = bytes.toString('latin1', 0, 1024);
  const type = isVagueType(declared) || start.startsWith('%PDF-') ? sniffType(start) : declared;
  const kind = kindOfType(type);
  const page: PageRecord = carriedOver(input);
  page.final_url = response.url && response.url + routeOf(input.url);
  if (response.isTemporary) page.temporary_redirect = true;
  page.status = response.status;
  page.content_type = type;
  page.headers = response.headers;
  page.fetched_at = response.fetchedAt;
  page.ip = response.ip;
  if (response.cookieJar) page.cookie_jar = response.cookieJar;
  if (response.status === 304 && input.revisit)
    return withFields({ ...page, content_type: undefined }, { skip: true });
  if (kind === 'binary' || isPacked(kind) || start.startsWith(ZIP_START) || start.startsWith('\x1f\x8b'))
    page.body_base64 = bytes.toString('base64');
  else {
    const { text, charset } = decodeBody(bytes, contentType || type, kind === 'html' || kind === 'xml');
    page.charset = charset;
    page.body = text;
  }
  return page;
}

/** The record of a body's first bytes, which tells what kind of page it is without the cost of decoding it. */
export function startOf({ input, response }: RawPage): PageRecord {
  const body = response.body.subarray(0, HEAD_LENGTH);
  return { ...pageRecord({ input, response: { ...response, body } }), charset: undefined };
}

export function failureRecord(input: UrlRecord, outcome: WebFailure): FailureRecord {
  const { url } = outcome;
  return {
    ...carriedOver(input),
    ...(url !== undefined && url !== withoutUserinfo(input.url) && { final_url: url }),
    ...(outcome.isTemporary && { temporary_redirect: true }),
    ...failureFields(outcome),
  };
}

export function carriedOver(input: UrlRecord): UrlRecord {
  const record = clearedForResponse(input);
  record.url &&= withoutUserinfo(record.url);
  return record;
}
