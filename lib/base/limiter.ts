/** Limits how much goes on at once, in all and for each key. */
import { Queue } from './queue.ts';

interface Line {
  taken: number;
  waiting: Queue<() => void>;
}

export class Limiter {
  private readonly all: Line = { taken: 0, waiting: new Queue() };
  private readonly byKey = new Map<string, Line>();

  constructor(
    private readonly total: number,
    private readonly perKey: number,
  ) {}

  /** Runs `work` when there is room for it. Those with one key start in the order in which they came. */
  async run<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const line = this.byKey.getOrInsertComputed(key, () => ({ taken: 0, waiting: new Queue() }));
    await take(line, this.perKey);
    await take(this.all, this.total);
    try {
      return await work();
    } finally {
      giveBack(this.all);
      giveBack(line);
      if (line.taken === 0) this.byKey.delete(key);
    }
  }
}

async function take(line: Line, limit: number): Promise<void> {
  if (line.taken < limit) line.taken++;
  else await new Promise<void>((resolve) => line.waiting.push(resolve));
}

function giveBack(line: Line): void {
  if (line.waiting.length > 0) line.waiting.shift()!();
  else line.taken--;
}
