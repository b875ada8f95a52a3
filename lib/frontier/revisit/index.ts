/** A run with `--revisit`: what it asks for again, and what it concludes at its end. */
import { MAX_RUNS } from '../../records/failures.ts';
import type { Destination } from '../destination.ts';
import { keyOf, noteOf, type Lease } from '../entry.ts';
import { STALE, type Result, type Settled } from '../outcomes.ts';
import { isFinished, STATES, type FrontierStore, type Note, type Row } from '../store.ts';
import type { Tally } from '../tally.ts';
import { compareFeed } from './feeds.ts';
import { isPagination, Plan } from './plan.ts';
import type { Probes } from './probes.ts';
import { isSame, SiteCheck, type Answer, type Site } from './site-check.ts';

/** So many witnesses are heard, of so many that are kept in case some cannot be asked. */
const [WITNESSES, CANDIDATES] = [2, 12];
const BATCH_SIZE = 1000;
/** Asking again would fail in the same way, or kill the run. */
const FINAL_CODES = ['trap', 'crashed'];

export class Revisit {
  private readonly check = new SiteCheck();
  private readonly asked = new Set<string>();
  /** For a listing, the new links of those that led to it. A sidebar shows the same on every page. */
  private readonly seenAbove = new Map<string, Set<string>>();
  /** By host, the written pages that this run did not find, or found unfit to write. */
  private readonly missing = new Map<string, Pick<Lease, 'key' | 'record'>[]>();
  /** The same for those that new options leave out, which may well be most of a site. */
  private readonly unwanted = new Map<string, Pick<Lease, 'key' | 'record'>[]>();
  /** Those that are left out for their URL, whatever their site does. */
  private readonly misnamed: Pick<Lease, 'key' | 'record'>[] = [];
  /** The hosts that have not found a written page since witnesses were last called. */
  private readonly hasNewlyMissing = new Set<string>();
  /** The hosts that have had a missing page again when it was asked for a second time. */
  private readonly wasBack = new Map<string, boolean>();
  private readonly newTexts = new Set<string>();
  private readonly recalled = new Set<Site>();
  private startedAt = 0;

  /** `wake` says that a host has new work. */
  constructor(
    private readonly store: FrontierStore,
    private readonly destination: Destination,
    private readonly tally: Tally,
    private readonly probes: Probes,
    private readonly wake: (host: string) => void,
  ) {}

  get heldCount(): number {
    return this.check.heldCount;
  }

  /** The keys of the pages that are to be written once their site is known to be up. */
  heldPages(): string[] {
    const held = [...this.check.sites.values()].flatMap((site) => site.held);
    return held.filter(({ visit }) => visit.line !== undefined).map(({ lease }) => lease.key);
  }

  /** Makes todo what shows the site's news, and all that was visited more than `age` seconds ago. */
  async begin(now: number, age: number): Promise<void> {
    this.startedAt = now;
    const until = now - age * 1000;
    const plan = new Plan();
    let horizon = 0;
    await this.destination.index?.();
    for await (const rows of this.store.list(STATES)) {
      const [failed, unplaced]: [Row[], Row[]] = [[], []];
      for (const row of rows) {
        const note = noteOf(row);
        plan.consider(row, note);
        if (row.state === 'done' || note.digest)
          this.tally.news ??= { new: 0, changed: 0, gone: 0, upgraded: 0 };
        if (row.state === 'failed' && row.time! <= until && !FINAL_CODES.includes(note.error!.code))
          failed.push(row);
        if (!note.digest || row.state === 'alias') continue;
        if (this.destination.unnamedPage && !note.content) unplaced.push(row);
        const site = this.check.siteOf(row.host);
        site.pages++;
        const isSound = row.state === 'done' && !note.redirects && !note.tries;
        if (row.depth > 0 && isSound && site.witnesses.length < CANDIDATES) site.witnesses.push(row.key);
      }
      await this.reopen(failed);
      await this.reopen(unplaced, { digest: STALE, validators: undefined });
      horizon = rows.at(-1)!.id;
    }
    // They are looked up again because their notes may have changed above.
    for (const hubs = plan.rows(); hubs.length > 0;) {
      const rows = await this.store.find(hubs.splice(0, BATCH_SIZE).map(({ key }) => key));
      await this.reopen(rows.filter(mayBeAsked), { horizon });
    }
    for (const state of ['done', 'alias'] as const) await this.store.requeue({ state, until });
  }

  /** The results that can be committed. What they call for is queued first, so that no kill can lose it. */
  async screen(results: readonly Result[]): Promise<Result[]> {
    const passed = results.flatMap((result) => this.check.screen(result));
    // The links of a held page are followed meanwhile, since they may be all that can show how its site is.
    const leaving = new Set(passed.map(({ lease }) => lease));
    const entries = results.flatMap(({ lease, visit }) => (leaving.has(lease) ? [] : (visit?.entries ?? [])));
    if (entries.length > 0) this.tally.queued += await this.store.commit({ entries });
    for (const { host } of entries) this.wake(host);
    for (const result of passed) {
      const { lease, visit } = result;
      if (visit?.listed) await compareFeed(this.store, lease.key, visit, (rows) => this.ask(rows));
      else if (lease.note.horizon !== undefined && visit?.entries) await this.followPagination(result);
    }
    return passed;
  }

  /** Call when only held pages are out. */
  async decide(mayAsk: boolean): Promise<Result[]> {
    const sites = [...this.check.sites.values()].filter(({ held }) => held.length > 0);
    if (mayAsk) await Promise.all(sites.map((site) => this.callWitnesses(site)));
    return sites.flatMap((site) => this.check.release(site));
  }

  note({ lease, visit, state, isWritten }: Settled): void {
    const { news } = this.tally;
    const { key, record, note, host } = lease;
    if (!news) return;
    // 0.1.0 kept no digest of a page's text, and its records have other fields than today's.
    if (isWritten) news[note.digest ? (note.content ? 'changed' : 'upgraded') : 'new']++;
    if (isWritten && !note.digest && visit!.content) this.newTexts.add(visit!.content);
    const isMissing =
      state === 'failed' ? visit?.error?.code === 'not_found' : state === 'done' && visit?.skipReason;
    if (!note.digest || !isMissing || visit!.isTemporary) return;
    const byHost = state === 'done' && note.reread ? this.unwanted : this.missing;
    if (state === 'failed') this.hasNewlyMissing.add(host);
    (isMissing === 'only-url' ? this.misnamed : byHost.getOrInsert(host, [])).push({ key, record });
  }

  /** Call when nothing is left to do. Returns whether something is now. */
  async findMoreWork(): Promise<boolean> {
    const before = this.asked.size;
    // A new page with the text of an old one may be that page under a new name.
    if (this.newTexts.size > 0) {
      for await (const rows of this.store.list(['done']))
        await this.ask(rows.filter((row) => this.newTexts.has(noteOf(row).content!)));
      this.newTexts.clear();
    }
    // Answers overtake each other, so a page that seemed to show its site up may be older than one that was missing.
    const inDoubt = [...this.check.sites].filter(([host, { now, unsure }]) =>
      now === 'up' ? this.hasNewlyMissing.has(host) : !now && unsure.length > 0,
    );
    this.hasNewlyMissing.clear();
    await Promise.all(inDoubt.map(([, site]) => this.callWitnesses(site)));
    await Promise.all(this.missing.keys().map((host) => this.askAfterMissing(host)));
    return this.asked.size > before;
  }

  /** Ends the versions of the pages that are gone. Returns how many more are missing from sites that seem down. */
  async finish(): Promise<number> {
    let doubted = await this.endGone(this.misnamed, true);
    for (const [host, unwanted] of this.unwanted) {
      const { wasUp = false, now } = this.check.siteOf(host);
      doubted += await this.endGone(unwanted, wasUp && now !== 'down');
    }
    for (const [host, missing] of this.missing) {
      const isBelieved = this.check.believes(this.check.siteOf(host), missing.length);
      doubted += await this.endGone(missing, isBelieved && !this.wasBack.get(host));
    }
    // A new page that was missed while its site was down is not left until it is old.
    for (const { now, unsure } of this.check.sites.values()) {
      if (now !== 'down') continue;
      const rows = (await this.store.find(unsure)).filter((row) => isSettled(row) && row.due === null);
      await this.store.commit({ ledger: { amended: rows.map((row) => ({ ...row, due: Date.now() })) } });
    }
    if (doubted === 0) await this.endUnnamed();
    return doubted;
  }

  /** Returns how many are left in doubt. */
  private async endGone(missing: Pick<Lease, 'key' | 'record'>[], isBelieved: boolean): Promise<number> {
    if (missing.length === 0) return 0;
    const records = new Map(missing.map(({ key, record }) => [key, record]));
    const rows = (await this.store.find([...records.keys()])).filter(isSettled);
    const gone = rows.filter((row) => isBelieved || (noteOf(row).tries ?? 0) >= MAX_RUNS);
    const ended = gone.map((row) => {
      const { final_url: url } = noteOf(row);
      return { page: url ? keyOf(url, records.get(row.key)) : row.key, ending: 'gone' as const };
    });
    const amended = gone.map((row) => ({
      ...row,
      due: row.state === 'failed' ? row.due : null,
      note: JSON.stringify({ ...noteOf(row), digest: undefined, validators: undefined, wasWritten: true }),
    }));
    if (gone.length > 0)
      await this.store.commit({ ledger: { ended: this.destination.place && ended, amended } });
    this.tally.news!.gone += gone.length;
    return rows.length - gone.length;
  }

  /** Lines that name no URL give way once every page has been written anew. */
  private async endUnnamed(): Promise<void> {
    if (!this.destination.unnamedPage) return;
    for await (const rows of this.store.list(['todo', 'taken', 'retryable', 'done']))
      if (rows.map(noteOf).some(({ digest, content }) => digest && !content)) return;
    await this.destination.endUnnamed!();
  }

  /** A listing that shows a link which is new leads on to the next. */
  private async followPagination({ lease, visit }: Result): Promise<void> {
    const horizon = lease.note.horizon!;
    const entries = visit!.entries!;
    const rows = new Map((await this.store.find(entries.map(({ key }) => key))).map((row) => [row.key, row]));
    const above = this.seenAbove.get(lease.key) ?? new Set();
    const fresh = entries.filter(
      (entry) =>
        (rows.get(entry.key)?.id ?? Infinity) > horizon && !above.has(entry.key) && !isPagination(entry),
    );
    if (fresh.length === 0) return;
    const seen = above.union(new Set(fresh.map(({ key }) => key)));
    const onward = entries.flatMap((entry) => {
      const row = rows.get(entry.key);
      return row && (isPagination(entry) || (lease.depth === 0 && noteOf(row).kind === 'listing')) ? row : [];
    });
    for (const { key } of onward) this.seenAbove.getOrInsert(key, seen);
    await this.ask(onward, { horizon });
  }

  private async callWitnesses(site: Site): Promise<void> {
    // One that is held or has failed can tell nothing new.
    const rows = (await this.store.find(site.witnesses)).filter(
      (row) => row.state === 'done' && !noteOf(row).tries,
    );
    const [answers, stale]: [Answer[], Row[]] = [[], []];
    let isClear = false;
    for (const row of rows) {
      const answer = await this.probes.send(row);
      if (!answer) continue;
      answers.push(answer);
      if (!isSame(answer)) stale.push(row);
      isClear = this.check.hear(site, answers);
      if (isClear || answers.length === WITNESSES) break;
    }
    if (!isClear) this.check.conclude(site, answers);
    // A witness that is itself gone must not be called night after night.
    if (site.standIn === undefined && !this.recalled.has(site)) {
      this.recalled.add(site);
      await this.ask(stale);
    }
  }

  /** A site that is up at the end may have been down for a while. */
  private async askAfterMissing(host: string): Promise<void> {
    const missing = this.missing.get(host)!;
    if (missing.length < 2 || this.wasBack.has(host) || this.check.siteOf(host).now !== 'up') return;
    const [row] = await this.store.find([missing[missing.length >> 1]!.key]);
    const visit = (await this.probes.send(row!))?.visit;
    this.wasBack.set(host, visit !== undefined && !visit.error && !visit.skipReason);
  }

  /** Makes todo those that this run has not visited. */
  private async ask(rows: Row[], more?: Note): Promise<void> {
    const wanted = rows.filter(
      (row) =>
        (isFinished(row) || row.state === 'failed') &&
        mayBeAsked(row) &&
        row.time! < this.startedAt &&
        !this.asked.has(row.key),
    );
    await this.reopen(wanted, more);
    this.tally.queued += wanted.length;
    for (const { key, host } of wanted) {
      this.asked.add(key);
      this.wake(host);
    }
  }

  private async reopen(rows: Row[], more?: Note): Promise<void> {
    if (rows.length === 0) return;
    await this.store.skipped.reopen(
      rows.map((row) => {
        const note = noteOf(row);
        // The horizon that a dead run left is the older one.
        return {
          id: row.id,
          note: JSON.stringify({ ...note, ...more, horizon: note.horizon ?? more?.horizon }),
        };
      }),
    );
  }
}

const isSettled = ({ state }: Row): boolean => state === 'failed' || state === 'done';

/** An alias without a redirect of its own is asked for through its owner, and a retryable failure when it is due. */
function mayBeAsked(row: Row): boolean {
  const { final_url: finalUrl, error } = noteOf(row);
  if (row.state === 'alias') return finalUrl !== undefined;
  return row.state === 'failed'
    ? !FINAL_CODES.includes(error!.code)
    : row.state === 'done' || row.state === 'todo';
}
