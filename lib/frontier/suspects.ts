/**
 * Finds the page that kills every run that reads it, and blames none for a run that was killed from outside.
 * A row's `deaths` is raised before its page is read, and stays so only if the process dies before the page is done.
 */
import { failure } from '../records/failures.ts';
import type { Failure } from '../records/types.ts';
import { SENT, type Lease } from './entry.ts';
import type { Result } from './outcomes.ts';
import type { FrontierStore } from './store.ts';

/** What `deaths` means: a run died holding the URL; another while reading it among others; one, then two, reading it alone. */
const [HELD, READ, READ_ALONE, GUILTY] = [1, 2, 3, 4];
/** Before the last try the run does nothing for this long. If that kills it too, the page was not the cause. */
const IDLE_TEST_MS = 2000;

export function verdictOn({ deaths }: Lease): Failure | undefined {
  if (deaths < GUILTY) return undefined;
  if (deaths >= SENT)
    return failure(
      'maybe_sent',
      'its request may have arrived before a run ended; frontier retry sends it again',
    );
  return failure('crashed', `${GUILTY} runs died with this page, the last two while reading nothing else`);
}

export class Suspects {
  /** Leases that are kept from the engine until the suspects among them have been tried. */
  private readonly waiting: Lease[] = [];
  private onTrial?: Lease;
  private readonly read = new WeakSet<Lease>();

  constructor(
    private readonly store: FrontierStore,
    private readonly sleep: (ms: number) => Promise<void>,
  ) {}

  get isBusy(): boolean {
    return this.onTrial !== undefined || this.waiting.length > 0;
  }

  /** Takes new leases, of `held` in all, and returns those that the engine may have now. */
  async admit(leases: Lease[], held: number): Promise<Lease[]> {
    const { waiting } = this;
    waiting.push(...leases);
    if (this.onTrial) return [];
    const index = waiting.findIndex(({ deaths }) => deaths >= READ);
    if (index < 0) return waiting.splice(0);
    if (held > waiting.length) return [];
    const suspect = (this.onTrial = waiting.splice(index, 1)[0]!);
    if (suspect.deaths === READ_ALONE) {
      await this.store.setDeaths(suspect.key, HELD);
      await this.sleep(IDLE_TEST_MS);
    }
    return [suspect];
  }

  async willSendOnce(lease: Lease): Promise<void> {
    await this.store.setDeaths(lease.key, (lease.deaths = SENT));
  }

  async willRead(lease: Lease): Promise<void> {
    if (lease.deaths < HELD) return;
    this.read.add(lease);
    await this.store.setDeaths(lease.key, lease.deaths + 1);
  }

  /** Call before the results are written, so that a full disk or a slow reader counts against no page. */
  async haveRead(results: readonly Result[]): Promise<void> {
    const { onTrial } = this;
    if (!onTrial || !results.some(({ lease }) => lease === onTrial)) return;
    this.onTrial = undefined;
    if (onTrial.deaths < SENT) await this.store.setDeaths(onTrial.key, HELD);
  }

  /** The lease as it is given back when a stage of the pipeline has died, and this process has not. */
  afterDeath(lease: Lease): Lease {
    return { ...lease, deaths: this.read.has(lease) ? lease.deaths + 1 : Math.max(lease.deaths, HELD) };
  }
}
