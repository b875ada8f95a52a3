/** Shares one kind of job between this thread and a worker on each other core. */
import type { MessagePort, Worker } from 'node:worker_threads';
import { builtPath } from '../base/paths.ts';
import { discard, ownBuffers } from '../base/buffers.ts';
import { threads } from './load.ts';

export type Task<Job, Result> = (job: Job) => Promise<Result>;
/** Each thread builds its own task from a copy of the options. */
export type TaskFactory<Options, Job, Result> = (options: Options) => Promise<Task<Job, Result>>;
export type Reply<Result> = 'ready' | { result: Result } | { error: unknown };

const MAX_WORKERS = 7;
/** A worker takes about this long to start, so less work than this is done sooner without one. */
const WORTH_A_WORKER_MS = 25;
/** A process that gets less of a core than this waits for its input, or shares the cores with others. */
const BUSY_SHARE = 0.85;
/** Enough jobs for a worker to stay busy while this thread does one itself. */
const WORKER_BACKLOG = 4;
/** Half of V8's own choice, which is no faster. */
const WORKER_YOUNG_HEAP_MB = 24;

interface Helper<Result> {
  worker: Worker;
  port: MessagePort;
  isReady: boolean;
  waiting: { resolve: (result: Result) => void; reject: (error: unknown) => void }[];
}

export class TaskPool<Options, Job, Result> {
  private helpers?: Helper<Result>[];
  private ownWorkMs = 0;
  private lastJobEnd = 0;
  private firstJob?: { at: number; usage: NodeJS.CpuUsage };

  private constructor(
    private readonly workerName: string,
    private readonly options: Options,
    private readonly ownTask: Task<Job, Result>,
  ) {}

  /** `workerName` names the file in lib/run/workers that serves the same `createTask`. */
  static async create<Options, Job, Result>(
    workerName: string,
    createTask: TaskFactory<Options, Job, Result>,
    options: Options,
  ): Promise<TaskPool<Options, Job, Result>> {
    return new TaskPool(workerName, options, await createTask(options));
  }

  /** How many jobs it takes to keep every thread busy. */
  get capacity(): number {
    return 2 * WORKER_BACKLOG * (1 + (this.helpers?.length ?? 0));
  }

  /** `spent` are bytes in the job that the caller has no more use for, which a worker can then have uncopied. */
  async run(job: Job, spent: Uint8Array[] = []): Promise<Result> {
    const helper = this.freeHelper();
    if (helper) return this.send(helper, job, spent);
    const runHere = (): Promise<Result> => this.ownTask(job).finally(() => discard(spent));
    if (this.helpers) return runHere();
    const startedAt = performance.now();
    const { at, usage } = (this.firstJob ??= { at: startedAt, usage: process.cpuUsage() });
    const result = await runHere();
    const now = performance.now();
    // Jobs that overlap must not count the same time twice.
    this.ownWorkMs += now - Math.max(startedAt, this.lastJobEnd);
    this.lastJobEnd = now;
    const { user, system } = process.cpuUsage(usage);
    if (this.ownWorkMs > WORTH_A_WORKER_MS && (user + system) / 1000 > BUSY_SHARE * (now - at))
      this.startWorkers();
    return result;
  }

  /** Runs a job once on every thread that has had work, after that work. */
  runEverywhere(job: Job): Promise<Result[]> {
    const ready = this.helpers?.filter((helper) => helper.isReady) ?? [];
    return Promise.all([...ready.map((helper) => this.send(helper, job)), this.ownTask(job)]);
  }

  private startWorkers(): void {
    const count = Math.min(process.getBuiltinModule('node:os').availableParallelism() - 1, MAX_WORKERS);
    this.helpers ??= Array.from({ length: count }, () => this.startWorker());
  }

  close(): void {
    for (const { worker, port } of this.helpers ?? []) {
      port.close();
      void worker.terminate();
    }
    this.helpers = [];
  }

  private startWorker(): Helper<Result> {
    const { port1: port, port2 } = new (threads().MessageChannel)();
    const script = builtPath(`workers/${this.workerName}.js`);
    const worker = new (threads().Worker)(script, {
      workerData: { options: plainData(this.options), port: port2 },
      transferList: [port2],
      resourceLimits: { maxYoungGenerationSizeMb: WORKER_YOUNG_HEAP_MB },
    });
    const helper: Helper<Result> = { worker, port, isReady: false, waiting: [] };
    port.on('message', (reply: Reply<Result>) => this.receive(helper, reply));
    worker.on('error', (error) => {
      helper.isReady = false;
      for (const { reject } of helper.waiting.splice(0)) reject(error);
    });
    return helper;
  }

  private freeHelper(): Helper<Result> | undefined {
    let best: Helper<Result> | undefined;
    for (const helper of this.helpers ?? []) {
      // This thread may have been too busy to hear that the worker is free.
      for (let received; (received = threads().receiveMessageOnPort(helper.port));) {
        this.receive(helper, received.message as Reply<Result>);
      }
      if (helper.isReady && helper.waiting.length < (best?.waiting.length ?? WORKER_BACKLOG)) best = helper;
    }
    return best;
  }

  private send(helper: Helper<Result>, job: Job, spent: Uint8Array[] = []): Promise<Result> {
    return new Promise((resolve, reject) => {
      helper.port.postMessage(job, ownBuffers(spent));
      helper.waiting.push({ resolve, reject });
    });
  }

  private receive(helper: Helper<Result>, reply: Reply<Result>): void {
    if (reply === 'ready') {
      helper.isReady = true;
    } else if ('error' in reply) helper.waiting.shift()?.reject(reply.error);
    else helper.waiting.shift()?.resolve(reply.result);
  }
}

/** Leaves out the callbacks and signals among a caller's options, which no task uses and no thread can be sent. */
function plainData(options: unknown): unknown {
  const isPlain = ([, value]: [string, unknown]): boolean =>
    typeof value !== 'function' && !(value instanceof AbortSignal);
  return Object.fromEntries(Object.entries(options ?? {}).filter(isPlain));
}
