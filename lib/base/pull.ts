import { EventEmitter, on } from 'node:events';

/**
 * Turns work that writes items into a generator of them. A write resolves when the next item is asked for, and
 * rejects if the reader leaves, so that the work stops and cleans up.
 */
export async function* pull<Item>(
  work: (write: (item: Item) => Promise<undefined>) => Promise<unknown>,
): AsyncGenerator<Item> {
  const events = new EventEmitter();
  const abandoned = new Error('the reader has left');
  let handedOver: { resolve: (nothing: undefined) => void; reject: (error: Error) => void } | undefined;
  let hasLeft = false;
  const arriving = on(events, 'item', { close: ['end'] }) as AsyncIterable<[Item]>;
  const running = work(
    (item) =>
      new Promise((resolve, reject) => {
        if (hasLeft) return reject(abandoned);
        handedOver = { resolve, reject };
        events.emit('item', item);
      }),
  ).then(
    () => events.emit('end'),
    (error: unknown) => !hasLeft && events.emit('error', error),
  );
  try {
    for await (const [item] of arriving) {
      yield item;
      handedOver?.resolve(undefined);
    }
  } finally {
    hasLeft = true;
    handedOver?.reject(abandoned);
    await running;
  }
}
