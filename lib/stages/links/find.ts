/** The links of a page, as link records. */
import { encodeQuery } from '../../page/charset.ts';
import { hasDirective } from '../../page/directives.ts';
import { Page } from '../../page/page.ts';
import type { Scan, ScannedLink } from '../../html/scan/scan.ts';
import { assetsIn } from '../../html/scan/assets.ts';
import { refreshTarget } from '../../html/scan/collect.ts';
import { depthOf, inheritedFields } from '../../records/depth.ts';
import { isFailure, MARKS, readyMadeLinks } from '../../records/types.ts';
import type { LeftLink, LinkReason, LinkRecord, PageRecord } from '../../records/types.ts';
import { isPrivateAddress, isPrivateLiteral } from '../../url/address.ts';
import { actionShapeOf } from '../../url/actions.ts';
import { sessionIdOf, type SessionId } from '../../url/session-ids.ts';
import { dropStalePageNumbers } from '../../url/traps.ts';
import { isWeb } from '../../url/key.ts';
import { Resolver, withoutFragment } from '../../url/resolve.ts';
import { createScope, type Scope } from '../../url/scope.ts';
import { beginsAsFeed } from '../../page/content-type.ts';
import { isoDate } from '../../page/feed-dates.ts';
import { readFeed, type Feed } from '../../page/feeds.ts';
import type { StageEnv } from '../stage.ts';
import { ActionJudge, isNamedForAnchor, type Address } from './actions.ts';
import { createFragmentTrimmer } from './routes.ts';
import { isNofollow, reasonByMarks, SITEMAP, sitemapScope, type LinkOptions } from './rules.ts';
import { neededSessionIds } from './session-ids.ts';

export type { LinkOptions };

export interface AssetOptions {
  /** Give the images, media and files that a page embeds, in the place of its links. */
  assets?: boolean;
}

interface LinkHooks extends Pick<StageEnv, 'isKnownLink' | 'isKnownSkip'> {
  /** Told once for each page of each link that it has and that is left out, unless the link is known. */
  onSkippedLink?: (left: LeftLink) => void;
  /** Told of a sitemap or feed that cannot be read to its end. */
  onProblem: (message: string) => void;
}

interface Target extends Address {
  home: string;
  isPrivate: boolean;
  isFile: boolean;
  refusal: LinkReason | undefined;
  session: SessionId | undefined;
}

const MAX_ANCHOR_LENGTH = 500;

export async function createLinkFinder(
  given: LinkOptions & AssetOptions,
  { isKnownLink = () => false, isKnownSkip = () => false, onSkippedLink, onProblem }: LinkHooks,
): Promise<(page: Page) => LinkRecord[]> {
  const options = given.assets ? { ...given, media: true, actions: true, ignoreNofollow: true } : given;
  const { maxDepth = Infinity, actions, assets } = options;
  const scope = await createScope(options);
  const pages = resolverFor(scope);
  const sitemaps = resolverFor(await sitemapScope(options));

  /** For links that come with their depth and `rel`. A site or a spec has chosen them, so none is an action. */
  function admitted(page: Page, links: LinkRecord[]): LinkRecord[] {
    const [refusalOf, isBarred] = [refusalsOf(page, scope), privacyOf(page)];
    const [resolvePage, resolveSitemap] = [pages.against(page.url), sitemaps.against(page.url)];
    return links.filter((link) => {
      const target = (link.rel === SITEMAP ? resolveSitemap : resolvePage)(withoutFragment(link.url));
      if (!target) return false;
      const reason = refusalOf(target) ?? (link.depth > maxDepth ? 'depth' : undefined);
      if (reason && onSkippedLink && !isKnownLink(link.url, link.depth))
        onSkippedLink({ reason, ...(isBarred(target) && { marks: MARKS.private }), link });
      return !reason;
    });
  }

  function htmlLinks(page: Page): LinkRecord[] {
    const depth = depthOf(page.record) + 1;
    if (depth > maxDepth && !onSkippedLink) return [];
    const scan = page.scan();
    const pageMarks = hasDirective(page, 'nofollow') ? MARKS.nofollow : 0;
    const { targetOf, linkTo } = pageLinker(page, scope, pages);
    const [refusalOf, isBarred] = [refusalsOf(page, scope), privacyOf(page)];
    const judge = new ActionJudge(page, scan);
    const recordOf = (url: string, link: ScannedLink): LinkRecord =>
      linkTo(url, anchorOf(link, scan), link.rel);

    const marksOf = (link: ScannedLink, target: Target): number =>
      pageMarks |
      (isBarred(target) ? MARKS.private : 0) |
      (judge.isAction(link, target) ? MARKS.action : 0) |
      (isNofollow(link.rel) ? MARKS.nofollow : 0);

    const trimFragment = createFragmentTrimmer(page);
    const found = new Map<string, ScannedLink>();
    const skipped = new Map<string, [reason: LinkReason, marks: number, link: ScannedLink]>();
    const logouts = new Set<string>();
    let [href, target]: [string, Target?] = [''];
    for (const link of assets ? assetsIn(page.html) : refreshLinks(page.record).concat(scan.links)) {
      // Neighbours often differ only in their fragments.
      const next = trimFragment(link.href);
      if (next !== href) target = targetOf((href = next));
      if (!target) continue;
      const refusal = refusalOf(target);
      if (refusal ? !onSkippedLink : isKnownLink(target.url, depth)) continue;
      const { url } = target;
      if ((refusal || depth > maxDepth) && isKnownSkip(url, depth, 0)) continue;
      const marks = marksOf(link, target);
      const reason = refusal ?? reasonByMarks(options, scope, { url, depth, marks });
      const isLogout = marks & MARKS.action && reason && !actions && judge.logsOut(link, url);
      if (isLogout) logouts.add(url);
      if (!reason) found.getOrInsert(url, link);
      // Of the links to one URL, the one with the fewest marks is the first that a wider scope would follow.
      else if (
        onSkippedLink &&
        (isLogout || (!logouts.has(url) && marks < (skipped.get(url)?.[1] ?? Infinity)))
      )
        skipped.set(url, [reason, marks, link]);
    }
    for (const url of logouts) found.delete(url);
    for (const [url, [reason, marks, link]] of skipped) {
      if (found.has(url) || isKnownSkip(url, depth, marks)) continue;
      onSkippedLink!({ reason, ...(marks > 0 && { marks }), link: recordOf(url, link) });
    }
    return Array.from(found, ([url, link]) => recordOf(url, link));
  }

  return (page) => {
    const { record } = page;
    if (isFailure(record) || (assets && page.kind !== 'html')) return [];
    if (page.kind === undefined) return admitted(page, readyMadeLinks(record));
    if (page.kind === 'html' && !beginsAsFeed(record.body ?? '')) return htmlLinks(page);
    const listing = readFeed(page);
    if (!listing)
      return record.headers?.refresh === undefined ? [] : htmlLinks(new Page({ ...record, body: '' }));
    if (listing.problem) onProblem(`${page.url}: ${listing.problem}; links may be missing`);
    return admitted(page, listedLinks(page, listing));
  };
}

export interface PageLinker {
  /** Where an href without a fragment leads. */
  targetOf: (href: string) => Target | undefined;
  /** The same as a URL, if the page may lead there. */
  urlOf: (href: string) => string | undefined;
  linkTo: (url: string, anchor: string, rel: string) => LinkRecord;
}

/** Makes link records of the hrefs of one HTML page. */
export function pageLinker(page: Page, scope: Scope, resolver: Resolver<Target>): PageLinker {
  const { record } = page;
  const resolve = resolver.against(page.baseUrl);
  const refusalOf = refusalsOf(page, scope);
  const inherited = inheritedFields(record);
  const depth = depthOf(record) + 1;
  let isNeeded: ((session: SessionId) => boolean) | undefined;
  function targetOf(href: string): Target | undefined {
    const target = href === '' ? null : resolve(encodeQuery(href, record.charset));
    if (!target?.session) return target ?? undefined;
    isNeeded ??= neededSessionIds(page);
    return isNeeded(target.session) ? target : resolve(target.session.url)!;
  }
  return {
    targetOf,
    urlOf(href) {
      const target = targetOf(href);
      return target && !refusalOf(target) ? target.url : undefined;
    },
    linkTo: (url, anchor, rel) => ({
      url,
      anchor,
      ...(rel !== '' && { rel }),
      parent: page.url,
      ...(record.ip !== undefined && { parent_ip: record.ip }),
      depth,
      ...inherited,
    }),
  };
}

export function resolverFor(scope: Scope): Resolver<Target> {
  return new Resolver((url): Target | null => {
    const isFile = url.protocol === 'file:';
    if (!(isWeb(url) || isFile)) return null;
    dropStalePageNumbers(url);
    return {
      url: url.href,
      home: scope.homeOf(url),
      isPrivate: isPrivateLiteral(url.hostname),
      isFile,
      refusal: scope.refusalOf(url),
      shape: actionShapeOf(url),
      isNamed: isNamedForAnchor(url),
      session: sessionIdOf(url.href),
    };
  });
}

/** The link of a `Refresh` header, which browsers take as they take the `meta` element. */
function refreshLinks({ headers, final_url: finalUrl, url }: PageRecord): ScannedLink[] {
  const href = headers?.refresh && refreshTarget(String([headers.refresh].flat()[0]));
  // The header is read before any `<base>` is.
  const absolute = href && URL.parse(href, finalUrl ?? url)?.href;
  return absolute ? [{ href: absolute, rel: 'refresh', label: '', start: 0, end: 0 }] : [];
}

function listedLinks({ record, url: parent }: Page, { entries }: Feed): LinkRecord[] {
  const inherited = inheritedFields(record);
  const depth = depthOf(record);
  // An index and its sitemaps are one list, so no step lies between them. A chain of indexes does take steps.
  const sitemapDepth = depth + (record.rel === SITEMAP ? 1 : 0);
  const links = new Map<string, LinkRecord>();
  for (const { href, title = '', date, isSitemap } of entries) {
    const reference = withoutFragment(href);
    const url = reference && (URL.parse(reference, parent) ?? URL.parse(reference))?.href;
    if (!url || links.has(url)) continue;
    const lastmod = date && isoDate(date);
    links.set(url, {
      url,
      anchor: tidyAnchor(title),
      ...(isSitemap && { rel: SITEMAP }),
      ...(lastmod && { lastmod }),
      parent,
      ...(record.ip !== undefined && { parent_ip: record.ip }),
      depth: isSitemap ? sitemapDepth : depth + 1,
      ...inherited,
    });
  }
  return [...links.values()];
}

/** The hosts that count as a page's own. A start URL may move to another; a later page must not take the crawl along. */
function homesOf(record: PageRecord, scope: Scope): string[] {
  const isStart = depthOf(record) === 0 && record.rel !== SITEMAP;
  const urls = isStart ? [record.url, record.final_url ?? record.url] : [record.url];
  return urls.flatMap((url) => URL.parse(url) ?? []).map((url) => scope.homeOf(url));
}

/** Why the page may not lead to a target, whatever the link says. */
function refusalsOf(page: Page, scope: Scope): (target: Target) => LinkReason | undefined {
  const [homes, isBarred] = [homesOf(page.record, scope), privacyOf(page)];
  return (target) => {
    if (!homes.includes(target.home) && !scope.isHome(target.home)) return 'other_host';
    return isBarred(target) ? 'private_address' : target.refusal;
  };
}

/** Whether a target is more private than the page. */
function privacyOf(page: Page): (target: Target) => boolean {
  let isPublic: boolean | undefined;
  return (target) => {
    const isFile = (target.isFile || target.isPrivate) && page.url.startsWith('file:');
    if (!target.isPrivate) return target.isFile && !isFile;
    const { ip } = page.record;
    isPublic ??=
      typeof ip === 'string'
        ? !isPrivateAddress(ip)
        : !isFile && !isPrivateLiteral(URL.parse(page.url)?.hostname ?? '');
    return isPublic || (target.isFile && !isFile);
  };
}

function anchorOf({ start, end, label }: ScannedLink, scan: Scan): string {
  return tidyAnchor(scan.text.slice(start, Math.min(end, start + MAX_ANCHOR_LENGTH)).trim() || label);
}

export function tidyAnchor(anchor: string): string {
  return anchor
    .slice(0, MAX_ANCHOR_LENGTH)
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim()
    .toWellFormed();
}
