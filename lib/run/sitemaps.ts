/** Finds a site's sitemaps, or else its feeds, for `crawl --sitemaps`. */
import { keyOf } from '../frontier/entry.ts';
import type { FrontierStore } from '../frontier/store.ts';
import type { Door } from '../http/types.ts';
import { readFeed } from '../page/feeds.ts';
import { pageRecord } from '../page/from-response.ts';
import { Page } from '../page/page.ts';
import type { UrlRecord } from '../records/types.ts';
import { plainRequestFor } from '../stages/fetch/request.ts';
import { isPrivateLiteral } from '../url/address.ts';

interface Finder {
  door: Door;
  store: FrontierStore;
  warn: (message: string) => void;
}

export async function sitemapsOf(starts: readonly UrlRecord[], finder: Finder): Promise<UrlRecord[]> {
  const byOrigin = Map.groupBy(starts, ({ url }) => new URL(url).origin);
  byOrigin.delete('null');
  const lists = [...byOrigin].map(([origin, [start]]) => sitemapsOfSite(origin, start!, finder));
  return (await Promise.all(lists)).flat();
}

async function sitemapsOfSite(
  origin: string,
  start: UrlRecord,
  { door, store, warn }: Finder,
): Promise<UrlRecord[]> {
  const verdict = await door.robots(origin);
  if (verdict.error) return [];
  function recordsOf(urls: string[], parent: string): UrlRecord[] {
    // A parent without an address counts as public, so a public site cannot name a private sitemap.
    const trail = isPrivateLiteral(new URL(origin).hostname) ? {} : { parent };
    const parsed = urls.flatMap((url) => URL.parse(url, origin) ?? []);
    return parsed.filter(({ host }) => host !== '').map(({ href }) => ({ url: href, ...trail }));
  }
  const named = recordsOf(verdict.sitemaps, `${origin}/robots.txt`);
  if (named.length > 0) return named;

  let isSure = true;
  async function read(input: UrlRecord): Promise<Page | undefined> {
    const response = await door.request({ ...plainRequestFor(input), isFreshNeeded: true });
    if (!response.error) return new Page(pageRecord({ input, response }));
    isSure &&= !response.error.retryable;
    return undefined;
  }
  const usual = { url: `${origin}/sitemap.xml` };
  if ((await store.find([keyOf(usual.url)]))[0]?.state === 'done') return [usual];
  const sitemap = await read(usual);
  if (sitemap && readFeed(sitemap)) return [usual];
  const page = await read(start);
  if (page && readFeed(page)) return [];
  const hrefs = page?.kind === 'html' ? (page.scan().meta.get('link:feed') ?? []) : [];
  if (hrefs.length === 0 && isSure)
    warn(`${origin} has no sitemap in robots.txt or at /sitemap.xml, and its start page names no feed`);
  return recordsOf(
    hrefs.map((href) => page!.resolve(href)),
    start.url,
  );
}
