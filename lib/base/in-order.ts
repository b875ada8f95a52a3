/** Works on several items at once, and hands each result on as soon as those before it have been. */
export async function forEachInOrder<Item, Result>(
  items: AsyncIterable<Item>,
  capacity: () => number,
  work: (item: Item) => Promise<Result>,
  handle: (result: Result) => Promise<void> | void,
): Promise<void> {
  const underWay: Promise<void>[] = [];
  let last = Promise.resolve();
  let hasFailed = false;
  let fail: (error: unknown) => void;
  // An error must end the run even while it waits for input that may never come.
  const failed = new Promise<never>((_, reject) => (fail = reject)).finally(() => (hasFailed = true));

  async function feed(): Promise<void> {
    for await (const item of items) {
      if (hasFailed) return;
      last = Promise.all([work(item), last]).then(([result]) => handle(result));
      last.catch(fail);
      underWay.push(last);
      while (underWay.length >= capacity()) await underWay.shift();
    }
  }
  // What came before an error in the input is still handed on.
  await Promise.race([feed().finally(() => last), failed]);
}
