/** Gives each request its turn: within the limits of this process, and in step with others through the store. */
import { ASK_AGAIN_MS, claim, isStrike, learn, LEASE_MS, release, renew, startClock } from './pace.ts';
import type { SlotAnswer, Ending, HostState } from './pace.ts';
import { Queue } from '../../base/queue.ts';
import type { HostStore } from './store.ts';
import { DEFAULTS, type DoorOptions } from '../options.ts';
import type { Pace, WebFailure } from '../types.ts';

/** With no delay to keep, the store is asked only this often whether another process met trouble. */
const RECHECK_MS = 1000;
/** A longer wait is left to a later run, unless it is the user's own delay. */
const MAX_WAIT_MS = 60_000;

export interface Turn {
  /** Call when the request has been written. */
  written: () => void;
  end(ending: Ending): void;
  error?: undefined;
}

/** One door. Its requests are paused and aborted together, apart from those of other doors. */
export interface Caller {
  signal: AbortSignal;
  isPaused: boolean;
  /** Taken out of their lanes while it is paused, so that other doors can pass. */
  parked: Waiter[];
}

interface Caps {
  refusal(isCounted: boolean): WebFailure | undefined;
  count(): void;
}

interface Ticket {
  host: string;
  caller: Caller;
  pace: Pace;
  /** Whether `--max-requests` counts it. */
  isCounted: boolean;
  /** A redirect goes before the requests that have not begun. */
  isUrgent: boolean;
}

interface Waiter extends Ticket {
  resolve(turn: Turn | WebFailure): void;
  reject(error: unknown): void;
}

class Lane {
  readonly waiters = new Queue<Waiter>();
  readonly slots = new Set<string>();
  active = 0;
  granted = 0;
  /** Updates of the store that are under way. */
  updates = 0;
  recheckAt = 0;
  hasStrikes = false;
  isReady = false;
  timer?: NodeJS.Timeout;
  wait?: { until: number; why: string };

  constructor(readonly host: string) {}
}

export class Scheduler {
  private readonly id = Math.random().toString(36).slice(2, 10);
  private readonly lanes = new Map<string, Lane>();
  /** Lanes that wait only for room in this process. */
  private readonly ready = new Queue<Lane>();
  private readonly updates = new Set<Promise<void>>();
  private readonly renewal = setInterval(() => this.renewSlots(), LEASE_MS / 5).unref();
  private readonly maxWaitMs: number;
  /** How many more requests may be in flight. */
  private room: number;
  private readonly callers = new Set<Caller>();
  /** Whether every caller is. */
  private isPaused = false;
  private stopped?: { reason: unknown };

  constructor(
    private readonly store: HostStore,
    private readonly caps: Caps,
    { concurrency = DEFAULTS.concurrency, delay = 0 }: DoorOptions,
  ) {
    this.room = concurrency;
    this.maxWaitMs = Math.max(MAX_WAIT_MS, delay * 1000 + 1);
  }

  join(signal: AbortSignal): Caller {
    const caller: Caller = { signal, isPaused: false, parked: [] };
    if (!signal.aborted) this.callers.add(caller);
    this.setPaused(caller, false);
    signal.addEventListener('abort', () => {
      this.callers.delete(caller);
      this.dismiss((waiter) => waiter.caller === caller && (waiter.reject(signal.reason), true));
      this.setPaused(caller, false);
    });
    return caller;
  }

  turn(ticket: Ticket): Promise<Turn | WebFailure> {
    return new Promise((resolve, reject) => this.enqueue({ ...ticket, resolve, reject }));
  }

  setPaused(caller: Caller, isPaused: boolean): void {
    caller.isPaused = isPaused;
    this.isPaused = this.callers.values().every((each) => each.isPaused);
    if (!isPaused) for (const waiter of caller.parked.splice(0)) this.enqueue(waiter);
    this.pumpReady();
  }

  /** What the longest wait is for. */
  waitingFor(): string | undefined {
    let longest: Lane | undefined;
    for (const lane of this.lanes.values()) {
      if (lane.timer && lane.wait!.until > (longest?.wait!.until ?? 0)) longest = lane;
    }
    if (!longest) return undefined;
    const { until, why } = longest.wait!;
    return `${longest.host}: ${why}, ${Math.max(1, Math.ceil((until - performance.now()) / 1000))} s`;
  }

  /** Answers the waiters whom a cap has overtaken. */
  dismissCapped(): void {
    this.dismiss((waiter) => {
      const refusal = this.caps.refusal(waiter.isCounted);
      if (refusal) waiter.resolve(refusal);
      return refusal !== undefined;
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.stop(new Error('the session is closed'));
    while (this.updates.size > 0) await Promise.all(this.updates);
  }

  /** Rejects every waiter, now and from now on. */
  private stop(reason: unknown): void {
    this.stopped ??= { reason };
    clearInterval(this.renewal);
    this.dismiss((waiter) => (waiter.reject(reason), true));
  }

  /** Drops the waiters that `answer` has answered. */
  private dismiss(answer: (waiter: Waiter) => boolean): void {
    for (const lane of this.lanes.values()) {
      for (const waiter of [...lane.waiters.drain()]) if (!answer(waiter)) lane.waiters.push(waiter);
      if (lane.waiters.length === 0) this.wake(lane);
    }
  }

  private enqueue(waiter: Waiter): void {
    const { host, caller, isCounted } = waiter;
    if (this.stopped || caller.signal.aborted)
      return waiter.reject(caller.signal.reason ?? this.stopped!.reason);
    const refusal = this.caps.refusal(isCounted);
    if (refusal) return waiter.resolve(refusal);
    const lane = this.lanes.getOrInsertComputed(host, () => new Lane(host));
    lane.waiters[waiter.isUrgent ? 'unshift' : 'push'](waiter);
    this.pump(lane);
  }

  private pump(lane: Lane): void {
    for (let next; (next = lane.waiters.peek()) && lane.active < next.pace.perHost;) {
      if (lane.timer || lane.updates > 0 || lane.isReady) return;
      if (this.isPaused || this.room === 0) {
        lane.isReady = true;
        // A host's first page follows its robots.txt while the connection is open, ahead of new hosts.
        return this.ready[lane.granted === 1 ? 'unshift' : 'push'](lane);
      }
      if (next.caller.isPaused) {
        next.caller.parked.push(lane.waiters.shift()!);
        continue;
      }
      this.room--;
      if (next.pace.delay === 0 && lane.recheckAt > performance.now())
        this.grant(lane, lane.waiters.shift()!);
      else this.claim(lane, next.pace);
    }
  }

  private pumpReady(): void {
    while (!this.isPaused && this.room > 0 && this.ready.length > 0) {
      const lane = this.ready.shift()!;
      lane.isReady = false;
      this.pump(lane);
    }
  }

  private claim(lane: Lane, pace: Pace): void {
    const change = (state: HostState, now: number): SlotAnswer => {
      lane.hasStrikes = Boolean(state.strikes ?? state.stops);
      return claim(state, now, this.id, pace, this.maxWaitMs);
    };
    this.update(lane, change, (answer) => {
      if ('error' in answer) {
        for (const waiter of lane.waiters.drain()) waiter.resolve(answer);
      } else if ('waitMs' in answer) {
        lane.wait = { until: performance.now() + answer.waitMs, why: answer.why };
        lane.timer = setTimeout(() => this.wake(lane), Math.min(answer.waitMs, ASK_AGAIN_MS));
      } else {
        const { slot } = answer;
        const next = lane.waiters.peek();
        if (!slot) lane.recheckAt = performance.now() + RECHECK_MS;
        // An urgent request with a slower pace may have come meanwhile.
        if (next && next.pace.delay <= pace.delay) return this.grant(lane, lane.waiters.shift()!, slot);
        if (slot) this.update(lane, (state) => release(state, slot));
      }
      this.room++;
    });
  }

  private grant(lane: Lane, waiter: Waiter, slot?: string): void {
    const grantedAt = performance.now();
    const wake = (): void => this.wake(lane);
    lane.active++;
    lane.granted++;
    if (slot) lane.slots.add(slot);
    waiter.resolve({
      written: () => {
        if (slot) this.update(lane, (state, now) => startClock(state, now, slot), wake);
      },
      end: (ending) => {
        const isTrouble = isStrike(ending) || Boolean(ending.waitMs);
        if (isTrouble) lane.recheckAt = 0;
        if (slot || isTrouble || lane.hasStrikes) {
          const change = (state: HostState, now: number): void => {
            const age = performance.now() - grantedAt;
            if (slot) release(state, slot);
            // Two milliseconds make up for the rounding of the store's clock.
            learn(state, now, ending, now - age + 2, waiter.pace);
            lane.hasStrikes = Boolean(state.strikes ?? state.stops);
          };
          this.update(lane, change, wake);
        }
        if (slot) lane.slots.delete(slot);
        lane.active--;
        this.room++;
        this.pumpReady();
        this.pump(lane);
      },
    });
    if (waiter.isCounted) this.caps.count();
  }

  private wake(lane: Lane): void {
    clearTimeout(lane.timer);
    lane.timer = undefined;
    this.pump(lane);
  }

  /** The lane grants no turn until the store has answered. */
  private update<Result>(
    lane: Lane,
    change: (state: HostState, now: number) => Result,
    then?: (result: Result) => void,
  ): void {
    lane.updates++;
    const update = this.store.update(lane.host, change).then(
      (result) => {
        this.updates.delete(update);
        then?.(result);
        lane.updates--;
        if (lane.waiters.length === 0) this.wake(lane);
        this.pumpReady();
        this.pump(lane);
      },
      (error) => {
        this.updates.delete(update);
        this.stop(error);
      },
    );
    this.updates.add(update);
  }

  private renewSlots(): void {
    for (const lane of this.lanes.values()) {
      if (lane.slots.size > 0) this.update(lane, (state, now) => renew(state, now, lane.slots));
      else if (lane.active + lane.updates + lane.waiters.length === 0) this.lanes.delete(lane.host);
    }
  }
}
