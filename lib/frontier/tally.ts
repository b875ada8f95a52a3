/** What a run has come to so far. */
import { leavesWork } from '../records/failures.ts';
import type { Settled } from './commit.ts';

export interface Tally {
  done: number;
  written: number;
  queued: number;
  dropped: number;
  /** By code. */
  failures: Map<string, number>;
  /** The first URL that was refused as a trap, and why. */
  trap?: string;
  /** A site refused us or fell over, and a later run has something to try. */
  hasWorkLeft: boolean;
}

export function emptyTally(): Tally {
  return { done: 0, written: 0, queued: 0, dropped: 0, failures: new Map(), hasWorkLeft: false };
}

export function count(tally: Tally, { visit, state, isWritten }: Settled): void {
  const error = visit?.error;
  if (state !== 'todo') tally.queued--;
  if (state === 'done') tally.done++;
  if (state === 'dropped') tally.dropped++;
  if (isWritten) tally.written++;
  if (!error || error.code === 'capped') return;
  tally.failures.set(error.code, (tally.failures.get(error.code) ?? 0) + 1);
  if (state !== 'failed' && leavesWork(error)) tally.hasWorkLeft = true;
}

/** What the user should hear at the end, beside the count of failures. */
export function warningsOf({ dropped, trap }: Tally): string[] {
  return [
    dropped > 0 && `${dropped} dropped by the pipeline, with their links; frontier retry brings them back`,
    trap && `left a trap at ${trap}; --trap-depth 0 follows it`,
  ].filter((line): line is string => Boolean(line));
}
