/** The script of every worker thread. It answers a Thread's jobs one at a time. */
import { workerData, type MessagePort } from 'node:worker_threads';
import { fromCloned, replaceParts, toCloneable } from '../records/exact-json.ts';
import type { Reply, Task, TaskSource } from '../threads/thread.ts';

type TaskModule = { default: (options: unknown) => Task<unknown, unknown> | Promise<Task<unknown, unknown>> };

/** A result is given away, so its large arrays move to the other thread and are not copied. */
function largeBuffersIn(message: Reply<unknown>): ArrayBuffer[] {
  const buffers = new Set<ArrayBuffer>();
  const isLarge = (part: unknown): part is ArrayBufferView<ArrayBuffer> =>
    ArrayBuffer.isView(part) && part.byteLength >= 1 << 20 && part.byteLength === part.buffer.byteLength;
  replaceParts(message, isLarge, ({ buffer }) => buffers.add(buffer));
  return [...buffers];
}

async function serve({ folder, options, port }: TaskSource & { port: MessagePort }): Promise<void> {
  const reply = (message: Reply<unknown>): void => port.postMessage(message, largeBuffersIn(message));
  const task = await ((await import(`../${folder}/task.ts`)) as TaskModule).default(options);
  let previous = Promise.resolve();
  port.on('message', (job) => {
    previous = previous
      .then(async () => reply({ result: toCloneable(await task(fromCloned(job))) }))
      .catch((error: unknown) => reply({ error, name: (error as Error | undefined)?.name }));
  });
  reply('ready');
}

void serve(workerData as TaskSource & { port: MessagePort });
