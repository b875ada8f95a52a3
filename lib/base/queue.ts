/** First in, first out, in constant time at any length, which `Array.shift` is not. */
export class Queue<Item> {
  private front: Item[] = [];
  private back: Item[] = [];

  get length(): number {
    return this.front.length + this.back.length;
  }

  push(item: Item): void {
    this.back.push(item);
  }

  unshift(item: Item): void {
    this.front.push(item);
  }

  peek(): Item | undefined {
    return this.front.at(-1) ?? this.back[0];
  }

  shift(): Item | undefined {
    if (this.front.length === 0) [this.front, this.back] = [this.back.reverse(), this.front];
    return this.front.pop();
  }

  /** Takes each item, those that are added meanwhile too. */
  *drain(): Generator<Item> {
    while (this.length > 0) yield this.shift()!;
  }
}
