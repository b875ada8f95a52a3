/** Decides which URLs to hand out next: breadth first within a host, and each host in its turn. */
import { claimOf, type Claim } from './entry.ts';
import type { Demand, FrontierStore } from './store.ts';

/** Enough of one host to keep many connections and a whole pipeline busy. */
const HOST_WINDOW = 128;
const TOTAL_WINDOW = 8192;
/** Hosts beyond this many are not remembered; the next sweep of the store finds them. */
const MAX_IN_LINE = 10_000;
/** How soon URLs that another process has added are noticed. */
const SWEEP_INTERVAL_MS = 1000;

export class Feeder {
  /** The claims that are out. */
  size = 0;
  private readonly held = new Map<string, Set<Claim>>();
  /** Hosts that may have work, in the order of their turns. */
  private readonly line = new Set<string>();
  private readonly restingUntil = new Map<string, number>();
  private sweepCursor = '';
  private nextSweepAt = 0;

  /** Without `leaseEnd`, claims last as long as the store's run. */
  constructor(
    private readonly store: FrontierStore,
    private readonly leaseEnd?: number,
  ) {}

  /** Hands out up to `limit` more. With nothing out and nothing returned, there is no work. */
  async next(limit = Infinity): Promise<Claim[]> {
    const room = Math.min(limit, TOTAL_WINDOW - this.size);
    if (room <= 0) return [];
    if (Date.now() >= this.nextSweepAt) await this.sweep();
    const claims = await this.takeTurns(room);
    if (this.size > 0) return claims;

    this.sweepCursor = '';
    do {
      await this.sweep();
      const found = await this.takeTurns(room);
      if (found.length > 0) return found;
    } while (this.sweepCursor !== '');
    return [];
  }

  claims(): Claim[] {
    return [...this.held.values()].flatMap((claims) => [...claims]);
  }

  release(claim: Claim): void {
    const claims = this.held.get(claim.host);
    if (!claims?.delete(claim)) return;
    if (claims.size === 0) this.held.delete(claim.host);
    this.size--;
    this.wake(claim.host);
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

  private async takeTurns(room: number): Promise<Claim[]> {
    const claims: Claim[] = [];
    while (claims.length < room && this.line.size > 0) {
      const demands = this.demands(room - claims.length);
      const rows = demands.length > 0 ? await this.store.take(demands, this.leaseEnd) : [];
      for (const claim of rows.map(claimOf)) {
        this.held.set(claim.host, (this.held.get(claim.host) ?? new Set<Claim>()).add(claim));
        claims.push(claim);
      }
      this.size += rows.length;
    }
    return claims;
  }

  private demands(room: number): Demand[] {
    const window = Math.min(
      HOST_WINDOW,
      Math.max(2, Math.floor(TOTAL_WINDOW / (this.held.size + this.line.size))),
    );
    const share = Math.max(1, Math.floor(room / this.line.size));
    const demands: Demand[] = [];
    for (const host of this.line) {
      if (room === 0) break;
      this.line.delete(host);
      const held = [...(this.held.get(host) ?? [])];
      const count = Math.min(window - held.length, share, room);
      if (count <= 0 || Date.now() < (this.restingUntil.get(host) ?? 0)) continue;
      demands.push({
        host,
        count,
        heldDepth: held.length > 0 ? Math.min(...held.map(({ depth }) => depth)) : undefined,
      });
      room -= count;
    }
    return demands;
  }
}
