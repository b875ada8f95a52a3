/** The one door to the web: the rules that every request passes through, in their order. */
import { setMaxListeners } from 'node:events';
import { quote } from '../base/errors.ts';
import { failure } from '../records/failures.ts';
import { firstHop, type Fetcher, type Hop, type Outcome, type Rule } from './hop.ts';
import type { Scheduler } from './hosts/scheduler.ts';
import type { HostStore } from './hosts/store.ts';
import { BodyMemory, MEMORY_LIMITS, Reservation } from './memory.ts';
import { DEFAULTS } from './options.ts';
import { useCache } from './rules/cache.ts';
import { guardUrls, refusalOf } from './rules/guard.ts';
import { requireContact } from './rules/identity.ts';
import { keepWithinCaps, type Caps } from './rules/limits.ts';
import type { Account } from './rules/account.ts';
import { logIn } from './rules/login.ts';
import { sendOnce } from './rules/once.ts';
import { followRedirects } from './rules/redirects.ts';
import { renewRequests } from './rules/renew.ts';
import { retry } from './rules/retry.ts';
import { obeyRobots, robotsReader } from './rules/robots.ts';
import { waitForRoom } from './rules/room.ts';
import { withoutUserinfo } from './rules/secrets.ts';
import { keepToOneSpelling } from './rules/spellings.ts';
import { paceOf, takeTurns } from './rules/turns.ts';
import type { Door, WebFailure, WebRequest, WebResponse } from './types.ts';
import { sender, type SenderParts } from './sender.ts';

export interface SessionParts extends SenderParts {
  account?: Account;
  caps: Caps;
  scheduler: Scheduler;
  store: HostStore;
}

export interface DoorSettings {
  signal?: AbortSignal;
  /** The origins of the user's own URLs. They get the user's headers, unless the session has an `authOrigin`. */
  origins?: string[];
}

export function createDoor(session: SessionParts, settings: DoorSettings, onClose: () => void): Door {
  const { options, identity, caps, scheduler } = session;
  const { concurrency = DEFAULTS.concurrency, perHost = DEFAULTS.perHost } = options;
  const closed = new AbortController();
  const given = [options.signal, settings.signal].filter((signal) => signal !== undefined);
  const signal = AbortSignal.any([closed.signal, ...given]);
  setMaxListeners(0, signal);
  identity.trust(settings.origins);
  const caller = scheduler.join(signal);
  const rulesOf = robotsReader(session.store, (hop) => fetch(hop), options);
  let isPausedByCaller = false;
  const applyPause = (): void =>
    scheduler.setPaused(caller, !signal.aborted && (isPausedByCaller || memory.isFull));
  const memory: BodyMemory = new BodyMemory(options.memoryLimits ?? MEMORY_LIMITS, signal, applyPause);

  const rules: Rule[] = [
    sendOnce,
    logIn(options, session.account),
    keepToOneSpelling,
    followRedirects,
    guardUrls(options.allowPrivate),
    useCache(options, identity, session.log),
    requireContact(options),
    renewRequests,
    keepWithinCaps(caps, signal),
    obeyRobots(rulesOf, caps, signal),
    retry(options, caps, signal),
    waitForRoom,
    takeTurns(options, scheduler, caller),
  ];
  const fetch = rules.reduceRight<Fetcher>((next, rule) => rule(next), sender(session, signal));

  let pending = 0;
  const idle = Promise.withResolvers<void>();
  async function accept<Result>(
    request: WebRequest,
    work: (hop: Hop) => Promise<Result>,
  ): Promise<Result | WebFailure> {
    signal.throwIfAborted();
    const url = URL.parse(request.url);
    if (!url) return { error: failure('bad_url', `not a URL: ${quote(withoutUserinfo(request.url))}`) };
    if (request.refusal) return { error: request.refusal };
    const login = identity.note(url, request.isLink);
    pending++;
    try {
      return await work(firstHop(request, url, login));
    } finally {
      if (--pending === 0 && signal.aborted) idle.resolve();
    }
  }

  return {
    window: 2 * Math.min(perHost, concurrency) + 2,
    signal: AbortSignal.any(given),
    cookies: identity.cookies,
    request: (request) => accept(request, (hop) => fetch(hop).then((outcome) => answerOf(outcome, request))),
    robots: (url, trail) =>
      accept({ ...trail, url }, async (hop) => {
        const error = refusalOf(hop, options.allowPrivate);
        const rules = error ? { error } : await rulesOf(hop.url);
        return 'error' in rules ? rules : rules.verdict(hop.url, paceOf(hop, options).delay);
      }),
    reserve: () => new Reservation(memory),
    setPaused(isPaused) {
      isPausedByCaller = isPaused;
      applyPause();
    },
    logIn: (url) => identity.logIn(url),
    jarOf: (url) => identity.cookies.idFor(new URL(url)),
    logins: () => identity.logins,
    offerSession: () => identity.offer(),
    takeSession: (shared) => identity.take(shared),
    warn: (message) => options.onWarning?.(message),
    status() {
      const { requests, isReached: isCapped, isTimeUp } = caps;
      return { pending, requests, isCapped, isTimeUp, waitingFor: scheduler.waitingFor() };
    },
    async close() {
      closed.abort(new Error('the door is closed'));
      if (pending > 0) await idle.promise;
      onClose();
    },
  };
}

function answerOf(
  { response, error, url, retryAt, isTemporary }: Outcome,
  { reservation, isStep }: WebRequest,
): WebResponse | WebFailure {
  if (error) reservation?.release();
  else reservation?.finish(response!.body.length);
  if (isStep && error && (response?.status === 401 || response?.status === 403))
    return { error, url, status: response.status, refusedPage: response };
  const answer = error ? { error, url, status: response?.status, retryAt } : response!;
  return isTemporary ? { ...answer, isTemporary } : answer;
}
