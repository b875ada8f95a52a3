/** One robots.txt as it applies to one user agent (RFC 9309). */
import robotsParser from 'robots-parser';
import { failure } from '../../records/failures.ts';
import { normalEscapes } from '../../url/key.ts';
import { targetOf } from '../hop.ts';
import { LOOPBACK_USER_AGENT } from '../options.ts';
import type { RobotsVerdict, WebFailure } from '../types.ts';

/** The RFC asks for at least 500 KiB. */
export const MAX_ROBOTS_BYTES = 1_000_000;
/** The parser answers for one origin alone, so all rules and URLs are put under this one. */
const ANY_ORIGIN = 'http://robots.invalid';
/** The parser would normalise a path, so paths and patterns are given to it as queries. */
const AS_QUERY = '/?';
/** The name under which it knows our user agent. */
const US = 'us';
/** Each rule with a wildcard may search the whole URL. Rules times characters may come to this. */
const MAX_SEARCH = 20_000_000;
const MAX_CRAWL_DELAY = 7 * 86_400;

/** The name by which robots.txt knows a user agent: `foo` for `Mozilla/5.0 (compatible; foo/1.0; …)`. */
export function productToken(userAgent: string): string {
  const afterCompatible = /^Mozilla\/.*?\bcompatible; *([\w-]+)/i.exec(userAgent);
  return (afterCompatible ?? /([\w-]+)/.exec(userAgent))?.[1] ?? '*';
}

/** The text of a robots.txt, less a last line that the size limit may have cut. */
export function robotsText(bytes: Buffer): string {
  const end = bytes.length < MAX_ROBOTS_BYTES ? undefined : bytes.lastIndexOf('\n', MAX_ROBOTS_BYTES) + 1;
  const isUtf16 = bytes[0] === 0xff && bytes[1] === 0xfe;
  // A byte order mark is passed over at the start, even a damaged one. Elsewhere it is no white space.
  return bytes
    .toString(isUtf16 ? 'utf16le' : 'utf8', 0, end)
    .replaceAll('\ufeff', '\ufffd')
    .replace(/^\ufffd/, '');
}

export class RobotsTxt {
  /** In seconds; 0 if it names none. */
  readonly crawlDelay: number = 0;
  private readonly sitemaps: string[] = [];
  private readonly lines: string[] = [];
  private readonly parser?: ReturnType<typeof robotsParser>;
  private wildcardRules = 0;
  private readonly size: number;

  constructor(text: string, userAgent?: string) {
    const token = productToken(userAgent?.trim() || LOOPBACK_USER_AGENT).toLowerCase();
    this.size = text.length;
    if (!text.includes(':')) return;
    this.lines = text.split(/\r\n?|\n/).map((line) => line.split('#', 1)[0]!.trim());
    const agents = new Set<string>();
    // A Crawl-delay is no rule of the RFC and ends no group, but it holds only for the agents just before it.
    const latestAgents = new Set<string>();
    const delays = new Map<string, number>();
    let isAfterRule = false;
    const forParser = this.lines.map((line) => {
      const [, field = '', value = ''] = /^([a-z-]+)\s*:\s*(.*)/is.exec(line) ?? [];
      if (/^sitemap$/i.test(field) && value) this.sitemaps.push(value);
      if (!/^user-agent$/i.test(field)) {
        const rule = plainRule(field.toLowerCase(), value);
        const isDelay = rule.startsWith('crawl-delay');
        if (rule && !isDelay) agents.clear();
        for (const agent of rule ? latestAgents : []) {
          delays.set(
            agent,
            (isDelay ? parseFloat(value.replace(',', '.')) : NaN) || (delays.get(agent) ?? 0),
          );
        }
        isAfterRule ||= rule !== '';
        if (rule.includes('*')) this.wildcardRules++;
        return rule;
      }
      // The parser copies each rule for each agent of its group, and cuts a name at its first digit.
      const named = /^\*(?!\S)|^[\w-]+/.exec(value)?.[0].toLowerCase();
      const agent = named === '*' ? named : named === token ? US : 'others';
      if (isAfterRule) latestAgents.clear();
      latestAgents.add(agent);
      isAfterRule = false;
      if (agents.has(agent)) return '';
      agents.add(agent);
      return `user-agent: ${agent}`;
    });
    this.parser = robotsParser(`${ANY_ORIGIN}/robots.txt`, forParser.join('\n'));
    this.crawlDelay = Math.min(Math.max(delays.get(US) ?? delays.get('*') ?? 0, 0), MAX_CRAWL_DELAY);
  }

  /** All that it says about a URL, for a user whose own delay is `delay`. */
  verdict(url: URL, delay: number): RobotsVerdict | WebFailure {
    const answer = this.check(url);
    if (answer.error) return answer;
    const sitemaps = new Set(this.sitemaps.flatMap((sitemap) => URL.parse(sitemap, url.origin)?.href ?? []));
    return { ...answer, delay: Math.max(delay, this.crawlDelay), sitemaps: [...sitemaps] };
  }

  /** About how many characters `check` may have to search. */
  costOf(url: URL): number {
    return this.wildcardRules * url.href.length + this.size;
  }

  /** `rule` is the line that decided. */
  check(url: URL): { allowed: boolean; rule?: string; error?: undefined } | WebFailure {
    const target = targetOf(url);
    if (!this.parser || target === '/robots.txt') return { allowed: true };
    if (this.costOf(url) > MAX_SEARCH) {
      const message = `robots.txt has ${this.wildcardRules} rules with wildcards, too many for so long a URL`;
      return { error: failure('too_complex', message) };
    }
    const probe = ANY_ORIGIN + AS_QUERY + comparable(target);
    const rule = this.lines[this.parser.getMatchingLineNumber(probe, US) - 1];
    return { allowed: rule === undefined || /^allow/i.test(rule), rule };
  }
}

/** Leaves the parser only what it reads rightly: other lines would end a group's list of agents. */
function plainRule(field: string, value: string): string {
  if (field === 'crawl-delay') return `${field}: 0`;
  return field === 'allow' || field === 'disallow'
    ? `${field}: ${value && AS_QUERY + comparable(value)}`
    : '';
}

/** One spelling for a path and for a pattern, whichever characters either had escaped. */
function comparable(path: string): string {
  return normalEscapes(path).replace(/[^\w!#$%&()*+,./:;=?@~-]/gu, (character) =>
    character === "'" ? '%27' : encodeURIComponent(character.toWellFormed()),
  );
}
