/** One thread's work on a batch: each page through every stage, under its budget, so that no page can stop the others. */
import { discard } from '../base/buffers.ts';
import { RecentLinks, type BatchProgress } from '../frontier/recent-links.ts';
import { isPacked } from '../page/content-type.ts';
import { startOf, type RawPage } from '../page/from-response.ts';
import { Page } from '../page/page.ts';
import { bytesIn, pagesOf, type PageBatch } from '../page/read.ts';
import { toCloneable } from '../records/exact-json.ts';
import { isFailure, type PageRecord, type UrlRecord } from '../records/types.ts';
import { wantedFields } from '../records/write/encode.ts';
import type { Chain, Messages, Step } from '../stages/stage.ts';
import { Apart } from '../threads/apart.ts';
import type { TaskSource } from '../threads/thread.ts';
import { endsWithin } from '../threads/time-limit.ts';
import { budgetFor, failedPage, IN_PLACE_MS, LARGE_PAGE_LENGTH, lengthOf } from './budget.ts';
import { createPacker, type Form, type Packer, type Packing } from './pack.ts';

export interface ChainSettings<As extends Form = Form> extends Packing<As> {
  isInLoop?: boolean;
  /** This is the thread apart, which is watched from outside. */
  isApart?: boolean;
}
export type NamedChain = { name: string; options: unknown }[];

/** The job `tally` only asks for the tallies. */
export type Job = PageBatch | { batch: PageBatch; progress: BatchProgress } | 'tally';

export interface BatchResult {
  packed: unknown[];
  messages: [kind: keyof Messages, message: string][];
  /** The codes of the failures that arose here, not of those that were passed on. */
  failures: string[];
  /** What each stage has gathered since it was last asked. */
  tallies?: unknown[];
}

/** What the stages made of a page. It is undefined for a page that has to be read apart. */
type Passed = ReturnType<Step> | undefined;

export class Passes {
  private readonly apart: Apart<PageBatch, BatchResult>;

  private constructor(
    readonly steps: Step[],
    readonly source: TaskSource,
    private readonly packer: Packer,
    private readonly messages: BatchResult['messages'],
    private readonly isApart: boolean,
    private readonly recentLinks?: RecentLinks,
  ) {
    const [named, settings] = source.options as [NamedChain, ChainSettings];
    this.apart = new Apart({ ...source, options: [named, { ...settings, isApart: true }] });
  }

  /** Rejects if a stage refuses its options. */
  static async open(chain: Chain, settings: ChainSettings): Promise<Passes> {
    const { isInLoop = false, isApart = false } = settings;
    const messages: BatchResult['messages'] = [];
    const recentLinks = settings.as === 'visits' && !isApart ? new RecentLinks() : undefined;
    const env = {
      warn: (message: string) => void messages.push(['warn', message]),
      onBadInput: (message: string) => void messages.push(['onBadInput', message]),
      fields: wantedFields(settings.encoding),
      isInLoop,
      isKnownLink: recentLinks?.has,
      isKnownSkip: recentLinks?.hasSkipped,
    };
    const steps: Step[] = [];
    for (const { stage, options } of chain) steps.push(await stage.create(options, env));
    const named = chain.map(({ stage, options }) => ({ name: stage.name, options: plainData(options) }));
    const source = { folder: 'run', options: [named, settings] };
    return new Passes(
      steps,
      source,
      await createPacker(settings, env.warn, recentLinks),
      messages,
      isApart,
      recentLinks,
    );
  }

  readonly run = async (job: Job): Promise<BatchResult> => {
    if (job !== 'tally' && 'progress' in job) {
      this.recentLinks?.advance(job.progress);
      return this.run(job.batch);
    }
    const batch = job === 'tally' ? [] : job;
    // A large body goes to the thread apart as it is, so only its start is decoded here.
    const large = this.isApart ? undefined : loneLargeBody(batch);
    const pages = large
      ? [new Page(startOf(large))]
      : pagesOf(batch, (message) => this.messages.push(['onBadInput', message]));
    if (this.isApart) discard(bytesIn(batch));
    // A stage may add to a page before a later one is broken off.
    const records = pages.map(({ record }) => record);
    const passed = large ? [] : this.passAll(pages, records);
    const parts: unknown[][] = [];
    const failures: string[] = [];
    for (const [index, page] of pages.entries()) {
      const results = passed[index];
      try {
        if (!results) parts.push(await this.readApart(new Page(records[index]!), failures, large));
        else parts.push(this.pack(Array.isArray(results) ? results : await results, page, failures));
      } catch (error) {
        const failed = failedPage(records[index]!, error);
        failures.push((failed.record.error as { code: string }).code);
        parts.push(this.packer.pack(await this.pass(failed), failed));
      }
    }
    const tallies = job === 'tally' || this.isApart ? this.steps.map((step) => step.tally?.()) : undefined;
    return { packed: this.packer.join(parts), messages: this.messages.splice(0), failures, tallies };
  };

  absorb({ tallies }: BatchResult): void {
    for (const [index, step] of this.steps.entries()) step.absorb?.(tallies![index]);
  }

  close(): void {
    this.apart.close();
  }

  /** A whole batch shares one clock, because starting a clock costs as much as a small page. */
  private passAll(pages: Page[], records: PageRecord[]): Passed[] {
    const passed: Passed[] = [];
    const passRest = (): void => {
      while (passed.length < records.length) passed.push(this.passInPlace(pages[passed.length]!));
    };
    if (this.isApart) passRest();
    while (passed.length < pages.length) if (!endsWithin(IN_PLACE_MS, passRest)) passed.push(undefined);
    return passed;
  }

  private passInPlace(page: Page): Passed {
    const isLarge = page.kind !== 'binary' && !isPacked(page.kind) && lengthOf(page) > LARGE_PAGE_LENGTH;
    if (!this.isApart && (isLarge || this.steps.some((step) => step.isHeavy?.(page)))) return undefined;
    let results: ReturnType<Step>;
    try {
      for (const step of this.steps) step.prepare?.(page);
      results = this.pass(page);
    } catch (error) {
      results = Promise.reject(error as Error);
    }
    // It is awaited only after the pages before it.
    if (!Array.isArray(results)) results.catch(() => {});
    return results;
  }

  /** It makes no promise unless a stage does, because only what runs at once is under the clock. */
  private pass(page: Page, from = 0): ReturnType<Step> {
    const results = this.steps[from]!(page);
    if (from + 1 === this.steps.length) return results;
    const passOn = (pages: Page[]): ReturnType<Step> => {
      const each = pages.map((next) => this.pass(next, from + 1));
      if (each.every((part) => Array.isArray(part))) return each.flat();
      return Promise.all(each.map((part) => Promise.resolve(part))).then((parts) => parts.flat());
    };
    return Array.isArray(results) ? passOn(results) : results.then(passOn);
  }

  private pack(results: Page[], page: Page, failures: string[]): unknown[] {
    const part = this.packer.pack(results, page);
    for (const step of this.steps) step.count?.(page);
    if (isFailure(page.record)) return part;
    for (const { record } of results) if (isFailure(record)) failures.push(record.error.code);
    return part;
  }

  private async readApart(page: Page, failures: string[], raw?: RawPage): Promise<unknown[]> {
    const job = raw
      ? [{ ...raw, input: plainData(raw.input) as UrlRecord }]
      : { records: [plainData(page.record) as PageRecord] };
    const result = await this.apart.run(job, budgetFor(page, raw?.response.body.length), bytesIn(job));
    this.absorb(result);
    this.messages.push(...result.messages);
    failures.push(...result.failures);
    return result.packed;
  }
}

function loneLargeBody(batch: PageBatch): RawPage | undefined {
  const raw = Array.isArray(batch) && batch.length === 1 ? batch[0] : undefined;
  return raw && raw.response.body.length > LARGE_PAGE_LENGTH ? raw : undefined;
}

/** A program's options and records may hold callbacks, a signal or a session, which no thread can be sent. */
function plainData(fields: unknown): unknown {
  const isPlain = ([, value]: [string, unknown]): boolean => {
    try {
      return typeof value === 'string' || (structuredClone(toCloneable(value)), true);
    } catch {
      return false;
    }
  };
  return Object.fromEntries(Object.entries(fields ?? {}).filter(isPlain));
}
