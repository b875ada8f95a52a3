/** Keeps the first of each record, in input order. */
import { refuseBadInput, type InputContext } from '../../records/read/input.ts';
import type { JsonRecord } from '../../records/types.ts';
import { forEachInOrder } from '../../base/in-order.ts';
import { TaskPool } from '../../threads/pool.ts';
import { blockOf, readLinesOrRows, type Lines } from './input.ts';
import type { Comparison } from './keys.ts';
import { Memory } from './seen.ts';
import { recordsOf, type Judged } from './output.ts';
import { KEYLESS, printsTask, type Fingerprints } from './fingerprints.ts';
import { DedupeState } from './state.ts';

export const DEFAULT_THRESHOLD = 0.8;

/** Records by `url`, or by `text` if `near` gives a threshold. */
export async function* dedupe(
  records: Iterable<JsonRecord> | AsyncIterable<JsonRecord>,
  options: Partial<Comparison> & { mark?: boolean } = {},
): AsyncGenerator<JsonRecord> {
  const settings = { ...options, by: options.by ?? [options.near === undefined ? 'url' : 'text'] };
  const memory = new Memory(settings);
  const print = await printsTask(settings);
  for await (const record of records) {
    const block = blockOf([record]);
    const printed = await print({ block });
    yield* recordsOf({ block, ...printed, ...memory.judge(printed) }, settings);
  }
}

export interface DedupeOptions extends Comparison {
  /** Files of records that count as seen. */
  seen?: readonly string[];
  state?: string;
}

export interface DedupeSink {
  write(batch: Judged): Promise<void>;
  /** Resolves when the batches so far have left the process, or to false if they must wait for `close`. */
  flush(): Promise<boolean>;
  close(): Promise<void>;
}

/** Judges the lines of files, on every core. Returns whether there were records and none had a key. */
export async function dedupeFiles(
  paths: readonly string[],
  context: InputContext & { onWarning: (message: string) => void },
  options: DedupeOptions,
  sink: DedupeSink,
): Promise<boolean> {
  const { by, near, isInLoop, seen = [] } = options;
  const { signal } = context;
  const memory = new Memory(options);
  const state =
    options.state === undefined ? undefined : await DedupeState.open(options.state, options, memory);
  const pool = await TaskPool.create('dedupe', printsTask, { by, near, isInLoop });
  const forEachBatch = (
    input: AsyncIterable<Lines>,
    isSeen: boolean,
    handle: (batch: Lines & Fingerprints) => Promise<void> | void,
  ): Promise<void> =>
    forEachInOrder(
      input,
      // Blocks are large and quickly done, so a longer queue would only cost memory.
      () => pool.capacity / 2,
      async (lines) => ({ ...lines, ...(await pool.run({ block: lines.block, isSeen })) }),
      handle,
    );
  let isAllKeyless: boolean | undefined;
  try {
    if (seen.length > 0) {
      // To go on without a file of what is done would pass everything as new.
      const done = readLinesOrRows(seen, { signal, onBadInput: refuseBadInput }, by);
      await forEachBatch(done, true, (batch) => {
        // A line that a kill cut short must not fail every later round of a loop.
        for (const message of batch.badInputs) context.onWarning(message);
        memory.learn(memory.select(batch));
        memory.learn({ prints: Int32Array.from(batch.targets), labels: [] });
      });
    }
    await forEachBatch(readLinesOrRows(paths, context, by), false, async (batch) => {
      for (const message of batch.badInputs) context.onBadInput(message);
      if (isAllKeyless !== false) isAllKeyless = batch.kinds.every((kind) => kind === KEYLESS);
      await state?.begin(signal);
      const verdicts = memory.judge(batch);
      await sink.write({ ...batch, ...verdicts });
      state?.add(memory.select(batch, verdicts.isFirst));
      if (state && (await sink.flush())) state.commit();
    });
    await sink.close();
    state?.commit();
    return isAllKeyless ?? false;
  } finally {
    state?.close();
    pool.close();
  }
}
