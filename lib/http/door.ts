/** The one door to the web: the rules that every request passes through, in their order. */
import { setMaxListeners } from 'node:events';
import { quote } from '../base/errors.ts';
import { failure, FailureError } from '../records/failures.ts';
import { firstHop, type Fetcher, type Hop, type Outcome, type Rule } from './hop.ts';
import type { Scheduler } from './hosts/scheduler.ts';
import type { HostStore } from './hosts/store.ts';
import { DEFAULTS, type DoorOptions } from './options.ts';
import { useCache } from './rules/cache.ts';
import { guardUrls, refusalOf } from './rules/guard.ts';
import { requireContact, type Identity } from './rules/identity.ts';
import { keepWithinCaps, type Caps } from './rules/limits.ts';
import type { Log } from './rules/log.ts';
import { followRedirects } from './rules/redirects.ts';
import { retry } from './rules/retry.ts';
import { obeyRobots, Robots } from './rules/robots.ts';
import { withoutUserinfo } from './rules/secrets.ts';
import { paceOf, takeTurns } from './rules/turns.ts';
import type { Door, WebFailure, WebRequest, WebResponse } from './types.ts';
import type { Archive } from './warc/write.ts';
import type { Connections } from './wire/pool.ts';
import { Sender } from './sender.ts';

export interface SessionParts {
  options: DoorOptions;
  identity: Identity;
  caps: Caps;
  scheduler: Scheduler;
  store: HostStore;
  connections: Connections;
  log?: Log;
  archive?: Archive;
  doors: Set<Door>;
}

export interface DoorSettings {
  signal?: AbortSignal;
  /** The origins of the user's own URLs. They get the user's headers, unless the session has an `authOrigin`. */
  origins?: string[];
}

export function createDoor(session: SessionParts, settings: DoorSettings): Door {
  const { options, identity, caps, scheduler, doors } = session;
  const { concurrency = DEFAULTS.concurrency, perHost = DEFAULTS.perHost } = options;
  const closed = new AbortController();
  const given = [options.signal, settings.signal].filter((signal) => signal !== undefined);
  const signal = AbortSignal.any([closed.signal, ...given]);
  setMaxListeners(0, signal);
  identity.trust(settings.origins);
  const caller = scheduler.join(signal);
  const sender = new Sender(options, identity, session.connections, session.log, session.archive);
  const robots = new Robots(
    session.store,
    async (hop) => answerOf(await fetch(hop)),
    identity.userAgent,
    options,
  );

  const rules: Rule[] = [
    followRedirects,
    guardUrls(options.allowPrivate),
    useCache(options, identity, (hop, outcome) => sender.logHit(hop, outcome)),
    requireContact(identity),
    keepWithinCaps(caps, signal),
    obeyRobots(robots),
    retry(options, caps, signal),
    takeTurns(options, scheduler, caller),
  ];
  const fetch = rules.reduceRight<Fetcher>(
    (next, rule) => rule(next),
    (hop) => sender.send(hop),
  );

  let pending = 0;
  const idle = Promise.withResolvers<void>();
  async function accept<Result>(
    request: WebRequest,
    work: (hop: Hop) => Promise<Result>,
  ): Promise<Result | WebFailure> {
    signal.throwIfAborted();
    const url = URL.parse(request.url);
    if (!url) return { error: failure('bad_url', `not a URL: ${quote(withoutUserinfo(request.url))}`) };
    identity.note(url, request.isLink);
    pending++;
    try {
      return await work(firstHop(request, url));
    } finally {
      if (--pending === 0 && signal.aborted) idle.resolve();
    }
  }
  signal.addEventListener('abort', () => {
    scheduler.leave(caller);
    sender.breakOff(new FailureError('capped', 'broken off: the run was stopped'));
  });

  const door: Door = {
    window: 2 * Math.min(perHost, concurrency) + 2,
    signal: AbortSignal.any(given),
    request: (request) => accept(request, (hop) => fetch(hop).then(answerOf)),
    robots: (url, trail) =>
      accept({ ...trail, url }, async (hop) => {
        const error = refusalOf(hop, options.allowPrivate);
        const rules = error ? { error } : await robots.of(hop.url);
        return 'error' in rules ? rules : rules.verdict(hop.url, paceOf(hop, options).delay);
      }),
    setPaused: (isPaused) => scheduler.setPaused(caller, isPaused),
    status() {
      const { requests, isReached: isCapped, isTimeUp } = caps;
      return { pending, requests, isCapped, isTimeUp, waitingFor: scheduler.waitingFor() };
    },
    async close() {
      closed.abort(new Error('the door is closed'));
      if (pending > 0) await idle.promise;
      doors.delete(door);
    },
  };
  doors.add(door);
  return door;
}

function answerOf({ response, error, url, retryAt }: Outcome): WebResponse | WebFailure {
  return error ? { error, url, status: response?.status, retryAt } : response!;
}
