/** The loop: hand out todo URLs, take back what came of them, until none is left. */
import { failure } from '../records/failures.ts';
import { trapReason } from '../url/traps.ts';
import type { Destination } from './destination.ts';
import type { Lease } from './entry.ts';
import { Feeder } from './feeder.ts';
import { settle, type Result } from './commit.ts';
import type { FrontierStore } from './store.ts';
import { count, emptyTally, type Tally } from './tally.ts';

/** What visits the URLs: a user's pipeline, or the stages of `crawl`. */
export interface Engine {
  submit(leases: Lease[]): void;
  /** While paused it takes on no more work, because results are piling up. */
  setPaused(isPaused: boolean): void;
  /** A limit that the user set has been reached, so more leases would only come back untried. */
  isCapped(): boolean;
  waitingFor(): string | undefined;
  /** Resolves when it will deliver nothing more. Leases still out are abandoned. */
  stop(): Promise<void>;
}

export interface EngineEvents {
  deliver: (result: Result) => void;
  /** Ends the run. What has been delivered is kept. */
  fail: (error: unknown) => void;
}

export interface LoopOptions {
  /** Stop after writing this many pages in this run. */
  maxPages?: number;
  /** Visit again the pages that are older than this many seconds. */
  revisit?: number;
  trapDepth?: number;
  signal?: AbortSignal;
}

/** Results are committed together when there are this many, or this long after the first. */
const BATCH_SIZE = 48;
const BATCH_WAIT_MS = 10;
/** The engine is paused while this many results, or this many characters of output, wait to be committed. */
const MAX_UNSETTLED = 256;
const MAX_UNSETTLED_LENGTH = 16e6;
/** How often an otherwise idle loop looks for URLs that others have added or that have become due. */
const IDLE_WAIT_MS = 1000;
/** The same, for a worker that has nothing while others work. */
const OTHERS_WAIT_MS = 200;

export class Loop {
  readonly tally: Tally = emptyTally();
  readonly engine: Engine;
  private readonly feeder: Feeder;
  private readonly results: Result[] = [];
  private failed?: { error: unknown };
  private isCapped = false;
  private isPaused = false;
  private unsettledLength = 0;
  private wakeUp = (): void => {};

  constructor(
    private readonly store: FrontierStore,
    private readonly destination: Destination,
    createEngine: (events: EngineEvents) => Engine,
    private readonly options: LoopOptions,
  ) {
    this.feeder = new Feeder(store);
    this.engine = createEngine({
      deliver: (result) => this.receive(result),
      fail: (error) => this.fail(error),
    });
  }

  /** The store's run must have begun. */
  async run(): Promise<void> {
    const { signal } = this.options;
    const onAbort = (): void => this.wakeUp();
    signal?.addEventListener('abort', onAbort);
    try {
      await this.requeueDue();
      while (!this.failed && !signal?.aborted) {
        await this.handOut();
        if (this.feeder.size === 0) {
          if (this.room() <= 0 || !(await this.feeder.expectsMore())) break;
          await this.sleep(OTHERS_WAIT_MS);
          continue;
        }
        if (this.results.length === 0) await this.sleep(IDLE_WAIT_MS);
        if (!this.isBatchFull()) await this.sleep(BATCH_WAIT_MS);
        await this.settle(this.results.splice(0));
      }
    } finally {
      signal?.removeEventListener('abort', onAbort);
      await this.engine.stop();
      // The last commits must not set a stopped engine going again.
      this.isPaused = false;
    }
    await this.settle(this.results.splice(0));
    await this.settle(this.feeder.leases().map((lease) => ({ lease })));
    if (this.failed && !signal?.aborted) throw this.failed.error;
  }

  private async requeueDue(): Promise<void> {
    const { store, options } = this;
    const now = Date.now();
    await store.requeue({ state: 'taken', until: now });
    await store.requeue({ state: 'retryable', until: now });
    if (options.revisit !== undefined)
      await store.requeue({ state: 'done', until: now - options.revisit * 1000 });
    if (options.trapDepth !== undefined) await store.requeue({ state: 'failed', code: 'trap' });
    const { todo, retryable } = await store.counts();
    this.tally.queued = todo;
    if (retryable > 0) this.tally.failures.set('not_yet_due', retryable);
    this.tally.hasWorkLeft = retryable > 0;
  }

  /** How many more leases the user's limits allow. */
  private room(): number {
    if (this.isCapped || this.engine.isCapped()) return 0;
    return (this.options.maxPages ?? Infinity) - this.tally.written - this.feeder.size;
  }

  private async handOut(): Promise<void> {
    const { trapDepth } = this.options;
    const leases = (await this.feeder.next(this.room())).filter((lease) => {
      const reason = trapReason(lease.record, trapDepth);
      if (reason === undefined) return true;
      this.tally.trap ??= `${lease.record.url}: ${reason}`;
      this.receive({ lease, visit: { url: lease.record.url, error: failure('trap', reason) } });
      return false;
    });
    if (leases.length > 0) this.engine.submit(leases);
  }

  private receive(result: Result): void {
    const count = this.results.push(result);
    this.unsettledLength += result.visit?.line?.length ?? 0;
    if (!this.isPaused && (count >= MAX_UNSETTLED || this.unsettledLength >= MAX_UNSETTLED_LENGTH))
      this.engine.setPaused((this.isPaused = true));
    if (count === 1 || this.isBatchFull()) this.wakeUp();
  }

  private fail(error: unknown): void {
    this.failed ??= { error };
    this.wakeUp();
  }

  private isBatchFull(): boolean {
    return this.results.length >= Math.min(BATCH_SIZE, this.feeder.size / 2);
  }

  private async sleep(ms: number): Promise<void> {
    if (this.failed || this.options.signal?.aborted) return;
    let timer;
    await new Promise<void>((resolve) => (timer = setTimeout((this.wakeUp = resolve), ms)));
    clearTimeout(timer);
  }

  private async settle(results: Result[]): Promise<void> {
    if (results.length === 0) return;
    this.unsettledLength = 0;
    if (this.isPaused) this.engine.setPaused((this.isPaused = false));
    const { settled, added } = await settle(this.store, this.destination, results);
    for (const { reservation } of results) reservation?.release();
    this.tally.queued += added;
    for (const result of settled) {
      const { lease, visit, state } = result;
      this.feeder.release(lease);
      for (const { host } of visit?.entries ?? []) this.feeder.wake(host);
      if (visit?.error?.code === 'capped') this.isCapped = true;
      else if (visit?.error && state === 'todo') this.feeder.rest(lease.host, restEnd(visit.retry_at));
      count(this.tally, result);
    }
    this.tally.queued = this.feeder.queuedForAll() ?? this.tally.queued;
  }
}

/** A host that was not asked is left alone for as long as the fetcher says, and never tried again at once. */
function restEnd(retryAt: string | undefined): number {
  return Math.max(Date.parse(retryAt ?? '') || Infinity, Date.now() + 10 * IDLE_WAIT_MS);
}
