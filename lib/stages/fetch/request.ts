import { conditions } from '../../http/hop.ts';
import type { WebRequest } from '../../http/types.ts';
import type { UrlRecord } from '../../records/types.ts';
import { isPrivateAddress } from '../../url/address.ts';

/** The request that a URL record asks for. */
export function requestFor({ url, parent, parent_ip: parentIp, revisit }: UrlRecord): WebRequest {
  return {
    url,
    isLink: Boolean(parent),
    isFromPublicPage:
      typeof parentIp === 'string' && parentIp !== '' ? !isPrivateAddress(parentIp) : Boolean(parent),
    headers: revisit && conditions(revisit.etag, revisit.last_modified),
  };
}
