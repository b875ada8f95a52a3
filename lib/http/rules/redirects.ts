/** One step of a request: its own URL, or one that a redirect led to. */
import { quote } from '../../base/errors.ts';
import type { Failure } from '../../records/types.ts';
import { isPrivateAddress, isPrivateLiteral } from '../../url/address.ts';
import { isWeb } from '../../url/key.ts';
import { failure } from '../../records/failures.ts';
import type { WebRequest, WebResponse } from '../types.ts';

const MAX_REDIRECTS = 10;
const MAX_URL_LENGTH = 65_536;

export interface Hop {
  request: WebRequest;
  /** Without userinfo or fragment. */
  url: URL;
  method: string;
  body?: string;
  isFromPublicPage: boolean;
  /** The URLs that redirected, from the first. */
  via: URL[];
  /** Set on a request for robots.txt. */
  robots?: { isAlreadyCached(): Promise<boolean> };
}

export function firstHop(request: WebRequest, url: URL): Hop {
  const { method = 'GET', body, isFromPublicPage = false } = request;
  return { request, url: bare(url), method, body, isFromPublicPage, via: [] };
}

/** Where a redirect leads, or why it is not followed. */
export function nextHop(hop: Hop, { status, headers, ip }: WebResponse): Hop | Failure {
  // A browser escapes the bytes of a Location that are not ASCII, whatever their encoding.
  const location = [headers.location!]
    .flat()[0]!
    .replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  const url = URL.parse(location, hop.url.href);
  if (!url || !isWeb(url))
    return failure('bad_redirect', `redirect to ${quote(url ? url.protocol : 'no valid URL')}`);
  const via = [...hop.via, hop.url];
  bare(url);
  // A site may come back to a URL once, having set a cookie on the way.
  if (via.filter(({ href }) => href === url.href).length > 1)
    return failure('too_many_redirects', 'a loop of redirects');
  if (via.length > MAX_REDIRECTS)
    return failure('too_many_redirects', `more than ${MAX_REDIRECTS} redirects`);
  const becomesGet = status === 303 ? hop.method !== 'HEAD' : status < 303 && hop.method === 'POST';
  return (
    hop.request.checkRedirect?.(url) ?? {
      ...hop,
      ...(becomesGet && { method: 'GET', body: undefined }),
      url,
      via,
      isFromPublicPage: hop.isFromPublicPage || ip === undefined || !isPrivateAddress(ip),
    }
  );
}

/** Why a hop may not be taken, as far as its URL tells. A name's addresses are checked on connecting. */
export function guard({ url, isFromPublicPage }: Hop, allowPrivate = false): Failure | undefined {
  if (!isWeb(url)) return failure('bad_url', `only http and https are fetched, not ${quote(url.protocol)}`);
  if (url.href.length > MAX_URL_LENGTH) return failure('bad_url', `longer than ${MAX_URL_LENGTH} characters`);
  if (!isFromPublicPage || allowPrivate || !isPrivateLiteral(url.hostname)) return undefined;
  return failure(
    'private_address',
    `a public page led to the private address ${url.hostname}; see --allow-private`,
  );
}

/** Whether the hop is still at the origin that the request named. */
export function isAtOwnOrigin({ url, via }: Hop): boolean {
  return via.length === 0 || via[0]!.origin === url.origin;
}

/** The path and query of a URL as a browser sends them, with the `?` of an empty query. */
export function targetOf({ href, protocol }: URL): string {
  return href.slice(href.indexOf('/', protocol.length + 2));
}

function bare(url: URL): URL {
  if (url.username || url.password) url.username = url.password = '';
  if (url.href.includes('#')) url.hash = '';
  return url;
}
