import { workerData, type MessagePort } from 'node:worker_threads';
import type { Reply, TaskFactory } from './pool.ts';

/** The whole life of a worker thread: it answers a TaskPool's jobs, in the order in which they come. */
export function serve<Options, Job, Result>(createTask: TaskFactory<Options, Job, Result>): void {
  const { options, port } = workerData as { options: Options; port: MessagePort };
  const reply = (message: Reply<Result>): void => port.postMessage(message);
  void createTask(options).then((task) => {
    let previous = Promise.resolve();
    port.on('message', (job: Job) => {
      previous = previous
        .then(() => task(job))
        .then(
          (result) => reply({ result }),
          (error: unknown) => reply({ error }),
        );
    });
    reply('ready');
  });
}
