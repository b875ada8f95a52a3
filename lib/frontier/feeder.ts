/** Decides which URLs to hand out next: breadth first within a host, and each host in its turn. */
import { leaseOf, type Lease } from './entry.ts';
import { FairShare } from './fair-share.ts';
import type { Demand, FrontierStore } from './store.ts';

/** Enough of one host to keep many connections and a whole pipeline busy. */
const HOST_WINDOW = 128;
const TOTAL_WINDOW = 8192;
/** Hosts beyond this many are not remembered; the next sweep of the store finds them. */
const MAX_IN_LINE = 10_000;
/** How soon URLs that another process has added are noticed. */
const SWEEP_INTERVAL_MS = 1000;

interface Held {
  lease: Lease;
  since: number;
}

export class Feeder {
  /** The leases that are out. */
  size = 0;
  /** By host and id. */
  private readonly held = new Map<string, Map<number, Held>>();
  /** Hosts that may have work, in turn. */
  private readonly line = new Set<string>();
  private readonly restingUntil = new Map<string, number>();
  private readonly share?: FairShare;
  private sweepCursor = '';
  private nextSweepAt = 0;

  /** Without `leaseEnd`, leases last as long as the store's run. */
  constructor(
    private readonly store: FrontierStore,
    private readonly leaseEnd?: number,
  ) {
    if (store.workerStats && leaseEnd === undefined)
      this.share = new FairShare(() => store.workerStats!(), HOST_WINDOW);
  }

  /** Hands out up to `limit` more. With nothing out and nothing returned, there is no work now. */
  async next(limit = Infinity): Promise<Lease[]> {
    const window = Math.min(TOTAL_WINDOW, (await this.share?.limit(this.size)) ?? Infinity);
    const room = Math.min(limit, window - this.size);
    if (room <= 0) return [];
    if (Date.now() >= this.nextSweepAt) await this.sweep();
    const leases = await this.takeTurns(room);
    if (this.size > 0) return leases;

    this.sweepCursor = '';
    do {
      await this.sweep();
      const found = await this.takeTurns(room);
      if (found.length > 0) return found;
    } while (this.sweepCursor !== '');
    return [];
  }

  /** After `next` has found no work: whether other workers may yet find links, or die and leave their URLs. */
  async expectsMore(): Promise<boolean> {
    return (await this.share?.mayGrow()) ?? false;
  }

  /** In a shared frontier, the URLs that are todo or held by any worker. */
  queuedForAll(): number | undefined {
    return this.share?.queued;
  }

  leases(): Lease[] {
    return [...this.held.values()].flatMap((leases) => [...leases.values()].map(({ lease }) => lease));
  }

  release(lease: Lease): void {
    const leases = this.held.get(lease.host);
    const held = leases?.get(lease.id);
    if (!leases || held?.lease !== lease) return;
    this.share?.learn(Date.now() - held.since, this.held.size);
    leases.delete(lease.id);
    if (leases.size === 0) this.held.delete(lease.host);
    this.size--;
    this.wake(lease.host);
  }

  /** Says that a host may have new work. */
  wake(host: string): void {
    if (this.line.size < MAX_IN_LINE / 2) this.line.add(host);
  }

  /** Hands out nothing of a host before that time. */
  rest(host: string, until: number): void {
    this.restingUntil.set(host, until);
  }

  private async sweep(): Promise<void> {
    const limit = MAX_IN_LINE - this.line.size;
    if (limit <= 0) return;
    const hosts = await this.store.hostsWithWork(this.sweepCursor, limit);
    for (const host of hosts) this.line.add(host);
    this.sweepCursor = hosts.length < limit ? '' : hosts.at(-1)!;
    if (this.sweepCursor === '') this.nextSweepAt = Date.now() + SWEEP_INTERVAL_MS;
  }

  private async takeTurns(room: number): Promise<Lease[]> {
    const leases: Lease[] = [];
    while (leases.length < room && this.line.size > 0) {
      const demands = this.demands(room - leases.length);
      const rows = demands.length > 0 ? await this.store.take(demands, this.leaseEnd) : [];
      for (const lease of rows.map(leaseOf)) {
        const held = this.held.get(lease.host) ?? new Map<number, Held>();
        // A worker that was wrongly taken for dead can be given its own URLs again.
        if (held.has(lease.id)) continue;
        this.held.set(lease.host, held.set(lease.id, { lease, since: Date.now() }));
        leases.push(lease);
        this.size++;
      }
    }
    return leases;
  }

  private demands(room: number): Demand[] {
    const window = Math.min(
      Math.floor(this.share?.hostWindow ?? HOST_WINDOW),
      Math.max(2, Math.floor(TOTAL_WINDOW / (this.held.size + this.line.size))),
    );
    const portion = Math.max(1, Math.floor(room / this.line.size));
    const demands: Demand[] = [];
    for (const host of this.line) {
      if (room === 0) break;
      this.line.delete(host);
      const held = [...(this.held.get(host)?.values() ?? [])];
      const count = Math.min(window - held.length, portion, room);
      if (count <= 0 || Date.now() < (this.restingUntil.get(host) ?? 0)) continue;
      demands.push({
        host,
        count,
        heldDepth: held.length > 0 ? Math.min(...held.map(({ lease }) => lease.depth)) : undefined,
        // While the sweep has more hosts ahead, each worker takes hosts of its own.
        skipIfHeldByOthers: this.sweepCursor !== '',
      });
      room -= count;
    }
    return demands;
  }
}
