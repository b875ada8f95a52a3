import { InputError } from '../../base/errors.ts';
import { conditions } from '../../http/hop.ts';
import { withoutUserinfo } from '../../http/rules/secrets.ts';
import type { Door, WebRequest } from '../../http/types.ts';
import { isLinkRecord } from '../../records/depth.ts';
import { scalarText } from '../../records/exact-json.ts';
import { failure } from '../../records/failures.ts';
import { requestOf, type RecordRequest } from '../../records/request.ts';
import type { UrlRecord } from '../../records/types.ts';
import { isPrivateAddress } from '../../url/address.ts';
import { formEntriesOf, messageFor } from './message.ts';

/** A record as it enters a fetcher. Only the door keeps the `user:password@` of its URL, and only if the user gave it. */
export function withoutLogin<Item extends UrlRecord>(record: Item, door: Door): Item {
  if (!record.url.includes('@')) return record;
  return {
    ...record,
    url: plainRequestFor(record).isLink ? withoutUserinfo(record.url) : door.logIn(record.url),
  };
}

/** The request that a URL record asks for. */
export function requestFor(record: UrlRecord, door: Door): WebRequest {
  const plain = plainRequestFor(record);
  const request = requestOf(record);
  if (!request) {
    if (record.method !== undefined || record.request !== undefined) warnIfMeantAsRequest(record, door);
    return plain;
  }
  try {
    const message = messageFor(request, record.url, plain.parent);
    const headers = { ...(message.method === 'GET' && plain.headers), ...message.headers };
    const mayHaveMoved =
      plain.isFreshNeeded === true && request.trail?.steps.some((step) => step.by_position) === true;
    const mayBeStale = mayHaveMoved || request.trail?.jar !== undefined;
    const renew = mayBeStale ? () => renewal(request, plain, door, mayHaveMoved) : undefined;
    return { ...plain, ...message, headers, renew };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...plain, refusal: failure('bad_request', error.message) };
  }
}

/** Fills the form in again, if it came with other cookies than the door has, or if its row may have another number. */
async function renewal(
  request: RecordRequest,
  plain: WebRequest,
  door: Door,
  mayHaveMoved: boolean,
): ReturnType<NonNullable<WebRequest['renew']>> {
  const { from, jar } = request.trail!;
  if (!mayHaveMoved && door.jarOf(URL.canParse(plain.parent ?? '') ? plain.parent! : plain.url) === jar)
    return undefined;
  const { renewed } = await import('../forms/renew.ts');
  const { isLink, isFromPublicPage } = plain;
  const fresh = await renewed(request, formEntriesOf(request), door, ({ url, request: step }, parent) => {
    const message = step && messageFor(step, url, parent);
    return door.request({ url, isLink, isFromPublicPage, ...message, isRepeatable: true, isStep: true });
  });
  if ('error' in fresh)
    return {
      ...fresh,
      error: { ...fresh.error, message: `on the way from ${from}: ${fresh.error.message}` },
    };
  const headers = { ...request.headers, ...fresh.request?.headers };
  return { ...messageFor({ ...fresh.request, headers }, fresh.url, plain.parent), url: fresh.url };
}

const warned = new WeakSet<Door>();

function warnIfMeantAsRequest({ method, request }: UrlRecord, door: Door): void {
  const isMeant =
    /^(?:post|put|patch|delete)$/i.test(scalarText(method) ?? '') ||
    /^\{"method"/.test(scalarText(request) ?? '');
  if (!isMeant || warned.has(door)) return;
  warned.add(door);
  door.warn(
    'a GET is sent: for another method, a record needs "request": {"method": "POST", "form": {…}}, as JSON',
  );
}

/** A GET of the record's URL. */
export function plainRequestFor(record: UrlRecord): WebRequest {
  const { url, anchor, parent, parent_ip: parentIp, revisit } = record;
  const isLink = isLinkRecord(record);
  return {
    url,
    isLink,
    anchor: typeof anchor === 'string' ? anchor : undefined,
    parent: typeof parent === 'string' ? parent : undefined,
    isFromPublicPage: typeof parentIp === 'string' && parentIp !== '' ? !isPrivateAddress(parentIp) : isLink,
    isFreshNeeded: typeof revisit === 'object',
    headers: revisit && conditions(revisit.etag, revisit.last_modified),
  };
}
