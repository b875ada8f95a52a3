/** Shares one kind of job between this thread and a worker on each other core. */
import { discard } from '../base/buffers.ts';
import { Load } from './load.ts';
import { Thread, type Task, type TaskSource } from './thread.ts';

const MAX_WORKERS = 7;
/** Enough jobs for a worker to stay busy while this thread does one itself. */
const WORKER_BACKLOG = 4;
/** Half of V8's own choice, which is no faster. */
const WORKER_YOUNG_HEAP_MB = 24;
/** Work that goes on for longer was not brief after all. A few PDFs can take minutes. */
const BRIEF_MS = 2000;

export class TaskPool<Job, Result> {
  private workers: Thread<Job, Result>[] = [];
  private mayGrow = true;
  private readonly load = new Load();
  private readonly briefUntil: number;

  /**
   * `source` tells a worker how to make the same task as `ownTask`. Work that `isBrief` leaves one core to V8's compilers,
   * which are busy until it ends. A worker on that core would only add to what they have to do.
   */
  constructor(
    private readonly ownTask: Task<Job, Result>,
    private readonly source: TaskSource,
    isBrief = false,
  ) {
    this.briefUntil = isBrief ? performance.now() + BRIEF_MS : 0;
  }

  /** How many jobs it takes to keep every thread busy. */
  get capacity(): number {
    return 2 * WORKER_BACKLOG * (1 + this.workers.length);
  }

  /** `spent` are bytes in the job that the caller has no more use for. */
  async run(job: Job, spent: Uint8Array[] = []): Promise<Result> {
    if (this.mayGrow && this.load.isWorthSharing()) this.startWorkers();
    const backlogs = this.workers.map((worker) => worker.backlog);
    const least = Math.min(...backlogs);
    try {
      if (least < WORKER_BACKLOG) return this.workers[backlogs.indexOf(least)]!.run(job, spent);
    } catch {
      // A program's own records may hold something that cannot be sent, such as a function.
    }
    const startedAt = performance.now();
    const result = await this.ownTask(job);
    discard(spent);
    this.load.addJob(startedAt);
    return result;
  }

  /** Runs a job once on every worker that may have had work, after that work. */
  runOnWorkers(job: Job): Promise<Result[]> {
    const ready = this.workers.filter((worker) => worker.backlog < Infinity);
    return Promise.all(ready.map((worker) => worker.run(job)));
  }

  close(): void {
    for (const worker of this.workers) void worker.close();
    this.workers = [];
    this.mayGrow = false;
  }

  private startWorkers(): void {
    const isBrief = performance.now() < this.briefUntil;
    this.mayGrow = isBrief;
    const spareCores = process.getBuiltinModule('node:os').availableParallelism() - (isBrief ? 2 : 1);
    const limits = { maxYoungGenerationSizeMb: WORKER_YOUNG_HEAP_MB };
    const { workers } = this;
    while (workers.length < Math.min(spareCores, MAX_WORKERS)) workers.push(new Thread(this.source, limits));
  }
}
