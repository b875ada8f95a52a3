/** A worker takes about this long to start, so less work than this is done sooner without one. */
const WORTH_A_WORKER_MS = 25;
/** A process that gets less of a core than this waits for its input, or shares the cores with others. */
const BUSY_SHARE = 0.85;
/** A quiet time is forgotten after this long, so that it does not hide a busy one. */
const PERIOD_MS = 500;

/** How busy this thread has lately been with jobs that workers could do. */
export class Load {
  private period?: { start: number; usage: NodeJS.CpuUsage; workMs: number };
  private lastJobEnd = 0;

  /** Ask before each job, so that the wait for it counts: a polite crawl is busy only in short bursts. */
  isWorthSharing(): boolean {
    const now = performance.now();
    const { period } = this;
    if (period && period.workMs > WORTH_A_WORKER_MS) {
      const { user, system } = process.cpuUsage(period.usage);
      if ((user + system) / 1000 > BUSY_SHARE * (now - period.start)) return true;
    }
    if (!period || now - period.start > PERIOD_MS)
      this.period = { start: now, usage: process.cpuUsage(), workMs: 0 };
    return false;
  }

  /** For a job that has just ended. */
  addJob(start: number): void {
    const now = performance.now();
    // Jobs that overlap must not count the same time twice.
    if (this.period) this.period.workMs += now - Math.max(start, this.lastJobEnd);
    this.lastJobEnd = now;
  }
}
