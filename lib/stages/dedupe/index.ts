/** Keeps the first of each record, in input order. */
import { InputError, quote, UsageError } from '../../base/errors.ts';
import { refuseBadInput } from '../../records/read/input.ts';
import { forEachInOrder } from '../../base/in-order.ts';
import { TaskPool } from '../../threads/pool.ts';
import type { Messages } from '../stage.ts';
import { readLinesOrRows, type Lines } from './input.ts';
import { KEYLESS, type Comparison } from './keys.ts';
import { ParagraphMemory } from './paragraphs.ts';
import { Memory } from './seen.ts';
import type { Judged, Marking } from './output.ts';
import type { Fingerprints } from './fingerprints.ts';
import fingerprintTask from './task.ts';
import { DedupeState } from './state.ts';

export const DEFAULT_THRESHOLD = 0.8;

export interface DedupeOptions {
  /** The fields to compare: by default `url`, or with `near`, `text`. */
  by?: readonly string[];
  /** The least similarity of near-duplicates, such as 0.8. Without it, the fields must be equal. */
  near?: number;
  /** Take out of each text the paragraphs that earlier documents had. */
  paragraphs?: boolean;
  /** Keep duplicates, and say of each record whether it is one. */
  mark?: boolean;
  showKey?: boolean;
  /** Files of records that count as seen. */
  seen?: readonly string[];
  /** A file that remembers, for later runs, what was written. */
  state?: string;
}
type Settings = DedupeOptions & Comparison & Marking;

export function settingsOf(options: DedupeOptions, isInLoop = false): Settings {
  const by = options.by ?? [options.near === undefined && !options.paragraphs ? 'url' : 'text'];
  if (options.paragraphs && (by.length !== 1 || options.showKey))
    throw new UsageError('--paragraphs compares one field, and has no key to show');
  return { ...options, by, isInLoop: isInLoop && by.length > 0 };
}

export interface DedupeSink {
  write(batch: Judged): Promise<void>;
  /** Resolves when the batches so far have left the process, or to false if they must wait for `close`. */
  flush?(): Promise<boolean>;
  close?(): Promise<void>;
}

/** Threads make the fingerprints, and this one judges them in order. */
export async function runDedupe(
  input: AsyncIterable<Lines>,
  options: Settings,
  sink: DedupeSink,
  context: Messages & { signal?: AbortSignal; isInStep?: boolean },
): Promise<void> {
  const { by, near, paragraphs, isInLoop, seen = [] } = options;
  const { signal } = context;
  const memory = paragraphs ? new ParagraphMemory(options) : new Memory(options);
  const state =
    options.state === undefined ? undefined : await DedupeState.open(options.state, options, memory);
  const comparison = { by, near, paragraphs, isInLoop };
  const pool = new TaskPool(fingerprintTask(comparison), { folder: 'stages/dedupe', options: comparison });
  const forEachBatch = (
    batches: AsyncIterable<Lines>,
    isSeen: boolean,
    handle: (batch: Lines & Fingerprints) => Promise<void> | void,
  ): Promise<void> =>
    forEachInOrder(
      batches,
      // Blocks are large and quickly done, so a longer queue would only cost memory.
      () => (context.isInStep ? 1 : pool.capacity / 2),
      async (lines) => ({ ...lines, ...(await pool.run({ block: lines.block, isSeen })) }),
      handle,
      ({ block }) => block.bytes.length,
    );
  let isAllKeyless: boolean | undefined;
  try {
    if (seen.length > 0) {
      // To go on without a file of what is done would pass everything as new.
      const done = readLinesOrRows(seen, { signal, onBadInput: refuseBadInput }, by);
      await forEachBatch(done, true, (batch) => {
        // A line that a kill cut short must not fail every later round of a loop.
        for (const message of batch.badInputs) context.warn(message);
        memory.learnDone(batch);
      });
    }
    await forEachBatch(input, false, async (batch) => {
      for (const message of batch.badInputs) context.onBadInput(message);
      if (paragraphs && batch.table) throw new InputError('--paragraphs reads NDJSON, not a table');
      if (isAllKeyless !== false) isAllKeyless = batch.kinds.every((kind) => kind === KEYLESS);
      await state?.begin(signal);
      const verdicts = memory.judge(batch);
      await sink.write({ ...batch, ...verdicts });
      state?.add(memory.select(batch, verdicts.isFirst));
      if (state && ((await sink.flush?.()) ?? true)) state.commit();
    });
    await sink.close?.();
    state?.commit();
    if (isAllKeyless)
      context.warn(`nothing to compare in ${quote(by.join())}, so all records were kept; see --by`);
  } finally {
    state?.close();
    pool.close();
  }
}
