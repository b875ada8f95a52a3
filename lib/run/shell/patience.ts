/** How long a pipeline may sit silent, its fetcher idle, before its input is closed to make it flush. */
const USUAL_MS = 300;
/** The same after it has been drained, until it returns a record unasked. */
const SHORT_MS = 30;
/** The same until its fetcher has started, which on a busy machine takes long. */
const START_MS = 2000;

/** Tells a pipeline that holds records back from one that is only slow. Each wrong guess costs a restart. */
export class Patience {
  private waitMs = USUAL_MS;
  private startedAt = 0;
  private silentSince = 0;
  /** How long the running pipeline's fetcher took to start. */
  private startMs?: number;
  /** Not so if it has none, or one that starts only at the end of its input, as under `xargs`. */
  private awaitsFetcher = true;

  noteStart(): void {
    this.startedAt = performance.now();
    this.startMs = undefined;
  }

  noteFetcher(): void {
    if (this.startMs !== undefined) return;
    this.noteActivity();
    this.startMs = this.silentSince - this.startedAt;
  }

  noteActivity(): void {
    this.silentSince = performance.now();
  }

  noteUnaskedRecord(): void {
    this.waitMs = USUAL_MS;
  }

  noteDrain(): void {
    this.waitMs = SHORT_MS;
    this.awaitsFetcher = this.startMs !== undefined;
  }

  /** The other stages take about as long to start as the fetcher did, so they get at least that. */
  get isUsedUp(): boolean {
    const least = this.startMs ?? (this.awaitsFetcher ? START_MS : 0);
    return performance.now() - this.silentSince > Math.max(this.waitMs, least);
  }
}
