/** The limits that a user sets on a run: a number of requests, and a time. */
import { failure } from '../../records/failures.ts';
import { TEST_MODE_REQUESTS, type DoorOptions } from '../options.ts';
import { Queue } from '../../base/queue.ts';
import type { Rule } from '../hop.ts';
import type { WebFailure } from '../types.ts';

/** The longest that `setTimeout` can wait. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * Holds back the URLs that the cap has no room for, until there is room or it is reached. Otherwise ten requests for
 * a list of many hosts would ask them all for robots.txt.
 */
export function keepWithinCaps(caps: Caps, signal: AbortSignal): Rule {
  if (!caps.isSet) return (next) => next;
  signal.addEventListener('abort', () => caps.dismiss(signal));
  return (next) => async (hop) => {
    if (hop.robots) return next(hop);
    const leave = hop.via.length === 0 ? await caps.admit(signal) : undefined;
    try {
      return caps.refusal() ?? (await next({ ...hop, onTurn: leave }));
    } finally {
      leave?.();
    }
  };
}

export class Caps {
  readonly isSet: boolean;
  /** Those of this session alone. */
  requests = 0;
  isTimeUp = false;
  /** Called when a limit is reached. */
  onReached?: () => void;
  private readonly allowed: number;
  private readonly limitName: string;
  private admitted = 0;
  private readonly atGate = new Queue<{ signal: AbortSignal; resolve(): void }>();
  private timer?: NodeJS.Timeout;

  constructor({ maxRequests, testMode, soFar, for: seconds }: DoorOptions) {
    this.allowed = (maxRequests ?? (testMode ? TEST_MODE_REQUESTS : Infinity)) - (soFar?.requests ?? 0);
    this.limitName = maxRequests === undefined ? '--test-mode' : '--max-requests';
    this.isSet = this.allowed < Infinity || seconds !== undefined;
    const usedMs = soFar ? Math.max(Date.now() - soFar.startedAt, 0) : 0;
    // Unlike the time of day, this clock is never set back.
    if (seconds !== undefined) this.endAt(performance.now() - usedMs + seconds * 1000);
  }

  get isReached(): boolean {
    return this.isTimeUp || this.requests >= this.allowed;
  }

  /** The failure for a request that may no longer be sent. */
  refusal(isCounted = true): WebFailure | undefined {
    if (!(isCounted ? this.isReached : this.isTimeUp)) return undefined;
    const limit = this.isTimeUp ? '--for' : this.limitName;
    return { error: failure('capped', `not tried: the limit of ${limit} was reached`) };
  }

  count(): void {
    if (++this.requests === this.allowed) this.reach();
  }

  /** Waits for room, and gives the function to call once the request has been counted or will not be made. */
  async admit(signal: AbortSignal): Promise<() => void> {
    if (this.hasRoom) this.admitted++;
    else await new Promise<void>((resolve) => this.atGate.push({ signal, resolve }));
    let isHeld = true;
    return () => {
      if (isHeld) this.admitted--;
      isHeld = false;
      this.openGate();
    };
  }

  /** Lets the URLs of an aborted door through, to be rejected further on. */
  dismiss(signal: AbortSignal): void {
    for (const waiter of [...this.atGate.drain()]) {
      if (waiter.signal !== signal) this.atGate.push(waiter);
      else {
        this.admitted++;
        waiter.resolve();
      }
    }
  }

  [Symbol.dispose](): void {
    clearTimeout(this.timer);
  }

  private get hasRoom(): boolean {
    return this.isReached || this.requests + this.admitted < this.allowed;
  }

  private openGate(): void {
    for (; this.atGate.length > 0 && this.hasRoom; this.admitted++) this.atGate.shift()!.resolve();
  }

  private endAt(deadline: number): void {
    const left = deadline - performance.now();
    this.isTimeUp = left <= 0;
    if (this.isTimeUp) this.reach();
    else this.timer = setTimeout(() => this.endAt(deadline), Math.min(left, MAX_TIMER_MS)).unref();
  }

  private reach(): void {
    this.onReached?.();
    this.openGate();
  }
}
