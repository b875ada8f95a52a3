/** Gets each origin's robots.txt once: from memory, from the shared store, or from the site. */
import { hostKey } from '../../url/key.ts';
import { failure, wasUntried } from '../../records/failures.ts';
import { quote } from '../../base/errors.ts';
import { firstHop, type Hop, type Rule } from '../hop.ts';
import { apiPaceOf } from './turns.ts';
import { ROBOTS_LIFETIME_MS, type DoorOptions } from '../options.ts';
import { Recent } from '../../base/lru.ts';
import { productToken, RobotsTxt, robotsText } from './robots-txt.ts';
import type { HostStore } from '../hosts/store.ts';
import type { WebFailure, WebResponse } from '../types.ts';

/** An origin whose robots.txt could not be had is not asked again for this long. */
const UNREACHABLE_MS = 60_000;
const ORIGINS_KEPT = 5000;

export function obeyRobots(robots: Robots): Rule {
  return (next) => async (hop) => {
    if (hop.robots || apiPaceOf(hop)) return next(hop);
    let rules = robots.of(hop.url);
    if (rules instanceof Promise) rules = await rules;
    if ('error' in rules) return rules;
    const { allowed, rule } = rules.check(hop.url);
    if (!allowed) return { error: failure('robots_disallowed', `robots.txt says ${quote(rule!)}`) };
    return await next(rules.crawlDelay > 0 ? { ...hop, crawlDelay: rules.crawlDelay } : hop);
  };
}

interface Entry {
  rules: RobotsTxt | WebFailure | Promise<RobotsTxt | WebFailure>;
  expires: number;
}

export class Robots {
  private readonly known = new Recent<Entry>(ORIGINS_KEPT);
  private readonly token: string;

  constructor(
    private readonly store: HostStore,
    private readonly fetch: (hop: Hop) => Promise<WebResponse | WebFailure>,
    userAgent: string,
    private readonly options: DoorOptions,
  ) {
    this.token = productToken(userAgent);
  }

  of(url: URL): Entry['rules'] {
    let entry = this.known.get(url.origin);
    if (!entry || entry.expires < Date.now()) {
      const rules = this.load(url).then((loaded) => Object.assign(entry!, loaded).rules);
      entry = this.known.set(url.origin, { rules, expires: Infinity });
    }
    return entry.rules;
  }

  private async load(url: URL): Promise<Entry & { rules: RobotsTxt | WebFailure }> {
    const { origin } = url;
    let stored = await this.store.readRobots(origin);
    if (!stored) {
      // Processes that start together all miss it, and all but one then wait for their turn.
      const isAlreadyCached = async (): Promise<boolean> =>
        Boolean((stored = await this.store.readRobots(origin)));
      const file = new URL('/robots.txt', origin);
      const answer = await this.fetch({ ...firstHop({ url: file.href }, file), robots: { isAlreadyCached } });
      if (!stored) {
        if (answer.error && !meansNone(answer)) return this.unreachable(answer);
        stored = { text: answer.error ? '' : robotsText(answer.body), ageMs: 0 };
        await this.store.writeRobots(origin, hostKey(url), stored.text);
      }
    }
    const rules = new RobotsTxt(stored.text, this.token);
    return { rules, expires: Date.now() + ROBOTS_LIFETIME_MS - stored.ageMs };
  }

  private unreachable({ error, status, retryAt }: WebFailure): Entry & { rules: RobotsTxt | WebFailure } {
    if (wasUntried(error)) return { rules: { error, retryAt }, expires: 0 };
    const expires = Date.now() + UNREACHABLE_MS;
    if (this.options.robotsUnreachable === 'allow') return { rules: new RobotsTxt('', this.token), expires };
    // With no answer at all, the cause says more than that robots.txt was the first to meet it.
    if (status !== undefined)
      error = failure('robots_unreachable', `cannot read robots.txt: ${error.message}`);
    return { rules: { error, retryAt: retryAt ?? (error.retryable ? expires : undefined) }, expires };
  }
}

/** RFC 9309, 2.3.1: a 4xx, or redirects that lead nowhere, mean that there are no rules. */
function meansNone({ status = 0, error }: WebFailure): boolean {
  return status >= 300 && status < 500 && !error.retryable;
}
