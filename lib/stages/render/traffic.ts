/** Answers the requests of one page: decides which go to the door, and notes those that came to nothing. */
import type { Protocol } from 'puppeteer-core';
import { getDomain } from 'tldts';
import type { WebRequest, WebResponse } from '../../http/types.ts';
import { FailureError } from '../../records/failures.ts';
import type { Failure, PageRecord } from '../../records/types.ts';
import { isPrivateAddress, isPrivateLiteral } from '../../url/address.ts';
import { withoutFragment } from '../../url/resolve.ts';
import { getCookies, isStale } from './page-session.ts';
import type { Answer, Resources } from './resources.ts';

const MAX_REQUESTS = 1000;
/** A page that asks for the same thing more often is polling, and gets the last answer again. */
const MAX_REPEATS = 3;

type Kind = 'script' | 'style sheet' | 'data';
const KINDS: Partial<Record<Protocol.Network.ResourceType, Kind>> = {
  Script: 'script',
  Stylesheet: 'style sheet',
  XHR: 'data',
  Fetch: 'data',
  Preflight: 'data',
};
/** Many sites ask for their data by POST. The other methods are there to change something. */
const METHODS = new Set(['GET', 'HEAD', 'POST', 'OPTIONS']);
const MEDIA = /\.(?:avif|gif|ico|jpe?g|png|webp|mp[34]|ogg|webm|m3u8|woff2?|[ot]tf)$/i;
/** Socket.IO, Engine.IO and SockJS fall back on requests that are held open. */
const LONG_POLL = /[?&]transport=polling\b|\/xhr_streaming\b/;
/** A parameter whose value is the time in milliseconds or a random fraction, as scripts add to get past caches. */
const CACHE_BUSTER = /(?<=[?&=])(?:[12]\d{12}|0\.\d{10,})(?=&|$)/g;
/** A tab's clock jumps from timer to timer, and so gets ahead of ours, but not by this much. */
const MAX_CLOCK_LEAD_MS = 86_400_000;
/** The door says who we are, and what it can decode. */
const BROWSERS_HEADER =
  /^(?:user-agent|cookie|referer|host|connection|content-length|accept-(?:encoding|language)|authorization|if-.*|sec-.*|upgrade-.*)$/;
/** These describe the bytes on the wire, or would have the browser keep, report or fetch something. */
const WITHHELD_HEADER =
  /^(?:content-(?:encoding|length)|transfer-encoding|connection|cache-control|expires|age|date|vary|etag|last-modified|pragma|link|alt-svc|nel|report.*|strict-transport-security|clear-site-data)$/;

/** Names are in lower case. */
type Fields = Map<string, string>;
export type Paused = Protocol.Fetch.RequestPausedEvent;
export interface Reply {
  status: number;
  headers: [name: string, value: string][];
  body: Buffer;
}

export interface Loss {
  url: string;
  kind: Kind;
  isSameSite: boolean;
  /** The answer is older than this rendering, as one from the cache is. */
  isStored: boolean;
  error: Failure;
  retryAt?: number;
}

export class Traffic {
  losses: Loss[] = [];
  private requests = 0;
  private readonly startedAt = new Date().toISOString();
  private readonly site: string;
  private readonly isPublic: boolean;
  private readonly asked = new Map<string, { times: number; answer: Promise<Answer> }>();
  /** By URL: the ends of redirects, for which the browser is about to ask. */
  private readonly redirected = new Map<string, Answer>();

  /** `cookies` has each `name=value` that the tab's browser and the door both know. */
  constructor(
    private readonly record: PageRecord,
    readonly address: URL,
    private readonly resources: Resources,
    private readonly cookies: Set<string>,
  ) {
    this.site = siteOf(address);
    this.isPublic = record.ip ? !isPrivateAddress(record.ip) : !isPrivateLiteral(address.hostname);
  }

  /** The page itself, which has been fetched already. */
  document(html: string): Reply {
    const headers: Reply['headers'] = [['content-type', 'text/html; charset=utf-8'], ...this.newCookies()];
    return { status: 200, headers, body: Buffer.from(html) };
  }

  /** Undefined for a request that is refused, or to which no answer came. */
  async answer({ request, resourceType }: Paused): Promise<Reply | undefined> {
    const url = URL.parse(request.url);
    const headers = new Map(
      Object.entries(request.headers).map(([name, value]) => [name.toLowerCase(), value]),
    );
    const kind = kindOf(resourceType, headers);
    if (!url || !kind || !METHODS.has(request.method)) return undefined;
    if (MEDIA.test(url.pathname) || LONG_POLL.test(url.href)) return undefined;
    if (url.origin === this.address.origin) this.keepCookies(headers.get('cookie'));

    const answer = this.redirected.get(url.href) ?? (await this.ask(request, headers, kind));
    this.redirected.delete(url.href);
    const { response, error } = answer;
    if (response && response.url !== withoutFragment(url.href)) {
      // The door has followed the redirect. The browser has to know of it, to resolve imports and to judge origins.
      this.redirected.set(response.url, answer);
      const allowed = headers.get('origin') ?? '*';
      const leave: Reply['headers'] = [
        ['location', response.url],
        ['access-control-allow-origin', allowed],
        ['access-control-allow-credentials', 'true'],
      ];
      return { status: 303, headers: leave, body: Buffer.alloc(0) };
    }
    if (!error) this.losses = this.losses.filter((loss) => !isMadeUpFor(loss, url));
    else if (error.code !== 'unsupported_type' && !this.losses.some((loss) => loss.url === url.href))
      this.losses.push({
        url: url.href,
        kind,
        isSameSite: siteOf(url) === this.site,
        isStored: response !== undefined && response.fetchedAt < this.startedAt,
        error,
        retryAt: answer.retryAt,
      });
    return response && this.replyOf(response, kind);
  }

  private ask(request: Protocol.Network.Request, headers: Fields, kind: Kind): Promise<Answer> {
    const { url, method, postDataEntries } = request;
    const parts = postDataEntries?.map(({ bytes = '' }) => Buffer.from(bytes, 'base64'));
    const body = parts && Buffer.concat(parts);
    const cacheUrl = url.replace(CACHE_BUSTER, (value) => (isRandomOrNow(Number(value)) ? '' : value));
    const key = JSON.stringify([method, cacheUrl, postDataEntries, headers.get('range')]);
    const before = this.asked.get(key);
    if (before && before.times >= MAX_REPEATS) return before.answer;
    if (++this.requests > MAX_REQUESTS)
      throw new FailureError('too_complex', `the page makes more than ${MAX_REQUESTS} requests`);

    const { origin } = this.address;
    const sent = Object.fromEntries(
      headers.entries().filter(([name, value]) => !BROWSERS_HEADER.test(name) && value !== '*/*'),
    );
    // The page's own path would make a script's data differ for each page, in the cache too.
    if (kind === 'data' && headers.has('referer')) sent.referer = `${origin}/`;
    const authorization = headers.get('authorization');
    const webRequest: WebRequest = {
      url,
      method,
      body,
      headers: sent,
      credentials: authorization ? { authorization } : undefined,
      // A page sends its requests again whenever it is loaded.
      isRepeatable: true,
      renew: () => getCookies(this.record, this.resources.door, true),
      isLink: true,
      isFromPublicPage: this.isPublic,
      parent: this.address.href,
      forPage: {
        origin,
        cacheUrl,
        isSameSite: (target) => siteOf(target) === this.site,
        isStale: () => isStale(this.record, this.resources.door),
      },
    };
    const answer = this.resources.get(webRequest, kind !== 'data');
    this.asked.set(key, { times: (before?.times ?? 0) + 1, answer });
    return answer;
  }

  private replyOf({ url, status, headers, body }: WebResponse, kind: Kind): Reply {
    const passed: Reply['headers'] = [];
    for (const [name, values] of Object.entries(headers)) {
      for (let value of WITHHELD_HEADER.test(name) ? [] : [values].flat()) {
        // A script is in its page's encoding unless it says otherwise, and the browser is given the page in UTF-8.
        if (name === 'content-type' && kind !== 'data' && this.record.charset && !/charset/i.test(value))
          value += `; charset=${this.record.charset}`;
        passed.push([name, value]);
      }
    }
    // A tab that keeps a script need not be sent it, or compile it, for each page.
    passed.push(['cache-control', kind !== 'data' && status === 200 ? 'max-age=86400' : 'no-store']);
    if (kind === 'data' && url.startsWith(`${this.address.origin}/`)) passed.push(...this.newCookies());
    return { status, headers: passed, body };
  }

  /** Scripts read cookies, for instance to repeat a token in a header. The door has them as bytes, the browser as text. */
  private newCookies(): Reply['headers'] {
    const pairs = this.resources.door.cookies
      .forScripts(this.address)
      .filter((pair) => !this.cookies.has(pair));
    for (const pair of pairs) this.cookies.add(pair);
    return pairs.map((pair) => ['set-cookie', `${Buffer.from(pair, 'latin1').toString()}; Path=/`]);
  }

  private keepCookies(header: string | undefined): void {
    for (const pair of header ? Buffer.from(header).toString('latin1').split('; ') : []) {
      if (!this.cookies.has(pair)) this.resources.door.cookies.setByScript(`${pair}; Path=/`, this.address);
      this.cookies.add(pair);
    }
  }
}

function kindOf(type: Protocol.Network.ResourceType, headers: Fields): Kind | undefined {
  if (headers.has('sec-purpose') || headers.has('purpose') || headers.get('accept') === 'text/event-stream')
    return undefined;
  // A worker's script has no type of its own, like an icon or a report, which ask for other things.
  return type === 'Other' && headers.get('accept') === '*/*' && !headers.has('content-type')
    ? 'script'
    : KINDS[type];
}

/** Any other time, such as that of a list's last item, chooses what is asked for. */
function isRandomOrNow(value: number): boolean {
  return value < 1 || (value >= performance.timeOrigin && value <= Date.now() + MAX_CLOCK_LEAD_MS);
}

function siteOf({ hostname }: URL): string {
  return getDomain(hostname, { allowPrivateDomains: true }) ?? hostname;
}

/** Scripts look for a file in several places, so one that is found makes up for those of its name that were not. */
function isMadeUpFor({ url, error }: Loss, found: URL): boolean {
  const lost = new URL(url);
  const [name, other] = [lost, found].map(({ pathname, search }) => pathname.split('/').at(-1)! + search);
  return lost.href === found.href || (!error.retryable && name === other && /\.(?!json)\w+$/.test(name!));
}
