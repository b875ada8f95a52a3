/** Asks for a page only to see what its site answers now. Its row stays as it is, so no other worker can take it. */
import { isSentOnce } from '../../records/request.ts';
import { leaseOf, type Lease } from '../entry.ts';
import type { Result } from '../outcomes.ts';
import type { FrontierStore, Row } from '../store.ts';
import type { Visit } from '../visit.ts';

interface Sender {
  submit(leases: Lease[]): void;
  scope: { refusalOf(lease: Lease): Promise<string | undefined> | undefined };
}

export class Probes {
  private readonly pending = new WeakMap<Lease, (visit?: Visit) => void>();
  private readonly stopped = Promise.withResolvers<undefined>();
  private isStopped = false;

  constructor(
    private readonly store: FrontierStore,
    private readonly engine: () => Sender,
  ) {}

  /** Undefined if the page may not be asked for, or nothing came back. */
  async send(row: Row): Promise<{ lease: Lease; visit: Visit } | undefined> {
    const lease = leaseOf({ ...row, deaths: 0 });
    if (isSentOnce(lease.record) || (await this.engine().scope.refusalOf(lease)) || this.isStopped) return;
    const answer = new Promise<Visit | undefined>((resolve) => this.pending.set(lease, resolve));
    this.engine().submit([lease]);
    const visit = await Promise.race([answer, this.stopped.promise]);
    if (!visit || visit.isDropped) return;
    // The engine does not tell of the same link twice.
    const { entries = [], skipped = [] } = visit;
    if (entries.length + skipped.length > 0) await this.store.commit({ entries, skipped });
    return { lease, visit };
  }

  /** Returns whether the result was a probe's. */
  receive({ lease, visit, reservation }: Result): boolean {
    const resolve = this.pending.get(lease);
    if (!resolve) return false;
    reservation?.release();
    resolve(visit);
    return true;
  }

  stop(): void {
    this.isStopped = true;
    this.stopped.resolve(undefined);
  }
}
