/** What the scheduler keeps for one host, and for the groups that hosts form. */
import { Queue } from '../../base/queue.ts';
import type { Pace, WebFailure } from '../types.ts';
import type { Ending, HostState } from './pace.ts';
import type { Group } from './servers.ts';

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

export interface Ticket {
  url: URL;
  caller: Caller;
  pace: Pace;
  /** Whether `--max-requests` counts it. */
  isCounted: boolean;
  /** A redirect goes before the requests that have not begun. */
  isUrgent: boolean;
}

export interface Waiter extends Ticket {
  resolve(turn: Turn | WebFailure): void;
  reject(error: unknown): void;
}

/** The requests for one host. */
export class Lane {
  readonly waiters = new Queue<Waiter>();
  readonly slots = new Set<string>();
  /** Unset until the host's address has been looked up. */
  gates?: Gate[];
  locatedAt = 0;
  active = 0;
  granted = 0;
  /** Updates of the store, and look-ups, that are under way. */
  updates = 0;
  recheckAt = 0;
  hasStrikes = false;
  lastStrike = 0;
  /** It is in the queue for room, or in that of a gate. */
  isQueued = false;
  wait?: { until: number; why: string; timer: NodeJS.Timeout; gate?: Gate };

  constructor(readonly host: string) {}

  note({ strikes, stops, lastStrike = 0 }: HostState): void {
    this.hasStrikes = Boolean(strikes ?? stops);
    this.lastStrike = lastStrike;
  }

  joinQueue(queue: Queue<Lane>): void {
    this.isQueued = true;
    // A host's first page follows its robots.txt while the connection is open, ahead of new hosts.
    queue[this.granted === 1 ? 'unshift' : 'push'](this);
  }
}

/** Lets the lanes of a group through at its pace. One of them asks the store, and the others queue behind it. */
export class Gate {
  readonly queue = new Queue<Lane>();
  active = 0;
  /** Lanes that wait for this group's clock. */
  sleepers = 0;

  constructor(readonly group: Group) {}

  holdsBack({ waiters }: Lane): boolean {
    return this.sleepers > 0 || this.active >= this.group.hosts * (waiters.peek()?.pace.perHost ?? Infinity);
  }
}
