import { quote } from '../../base/errors.ts';
import { failure } from '../../records/failures.ts';
import type { Failure } from '../../records/types.ts';
import { isPrivateLiteral } from '../../url/address.ts';
import { isWeb } from '../../url/key.ts';
import type { Hop, Rule } from '../hop.ts';

const MAX_URL_LENGTH = 65_536;

export function guardUrls(allowPrivate?: boolean): Rule {
  return (next) => (hop) => {
    const error = refusalOf(hop, allowPrivate);
    return error ? Promise.resolve({ error }) : next(hop);
  };
}

/** Why a URL may not be fetched. The addresses of a name are checked on connecting. */
export function refusalOf({ url, isFromPublicPage }: Hop, allowPrivate = false): Failure | undefined {
  if (!isWeb(url)) return failure('bad_url', `only http and https are fetched, not ${quote(url.protocol)}`);
  if (url.href.length > MAX_URL_LENGTH) return failure('bad_url', `longer than ${MAX_URL_LENGTH} characters`);
  if (!isFromPublicPage || allowPrivate || !isPrivateLiteral(url.hostname)) return undefined;
  const message = `a public page led to the private address ${url.hostname}; see --allow-private`;
  return failure('private_address', message);
}
