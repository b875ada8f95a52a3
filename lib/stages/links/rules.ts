/** The scope's verdict on a link, whether its page is at hand or only its record. */
import type { Scan } from '../../html/scan/scan.ts';
import { Page } from '../../page/page.ts';
import { depthOf } from '../../records/depth.ts';
import { MARKS, type LinkReason, type UrlRecord } from '../../records/types.ts';
import { actionShapeOf } from '../../url/actions.ts';
import { createScope, type Scope, type ScopeOptions } from '../../url/scope.ts';
import { ActionJudge, isNamedForAnchor } from './actions.ts';

export interface LinkOptions extends ScopeOptions {
  maxDepth?: number;
  ignoreNofollow?: boolean;
  /** Also links that act, or show another view of a page. */
  actions?: boolean;
}

/** The `rel` of a link from a sitemap index. */
export const SITEMAP = 'sitemap';

export const isNofollow = (rel: string): boolean => rel !== '' && /\bnofollow\b/i.test(rel);

/** What `include` asks of pages would shut out the sitemaps that list them. */
export function sitemapScope(options: LinkOptions): Promise<Scope> {
  return createScope({ ...options, include: [], media: true });
}

/** The rules that follow those on a URL alone. */
export function reasonByMarks(
  { actions, ignoreNofollow, maxDepth = Infinity }: LinkOptions,
  scope: Scope,
  { url, depth, marks }: { url: string; depth: number; marks: number },
): LinkReason | undefined {
  if (marks & MARKS.action && !actions && !isAskedFor(url, scope)) return 'action';
  if (marks & MARKS.nofollow && !ignoreNofollow) return 'nofollow';
  return depth > maxDepth ? 'depth' : undefined;
}

function isAskedFor(url: string, scope: Scope): boolean {
  if (!scope.hasInclude) return false;
  // Without a mark, it is the last segment of the path, and the query.
  const part = actionShapeOf(new URL(url))?.mark ?? /[^/?]*\/?(?:\?.*)?$/.exec(url.slice(-200))![0];
  return scope.asksFor(url, part);
}

export interface RecordJudge {
  scope: Scope;
  /** By every rule but that on hosts. */
  reasonAgainst(link: UrlRecord, marks: number): LinkReason | undefined;
}

export async function createRecordJudge(options: LinkOptions): Promise<RecordJudge> {
  const [scope, sitemaps] = [await createScope(options), await sitemapScope(options)];
  return {
    scope,
    reasonAgainst(link, marks) {
      if (marks & MARKS.private) return 'private_address';
      const refusal = (link.rel === SITEMAP ? sitemaps : scope).refusalOf(new URL(link.url));
      return refusal ?? reasonByMarks(options, scope, { url: link.url, depth: depthOf(link), marks });
    },
  };
}

/** The marks that a link's record shows. Its page might have shown more. */
export function marksOfRecord({ url, anchor, rel, parent = '', layer, lastmod }: UrlRecord): number {
  // A spec or a sitemap has chosen it.
  if (layer !== undefined || lastmod !== undefined) return 0;
  const [text, relation] = [anchor, rel].map((value) => (typeof value === 'string' ? value : ''));
  const link = { href: url, rel: relation!, label: '', start: 0, end: text!.length };
  const judge = new ActionJudge(new Page({ url: parent }), { text, links: [link] } as Scan);
  const parsed = new URL(url);
  const address = { url, shape: actionShapeOf(parsed), isNamed: isNamedForAnchor(parsed) };
  const isAction = judge.isAction(link, address);
  return (isAction ? MARKS.action : 0) | (isNofollow(link.rel) ? MARKS.nofollow : 0);
}
