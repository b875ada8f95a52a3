import type { Encoding } from '../records/write/encode.ts';
import type { PageTaskResult } from './page-task.ts';
import { bytesIn, readPageBatches, type PageBatch } from '../page/read.ts';
import { forEachInOrder } from '../base/in-order.ts';
import { TaskPool, type TaskFactory } from '../threads/pool.ts';
import type { Context } from '../cli/command.ts';
import type { Output } from '../cli/output.ts';

/** Runs a page task over a command's input, on every core, and writes in input order. Returns the task's notes. */
export async function filterPages<Options>(
  context: Omit<Context, 'options' | 'given' | 'output'> & {
    output: Pick<Output, 'encoding' | 'writeEncoded'>;
  },
  workerName: string,
  createTask: TaskFactory<Options & { encoding: Encoding }, PageBatch, PageTaskResult>,
  options: Options,
): Promise<Set<string>> {
  const { output, report, operands } = context;
  const pool = await TaskPool.create(workerName, createTask, { ...options, encoding: output.encoding });
  const allNotes = new Set<string>();
  await forEachInOrder(
    readPageBatches(operands, context),
    () => pool.capacity,
    (batch) => pool.run(batch, bytesIn(batch)),
    ({ lines, badInputs, failures, notes }) => {
      for (const message of badInputs) report.badInput(message);
      for (const code of failures) report.countFailure(code);
      for (const note of notes) allNotes.add(note);
      return output.writeEncoded(lines);
    },
  ).finally(() => pool.close());
  return allNotes;
}
