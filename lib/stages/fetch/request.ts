import { conditions } from '../../http/hop.ts';
import { withoutUserinfo } from '../../http/rules/secrets.ts';
import type { Door, WebRequest } from '../../http/types.ts';
import type { UrlRecord } from '../../records/types.ts';
import { isPrivateAddress } from '../../url/address.ts';

/** A record as it enters a fetcher. Only the door keeps the `user:password@` of its URL, and only if the user gave it. */
export function withoutLogin<Item extends UrlRecord>(record: Item, door: Door): Item {
  if (!record.url.includes('@')) return record;
  return { ...record, url: requestFor(record).isLink ? withoutUserinfo(record.url) : door.logIn(record.url) };
}

/** The request that a URL record asks for. */
export function requestFor({ url, anchor, parent, parent_ip: parentIp, revisit }: UrlRecord): WebRequest {
  // A user's own `parent`, such as a taxon's, does not make a link.
  const isLink =
    Boolean(parent) && (anchor !== undefined || (typeof parent === 'string' && URL.canParse(parent)));
  return {
    url,
    isLink,
    parent: typeof parent === 'string' ? parent : undefined,
    isFromPublicPage: typeof parentIp === 'string' && parentIp !== '' ? !isPrivateAddress(parentIp) : isLink,
    isFreshNeeded: typeof revisit === 'object',
    headers: revisit && conditions(revisit.etag, revisit.last_modified),
  };
}
