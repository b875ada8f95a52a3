/** The limits that a user sets on a run: a number of requests, and a time. */
import { failure } from '../../records/failures.ts';
import { TEST_MODE_REQUESTS, type DoorOptions } from '../options.ts';
import { Queue } from '../../base/queue.ts';
import type { WebFailure } from '../types.ts';

/** The longest that `setTimeout` can wait. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

export class Caps {
  /** Those of this door alone. */
  requests = 0;
  isTimeUp = false;
  /** Called when a limit is reached. */
  onReached?: () => void;
  private readonly allowed: number;
  private readonly limitName: string;
  private admitted = 0;
  private readonly atGate = new Queue<() => void>();
  private timer?: NodeJS.Timeout;

  constructor({ maxRequests, testMode, soFar, for: seconds }: DoorOptions) {
    this.allowed = (maxRequests ?? (testMode ? TEST_MODE_REQUESTS : Infinity)) - (soFar?.requests ?? 0);
    this.limitName = maxRequests === undefined ? '--test-mode' : '--max-requests';
    if (seconds !== undefined) this.endAt((soFar?.startedAt ?? Date.now()) + seconds * 1000);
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

  /**
   * Holds back the URLs that the cap has no room for, until there is room or it is reached. Otherwise ten requests
   * for a list of many hosts would ask them all for robots.txt. Each call needs one of `leave`.
   */
  admit(): Promise<void> | undefined {
    if (!this.hasRoom) return new Promise((resolve) => this.atGate.push(resolve));
    this.admitted++;
    return undefined;
  }

  /** The URL's request has been counted, or will not be made. */
  leave(): void {
    this.admitted--;
    this.openGate();
  }

  close(): void {
    clearTimeout(this.timer);
  }

  private get hasRoom(): boolean {
    return this.isReached || this.requests + this.admitted < this.allowed;
  }

  private openGate(): void {
    for (; this.atGate.length > 0 && this.hasRoom; this.admitted++) this.atGate.shift()!();
  }

  private endAt(deadline: number): void {
    const left = deadline - Date.now();
    this.isTimeUp = left <= 0;
    if (this.isTimeUp) this.reach();
    else this.timer = setTimeout(() => this.endAt(deadline), Math.min(left, MAX_TIMER_MS)).unref();
  }

  private reach(): void {
    this.onReached?.();
    this.openGate();
  }
}
