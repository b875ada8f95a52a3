/**
 * Bounds the bytes of the bodies that a door holds, from the socket until their consumer is done with them.
 *
 * Bodies that each held a part of one pool and waited for more would wait for ever. So there is a pool for each class
 * of size, and a body takes all that it can need within its class at once. It then waits only for a larger class, and
 * the bodies of the largest wait for nothing but the network and the consumer.
 */
import { collectAfter } from '../base/garbage.ts';

export interface MemoryLimits {
  /** From the smallest. A body of the first class is received without waiting. */
  classes: { maxBodyBytes: number; capacity: number }[];
  /** No request starts while this much has been received whole and not yet taken. */
  maxFinishedBytes: number;
  /** How long a response waits for room on an open connection. */
  maxWaitMs: number;
}

export const SMALL_BODY_BYTES = 500_000;
export const MEMORY_LIMITS: MemoryLimits = {
  classes: [
    { maxBodyBytes: SMALL_BODY_BYTES, capacity: 64e6 },
    { maxBodyBytes: 4e6, capacity: 64e6 },
    { maxBodyBytes: Infinity, capacity: 80e6 },
  ],
  maxFinishedBytes: 64e6,
  // nginx drops a client that reads nothing for 60 s.
  maxWaitMs: 30_000,
};

interface Waiter {
  bytes: number;
  admit(): void;
  reject(reason: unknown): void;
}

class Pool {
  used = 0;
  /** In the order of their coming. */
  readonly waiters = new Set<Waiter>();

  constructor(
    readonly maxBodyBytes: number,
    private readonly capacity: number,
  ) {}

  /** A body that is larger than the pool has it to itself. */
  fits(bytes: number): boolean {
    return this.used === 0 || this.used + bytes <= this.capacity;
  }

  free(bytes: number): void {
    this.used -= bytes;
    for (const waiter of this.waiters) {
      if (!this.fits(waiter.bytes)) break;
      this.waiters.delete(waiter);
      waiter.admit();
    }
  }
}

export class BodyMemory {
  readonly pools: Pool[];
  isFull = false;
  private finishedBytes = 0;

  /** `onChange` is called when `isFull` changes. */
  constructor(
    readonly limits: MemoryLimits,
    readonly signal: AbortSignal,
    private readonly onChange: () => void,
  ) {
    this.pools = limits.classes.map(({ maxBodyBytes, capacity }) => new Pool(maxBodyBytes, capacity));
    signal.addEventListener('abort', () => {
      for (const { waiters } of this.pools) {
        for (const waiter of waiters) waiter.reject(signal.reason);
        waiters.clear();
      }
    });
  }

  addFinished(bytes: number): void {
    this.finishedBytes += bytes;
    if (this.isFull === this.finishedBytes >= this.limits.maxFinishedBytes) return;
    this.isFull = !this.isFull;
    this.onChange();
  }
}

/** The room for one request's body. */
export class Reservation {
  private pool?: Pool;
  private bytes = 0;
  private isFinished = false;
  private waiting?: { pool: Pool; waiter: Waiter };
  private lastAsked: [size: number, most: number] = [0, 0];

  constructor(private readonly memory: BodyMemory) {}

  get maxWaitMs(): number {
    return this.memory.limits.maxWaitMs;
  }

  /** As `take`, for a body that is arriving: the number of connections bounds the small ones. */
  grow(size: number, most: number): Promise<void> | undefined {
    return size <= this.memory.pools[0]!.maxBodyBytes ? undefined : this.take(size, most);
  }

  /** Takes room for a body of `size` bytes that may grow to `most`. Returns a promise if it has to wait. */
  take(size: number, most = size): Promise<void> | undefined {
    if (size <= this.bytes) return undefined;
    const pool = this.poolFor(size);
    // An unlimited body still needs a finite share, which leaves no room for another.
    const bytes = Math.min(Math.max(size, most), pool.maxBodyBytes, 2 ** 40);
    this.lastAsked = [size, most];
    if (pool === this.pool) this.release();
    if (pool.waiters.size === 0 && pool.fits(bytes)) return void this.move(pool, bytes);
    return new Promise((resolve, reject) => {
      this.memory.signal.throwIfAborted();
      const admit = (): void => {
        this.waiting = undefined;
        this.move(pool, bytes);
        resolve();
      };
      this.waiting = { pool, waiter: { bytes, admit, reject } };
      pool.waiters.add(this.waiting.waiter);
    });
  }

  /** Takes the room that it last waited for. */
  takeAgain(): Promise<void> | undefined {
    return this.take(...this.lastAsked);
  }

  /** The body is whole, and has this size. */
  finish(size: number): void {
    this.move(this.poolFor(size), size);
    this.isFinished = true;
    this.memory.addFinished(size);
    void collectAfter(size);
  }

  /** Gives up its room, and rejects a wait for more. */
  release(): void {
    const { waiting } = this;
    this.waiting = undefined;
    waiting?.pool.waiters.delete(waiting.waiter);
    waiting?.waiter.reject(new Error('the body is no longer wanted'));
    waiting?.pool.free(0);
    if (this.isFinished) void collectAfter(this.bytes);
    this.move(undefined, 0);
  }

  private poolFor(size: number): Pool {
    return this.memory.pools.find(({ maxBodyBytes }) => size <= maxBodyBytes)!;
  }

  private move(pool: Pool | undefined, bytes: number): void {
    const { pool: oldPool, bytes: oldBytes, isFinished } = this;
    this.pool = pool;
    this.bytes = bytes;
    this.isFinished = false;
    if (pool) pool.used += bytes;
    oldPool?.free(oldBytes);
    if (isFinished) this.memory.addFinished(-oldBytes);
  }
}
