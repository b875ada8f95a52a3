/** A crawl's requests, which are abandoned as soon as they turn out to be of no use to it. */
import type { Door, ResponseHead, WebRequest } from '../../http/types.ts';
import { isVagueType, kindOfType, mediaType, OFFICE_NAME } from '../../page/content-type.ts';
import { failure } from '../../records/failures.ts';
import { depthOf } from '../../records/depth.ts';
import type { Failure, UrlRecord } from '../../records/types.ts';
import type { Scope } from '../../url/scope.ts';
import { requestFor } from './request.ts';

export function crawlRequest(record: UrlRecord, scope: Scope, door: Door): WebRequest {
  const request = requestFor(record, door);
  request.checkRedirect = (target) => leavesScope(record, target, scope);
  request.isInCrawl = true;
  request.checkHead = (head) => refuseMedia(head, record, scope);
  return request;
}

/** A start URL may lead anywhere. A later page must stay on its own host or on one that the crawl started on. */
function leavesScope(record: UrlRecord, target: URL, scope: Scope): Failure | undefined {
  const home = scope.homeOf(target);
  if (depthOf(record) === 0 || scope.isHome(home) || home === scope.homeOf(new URL(record.url)))
    return undefined;
  return failure('out_of_scope', `redirects out of the crawl's scope, to ${target.origin}`);
}

/** A sitemap may come as gzip, and a PDF under no type at all. */
function refuseMedia({ headers }: ResponseHead, record: UrlRecord, scope: Scope): Failure | undefined {
  const type = mediaType(headers['content-type']?.toString() ?? '');
  const kind = kindOfType(type);
  if ((kind !== 'binary' && kind !== 'office') || isVagueType(type) || /gzip|download/.test(type))
    return undefined;
  // A link with such a name was followed because it was asked for, and many servers give it the type of a plain zip.
  if (OFFICE_NAME.test(new URL(record.url).pathname)) return undefined;
  if (kind === 'binary') return failure('unsupported_type', `no text can be read from ${type}`);
  if (depthOf(record) === 0 || scope.asksForFile(record.url)) return undefined;
  return failure('unsupported_type', 'an office file, which is collected only if --media or --include asks');
}
