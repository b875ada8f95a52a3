import { conditions } from '../../http/hop.ts';
import type { WebRequest } from '../../http/types.ts';
import type { UrlRecord } from '../../records/types.ts';
import { isPrivateAddress } from '../../url/address.ts';

/** The request that a URL record asks for. */
export function requestFor({ url, anchor, parent, parent_ip: parentIp, revisit }: UrlRecord): WebRequest {
  // A user's own `parent`, such as a taxon's, does not make a link.
  const isLink =
    Boolean(parent) && (anchor !== undefined || (typeof parent === 'string' && URL.canParse(parent)));
  return {
    url,
    isLink,
    isFromPublicPage: typeof parentIp === 'string' && parentIp !== '' ? !isPrivateAddress(parentIp) : isLink,
    headers: revisit && conditions(revisit.etag, revisit.last_modified),
  };
}
