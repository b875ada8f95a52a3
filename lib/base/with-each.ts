/** The same items, with a call of `act` before each is handed on. */
export async function* withEach<Item>(items: AsyncIterable<Item>, act: () => void): AsyncGenerator<Item> {
  for await (const item of items) {
    act();
    yield item;
  }
}
