/** Writes a batch of pages, then marks them done and queues their links in one transaction. */
import { findTwins } from './canonical.ts';
import type { Destination } from './destination.ts';
import { Outcomes, type Result, type Settled } from './outcomes.ts';
import { Overtaken, type FrontierStore } from './store.ts';

interface Settlement {
  settled: Settled[];
  added: number;
}

export async function settle(
  store: FrontierStore,
  destination: Destination,
  results: readonly Result[],
  isRevisit = false,
): Promise<Settlement> {
  // Each new try finds at least one more page finished, so this ends.
  for (;;) {
    const { claims, amended, ended } = await findTwins(results, store, destination.place !== undefined);
    const outcomes = await Outcomes.of(results, store, isRevisit);
    const { settled, written, moved, entries, skipped } = outcomes;
    const lines = written.map(({ lines }) => lines).join('');
    if (lines !== '' || outcomes.ended.length > 0) await destination.index?.();
    const setting = lines === '' ? undefined : await destination.write(lines);
    // Lines that cannot be taken back stand, even if another process has written the same page meanwhile.
    const unfinished = setting && destination.retract && outcomes.unfinished;
    const updates = [...outcomes.updates.values()];
    const added = destination.place?.(written);
    const ledger = { claims, amended, ...(added && { ended: [...ended, ...outcomes.ended], moved, added }) };
    try {
      return {
        settled,
        added: await store.commit({ entries, skipped, updates, ledger, setting, unfinished }),
      };
    } catch (error) {
      if (!(error instanceof Overtaken)) throw error;
      destination.retract!();
    }
  }
}
