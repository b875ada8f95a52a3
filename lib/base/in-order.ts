/** No further item is read while those under way are this large together. */
const MAX_SIZE = 32e6;

/** Works on several items at once, and hands each result on as soon as those before it have been. */
export async function forEachInOrder<Item, Result>(
  items: AsyncIterable<Item>,
  capacity: () => number,
  work: (item: Item) => Promise<Result>,
  handle: (result: Result) => Promise<void> | void,
  sizeOf: (item: Item) => number = () => 0,
): Promise<void> {
  const underWay: { handled: Promise<void>; size: number }[] = [];
  let totalSize = 0;
  let last = Promise.resolve();
  let hasFailed = false;
  let fail: (error: unknown) => void;
  // An error must end the run even while it waits for input that may never come.
  const failed = new Promise<never>((_, reject) => (fail = reject)).finally(() => (hasFailed = true));

  async function feed(): Promise<void> {
    for await (const item of items) {
      if (hasFailed) return;
      const size = sizeOf(item);
      last = Promise.all([work(item), last]).then(([result]) => handle(result));
      last.catch(fail);
      underWay.push({ handled: last, size });
      totalSize += size;
      while (underWay.length >= capacity() || totalSize >= MAX_SIZE) {
        const first = underWay.shift()!;
        totalSize -= first.size;
        await first.handled;
      }
    }
  }
  // What came before an error in the input is still handed on.
  await Promise.race([feed().finally(() => last), failed]);
}
