/** A map that forgets what was used longest ago. It holds between `capacity` and twice that many entries. */
export class Recent<Value> {
  private young = new Map<string, Value>();
  private old = new Map<string, Value>();

  constructor(private readonly capacity: number) {}

  get(key: string): Value | undefined {
    let value = this.young.get(key);
    if (value === undefined && (value = this.old.get(key)) !== undefined) this.set(key, value);
    return value;
  }

  set(key: string, value: Value): Value {
    if (this.young.size >= this.capacity) [this.old, this.young] = [this.young, new Map<string, Value>()];
    this.young.set(key, value);
    return value;
  }

  delete(key: string): void {
    this.young.delete(key);
    this.old.delete(key);
  }

  values(): Value[] {
    return [...new Map([...this.old, ...this.young]).values()];
  }
}
