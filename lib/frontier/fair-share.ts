/** How much of a shared frontier one worker may hold, so that none hoards work while others idle. */
import type { WorkerStats } from './store.ts';

/** A lease that is out for longer than this was taken too early. */
const HORIZON_MS = 5000;
const MIN_HOST_WINDOW = 2;
const STATS_LIFETIME_MS = 200;

export class FairShare {
  /** It starts small, since other workers may be about to join, and grows while leases come back soon. */
  hostWindow = MIN_HOST_WINDOW;
  private stats: WorkerStats = { workers: 1, todo: 0, held: 0 };
  private askAgainAt = 0;

  constructor(
    private readonly askStats: () => Promise<WorkerStats>,
    private readonly maxHostWindow: number,
  ) {}

  get queued(): number {
    return this.stats.todo + this.stats.held;
  }

  /** How many leases may be out, with `size` out now: an equal part of all that is left. */
  async limit(size: number): Promise<number> {
    if (size === 0 || performance.now() >= this.askAgainAt) {
      this.stats = await this.askStats();
      this.askAgainAt = performance.now() + STATS_LIFETIME_MS;
    }
    const { workers } = this.stats;
    return workers > 1 ? Math.max(1, Math.ceil(this.queued / workers)) : Infinity;
  }

  /** Notes that a lease came back after `ageMs`, while leases of so many hosts were out. */
  learn(ageMs: number, hosts: number): void {
    const step = (ageMs < HORIZON_MS ? 1 : -1) / hosts;
    this.hostWindow = Math.min(Math.max(this.hostWindow + step, MIN_HOST_WINDOW), this.maxHostWindow);
  }

  /** For a worker that has just found nothing to take: whether others held URLs before it looked, or do now. */
  async mayGrow(): Promise<boolean> {
    return this.stats.held > 0 || (await this.askStats()).held > 0;
  }
}
