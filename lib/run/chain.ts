/** Passes batches of pages through a chain of stages, on every core. Both runners in this process stand on it. */
import type { BatchProgress } from '../frontier/recent-links.ts';
import { bytesIn, type PageBatch } from '../page/read.ts';
import type { JsonRecord } from '../records/types.ts';
import type { Chain, Messages } from '../stages/stage.ts';
import { TaskPool } from '../threads/pool.ts';
import type { Form, Packed } from './pack.ts';
import { Passes, type BatchResult, type ChainSettings, type Job } from './pass.ts';

export interface Ran<As extends Form> {
  packed: Packed[As][];
  failures: string[];
  /** Passes on what the stages said of the batch. The caller calls it in the order of the input. */
  tell: () => void;
}

export class ChainPool<As extends Form> {
  private readonly pool: TaskPool<Job, BatchResult>;

  private constructor(
    private readonly passes: Passes,
    private readonly messages: Messages,
    isBrief: boolean,
  ) {
    this.pool = new TaskPool(passes.run, passes.source, isBrief);
  }

  /** Rejects if a stage refuses its options. */
  static async open<As extends Form>(
    chain: Chain,
    settings: ChainSettings<As>,
    messages: Messages,
    isBrief = false,
  ): Promise<ChainPool<As>> {
    return new ChainPool(await Passes.open(chain, settings), messages, isBrief);
  }

  get capacity(): number {
    return this.pool.capacity;
  }

  /** A worker answers in order, so a batch that `mayBeSlow` stays with this thread, which can do others meanwhile. */
  async run(batch: PageBatch, mayBeSlow = false, progress?: BatchProgress): Promise<Ran<As>> {
    const job = progress ? { batch, progress } : batch;
    const result = await (mayBeSlow ? this.passes.run(job) : this.pool.run(job, bytesIn(batch)));
    const tell = (): void => result.messages.forEach(([kind, message]) => this.messages[kind](message));
    return { packed: result.packed as Packed[As][], failures: result.failures, tell };
  }

  /** Has each stage sum up, and gives the batches that each kept for the end. */
  async finish(): Promise<Iterable<JsonRecord[]>[]> {
    const results = await this.pool.runOnWorkers('tally');
    this.close();
    for (const result of results) this.passes.absorb(result);
    return this.passes.steps.map((step) => step.finish?.(this.messages) ?? []);
  }

  close(): void {
    this.pool.close();
    this.passes.close();
  }
}
