/** Gets each origin's robots.txt once, from memory, the shared store or the site, and obeys it. */
import { setImmediate } from 'node:timers/promises';
import { quote } from '../../base/errors.ts';
import { Recent } from '../../base/lru.ts';
import { failure, wasUntried } from '../../records/failures.ts';
import { hostKey } from '../../url/key.ts';
import { firstHop, type Fetcher, type Outcome, type Rule } from '../hop.ts';
import type { HostStore } from '../hosts/store.ts';
import { ROBOTS_LIFETIME_MS, type DoorOptions } from '../options.ts';
import type { WebFailure } from '../types.ts';
import type { Caps } from './limits.ts';
import { RobotsTxt, robotsText } from './robots-txt.ts';
import { apiPaceOf } from './turns.ts';

/** An origin whose robots.txt could not be had is not asked again for this long. */
const UNREACHABLE_MS = 60_000;
const ORIGINS_KEPT = 5000;
/** Checks that cost more each get a turn of the event loop, so that other hosts and `--for` are not held up. */
const SLOW_CHECK = 100_000;

type Rules = RobotsTxt | WebFailure;
type RulesOf = (url: URL) => Rules | Promise<Rules>;

export function obeyRobots(rulesOf: RulesOf, caps: Caps, signal: AbortSignal): Rule {
  let slowChecks = Promise.resolve();
  return (next) => async (hop) => {
    if (hop.robots || apiPaceOf(hop)) return next(hop);
    const rules = await rulesOf(hop.url);
    if ('error' in rules) return rules;
    if (rules.costOf(hop.url) > SLOW_CHECK) {
      await (slowChecks = slowChecks.then(() => setImmediate()));
      signal.throwIfAborted();
      const refusal = caps.refusal();
      if (refusal) return refusal;
    }
    const answer = rules.check(hop.url);
    if (answer.error) return answer;
    if (!answer.allowed)
      return { error: failure('robots_disallowed', `robots.txt says ${quote(answer.rule!)}`) };
    return await next(rules.crawlDelay > 0 ? { ...hop, crawlDelay: rules.crawlDelay } : hop);
  };
}

export function robotsReader(store: HostStore, fetch: Fetcher, options: DoorOptions): RulesOf {
  const known = new Recent<{ rules: ReturnType<RulesOf>; expires: number }>(ORIGINS_KEPT);

  async function load(url: URL): Promise<{ rules: Rules; expires: number }> {
    let stored = await store.readRobots(url.origin);
    // Processes that start together all miss it, and all but one then wait for their turn.
    const isAlreadyCached = async (): Promise<boolean> => !!(stored = await store.readRobots(url.origin));
    const outcome = stored
      ? {}
      : await fetch({ ...firstHop({ url: url.href }, url), robots: { isAlreadyCached } });
    if (!stored) {
      const { error, response } = outcome;
      // RFC 9309, 2.3.1: a 4xx, or redirects that lead nowhere, mean that there are no rules.
      const hasNone = response && response.status >= 300 && response.status < 500 && !error?.retryable;
      if (error && !hasNone) return unreachable(outcome);
      stored = { text: error ? '' : robotsText(response!.body), ageMs: 0 };
      await store.writeRobots(url.origin, hostKey(url), stored.text);
    }
    const rules = new RobotsTxt(stored.text, options.userAgent);
    return { rules, expires: Date.now() + ROBOTS_LIFETIME_MS - stored.ageMs };
  }

  function unreachable({ error: cause, response, retryAt }: Outcome): { rules: Rules; expires: number } {
    let error = cause!;
    if (wasUntried(error)) return { rules: { error, retryAt }, expires: 0 };
    const expires = Date.now() + UNREACHABLE_MS;
    if (options.robotsUnreachable === 'allow') return { rules: new RobotsTxt(''), expires };
    // With no answer at all, the failure of the connection is the more useful one to report.
    if (response) error = failure('robots_unreachable', `cannot read robots.txt: ${error.message}`);
    return { rules: { error, retryAt: retryAt ?? (error.retryable ? expires : undefined) }, expires };
  }

  return ({ origin }) => {
    let entry = known.get(origin);
    if (!entry || entry.expires < Date.now()) {
      const rules = load(new URL('/robots.txt', origin)).then(
        (loaded) => Object.assign(entry!, loaded).rules,
      );
      entry = known.set(origin, { rules, expires: Infinity });
    }
    return entry.rules;
  };
}
