/** A clock for a page's own work. It stands while the page waits for the door. */
export class Deadline {
  private leftMs: number;
  private waits = 0;
  private startedAt = 0;
  private timer?: NodeJS.Timeout;
  private isOver = false;

  constructor(
    private readonly ms: number,
    private readonly onExpired: () => void,
  ) {
    this.leftMs = ms;
    this.run();
  }

  /** Gives the page its whole time again. */
  renew(): void {
    clearTimeout(this.timer);
    this.leftMs = this.ms;
    if (this.waits === 0) this.run();
  }

  async standDuring<Value>(wait: Promise<Value>): Promise<Value> {
    if (this.waits++ === 0) {
      clearTimeout(this.timer);
      this.leftMs -= performance.now() - this.startedAt;
    }
    try {
      return await wait;
    } finally {
      if (--this.waits === 0) this.run();
    }
  }

  [Symbol.dispose](): void {
    this.isOver = true;
    clearTimeout(this.timer);
  }

  private run(): void {
    this.startedAt = performance.now();
    if (!this.isOver) this.timer = setTimeout(this.onExpired, Math.max(this.leftMs, 0));
  }
}
