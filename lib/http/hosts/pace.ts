/** The rules of pacing, as changes to the shared state of a host and of its groups (servers.ts). Times are in milliseconds. */
import { hostname } from 'node:os';
import { codeOf } from '../../base/errors.ts';
import type { Failure } from '../../records/types.ts';
import { failure } from '../../records/failures.ts';
import type { Pace, WebFailure } from '../types.ts';

export interface HostState {
  /** When the last request was written. */
  lastStart?: number;
  /** The delay that it was sent with. */
  delay?: number;
  /** Requests in flight, in every process. */
  slots?: Slot[];
  /** The doors that wait for a turn, first in line first. */
  line?: { door: string; expires: number }[];
  /** From Retry-After, or a back-off. */
  notBefore?: number;
  /** A gap that takes the place of the delay while it is the longer. */
  slowdown?: number;
  /** The usual time to the first byte. */
  latency?: number;
  /** Refusals and errors in a row. */
  strikes?: number;
  lastStrike?: number;
  /** Stops with no success between them. */
  stops?: number;
  stoppedUntil?: number;
  /** The last refusal or error. */
  reason?: string;
}

export interface Slot {
  id: string;
  machine: string;
  pid: number;
  expires: number;
  /** The host's clock starts only once the request is written. */
  isWritten?: boolean;
}

/** How a request ended. */
export interface Ending {
  error?: Failure;
  /** From Retry-After. */
  waitMs?: number;
  /** It says nothing of the host's health: robots.txt came, say, or one page failed again. */
  isNeutral?: boolean;
  /** To the first byte. */
  latency?: number;
}

/** The state of a host or of a group, and the pace that a request must keep there. */
export interface Clock extends Pace {
  state: HostState;
  /** Its gap runs from when a turn is given, so that one slow connection does not hold up unrelated sites. */
  startsAtOnce?: boolean;
}

/** `at` is the index of the clock that is waited for. */
export type SlotAnswer = { slot?: string } | { waitMs: number; why: string; at: number } | WebFailure;

/** A slot that is not renewed for this long is free: its process died on another machine, say. */
export const LEASE_MS = 10_000;
/** A door that waits asks this often: to keep its place in line, and in case the wait was lifted. */
export const ASK_AGAIN_MS = 2500;
const POLL_MS = 25;
const PLACE_KEPT_MS = 250;
const STRIKES_TO_STOP = 5;
const FIRST_BACKOFF_MS = 250;
const MAX_SLOWDOWN_MS = 30_000;
const SLOW_RESPONSE_MS = 1000;
const FIRST_STOP_MS = 600_000;
const DAY_MS = 86_400_000;

/** The host says outright that it wants fewer requests. */
export const OVERLOAD_CODES = new Set(['rate_limited', 'unavailable']);
const STRIKE_CODES = new Set([
  ...OVERLOAD_CODES,
  ...'forbidden challenge server_error connection_failed connection_lost tls_failed timeout'.split(' '),
]);

const machine = hostname();
let slotsMade = 0;

export function isStrike({ error, isNeutral }: Ending): boolean {
  return !isNeutral && error !== undefined && STRIKE_CODES.has(error.code);
}

/**
 * Takes a turn on all the clocks, the host's first, or says how long to wait for one. Where there is no gap to keep, a
 * turn needs no slot.
 */
export function claim(clocks: Clock[], now: number, door: string, maxWaitMs: number): SlotAnswer {
  const { stoppedUntil = 0, reason } = clocks[0]!.state;
  if (stoppedUntil > now) {
    const message = `not tried: the host is stopped after ${reason}`;
    return { error: failure('host_stopped', message), retryAt: stoppedUntil };
  }
  const running = clocks.filter(({ state, delay }) => delay > 0 || state.slowdown || state.notBefore! > now);
  if (running.length === 0) return {};

  for (const clock of running) {
    const { state, delay, perHost, startsAtOnce } = clock;
    const { notBefore = 0, slowdown = 0 } = state;
    const slots = liveSlots(state, now);
    const gap = Math.max(delay * 1000, slowdown);
    const due = Math.max((state.lastStart ?? 0) + gap, notBefore);
    const why = due === notBefore || gap === slowdown ? `back-off after ${state.reason}` : 'delay';
    if (due - now > maxWaitMs) {
      const message = `not tried: ${Math.ceil((due - now) / 1000)} s to wait (${why})`;
      return { error: failure('host_waiting', message), retryAt: due };
    }

    const line = (state.line &&= state.line.filter(({ expires }) => expires > now)) ?? [];
    const isFull = slots.length >= perHost || (!startsAtOnce && slots.some(({ isWritten }) => !isWritten));
    if (due > now || isFull || (line[0] && line[0].door !== door)) {
      const waitMs = due > now ? due - now : POLL_MS;
      const place = line.find((entry) => entry.door === door) ?? line[line.push({ door, expires: 0 }) - 1]!;
      place.expires = now + Math.min(waitMs, ASK_AGAIN_MS) + PLACE_KEPT_MS;
      state.line = line;
      return { waitMs, why: due > now ? why : 'another request', at: clocks.indexOf(clock) };
    }
  }
  const slot = { id: `${door}.${++slotsMade}`, machine, pid: process.pid, expires: now + LEASE_MS };
  for (const { state, delay, startsAtOnce } of running) {
    state.line?.shift();
    state.slots!.push(slot);
    state.delay = delay * 1000;
    if (startsAtOnce) state.lastStart = now + 1;
  }
  return { slot: slot.id };
}

/** If the clock has been set back since a state was `written`, its times are set back with it. */
export function readState(json: string, written: number, now: number): HostState {
  const state = JSON.parse(json) as HostState;
  const ahead = Math.max(written, (state.lastStart ?? 0) - 1) - now;
  if (ahead <= 0) return state;
  for (const name of ['lastStart', 'notBefore', 'lastStrike', 'stoppedUntil'] as const)
    state[name] &&= state[name] - ahead;
  for (const entry of [state.slots ?? [], state.line ?? []].flat()) entry.expires -= ahead;
  return state;
}

function liveSlots(state: HostState, now: number): Slot[] {
  return (state.slots = (state.slots ?? []).filter((slot) => {
    const isLive = slot.expires > now && (slot.machine !== machine || isRunning(slot.pid));
    // Its request may have gone out a moment before it died.
    if (!isLive && !slot.isWritten) state.lastStart = Math.min(now, slot.expires);
    return isLive;
  }));
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

export function startClock(state: HostState, now: number, slotId: string): void {
  const slot = state.slots?.find(({ id }) => id === slotId);
  if (slot) slot.isWritten = true;
  // `now` is rounded down.
  if (state.slots) state.lastStart = now + 1;
}

export function renew(state: HostState, now: number, slotIds: ReadonlySet<string>): void {
  for (const slot of state.slots ?? []) if (slotIds.has(slot.id)) slot.expires = now + LEASE_MS;
}

export function release(state: HostState, slotId: string): void {
  state.slots = state.slots?.filter(({ id }) => id !== slotId);
}

/** Slows down, stops or recovers, by how a request ended. `knownStrike` was the last strike when it began. */
export function learn(state: HostState, now: number, ending: Ending, knownStrike: number, pace: Pace): void {
  const delay = pace.delay * 1000;
  // Requests that were in flight together are one trial of the host, not many.
  const isNewTrial = knownStrike >= (state.lastStrike ?? 0);
  if (ending.waitMs) {
    state.notBefore = Math.max(state.notBefore ?? 0, now + ending.waitMs);
    state.reason = ending.error?.message;
  }
  if (isStrike(ending)) {
    if (isNewTrial) strike(state, now, ending.error!, delay);
  } else if (!ending.isNeutral && ending.latency !== undefined) {
    state.strikes = state.stops = undefined;
    if (isNewTrial) state.slowdown = state.slowdown! >= FIRST_BACKOFF_MS ? state.slowdown! / 2 : undefined;
    if (delay > 0) followLatency(state, ending.latency, ending.error === undefined);
  }
}

/** A 429 is about the client, so the host's siblings wait too, but never so long that their URLs are refused. */
export function shareBackoff(host: HostState, group: HostState, now: number): void {
  group.notBefore = Math.max(group.notBefore ?? 0, Math.min(host.notBefore ?? 0, now + MAX_SLOWDOWN_MS));
  group.reason = host.reason;
}

function strike(state: HostState, now: number, { code, message }: Failure, delay: number): void {
  state.strikes = (now - (state.lastStrike ?? 0) < DAY_MS ? (state.strikes ?? 0) : 0) + 1;
  state.lastStrike = now;
  state.reason = message;
  if (state.strikes >= STRIKES_TO_STOP) {
    state.stops = (state.stops ?? 0) + 1;
    const stopMs = Math.min(FIRST_STOP_MS * 2 ** (state.stops - 1), DAY_MS);
    state.stoppedUntil = Math.max(now + stopMs, state.notBefore ?? 0);
    state.reason = `${STRIKES_TO_STOP} failures in a row, the last ${message}`;
    state.strikes = state.slowdown = undefined;
    return;
  }
  // One forbidden or broken page is no sign of a host in trouble.
  if (state.strikes === 1 && !OVERLOAD_CODES.has(code)) return;
  const doubled = 2 * Math.max(state.slowdown ?? 0, delay);
  state.slowdown = Math.min(Math.max(doubled, FIRST_BACKOFF_MS), MAX_SLOWDOWN_MS);
  state.notBefore = Math.max(state.notBefore ?? 0, now + state.slowdown);
}

/** After a response that took twice the usual time, the gap is twice that response's time. */
function followLatency(state: HostState, latency: number, isSuccess: boolean): void {
  const usual = state.latency ?? latency;
  if (latency > Math.max(2 * usual, SLOW_RESPONSE_MS)) {
    state.slowdown = Math.max(state.slowdown ?? 0, Math.min(Math.round(2 * latency), MAX_SLOWDOWN_MS));
    state.reason = 'a slow response';
  }
  if (isSuccess) state.latency = Math.round(0.9 * usual + 0.1 * latency);
}

/** Lifts a stop or back-off. The clock and the slots stay, since other processes may be running. */
export function clearBackoff(state: HostState): void {
  state.notBefore = state.slowdown = state.strikes = state.lastStrike = undefined;
  state.stops = state.stoppedUntil = state.reason = undefined;
}
