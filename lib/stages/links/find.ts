/** The links of a page, as link records. */
import { encodeQuery } from '../../page/charset.ts';
import { hasDirective } from '../../page/directives.ts';
import type { Page } from '../../page/page.ts';
import type { Scan, ScannedLink } from '../../html/scan/scan.ts';
import { usersFields } from '../../records/fields.ts';
import { depthOf, isFailure, readyMadeLinks, type LinkRecord, type PageRecord } from '../../records/types.ts';
import { isPrivateAddress, isPrivateLiteral } from '../../url/address.ts';
import { isWeb } from '../../url/key.ts';
import { Resolver, withoutFragment } from '../../url/resolve.ts';
import { createScope, type Scope, type ScopeOptions } from '../../url/scope.ts';
import { beginsAsFeed } from '../../page/content-type.ts';
import { isoDate, readFeed, type Feed } from '../../page/feeds.ts';

export interface LinkOptions extends ScopeOptions {
  maxDepth?: number;
  ignoreNofollow?: boolean;
}

interface LinkHooks {
  /** Lets a caller pass over the links that it has, before their records are built. */
  isKnownLink?: (url: string, depth: number) => boolean;
  /** Told of a sitemap or feed that cannot be read to its end. */
  onProblem: (message: string) => void;
}

interface Target {
  url: string;
  home: string;
  isPrivate: boolean;
  isFile: boolean;
}

const MAX_ANCHOR_LENGTH = 500;
/** The `rel` of a link from a sitemap index. */
const SITEMAP = 'sitemap';

export async function createLinkFinder(
  options: LinkOptions,
  { isKnownLink = () => false, onProblem }: LinkHooks,
): Promise<(page: Page) => LinkRecord[]> {
  const { maxDepth = Infinity, ignoreNofollow } = options;
  const scope = await createScope(options);
  const pages = resolverFor(scope);
  // What `include` asks of pages would shut out the sitemaps that list them.
  const sitemaps = resolverFor(await createScope({ ...options, include: [], media: true }));

  /** For links that come with their depth and `rel`. */
  function admitted(page: Page, links: LinkRecord[]): LinkRecord[] {
    const mayLeadTo = reachOf(page, scope);
    const [resolvePage, resolveSitemap] = [pages.against(page.url), sitemaps.against(page.url)];
    return links.filter((link) => {
      const target = (link.rel === SITEMAP ? resolveSitemap : resolvePage)(withoutFragment(link.url));
      return target && mayLeadTo(target) && !(link.depth > maxDepth);
    });
  }

  return (page) => {
    const { record } = page;
    if (isFailure(record)) return [];
    if (page.kind === undefined) return admitted(page, readyMadeLinks(record));
    if (page.kind !== 'html' || beginsAsFeed(record.body ?? '')) {
      const listing = readFeed(page);
      if (!listing) return [];
      if (listing.problem) onProblem(`${page.url}: ${listing.problem}; links may be missing`);
      return admitted(page, listedLinks(page, listing));
    }

    const depth = depthOf(record) + 1;
    if (depth > maxDepth) return [];
    const scan = page.scan();
    if (!ignoreNofollow && hasDirective(page, 'nofollow')) return [];
    const { urlOf, linkTo } = pageLinker(page, scope, pages);
    const links: LinkRecord[] = [];
    const found = new Set<string>();
    let previousHref = '';
    for (const link of scan.links) {
      const href = withoutFragment(link.href);
      if (href === '' || href === previousHref) continue;
      if (link.rel !== '' && !ignoreNofollow && /\bnofollow\b/i.test(link.rel)) continue;
      previousHref = href;
      const url = urlOf(href);
      if (!url || found.has(url) || isKnownLink(url, depth)) continue;
      found.add(url);
      links.push(linkTo(url, anchorOf(link, scan), link.rel));
    }
    return links;
  };
}

export interface PageLinker {
  /** Where an href without a fragment leads, if the page may lead there. */
  urlOf: (href: string) => string | undefined;
  linkTo: (url: string, anchor: string, rel: string) => LinkRecord;
}

/** Makes link records of the hrefs of one HTML page. */
export function pageLinker(page: Page, scope: Scope, resolver: Resolver<Target>): PageLinker {
  const { record } = page;
  const resolve = resolver.against(page.baseUrl);
  const mayLeadTo = reachOf(page, scope);
  const inherited = usersFields(record);
  return {
    urlOf(href) {
      const target = resolve(encodeQuery(href, record.charset));
      return target && mayLeadTo(target) ? target.url : undefined;
    },
    linkTo: (url, anchor, rel) => ({
      url,
      anchor,
      ...(rel !== '' && { rel }),
      parent: page.url,
      ...(record.ip !== undefined && { parent_ip: record.ip }),
      depth: depthOf(record) + 1,
      ...inherited,
    }),
  };
}

export function resolverFor(scope: Scope): Resolver<Target> {
  return new Resolver((url): Target | null => {
    const isFile = url.protocol === 'file:';
    if (!(isWeb(url) || isFile) || !scope.admits(url)) return null;
    return { url: url.href, home: scope.homeOf(url), isPrivate: isPrivateLiteral(url.hostname), isFile };
  });
}

function listedLinks({ record, url: parent }: Page, { entries }: Feed): LinkRecord[] {
  const inherited = usersFields(record);
  // An index and its sitemaps are one list, so no step lies between them. A chain of indexes does take steps.
  const sitemapDepth = depthOf(record) + (record.rel === SITEMAP ? 1 : 0);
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
      depth: isSitemap ? sitemapDepth : depthOf(record) + 1,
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

function reachOf(page: Page, scope: Scope): (target: Target) => boolean {
  const homes = homesOf(page.record, scope);
  const { ip } = page.record;
  const isFile = page.url.startsWith('file:');
  const isPublic =
    typeof ip === 'string'
      ? !isPrivateAddress(ip)
      : !isFile && !isPrivateLiteral(URL.parse(page.url)?.hostname ?? '');
  return (target) =>
    (homes.includes(target.home) || scope.isHome(target.home)) &&
    !(target.isPrivate && isPublic) &&
    (isFile || !target.isFile);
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
