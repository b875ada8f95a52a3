/**
 * Keeps a crawl on one spelling of a site that answers both with and without `www.`. A link to the other spelling is
 * answered from the one in use, as if it had redirected there, so the frontier takes the two URLs for one page.
 */
import { Recent } from '../../base/lru.ts';
import { wasUntried } from '../../records/failures.ts';
import { hostKey, hostOf, isWeb, withoutWww } from '../../url/key.ts';
import { targetOf, type Fetcher, type Hop, type Outcome, type Rule } from '../hop.ts';
import type { WebResponse } from '../types.ts';

/** After this many comparisons that agree, the rest of the site is taken to be like them. */
const ENOUGH = 3;
const SITES_KEPT = 20_000;

interface Site {
  /** The spelling in use: that of the first page whose own links are followed, or until then the first asked for. */
  home: URL;
  isSettled?: boolean;
  same: number;
  different: number;
  /** The first links go one at a time and the others wait for them, so that few cost two requests. */
  firstLinks: Promise<unknown>[];
}

export const keepToOneSpelling: Rule = (next) => {
  const sites = new Recent<Site>(SITES_KEPT);

  return (hop) => {
    const { url, request } = hop;
    if (!request.isInCrawl || hop.method !== 'GET' || !isWeb(url)) return next(hop);
    const name = withoutWww(hostKey(url));
    const site = sites.get(name) ?? sites.set(name, { home: url, same: 0, different: 0, firstLinks: [] });
    const { parent } = request;
    if (!site.isSettled && parent && withoutWww(hostOf(parent)) === name) {
      site.home = new URL(parent);
      site.isSettled = true;
    }
    if (hostKey(url) !== hostKey(site.home)) return fetchOtherSpelling(next, hop, site);
    // A start URL that redirects chooses the spelling. A link that does would begin the site anew.
    return site.isSettled ? next(hop).then((outcome) => compare(next, hop, outcome, site)) : next(hop);
  };
};

function fetchOtherSpelling(next: Fetcher, hop: Hop, site: Site): Promise<Outcome> {
  const fetched = Promise.allSettled(site.firstLinks).then(async () => {
    if (site.same < ENOUGH || site.different > 0) return compare(next, hop, await next(hop), site);
    const outcome = await next({ ...hop, login: undefined, url: atHome(hop.url, site) });
    return outcome.error && !outcome.error.retryable ? next(hop) : outcome;
  });
  if (site.firstLinks.length < ENOUGH) site.firstLinks.push(Promise.allSettled([fetched]).then(() => {}));
  return fetched;
}

/** If `outcome` is a page under the other spelling, gives the same page at home in its place, if there is one. */
async function compare(next: Fetcher, hop: Hop, outcome: Outcome, site: Site): Promise<Outcome> {
  const { response, error } = outcome;
  if (error || response!.status !== 200 || (site.different >= ENOUGH && site.same === 0)) return outcome;
  const [found, home] = [hostOf(response!.url), hostKey(site.home)];
  if (found === home || withoutWww(found) !== withoutWww(home)) return outcome;
  const url = atHome(new URL(response!.url), site);
  // It is known to redirect.
  if (url.href === hop.url.href) return outcome;
  const twin = await next({ ...hop, login: undefined, url, request: { ...hop.request, headers: undefined } });
  if (twin.error && wasUntried(twin.error)) return twin;
  const isSame = !twin.error && twin.response!.url === url.href && haveSameContent(response!, twin.response!);
  site[isSame ? 'same' : 'different']++;
  return isSame ? twin : outcome;
}

function atHome(url: URL, { home }: Site): URL {
  return new URL(home.origin + targetOf(url));
}

function haveSameContent(one: WebResponse, other: WebResponse): boolean {
  if (one.body.equals(other.body)) return true;
  const [text, otherText] = [one, other].map(stableText);
  return text !== '' && text === otherText;
}

/** A page's text, less what differs between two requests for it: markup, scripts, times and counters, and `www.`. */
function stableText({ headers, body }: WebResponse): string {
  const text = body.toString('latin1').replaceAll('//www.', '//');
  if (!/html/i.test(String(headers['content-type']))) return text;
  return text.replace(/<(script|style)\b[^]*?(?:<\/\1>|$)|<!--[^]*?(?:-->|$)|<[^>]*>?|[\d\s]+/gi, '');
}
