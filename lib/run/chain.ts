/** Passes batches of pages through a chain of stages, on every core. Both runners in this process stand on it. */
import { RecentLinks } from '../frontier/recent-links.ts';
import type { Page } from '../page/page.ts';
import { bytesIn, pagesOf, type PageBatch } from '../page/read.ts';
import { isFailure, type JsonRecord } from '../records/types.ts';
import { wantedFields } from '../records/write/encode.ts';
import type { Chain, Messages, Step } from '../stages/stage.ts';
import { TaskPool } from '../threads/pool.ts';
import type { Task } from '../threads/thread.ts';
import { createPacker, type Form, type Packed, type Packing } from './pack.ts';

export type ChainSettings<As extends Form = Form> = Packing<As> & { isInLoop?: boolean };
export type NamedChain = { name: string; options: unknown }[];

interface BatchResult {
  packed: unknown[];
  messages: [kind: keyof Messages, message: string][];
  /** The codes of the failures that arose here, not of those that were passed on. */
  failures: string[];
}

/** The job `tally` gives each stage's tally as `packed`. */
export type ChainTask = Task<PageBatch | 'tally', BatchResult>;

export async function chainTask(chain: Chain, settings: ChainSettings): Promise<ChainTask> {
  let messages: BatchResult['messages'] = [];
  const recentLinks = settings.as === 'visits' ? new RecentLinks() : undefined;
  const env = {
    warn: (message: string) => void messages.push(['warn', message]),
    onBadInput: (message: string) => void messages.push(['onBadInput', message]),
    fields: wantedFields(settings.encoding),
    isInLoop: settings.isInLoop ?? false,
    isKnownLink: recentLinks?.has,
  };
  const steps: Step[] = [];
  for (const { stage, options } of chain) steps.push(await stage.create(options, env));
  const packer = await createPacker(settings, recentLinks);

  async function pass(page: Page, from: number): Promise<Page[]> {
    const pages = await steps[from]!(page);
    if (from + 1 === steps.length) return pages;
    const results: Page[][] = [];
    for (const next of pages) results.push(await pass(next, from + 1));
    return results.flat();
  }

  return async (job) => {
    if (job === 'tally') return { packed: steps.map((step) => step.tally?.()), messages: [], failures: [] };
    const packed: unknown[] = [];
    const failures: string[] = [];
    for (const page of pagesOf(job, env.onBadInput)) {
      for (const step of steps) step.prepare?.(page);
      const results = await pass(page, 0);
      if (!isFailure(page.record))
        for (const { record } of results) if (isFailure(record)) failures.push(record.error.code);
      packed.push(packer.pack(results, page));
    }
    const result = { packed: packer.join(packed), messages, failures };
    messages = [];
    return result;
  };
}

export class ChainPool<As extends Form> {
  private constructor(
    private readonly chain: Chain,
    private readonly pool: TaskPool<PageBatch | 'tally', BatchResult>,
    private readonly messages: Messages,
  ) {}

  /** Rejects if a stage refuses its options. */
  static async open<As extends Form>(
    chain: Chain,
    settings: ChainSettings<As>,
    messages: Messages,
  ): Promise<ChainPool<As>> {
    const named = chain.map(({ stage, options }) => ({ name: stage.name, options: plainData(options) }));
    const source = { folder: 'run', options: [named, settings] };
    return new ChainPool(chain, new TaskPool(await chainTask(chain, settings), source), messages);
  }

  get capacity(): number {
    return this.pool.capacity;
  }

  /** The caller calls `tell` in the order of the input, to pass on what the stages said of the batch. */
  async run(batch: PageBatch): Promise<{ packed: Packed[As][]; failures: string[]; tell: () => void }> {
    const { packed, failures, messages } = await this.pool.run(batch, bytesIn(batch));
    const tell = (): void => messages.forEach(([kind, message]) => this.messages[kind](message));
    return { packed: packed as Packed[As][], failures, tell };
  }

  /** Has each stage sum up, and gives the batches that each kept for the end. */
  async finish(): Promise<Iterable<JsonRecord[]>[]> {
    const threads = await this.pool.runEverywhere('tally');
    this.close();
    return this.chain.map(({ stage, options }, index) => {
      const tallies = threads.map(({ packed }) => packed[index]);
      return stage.finish?.(tallies, options, this.messages) ?? [];
    });
  }

  close(): void {
    this.pool.close();
  }
}

/** A caller's options may hold callbacks, a signal or a session, which no stage uses and no thread can be sent. */
function plainData(options: unknown): unknown {
  const isPlain = ([, value]: [string, unknown]): boolean => {
    try {
      structuredClone(value);
      return true;
    } catch {
      return false;
    }
  };
  return Object.fromEntries(Object.entries(options ?? {}).filter(isPlain));
}
