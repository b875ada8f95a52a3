/** A worker thread that does one kind of job, and answers in the order in which it was asked. */
import type * as Threads from 'node:worker_threads';
import { ownBuffers } from '../base/buffers.ts';
import { InputError, messageOf, UsageError } from '../base/errors.ts';
import { builtPath } from '../base/paths.ts';
import { fromCloned, toCloneable } from '../records/exact-json.ts';

export type Task<Job, Result> = (job: Job) => Promise<Result>;
export type Reply<Result> = 'ready' | { result: Result } | { error: unknown; name?: string };

/** The thread ended in the middle of a job. `cause` says why. */
export class ThreadDied extends Error {}

/** The worker script makes its task by calling the default export of lib/FOLDER/task.ts with `options`. */
export interface TaskSource {
  folder: string;
  options?: unknown;
}

/** Loaded on first use, because a small input is done with before it needs a thread. */
const threads = (): typeof Threads => process.getBuiltinModule('node:worker_threads');

export class Thread<Job, Result> {
  private isReady = false;
  private readonly worker: Threads.Worker;
  private readonly port: Threads.MessagePort;
  private readonly waiting: { resolve: (result: Result) => void; reject: (error: unknown) => void }[] = [];

  constructor(source: TaskSource, resourceLimits: Threads.ResourceLimits) {
    const { port1, port2 } = new (threads().MessageChannel)();
    this.port = port1.on('message', (reply: Reply<Result>) => this.receive(reply));
    this.worker = new (threads().Worker)(builtPath('workers/worker.js'), {
      workerData: { ...source, port: port2 },
      transferList: [port2],
      // A library user's own arguments to Node, such as --input-type, can keep a worker from starting.
      execArgv: [],
      resourceLimits,
    }).on('error', (error) => {
      const reason = this.isReady ? new ThreadDied(messageOf(error), { cause: error }) : error;
      this.isReady = false;
      for (const { reject } of this.waiting.splice(0)) reject(reason);
    });
    // Only a job that is under way keeps the process alive.
    this.worker.unref();
    this.port.unref();
  }

  /** How many jobs it has yet to answer, or Infinity if it cannot take any. */
  get backlog(): number {
    // The calling thread may have been too busy to hear the latest replies.
    for (let received; (received = threads().receiveMessageOnPort(this.port));) {
      this.receive(received.message as Reply<Result>);
    }
    return this.isReady ? this.waiting.length : Infinity;
  }

  /** `spent` are bytes in the job that the caller has no more use for, so that they need not be copied. */
  run(job: Job, spent: Uint8Array[] = []): Promise<Result> {
    this.port.postMessage(toCloneable(job), ownBuffers(spent));
    this.worker.ref();
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  /** The processor time that it has used, and the size of its buffers. */
  async usage(): Promise<{ seconds: number; megabytes: number }> {
    const [{ user, system }, heap] = await Promise.all([
      this.worker.cpuUsage(),
      this.worker.getHeapStatistics(),
    ]);
    return { seconds: (user + system) / 1e6, megabytes: heap.external_memory / 1e6 };
  }

  async close(): Promise<void> {
    this.port.close();
    await this.worker.terminate();
  }

  private receive(reply: Reply<Result>): void {
    if (reply === 'ready') {
      this.isReady = true;
      return;
    }
    if ('error' in reply) this.waiting.shift()?.reject(revived(reply));
    else this.waiting.shift()?.resolve(fromCloned(reply.result));
    if (this.waiting.length === 0) this.worker.unref();
  }
}

/** An error loses its class on the way from another thread. */
function revived({ error, name }: { error: unknown; name?: string }): unknown {
  if (name === 'UsageError') return new UsageError(messageOf(error));
  // A stage's task has dealt with its pages' own errors, so what is left must end the run.
  return name === 'InputError' || name === 'Error'
    ? new InputError(messageOf(error), { cause: error })
    : error;
}
