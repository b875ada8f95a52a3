/**
 * The one door to the web. From the outside in, a request meets: redirects (hop.ts), the guard, the cache (cached.ts),
 * caps, robots.txt, retries, its turn (scheduler.ts, pace.ts), and the wire (sender.ts).
 */
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { quote } from '../base/errors.ts';
import type { Failure } from '../records/types.ts';
import { hostKey } from '../url/key.ts';
import { withCache, type Fetcher } from './rules/cache.ts';
import { Caps } from './rules/limits.ts';
import { failure, FailureError } from '../records/failures.ts';
import { firstHop, guard, nextHop, type Hop } from './rules/redirects.ts';
import { Identity } from './rules/identity.ts';
import { openLog, type Log } from './rules/log.ts';
import { DEFAULTS, type DoorOptions } from './options.ts';
import { OVERLOAD_CODES, type Ending } from './hosts/pace.ts';
import { productToken, RobotsTxt } from './rules/robots-txt.ts';
import { Robots } from './rules/robots.ts';
import { Scheduler, type Turn } from './hosts/scheduler.ts';
import { withoutUserinfo } from './rules/secrets.ts';
import { Sender } from './wire/sender.ts';
import { openStore, type HostStore } from './hosts/store.ts';
import type { Door, DoorStatus, Pace, RobotsVerdict, WebFailure, WebRequest, WebResponse } from './types.ts';
import { isRedirect, type Outcome } from './rules/classify.ts';

export type { DoorOptions };

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 30_000;
/** What requests in flight get to finish in, when `--for` is up. */
const GRACE_MS = 2000;

export async function openDoor(options: DoorOptions = {}): Promise<Door> {
  options.signal?.throwIfAborted();
  const identity = new Identity(options);
  await identity.load();
  const archive = options.warc
    ? await (await import('./warc/write.ts')).openArchive(options.warc)
    : undefined;
  const log = options.log ? await openLog(options.log) : undefined;
  try {
    const sender = new Sender(options, identity, log, archive);
    return new OpenDoor(options, identity, sender, await openStore(options), log);
  } catch (error) {
    log?.close();
    throw error;
  }
}

class OpenDoor implements Door {
  readonly window: number;
  readonly signal?: AbortSignal;
  private readonly caps: Caps;
  private readonly scheduler: Scheduler;
  private readonly robotsTxts: Robots;
  private readonly fetchHop: Fetcher;
  private readonly stopped = new AbortController();
  private readonly onAbort = (): void => this.stop(this.signal!.reason);
  private pending = 0;
  private onIdle?: () => void;
  private closing?: Promise<void>;

  constructor(
    private readonly options: DoorOptions,
    private readonly identity: Identity,
    private readonly sender: Sender,
    private readonly store: HostStore,
    private readonly log?: Log,
  ) {
    const { concurrency = DEFAULTS.concurrency, perHost = DEFAULTS.perHost, delay = 0 } = options;
    this.window = 2 * Math.min(perHost, concurrency) + 2;
    this.caps = new Caps(options);
    this.scheduler = new Scheduler(store, this.caps, concurrency, delay);
    this.caps.onReached = () => this.onCapReached();
    this.fetchHop = withCache(
      (hop) => this.fetchIfAllowed(hop),
      options,
      identity,
      (hop, outcome) => sender.logHit(hop, outcome),
    );
    this.robotsTxts = new Robots(
      store,
      (url, isAlreadyCached) =>
        this.follow({ ...firstHop({ url }, new URL(url)), robots: { isAlreadyCached } }),
      productToken(identity.userAgent),
      options.robotsUnreachable === 'allow',
    );
    setMaxListeners(0, this.stopped.signal);
    this.signal = options.signal;
    this.signal?.addEventListener('abort', this.onAbort);
    if (this.signal?.aborted) this.onAbort();
  }

  request(request: WebRequest): Promise<WebResponse | WebFailure> {
    return this.accept(request, (hop) => this.follow(hop));
  }

  robots(url: string, trail?: Partial<WebRequest>): Promise<RobotsVerdict | WebFailure> {
    return this.accept({ ...trail, url }, async (hop) => {
      const error = guard(hop, this.options.allowPrivate);
      const rules = error ? { error } : await this.robotsTxts.of(hop.url);
      return rules instanceof RobotsTxt ? rules.verdict(hop.url, this.paceOf(hop).delay) : rules;
    });
  }

  setPaused(isPaused: boolean): void {
    this.scheduler.setPaused(isPaused);
  }

  status(): DoorStatus {
    const { requests, isReached: isCapped, isTimeUp } = this.caps;
    return { pending: this.pending, requests, isCapped, isTimeUp, waitingFor: this.scheduler.waitingFor() };
  }

  close(): Promise<void> {
    return (this.closing ??= (async () => {
      this.signal?.removeEventListener('abort', this.onAbort);
      this.stop(new Error('the door is closed'));
      if (this.pending > 0) await new Promise<void>((resolve) => (this.onIdle = resolve));
      await this.scheduler.settled();
      await this.store.close();
      this.log?.close();
      this.identity.save();
    })());
  }

  private async accept<Result>(
    request: WebRequest,
    work: (hop: Hop) => Promise<Result>,
  ): Promise<Result | WebFailure> {
    this.stopped.signal.throwIfAborted();
    const url = URL.parse(request.url);
    if (!url) return { error: failure('bad_url', `not a URL: ${quote(withoutUserinfo(request.url))}`) };
    this.identity.note(url, request.isLink);
    this.pending++;
    try {
      return await work(firstHop(request, url));
    } finally {
      if (--this.pending === 0) this.onIdle?.();
    }
  }

  private async follow(first: Hop): Promise<WebResponse | WebFailure> {
    for (let hop = first; ;) {
      const refusal = guard(hop, this.options.allowPrivate);
      const { response, error, retryAt }: Outcome = refusal ? { error: refusal } : await this.fetchHop(hop);
      const failed = (error: Failure): WebFailure => ({
        error,
        url: hop.via.length > 0 ? hop.url.href : undefined,
        status: response?.status,
        retryAt,
      });
      if (error) return failed(error);
      if (!isRedirect(response!)) return response!;
      const next = nextHop(hop, response!);
      if ('code' in next) return failed(next);
      hop = next;
    }
  }

  private async fetchIfAllowed(hop: Hop): Promise<Outcome> {
    this.identity.check(hop.url);
    if (hop.robots) return this.fetchWithRetries(hop, this.paceOf(hop));
    const isGated = hop.via.length === 0;
    const admission = isGated && this.caps.admit();
    if (admission) await admission;
    let pace = this.paceOf(hop);
    let turn: Turn | WebFailure;
    try {
      const refusal = this.caps.refusal();
      if (refusal) return refusal;
      if (!apiPaceOf(hop)) {
        let rules = this.robotsTxts.of(hop.url);
        if (rules instanceof Promise) rules = await rules;
        if (!(rules instanceof RobotsTxt)) return rules;
        const { allowed, rule } = rules.check(hop.url);
        if (!allowed) return { error: failure('robots_disallowed', `robots.txt says ${quote(rule!)}`) };
        if (rules.crawlDelay > pace.delay) pace = { ...pace, delay: rules.crawlDelay };
      }
      turn = await this.turnFor(hop, pace);
    } finally {
      if (isGated) this.caps.leave();
    }
    return this.fetchWithRetries(hop, pace, turn);
  }

  private async fetchWithRetries(hop: Hop, pace: Pace, firstTurn?: Turn | WebFailure): Promise<Outcome> {
    const { maxTries = DEFAULTS.maxTries, robotsUnreachable } = this.options;
    const allowedTries = hop.robots && robotsUnreachable === 'allow' ? 1 : maxTries;
    let turn = firstTurn ?? (await this.turnFor(hop, pace));
    if (turn.error) return turn;
    for (let tries = 1; ; tries++) {
      const outcome = await this.useTurn(turn, hop, tries > 1);
      if (tries >= allowedTries || !isWorthRetrying(outcome.error) || this.caps.isTimeUp) return outcome;
      const waitMs = Math.min(FIRST_RETRY_MS * 2 ** (tries - 1), MAX_RETRY_MS);
      await sleep(waitMs, undefined, { signal: this.stopped.signal }).catch(() => {});
      turn = await this.turnFor(hop, pace);
      if (turn.error) return { ...outcome, retryAt: turn.retryAt ?? outcome.retryAt };
    }
  }

  private turnFor({ url, robots, via }: Hop, pace: Pace): Promise<Turn | WebFailure> {
    return this.scheduler.turn(hostKey(url), { pace, isCounted: !robots, isUrgent: via.length > 0 });
  }

  private async useTurn(turn: Turn, hop: Hop, isRetry: boolean): Promise<Outcome> {
    let ending: Ending = { isNeutral: true };
    try {
      if (hop.robots && (await hop.robots.isAlreadyCached()))
        return { error: failure('capped', 'no longer needed') };
      this.stopped.signal.throwIfAborted();
      const outcome = await this.sender.send(hop, isRetry, turn.written);
      this.stopped.signal.throwIfAborted();
      ending = endingOf(outcome, hop, isRetry);
      return outcome;
    } finally {
      turn.end(ending);
    }
  }

  private paceOf(hop: Hop): Pace {
    const usual = apiPaceOf(hop) ?? DEFAULTS;
    return { delay: this.options.delay ?? usual.delay, perHost: this.options.perHost ?? usual.perHost };
  }

  private onCapReached(): void {
    this.scheduler.dismissCapped();
    if (!this.caps.isTimeUp) return;
    const reason = new FailureError('capped', 'broken off: the limit of --for was reached');
    setTimeout(() => this.sender.connections.destroy(reason), GRACE_MS).unref();
  }

  private stop(reason: unknown): void {
    this.stopped.abort(reason);
    this.caps.close();
    this.scheduler.stop(this.stopped.signal.reason);
    this.sender.connections.destroy(new FailureError('capped', 'broken off: the run was stopped'));
  }
}

/** An API that redirects to another host is there a visitor like any other. */
function apiPaceOf({ request, url, via }: Hop): Pace | undefined {
  return via.length === 0 || via[0]!.hostname === url.hostname ? request.api : undefined;
}

function isWorthRetrying(error?: Failure): boolean {
  return Boolean(error?.retryable) && error!.code !== 'capped' && error!.code !== 'dns_not_found';
}

function endingOf(
  { error, retryAt, latency, response }: Outcome & { latency?: number },
  hop: Hop,
  isRetry: boolean,
): Ending {
  const isOverload = error !== undefined && OVERLOAD_CODES.has(error.code);
  // A host can refuse every page and still serve robots.txt and redirects, and one page can fail for ever.
  const isNeutral = error?.retryable
    ? isRetry && !isOverload
    : hop.robots !== undefined || (response !== undefined && isRedirect(response));
  return { error, latency, isNeutral, waitMs: retryAt && Math.max(retryAt - Date.now(), 0) };
}
