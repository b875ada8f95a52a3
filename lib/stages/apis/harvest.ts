/** Carries out a plan. It writes each result once, answers each input, and reports whatever is missing. */
import { InputError } from '../../base/errors.ts';
import { leavesWork, wasUntried } from '../../records/failures.ts';
import type { WebFailure } from '../../http/types.ts';
import { withoutResponse } from '../../records/fields.ts';
import { disarmed } from '../../records/request.ts';
import { isFailure, type JsonRecord } from '../../records/types.ts';
import { forEachInOrder } from '../../base/in-order.ts';
import type { Client } from './client.ts';
import { Ledger } from './ledger.ts';
import { failedInput } from './plans.ts';
import { ApiError, fail } from './reply.ts';
import { doubtAbout, isShort, withTotalOf, type Totals } from './totals.ts';
import type { Listing, Plan, Quota } from './types.ts';
import { walk, type Place, type Step } from './walk.ts';

export interface HarvestOutput {
  ledger: Ledger;
  /** Called when the service has answered, before each transaction. It may put another ledger in place. */
  prepare?(): Promise<void>;
  /** Called inside the ledger's transaction, which it may add notes to. */
  write(records: JsonRecord[]): Promise<void>;
  /** A later run carries on, so an input that may yet succeed is not written as a failure. */
  isResumable?: boolean;
  /** How to carry on. */
  advice?(): string;
}

/** An output for a harvest that no later run carries on. */
export async function withoutState(
  write: HarvestOutput['write'],
  use: (output: HarvestOutput) => Promise<void>,
): Promise<void> {
  using ledger = await Ledger.open();
  await use({ ledger, write });
}

export interface HarvestLimits {
  /** The most records to write, counting those of earlier runs. */
  limit?: number;
  /** How many inputs to ask about at once. By default, as many as the service allows. */
  perHost?: number;
}

export interface HarvestMessages {
  warn(message: string): void;
  /** Results are missing, and waiting will not bring them. */
  onShortfall(message: string): void;
  /** Results are missing, and a later run can get them. */
  onWorkLeft(message: string): void;
  /** Ends the message about an unfinished harvest, if its output has no advice. */
  advice?: string;
}

/** How far one listing has got. */
interface Progress {
  /** Unset at the start. */
  place?: Place;
  written: number;
  totals?: Totals;
  isDone?: boolean;
}

interface Job {
  key: string;
  inputs: JsonRecord[];
  inputKeys: string[];
}

/** The ledger's scope for inputs that need no new job, being answered or in a kept batch. */
const TAKEN = 'taken';
const KEPT_BATCH = 'batch ';
/** Failures that are the service's answer about an input, and no fault of the request. */
const ANSWERS = new Set(['not_found', 'restricted', 'withdrawn']);
/** Thrown to end a harvest that has reached its limit, or can only fail from here on. */
class Stop extends Error {}

export function timeText(time: number): string {
  return new Date(time).toISOString().replace(/\.\d+/, '');
}

export class Harvest {
  /** How many inputs failed, by code. */
  readonly failures = new Map<string, number>();
  private written = 0;
  private total?: number;
  /** Why work is left, if it is. */
  private retryableFailure?: WebFailure;
  private readonly limit: number;
  private output!: HarvestOutput;
  private messages!: HarvestMessages;

  constructor(
    private readonly plan: Plan,
    private readonly client: Client,
    private readonly limits: HarvestLimits,
  ) {
    this.limit = limits.limit ?? Infinity;
  }

  get quota(): Quota | undefined {
    return this.client.quota;
  }

  /** How many records are written, as in "340 of 5000". */
  get extent(): string {
    return `${this.written}${this.total === undefined ? '' : ` of ${this.total}`}`;
  }

  private get ledger(): Ledger {
    return this.output.ledger;
  }

  async run(
    inputs: AsyncIterable<JsonRecord[]> | undefined,
    output: HarvestOutput,
    messages: HarvestMessages,
  ): Promise<void> {
    [this.output, this.messages] = [output, messages];
    this.written = this.ledger.read('written') ?? 0;
    if (this.written >= this.limit) return;
    try {
      await forEachInOrder(
        this.jobs(inputs ?? []),
        () =>
          Math.max(1, Math.min(this.limits.perHost ?? this.client.pace.perHost, this.limit - this.written)),
        (job) => this.begin(job),
        (finish) => finish(),
      );
    } catch (error) {
      if (!(error instanceof Stop)) throw error;
    } finally {
      if (this.retryableFailure) this.reportUnfinished(this.retryableFailure);
    }
  }

  private reportUnfinished({ error, retryAt }: WebFailure): void {
    const when =
      retryAt && `${error.code === 'quota_spent' ? 'it renews at' : 'try again after'} ${timeText(retryAt)}`;
    const parts = [
      `incomplete after ${this.extent} records: ${error.message}`,
      when,
      this.output.advice?.() ?? this.messages.advice,
    ];
    const kind = error.code === 'capped' ? 'warn' : leavesWork(error) ? 'onWorkLeft' : 'onShortfall';
    this.messages[kind](parts.filter(Boolean).join('; '));
  }

  /** A batch that an earlier run left half written comes first and as it was, whatever the list holds now. */
  private async *jobs(batches: AsyncIterable<JsonRecord[]> | JsonRecord[][]): AsyncGenerator<Job> {
    let job: Job = { key: '', inputs: [], inputKeys: [] };
    const firstLedger = this.ledger;
    if (!this.plan.inputs) yield job;
    yield* this.ledger.readAll<Job>(KEPT_BATCH);
    for await (const inputs of batches) {
      for (const input of inputs) {
        const key = firstLedger.keyOfInput(input);
        if (this.ledger.has(TAKEN, key)) continue;
        job.key ||= key;
        job.inputKeys.push(key);
        if (job.inputs.push(isFailure(input) ? withoutResponse(input) : input) < (this.plan.batchSize ?? 1))
          continue;
        yield job;
        job = { key: '', inputs: [], inputKeys: [] };
      }
    }
    if (job.inputs.length > 0) yield job;
  }

  /** Fetches a job's first page, and returns the rest of the work, which must wait for the jobs before it. */
  private async begin(job: Job): Promise<() => Promise<void>> {
    const progress = this.ledger.read<Progress>(`job ${job.key}`) ?? { written: 0 };
    if (progress.isDone) return () => Promise.resolve();
    const listing = this.plan.listing(job.inputs);
    const steps = walk(listing, this.client, progress.place, (message) => this.messages.warn(message));
    const first = steps.next();
    await first.catch(() => {});
    return async () => {
      try {
        // A page that looks partial is asked for once more before it is reported.
        let askAgain = false;
        for (let step = await first; !step.done; step = await steps.next(askAgain)) {
          const page = step.value;
          const doubt = doubtAbout(page, progress.totals);
          if (doubt && askAgain) fail('bad_response', doubt);
          const shortfall = doubt ?? (await this.commit(() => this.take(page, listing, job, progress)));
          if (this.written >= this.limit) throw new Stop();
          askAgain =
            !askAgain && shortfall !== undefined && (doubt !== undefined || !page.shortfall || page.isStored);
          if (shortfall && !askAgain) this.messages.onShortfall(`short result: ${shortfall}`);
        }
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        await this.giveUp(job, error);
      }
    };
  }

  /**
   * Writes the new results of a page, and returns what is missing if it was the last. The next run reads the page
   * again if the limit cut it short, or if the listing ended there too early.
   */
  private async take(
    step: Step,
    listing: Listing,
    job: Job,
    progress: Progress,
  ): Promise<string | undefined> {
    const { results, place } = step;
    const fresh: JsonRecord[] = [];
    let index = 0;
    for (; index < results.length && this.written + fresh.length < this.limit; index++) {
      const result = results[index]!;
      const key = listing.keyOf && (listing.keyOf(result) ?? result);
      const isNew = listing.keyOf
        ? this.ledger.add(job.key, typeof key === 'string' ? key : JSON.stringify(key))
        : place.received + index >= progress.written;
      if (isNew) fresh.push(result);
    }
    progress.written += fresh.length;
    const isWhole = index === results.length;
    progress.place = (isWhole && step.next) || place;
    progress.totals = withTotalOf(step, progress.totals);
    if (!this.plan.inputs) this.total = progress.totals?.[1];
    const isLast = isWhole && !step.next;
    const shortfall = isLast ? this.checkTotal(step, progress) : undefined;
    progress.isDone = isLast && !shortfall;
    if (progress.isDone && this.plan.inputs) this.finish(job);
    else this.keep(job, progress);
    await this.write(fresh);
    return shortfall;
  }

  private finish({ key, inputKeys }: Job): void {
    for (const inputKey of inputKeys) this.ledger.add(TAKEN, inputKey);
    this.ledger.drop(KEPT_BATCH + key);
  }

  private keep(job: Job, progress: Progress): void {
    this.ledger.note(`job ${job.key}`, progress);
    if (!this.plan.batchSize) return;
    for (const inputKey of job.inputKeys) this.ledger.add(TAKEN, inputKey);
    this.ledger.note(KEPT_BATCH + job.key, job);
  }

  /** What is missing at the end of a listing, if anything is. */
  private checkTotal(step: Step, { written, totals }: Progress): string | undefined {
    if (!totals) return step.shortfall;
    const isBelow = isShort(written, totals, step);
    const counts = `got ${written} results of the ${isBelow ? Math.max(...totals) : totals[1]} announced`;
    if (step.shortfall) return `${counts}: ${step.shortfall}`;
    if (isBelow) return counts;
    if (written !== totals[1]) this.messages.warn(counts);
    return undefined;
  }

  private async commit<Result>(work: () => Promise<Result>): Promise<Result> {
    await this.output.prepare?.();
    return this.ledger.transaction(work);
  }

  private async write(records: JsonRecord[]): Promise<void> {
    if (this.plan.inputs) for (const { error } of records.filter(isFailure)) this.count(error.code, 1);
    await this.output.write(records.map(disarmed));
    this.ledger.note('written', (this.written += records.length));
  }

  private count(code: string, inputs: number): void {
    this.failures.set(code, (this.failures.get(code) ?? 0) + inputs);
  }

  /** A request that is itself at fault ends the harvest, unless the fault can lie with one input. */
  private async giveUp(job: Job, { outcome, code, message }: ApiError): Promise<void> {
    const { inputs } = job;
    const { retryable, kind } = outcome.error;
    const isAboutInput =
      inputs.length > 0 && !this.plan.batchSize && (ANSWERS.has(code) || kind === 'permanent');
    if (!retryable && !isAboutInput) throw new InputError(message);
    if (retryable && (!this.retryableFailure || code === 'quota_spent')) this.retryableFailure = outcome;
    if (retryable && this.output.isResumable) {
      if (code === 'quota_spent' || wasUntried(outcome.error)) throw new Stop();
      if (inputs.length > 0) this.count(code, inputs.length);
      return;
    }
    await this.commit(async () => {
      this.finish(job);
      await this.write(
        inputs.slice(0, this.limit - this.written).map((input) => failedInput(input, outcome)),
      );
    });
    if (this.written >= this.limit) throw new Stop();
  }
}
