/** A thread for jobs that may take too long or too much memory. Such a job ends the thread, and the next gets a new one. */
import { codeOf, messageOf } from '../base/errors.ts';
import { Thread, ThreadDied, type TaskSource } from './thread.ts';

export interface Budget {
  /** Of the processor's time, so that a busy machine or a suspended process costs a job nothing. */
  seconds: number;
  /** For buffers. The heap has a fixed limit beside this. */
  megabytes: number;
  /** The thread ends with this job, which frees all that the job has left. */
  isLast?: boolean;
}

/** Its message says what the job took more than. */
export class OverBudget extends Error {}

const MAX_HEAP_MB = 1536;
const CHECK_MS = 50;
/** A job that waits for something that never comes uses no processor, so its checks are counted too. */
const CHECKS_PER_BUDGET_SECOND = 10 * (1000 / CHECK_MS);

export class Apart<Job, Result> {
  private thread?: Thread<Job, Result>;
  private previous: Promise<unknown> = Promise.resolve();
  private isClosed = false;

  constructor(private readonly source: TaskSource) {}

  /** Jobs take turns, and each one's budget counts from its own start. */
  run(job: Job, budget: Budget, spent: Uint8Array[] = []): Promise<Result> {
    const result = this.previous.then(() => this.runNow(job, budget, spent));
    this.previous = result.catch(() => {});
    return result;
  }

  close(): void {
    this.isClosed = true;
    void this.endThread();
  }

  private async endThread(): Promise<void> {
    const { thread } = this;
    this.thread = undefined;
    await thread?.close();
  }

  private async runNow(
    job: Job,
    { seconds, megabytes, isLast }: Budget,
    spent: Uint8Array[],
  ): Promise<Result> {
    if (this.isClosed) throw new Error('the run has ended');
    const thread = (this.thread ??= new Thread(this.source, { maxOldGenerationSizeMb: MAX_HEAP_MB }));
    const overrun = Promise.withResolvers<never>();
    let startSeconds: number | undefined;
    let checks = 0;
    async function check(): Promise<void> {
      const isStuck = ++checks > seconds * CHECKS_PER_BUDGET_SECOND;
      const usage = isStuck ? undefined : await thread.usage();
      startSeconds ??= usage?.seconds;
      if (isStuck || usage!.seconds - startSeconds! > seconds) overrun.reject(new OverBudget(`${seconds} s`));
      else if (usage!.megabytes > megabytes) overrun.reject(new OverBudget(`${megabytes} MB of memory`));
    }
    // A thread that is still starting, or has just died, has no usage to tell.
    const timer = setInterval(() => void check().catch(() => {}), CHECK_MS).unref();
    try {
      const result = await Promise.race([thread.run(job, spent), overrun.promise]);
      if (isLast) await this.endThread();
      return result;
    } catch (error) {
      void this.endThread();
      if (!(error instanceof ThreadDied)) throw error;
      const isFull = codeOf(error.cause) === 'ERR_WORKER_OUT_OF_MEMORY';
      throw isFull ? new OverBudget(`${MAX_HEAP_MB} MB of memory`) : new Error(messageOf(error.cause));
    } finally {
      clearInterval(timer);
    }
  }
}
