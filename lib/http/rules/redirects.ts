import { quote } from '../../base/errors.ts';
import { failure } from '../../records/failures.ts';
import type { Failure } from '../../records/types.ts';
import { isPrivateAddress } from '../../url/address.ts';
import { isWeb } from '../../url/key.ts';
import { bare, type Hop, type Rule } from '../hop.ts';
import type { WebResponse } from '../types.ts';
import { isRedirect } from './classify.ts';

const MAX_REDIRECTS = 10;

/** Each redirect is a hop of its own, which passes through all the rules below. */
export const followRedirects: Rule = (next) => async (hop) => {
  for (let isTemporary; ;) {
    const outcome = await next(hop);
    if (!outcome.error && !isRedirect(outcome.response!))
      return isTemporary ? { ...outcome, isTemporary } : outcome;
    if (!outcome.error && ![301, 308].includes(outcome.response!.status)) isTemporary = true;
    const step = outcome.error ?? nextHop(hop, outcome.response!);
    if ('code' in step) return { ...outcome, error: step, url: hop.via[0] && hop.url.href, isTemporary };
    hop = step;
  }
};

/** Where a redirect leads, or why it is not followed. */
function nextHop(hop: Hop, { status, headers, ip }: WebResponse): Hop | Failure {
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
  if (hop.request.hasSecretBody && hop.body !== undefined && !becomesGet && url.origin !== hop.url.origin)
    return failure('bad_redirect', `a redirect would send the password to ${url.origin}`);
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
