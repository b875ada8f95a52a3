/** Gives each request its turn: within the limits of this process, and in step with others through the store. */
import { mayStartRequest } from '../open-files.ts';
import { Queue } from '../../base/queue.ts';
import { hostKey } from '../../url/key.ts';
import { DEFAULTS, type DoorOptions } from '../options.ts';
import type { Pace, WebFailure } from '../types.ts';
import { Gate, Lane, type Caller, type Ticket, type Turn, type Waiter } from './lane.ts';
import {
  ASK_AGAIN_MS,
  claim,
  isStrike,
  learn,
  LEASE_MS,
  release,
  renew,
  shareBackoff,
  startClock,
} from './pace.ts';
import type { Clock, HostState, SlotAnswer } from './pace.ts';
import { groupsOf, type LookUp } from './servers.ts';
import type { Change, HostStore } from './store.ts';

/** With no delay to keep, the store is asked only this often whether another process met trouble. */
const RECHECK_MS = 1000;
/** A longer wait is left to a later run, unless it is the user's own delay. */
const MAX_WAIT_MS = 60_000;
/** A busy host's address is looked up again this often. */
const RELOCATE_MS = 300_000;

interface Caps {
  refusal(isCounted: boolean): WebFailure | undefined;
  count(): void;
}

export class Scheduler {
  private readonly id = Math.random().toString(36).slice(2, 10);
  private readonly lanes = new Map<string, Lane>();
  /** Lanes that wait only for room in this process. */
  private readonly ready = new Queue<Lane>();
  private readonly updates = new Set<Promise<void>>();
  private readonly sweeper = setInterval(() => this.sweep(), LEASE_MS / 5).unref();
  private readonly maxWaitMs: number;
  private gates = new Map<string, Gate>();
  /** Requests in flight, and the claims and look-ups that come before one. */
  private active = 0;
  private readonly callers = new Set<Caller>();
  /** Whether every caller is. */
  private isPaused = false;
  private stopped?: { reason: unknown };

  constructor(
    private readonly store: HostStore,
    private readonly caps: Caps,
    private readonly lookUp: LookUp,
    private readonly options: DoorOptions,
  ) {
    this.maxWaitMs = Math.max(MAX_WAIT_MS, (options.delay ?? 0) * 1000 + 1);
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
      if (lane.wait && lane.wait.until > (longest?.wait!.until ?? 0)) longest = lane;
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
    clearInterval(this.sweeper);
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
    const { url, caller, isCounted } = waiter;
    if (this.stopped || caller.signal.aborted)
      return waiter.reject(caller.signal.reason ?? this.stopped!.reason);
    const refusal = this.caps.refusal(isCounted);
    if (refusal) return waiter.resolve(refusal);
    const lane = this.lanes.getOrInsertComputed(hostKey(url), (host) => new Lane(host));
    lane.waiters[waiter.isUrgent ? 'unshift' : 'push'](waiter);
    this.pump(lane);
  }

  private get hasRoom(): boolean {
    const { active, options } = this;
    return (
      !this.isPaused && active < (options.concurrency ?? DEFAULTS.concurrency) && mayStartRequest(active)
    );
  }

  private pump(lane: Lane): void {
    for (let next; (next = lane.waiters.peek()) && lane.active < next.pace.perHost;) {
      if (lane.wait || lane.updates > 0 || lane.isQueued) return;
      const gate = lane.gates?.find((each) => each.holdsBack(lane));
      if (gate || !this.hasRoom) return lane.joinQueue(gate?.queue ?? this.ready);
      if (next.caller.isPaused) next.caller.parked.push(lane.waiters.shift()!);
      else if (!lane.gates) void this.locate(lane, next.url);
      else {
        this.occupy(lane.gates, 1);
        if (next.pace.delay === 0 && lane.recheckAt > performance.now())
          this.grant(lane, lane.waiters.shift()!);
        else this.claim(lane, next.pace);
      }
    }
  }

  private pumpReady(): void {
    while (this.ready.length > 0 && this.hasRoom) this.pumpFirst(this.ready);
  }

  private pumpFirst(queue: Queue<Lane>): void {
    const lane = queue.shift()!;
    lane.isQueued = false;
    this.pump(lane);
  }

  /** After a lane has given something back, those that were waiting for it go first. */
  private pumpAfter(lane: Lane): void {
    this.pumpReady();
    for (const gate of lane.gates ?? []) {
      while (gate.queue.length > 0 && !gate.holdsBack(gate.queue.peek()!)) this.pumpFirst(gate.queue);
    }
    this.pump(lane);
  }

  private occupy(gates: Gate[], change: 1 | -1): void {
    this.active += change;
    for (const gate of gates) gate.active += change;
  }

  private async locate(lane: Lane, url: URL): Promise<void> {
    lane.updates++;
    this.active++;
    const groups = await groupsOf(url, this.lookUp);
    lane.gates = groups.map((group) => this.gates.getOrInsertComputed(group.key, () => new Gate(group)));
    lane.locatedAt = performance.now();
    lane.updates--;
    this.active--;
    this.pump(lane);
    this.pumpReady();
  }

  private claim(lane: Lane, pace: Pace): void {
    const gates = lane.gates!;
    const change: Change<SlotAnswer> = (state, now, groups) => {
      lane.note(state);
      const shared = groups.map((group, index) => this.clockOf(group, gates[index]!, pace));
      return claim([{ state, ...pace }, ...shared], now, this.id, this.maxWaitMs);
    };
    this.update(lane, change, (answer) => {
      if ('error' in answer) {
        for (const waiter of lane.waiters.drain()) waiter.resolve(answer);
      } else if ('waitMs' in answer) {
        const { waitMs, why, at } = answer;
        const timer = setTimeout(() => this.wake(lane), Math.min(waitMs, ASK_AGAIN_MS));
        lane.wait = { until: performance.now() + waitMs, why, timer, gate: gates[at - 1] };
        if (lane.wait.gate) lane.wait.gate.sleepers++;
      } else {
        const { slot } = answer;
        const next = lane.waiters.peek();
        if (!slot) lane.recheckAt = performance.now() + RECHECK_MS;
        // An urgent request with a slower pace may have come meanwhile.
        if (next && next.pace.delay <= pace.delay) return this.grant(lane, lane.waiters.shift()!, slot);
        if (slot) this.updateEach(lane, (state) => release(state, slot));
      }
      this.occupy(gates, -1);
    });
  }

  /** One site's Crawl-delay holds for its siblings on the server, up to a limit, and not for unrelated sites. */
  private clockOf(state: HostState, { group: { hosts } }: Gate, { delay, perHost }: Pace): Clock {
    if (hosts === 1) return { state, perHost, delay: Math.min(delay, (this.maxWaitMs - 1) / 1000) };
    const usersDelay = Math.min(delay, this.options.delay ?? DEFAULTS.delay);
    return { state, perHost: hosts * perHost, delay: usersDelay / hosts, startsAtOnce: true };
  }

  private grant(lane: Lane, waiter: Waiter, slot?: string): void {
    const { lastStrike } = lane;
    const gates = lane.gates!;
    const wake = (): void => this.wake(lane);
    lane.active++;
    lane.granted++;
    if (slot) lane.slots.add(slot);
    waiter.resolve({
      written: () => {
        if (slot) this.updateEach(lane, (state, now) => startClock(state, now, slot), wake);
      },
      end: (ending) => {
        const isTrouble = isStrike(ending) || Boolean(ending.waitMs);
        if (isTrouble) lane.recheckAt = 0;
        if (slot || isTrouble || lane.hasStrikes) {
          const change: Change<void> = (state, now, groups) => {
            if (slot) for (const each of [state, ...groups]) release(each, slot);
            learn(state, now, ending, lastStrike, waiter.pace);
            lane.note(state);
            if (ending.error?.code !== 'rate_limited') return;
            for (const [index, group] of groups.entries())
              if (gates[index]!.group.hosts === 1) shareBackoff(state, group, now);
          };
          this.update(lane, change, wake);
        }
        if (slot) lane.slots.delete(slot);
        lane.active--;
        this.occupy(gates, -1);
        this.pumpAfter(lane);
      },
    });
    if (waiter.isCounted) this.caps.count();
  }

  private wake(lane: Lane): void {
    const { timer, gate } = lane.wait ?? {};
    clearTimeout(timer);
    lane.wait = undefined;
    if (gate) gate.sleepers--;
    // It has waited longer than those that queue behind it.
    this.pump(lane);
    if (gate) this.pumpAfter(lane);
  }

  /** The lane grants no turn until the store has answered. */
  private update<Result>(lane: Lane, change: Change<Result>, then?: (result: Result) => void): void {
    lane.updates++;
    const keys = lane.gates!.map(({ group }) => group.key);
    const update = this.store.update(lane.host, change, keys).then(
      (result) => {
        this.updates.delete(update);
        then?.(result);
        lane.updates--;
        if (lane.waiters.length === 0) this.wake(lane);
        this.pumpAfter(lane);
      },
      (error) => {
        this.updates.delete(update);
        this.stop(error);
      },
    );
    this.updates.add(update);
  }

  /** Changes the host's state and those of its groups alike. */
  private updateEach(lane: Lane, change: (state: HostState, now: number) => void, then?: () => void): void {
    this.update(lane, (state, now, groups) => [state, ...groups].forEach((each) => change(each, now)), then);
  }

  /** Renews the slots that are in use, and forgets idle hosts and old addresses. */
  private sweep(): void {
    for (const lane of this.lanes.values()) {
      if (lane.slots.size > 0) this.updateEach(lane, (state, now) => renew(state, now, lane.slots));
      if (lane.active + lane.updates > 0 || lane.isQueued) continue;
      if (lane.waiters.length === 0) this.lanes.delete(lane.host);
      else if (!lane.wait?.gate && performance.now() > lane.locatedAt + RELOCATE_MS) lane.gates = undefined;
    }
    const inUse = this.lanes.values().flatMap(({ gates = [] }) => gates);
    this.gates = new Map(inUse.map((gate) => [gate.group.key, gate]));
  }
}
