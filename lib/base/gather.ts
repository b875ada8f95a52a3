const PAUSE_MS = 5;
const MAX_AGE_MS = 250;
const MAX_SIZE = 2_000_000;

/** Joins batches that come in quick succession, since a commit is costly. A pause in the input ends one. */
export async function* gathered<Item>(
  batches: AsyncIterable<Item[]>,
  sizeOf: (item: Item) => number,
): AsyncGenerator<Item[]> {
  const iterator = batches[Symbol.asyncIterator]();
  let next = iterator.next();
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
      part = size < MAX_SIZE && performance.now() < deadline ? await within(PAUSE_MS, arrival) : undefined;
    }
    yield parts.flat();
  }
}

function within<Value>(ms: number, promise: Promise<Value>): Promise<Value | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, undefined);
    void promise.then(resolve).finally(() => clearTimeout(timer));
  });
}
