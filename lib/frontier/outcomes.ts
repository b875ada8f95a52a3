/**
 * Decides what a batch of visits means: which pages to write, and what becomes of each URL.
 *
 * A page is known by the URL at which it was found. It is written under the first row that reaches it, its owner,
 * which is `done`. If that took a redirect, the page's own row is the owner's `alias`, and takes the page over when
 * the redirect ends. Any other row that leads to the page is an `alias` too.
 */
import type { Reservation } from '../http/memory.ts';
import { MAX_RUNS, wasUntried } from '../records/failures.ts';
import { hostOf } from '../url/key.ts';
import { entryOf, keyOf, noteOf, SENT, type Lease } from './entry.ts';
import type { Ending } from './ledger.ts';
import { isFinished } from './store.ts';
import type { Entry, FrontierStore, Note, Row, SkippedEntry, State, Update } from './store.ts';
import type { Visit } from './visit.ts';

/** After MAX_RUNS runs, a passing answer is asked for again after this long, and twice as long each time. */
const FIRST_WAIT_MS = 3_600_000;

/** The `due` of a page that waits for its canonical. If that turns out to differ, it is asked for again last. */
const WAITING = 1;
/** Later than that by any server's clock, and earlier than any real time. */
export const AFTER_WAITING = 1e12;

/** A digest that no page has: the page is in the output, and is to be written anew. */
export const STALE = 'stale';

export interface Result {
  lease: Lease;
  /** Undefined for a lease that is simply given back. */
  visit?: Visit;
  /** The memory that its body had, to be released once it is committed. */
  reservation?: Reservation;
}

export interface Settled extends Result {
  state: State;
  isWritten: boolean;
}

/** A result, with the keys of the page at which this visit ended and of the one at which the last did. */
interface Route extends Result {
  page: string;
  former: string;
}

type Known = Pick<Row, 'id' | 'state' | 'sameAs' | 'note' | 'time'>;

export class Outcomes {
  readonly settled: Settled[];
  readonly entries: Entry[] = [];
  readonly skipped: SkippedEntry[] = [];
  readonly updates = new Map<string, Update>();
  /** What to write, by the key of its page. */
  readonly written: { page: string; lines: string }[] = [];
  /** What becomes of the versions that were written before. */
  readonly ended: { page: string; ending: Ending }[] = [];
  readonly moved: { page: string; to: string }[] = [];

  private constructor(
    routes: Route[],
    /** As they will be once the results so far are committed. */
    private readonly rows: Map<string, Known>,
    /** The keys that were not finished when they were looked up. */
    readonly unfinished: string[],
    private readonly isRevisit: boolean,
  ) {
    this.settled = routes.map((route) => {
      const settled = { lease: route.lease, visit: route.visit, isWritten: false };
      const { visit } = route;
      for (const entry of visit?.skipped ?? []) this.skipped.push(entry);
      const state =
        visit && !visit.error && !visit.isDropped && !visit.outside
          ? this.arrive(route, settled)
          : this.miss(route);
      return { ...settled, state };
    });
  }

  static async of(results: readonly Result[], store: FrontierStore, isRevisit: boolean): Promise<Outcomes> {
    const routes = results.map(({ lease, visit }): Route => {
      const keyAt = (url?: string): string => (url ? keyOf(url, lease.record) : lease.key);
      return { lease, visit, page: keyAt(visit?.final_url), former: keyAt(lease.note.final_url) };
    });
    const keys = [...new Set(routes.flatMap(({ lease, page, former }) => [lease.key, page, former]))];
    const rows = new Map((await store.find(keys)).map((row) => [row.key, row]));
    const unfinished = keys.filter((key) => !isFinished(rows.get(key)));
    return new Outcomes(routes, rows, unfinished, isRevisit);
  }

  /** The visit gave a page. */
  private arrive(route: Route, settled: { isWritten: boolean }): State {
    const { lease, page, former } = route;
    const visit = route.visit!;
    const { key, note } = lease;
    for (const entry of visit.entries ?? []) this.entries.push(entry);
    // Another row's redirect came here first, or the URL was handed out twice because its holder was taken for dead.
    if (isFinished(this.rows.get(key))) return this.rows.get(key)!.state;

    const hasMoved = page !== former;
    // "Not modified" says nothing of another page than the one that the validators came from.
    if (visit.status === 304 && hasMoved && note.validators) {
      return this.set(lease, 'todo', { ...note, validators: undefined });
    }
    const { final_url, twin } = visit;
    if (twin) {
      if (note.digest && former === key) this.replace(key);
      this.release(route);
      return twin.id === undefined
        ? this.set(lease, 'done', { content: visit.content, isWaiting: true }, { due: WAITING, sameAs: null })
        : this.set(lease, 'alias', { final_url: twin.url }, { sameAs: twin.id });
    }
    const isRedirected = page !== key;
    const redirects = isRedirected && visit.isTemporary ? (note.redirects ?? 0) + 1 : undefined;
    const due = redirects === undefined ? null : dueAfter(redirects);
    const isOwner = lease.sameAs === null;
    const isSame = visit.digest !== undefined && visit.digest === note.digest && (isRedirected || !hasMoved);
    const otherOwner = isRedirected ? this.otherOwnerOf(page, lease) : undefined;
    const target = isRedirected && entryOf({ ...lease.record, url: final_url!, revisit: undefined });

    if (redirects && isOwner && former === key && note.digest && (otherOwner !== undefined || !isSame)) {
      // What was written stands while the URL is led elsewhere for a time, and that page is visited as itself.
      this.entries.push(target as Entry);
      return this.set(lease, 'done', { ...note, ...NO_FAILURE, redirects }, { due, sameAs: null });
    }
    if (
      this.isRevisit &&
      isRedirected &&
      !redirects &&
      former === key &&
      note.digest &&
      otherOwner === undefined
    ) {
      // The page has been renamed, and is written under its new URL.
      this.entries.push(target as Entry);
      this.replace(key);
      return this.set(lease, 'done', { final_url }, { sameAs: null });
    }
    // A download link that is signed anew each time leads to another URL with the same page.
    const keepsPage = isSame && isRedirected && otherOwner === undefined;
    let digest = hasMoved && !keepsPage && this.release(route) && !isSame ? undefined : note.digest;
    if (keepsPage && hasMoved) this.moved.push({ page: former, to: page });
    if (otherOwner !== undefined) {
      if (!redirects && (hasMoved || digest)) this.replace(key);
      if (hasMoved && visit.aliasLine) this.written.push({ page: key, lines: visit.aliasLine });
      if (!redirects || (isOwner && former !== key)) digest = undefined;
      return this.set(lease, 'alias', { final_url, digest, redirects }, { due, sameAs: otherOwner });
    }

    // Asking whether a temporary redirect still holds is no revisit of the page behind it, nor is a look at its links.
    const isOnlyChecked =
      (note.redirects ?? note.reread) !== undefined && !hasMoved && digest !== undefined && !this.isRevisit;
    settled.isWritten = visit.line !== undefined && !isSame && !isOnlyChecked;
    if (settled.isWritten) {
      if (note.digest ?? note.final_url) for (const old of new Set([key, page])) this.replace(old);
      if (note.digest && hasMoved && isSignedAnew(note.final_url, final_url)) this.replace(former);
      if (visit.line) this.written.push({ page, lines: visit.line });
      digest = visit.digest;
    }
    if (target && (settled.isWritten || hasMoved || !isFinished(this.rows.get(page)))) {
      // With the owner's link record and the digest to match, the page is not written again when it takes over.
      const pageNote =
        settled.isWritten || isSame
          ? {
              digest: visit.targetDigest,
              content: visit.content,
              sample: visit.sample,
              length: visit.length,
            }
          : {};
      this.entries.push(target);
      this.update(page, 'alias', pageNote, { sameAs: lease.id, owner: lease.id, record: target.record });
    }
    const validators = visit.status === 304 || isOnlyChecked ? note.validators : visit.validators;
    const { skip, noted } = visit.status === 304 ? note : leftOutOf(visit);
    const { content, sample, length, kind } =
      visit.status === 304 || (digest && !settled.isWritten && !isSame) ? note : visit;
    // A written page that is now left out stays in doubt until the revisit has seen that its site is up.
    const tries = this.isRevisit && digest && visit.skipReason ? (note.tries ?? 0) + 1 : undefined;
    return this.set(
      lease,
      'done',
      {
        final_url,
        validators: tries ? undefined : validators,
        digest,
        redirects,
        skip,
        noted,
        content,
        sample,
        length,
        kind,
        tries,
      },
      { due: tries ? dueAfter(tries) : due, sameAs: null },
    );
  }

  /** The URL failed, was dropped or was given back. */
  private miss(route: Route): State {
    const { lease, visit, page, former } = route;
    let { note } = lease;
    for (const entry of visit?.entries ?? []) this.entries.push(entry);
    if (visit?.outside) return this.set(lease, 'skipped', { ...note, outside: visit.outside });
    if (visit?.isDropped) return this.set(lease, 'dropped', note);
    const { error, status, final_url: failedAt, retry_at: retryAt } = visit ?? {};
    // Where only the host at the end of a redirect is stopped, the URL's own host must be able to go on.
    const isHeldElsewhere = error?.code !== 'capped' && failedAt && hostOf(failedAt) !== lease.host;
    if (!error || (wasUntried(error) && !isHeldElsewhere)) {
      const isUnsent = error !== undefined && lease.deaths >= SENT;
      return this.set(lease, 'todo', note, { deaths: isUnsent ? 0 : lease.deaths });
    }
    const tries = (note.tries ?? 0) + (wasUntried(error) || error.code === 'not_cached' ? 0 : 1);
    const isPassing = error.retryable || visit!.isTemporary;
    if (!isPassing && page !== former && this.release(route)) note = {};
    note = { ...note, error, status, tries };
    if (visit!.isTemporary) note.redirects ??= 1;
    if (!error.retryable || tries >= MAX_RUNS) {
      const mayReturn = isPassing || (error.code === 'not_found' && Boolean(note.digest ?? note.wasWritten));
      return this.set(lease, 'failed', note, { due: mayReturn ? dueAfter(tries) : null });
    }
    return this.set(lease, 'retryable', note, { time: Date.parse(retryAt ?? '') || Date.now() });
  }

  /** The row under which a page is written, unless there is none or it is this one. */
  private otherOwnerOf(page: string, lease: Lease): number | undefined {
    const row = this.rows.get(page);
    if (!row || isTargetOf(row, lease)) return undefined;
    // One that was written and is queued for a revisit keeps its page.
    return isFinished(row) || noteOf(row).digest !== undefined ? (row.sameAs ?? row.id) : undefined;
  }

  /** Hands the page that a row used to redirect to over to that page's own row. Returns whether there was one. */
  private release({ lease, former }: Route): boolean {
    const row = this.rows.get(former);
    if (former === lease.key || !row || !isTargetOf(row, lease)) return false;
    const note = noteOf(row);
    // Its lines have the URL that no longer leads to it.
    if (this.isRevisit && note.digest) note.digest = lease.note.digest && STALE;
    this.update(former, this.isRevisit ? 'todo' : 'done', note, { owner: lease.id });
    return true;
  }

  private replace(page: string): void {
    this.ended.push({ page, ending: 'replaced' });
  }

  private set({ key, sameAs }: Lease, state: State, note: Note, more?: Partial<Update>): State {
    if (!isFinished(this.rows.get(key))) this.update(key, state, note, { sameAs, ...more });
    return state;
  }

  private update(key: string, state: State, note: Note, more: Partial<Update>): void {
    const { owner } = this.updates.get(key) ?? more;
    const update = { key, state, note: JSON.stringify(note), time: Date.now(), sameAs: null, ...more, owner };
    this.updates.set(key, update);
    this.rows.set(key, { id: this.rows.get(key)?.id ?? 0, ...update });
  }
}

const NO_FAILURE = { error: undefined, status: undefined, tries: undefined };

const leftOutOf = ({ skipReason, skipped }: Visit): Note => ({ skip: skipReason, noted: skipped && true });

function isSignedAnew(before: string | undefined, now: string | undefined): boolean {
  return before !== undefined && before.split('?')[0] === now?.split('?')[0];
}

/** Whether this is the row of a page that was written under the lease's. */
function isTargetOf(row: Known, lease: Lease): boolean {
  return row.state === 'alias' && row.sameAs === lease.id && noteOf(row).final_url === undefined;
}

function dueAfter(runs: number): number {
  return Date.now() + (runs < MAX_RUNS ? 0 : FIRST_WAIT_MS * 2 ** Math.min(runs - MAX_RUNS, 12));
}
