import { within } from './within.ts';

const PAUSE_MS = 5;
const MAX_AGE_MS = 250;

/** Joins batches that come in quick succession, since a commit or a message is costly. A pause in the input ends one. */
export async function* gathered<Item>(
  batches: AsyncIterable<Item[]>,
  sizeOf: (item: Item) => number,
  maxSize = 2_000_000,
): AsyncGenerator<Item[]> {
  const iterator = batches[Symbol.asyncIterator]();
  let next = iterator.next();
  try {
    for (let first = await next; !first.done; first = await next) {
      const parts: Item[][] = [];
      const deadline = performance.now() + MAX_AGE_MS;
      let size = 0;
      for (let part: IteratorResult<Item[]> | undefined = first; part && !part.done;) {
        parts.push(part.value);
        for (const item of part.value) size += sizeOf(item);
        next = iterator.next();
        // An error waits until the batch before it has been dealt with.
        const arrival = next.catch(() => undefined);
        part = size < maxSize && performance.now() < deadline ? await within(PAUSE_MS, arrival) : undefined;
      }
      yield parts.flat();
    }
  } finally {
    // The input may never give the item that has been asked for, so its end is not awaited.
    iterator.return?.().catch(() => {});
  }
}
