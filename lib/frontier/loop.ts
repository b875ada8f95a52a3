/** The loop: hand out todo URLs, take back what came of them, until none is left. */
import { setTimeout as delay } from 'node:timers/promises';
import { failure } from '../records/failures.ts';
import { trapReason } from '../url/traps.ts';
import type { Destination } from './destination.ts';
import { blankRowFailure, noteOf, type Lease } from './entry.ts';
import { Feeder } from './feeder.ts';
import { settle } from './commit.ts';
import { AFTER_WAITING, type Result } from './outcomes.ts';
import { tryStart, withNewLeases, type Restart } from './restart.ts';
import { compareFeed } from './revisit/feeds.ts';
import { Revisit } from './revisit/index.ts';
import { Probes } from './revisit/probes.ts';
import { describeSkipped } from './skipped-counts.ts';
import type { FrontierStore } from './store.ts';
import { Suspects, verdictOn } from './suspects.ts';
import { count, emptyTally, type Tally } from './tally.ts';

/** What visits the URLs: a user's pipeline, or the stages of `crawl`. */
export interface Engine {
  scope: LoopScope;
  submit(leases: Lease[]): void;
  /** While paused it takes on no more work, because results are piling up. */
  setPaused(isPaused: boolean): void;
  /** A limit that the user set has been reached, so more leases would only come back untried. */
  isCapped(): boolean;
  waitingFor(): string | undefined;
  /** Resolves when it will deliver nothing more. Leases still out are abandoned. */
  stop(): Promise<void>;
  /** Called last, if all that it delivered has been committed. */
  finish?(): Promise<void>;
}

/** Holds what earlier runs have left in the frontier to this run's scope. */
export interface LoopScope {
  /** Brings the frontier in line with the scope as far as that is known. Returns whether it had to. */
  apply(): Promise<boolean>;
  /** Why a URL that an earlier run queued is not to be asked for. */
  refusalOf(lease: Lease): Promise<string | undefined> | undefined;
  /** Called when nothing is left to do. Returns how many URLs it has made todo. */
  findMoreWork(): Promise<number>;
  /** How the user would have links to other hosts followed. */
  otherHostsOption: string;
}

export interface EngineEvents {
  deliver: (result: Result) => void;
  /** Ends the run. What has been delivered is kept. */
  fail: (error: unknown) => void;
  /** The same, when a process that was reading pages has crashed. */
  die: (error: unknown) => void;
  /** Call when a page has been fetched, and wait before it is read if that can be done. */
  willRead: (lease: Lease) => Promise<void>;
  /** Wait for this before sending a request that must not be sent twice. */
  willSendOnce: (lease: Lease) => Promise<void>;
  /** The keys, of these, whose pages are in the output once all that was delivered is committed. */
  findWritten: (keys: string[]) => Promise<Set<string>>;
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
  private readonly suspects: Suspects;
  private readonly probes: Probes;
  private readonly revisit?: Revisit;
  private failed?: { error: unknown; isDeath: boolean };
  private isSettling = false;
  private isCapped = false;
  private isDrained = false;
  private isPaused = false;
  private unsettledLength = 0;
  private wakeUp = (): void => {};

  constructor(
    private readonly store: FrontierStore,
    private readonly destination: Destination,
    createEngine: (events: EngineEvents) => Engine,
    private readonly options: LoopOptions,
    private restart?: Restart,
  ) {
    this.feeder = new Feeder(store);
    this.probes = new Probes(store, () => this.engine);
    if (options.revisit !== undefined)
      this.revisit = new Revisit(store, destination, this.tally, this.probes, (host) =>
        this.feeder.wake(host),
      );
    this.suspects = new Suspects(store, (ms) => this.sleep(ms));
    this.engine = createEngine({
      deliver: (result) => this.receive(result),
      fail: (error) => this.fail(error),
      die: (error) => this.fail(error, true),
      willRead: (lease) => this.suspects.willRead(lease),
      willSendOnce: (lease) => this.suspects.willSendOnce(lease),
      findWritten: (keys) => this.findWritten(keys),
    });
  }

  /** The store's run must have begun. */
  async run(): Promise<void> {
    const { signal } = this.options;
    const startedAt = Date.now();
    const onAbort = (): void => this.interrupt();
    signal?.addEventListener('abort', onAbort);
    try {
      await (this.restart ? this.startOver(this.restart) : this.requeueDue(startedAt));
      await this.work(startedAt);
    } finally {
      signal?.removeEventListener('abort', onAbort);
      await this.engine.stop();
      // The last commits must not set a stopped engine going again.
      this.isPaused = false;
    }
    if (!this.restart) {
      await this.settle(this.results.splice(0));
      const leases = this.feeder.leases();
      await this.settle(
        leases.map((lease) => ({ lease: this.failed?.isDeath ? this.suspects.afterDeath(lease) : lease })),
      );
      if (!this.failed) this.tally.doubted = await this.revisit?.finish();
      await this.engine.finish?.();
      // Another worker may yet find that a page in this one's file is gone.
      if (this.isDrained && this.revisit && this.destination.place) await this.store.outlastOthers?.(signal);
    }
    if (this.failed && !signal?.aborted) throw this.failed.error;
  }

  /** After the run: why it ended at its start pages, or else if `wantsCounts`, what it left out. */
  async describeSkipped(wantsCounts = false): Promise<string | undefined> {
    if (this.isStopped) return undefined;
    return describeSkipped(this.store, this.engine.scope.otherHostsOption, wantsCounts);
  }

  private get isStopped(): boolean {
    return Boolean(this.failed ?? this.options.signal?.aborted);
  }

  private async work(startedAt: number): Promise<void> {
    let hasAskedAgain = false;
    await this.applyScope();
    while (!this.isStopped) {
      await this.handOut();
      if (this.revisit?.heldCount && (this.revisit.heldCount === this.feeder.size || this.suspects.isBusy)) {
        // A suspect must be alone under way, so no witness is asked beside it.
        const decided = await this.revisit.decide(!this.suspects.isBusy);
        if (!this.isStopped) await this.settle(decided);
      } else if (this.feeder.size > 0) {
        if (this.results.length === 0) await this.sleep(IDLE_WAIT_MS);
        if (!this.isBatchFull()) await this.sleep(BATCH_WAIT_MS);
        await this.settle(this.results.splice(0));
      } else if (this.room() <= 0) return;
      else if (!hasAskedAgain) {
        // Passing answers come last, or short runs on a site that is full of them would never get any further.
        this.tally.queued += await this.store.requeue({ state: 'due', until: startedAt });
        hasAskedAgain = true;
      } else if (await this.feeder.expectsMore()) await this.sleep(OTHERS_WAIT_MS);
      else if (await this.findMoreWork()) this.tally.queued = (await this.store.counts()).todo;
      else return void (this.isDrained = true);
    }
  }

  private async findMoreWork(): Promise<boolean> {
    if ((await this.store.requeue({ state: 'due', until: AFTER_WAITING })) > 0) return true;
    return (await this.engine.scope.findMoreWork()) > 0 || Boolean(await this.revisit?.findMoreWork());
  }

  private async applyScope(): Promise<void> {
    if (await this.engine.scope.apply())
      this.tally.queued = (await this.store.counts()).todo + this.feeder.size;
  }

  private async startOver(restart: Restart): Promise<void> {
    const tried = await tryStart(this.options.maxPages === 0 ? [] : restart.urls, async (lease) => {
      this.engine.submit([lease]);
      while (this.results.length === 0 && !this.isStopped) await this.sleep(IDLE_WAIT_MS);
      return this.isStopped ? undefined : this.results.splice(0);
    });
    if (!tried) return;
    await restart.apply();
    this.restart = undefined;
    this.tally.queued = (await this.store.counts()).todo;
    await this.settle(await withNewLeases(tried, this.store));
  }

  private async requeueDue(now: number): Promise<void> {
    const { store, options } = this;
    await store.requeue({ state: 'taken', until: now });
    await store.requeue({ state: 'retryable', until: now });
    await this.revisit?.begin(now, options.revisit!);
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
    const taken = this.suspects.isBusy ? [] : await this.feeder.next(this.room());
    const inScope: Lease[] = [];
    for (const lease of taken) {
      const verdict = this.engine.scope.refusalOf(lease);
      const outside = verdict && (await verdict);
      if (outside) this.receive({ lease, visit: { url: lease.record.url, outside } });
      else inScope.push(lease);
    }
    const allowed = inScope.filter((lease) => {
      const { url } = lease.record;
      const blank = blankRowFailure(lease);
      const trap = blank ? undefined : trapReason(lease.record, this.options.trapDepth);
      if (trap !== undefined) this.tally.trap ??= `${url}: ${trap}`;
      const error = trap === undefined ? (blank ?? verdictOn(lease)) : failure('trap', trap);
      if (error) this.receive({ lease, visit: { url, error } });
      return !error;
    });
    const leases = await this.suspects.admit(allowed, this.feeder.size);
    if (leases.length > 0) this.engine.submit(leases);
  }

  private receive(result: Result): void {
    if (this.probes.receive(result)) return;
    const count = this.results.push(result);
    this.unsettledLength += result.visit?.line?.length ?? 0;
    if (!this.isPaused && (count >= MAX_UNSETTLED || this.unsettledLength >= MAX_UNSETTLED_LENGTH))
      this.engine.setPaused((this.isPaused = true));
    if (count === 1 || this.isBatchFull()) this.wakeUp();
  }

  private fail(error: unknown, isDeath = false): void {
    this.failed ??= { error, isDeath };
    this.interrupt();
  }

  private interrupt(): void {
    this.probes.stop();
    this.wakeUp();
  }

  private async findWritten(keys: string[]): Promise<Set<string>> {
    while (this.results.length > 0 || this.isSettling) await delay(BATCH_WAIT_MS, undefined, { ref: false });
    const held = new Set(this.revisit?.heldPages());
    const rows = await this.store.find(keys);
    return new Set(
      rows.filter((row) => noteOf(row).digest !== undefined || held.has(row.key)).map(({ key }) => key),
    );
  }

  private isBatchFull(): boolean {
    return this.results.length >= Math.min(BATCH_SIZE, this.feeder.size / 2);
  }

  private async sleep(ms: number): Promise<void> {
    if (this.isStopped) return;
    let timer;
    await new Promise<void>((resolve) => (timer = setTimeout((this.wakeUp = resolve), ms)));
    clearTimeout(timer);
  }

  private async settle(results: Result[]): Promise<void> {
    if (results.length === 0) return;
    this.unsettledLength = 0;
    if (this.isPaused) this.engine.setPaused((this.isPaused = false));
    this.isSettling = true;
    // A pipeline tells its scope with its first records, and no page may be done before that is noted.
    await this.applyScope();
    await this.suspects.haveRead(results);
    const isRevisit = this.options.revisit !== undefined;
    if (this.revisit) results = await this.revisit.screen(results);
    else
      for (const { lease, visit } of results)
        if (visit?.listed) await compareFeed(this.store, lease.key, visit);
    const { settled, added } = await settle(this.store, this.destination, results, isRevisit);
    this.isSettling = false;
    for (const { reservation } of results) reservation?.release();
    this.tally.queued += added;
    for (const result of settled) {
      const { lease, visit, state } = result;
      this.feeder.release(lease);
      for (const { host } of visit?.entries ?? []) this.feeder.wake(host);
      if (visit?.error?.code === 'capped') this.isCapped = true;
      else if (visit?.error && state === 'todo') this.feeder.rest(lease.host, restEnd(visit.retry_at));
      count(this.tally, result);
      this.revisit?.note(result);
    }
    this.tally.queued = this.feeder.queuedForAll() ?? this.tally.queued;
  }
}

/** A host that was not asked is left alone for as long as the fetcher says, and never tried again at once. */
function restEnd(retryAt: string | undefined): number {
  return Math.max(Date.parse(retryAt ?? '') || Infinity, Date.now() + 10 * IDLE_WAIT_MS);
}
