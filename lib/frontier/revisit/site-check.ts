/**
 * Tells a site that has changed from one that is down and gives much the same answer for every URL.
 *
 * A site may go down at any moment, so a page that comes back new or changed is held until a later answer has shown
 * that its host still tells its pages apart. A start page shows nothing, because it is often served from a cache.
 */
import { failure, MAX_RUNS, wasUntried } from '../../records/failures.ts';
import type { Lease } from '../entry.ts';
import type { Result } from '../outcomes.ts';
import type { Visit } from '../visit.ts';
import { Notices } from './notices.ts';

/** So many pages that turn into the same text, or go missing together, are no coincidence. */
const ALIKE = 3;

export type Answer = Result & { visit: Visit };

export interface Site {
  /** How many of its pages are in the output. */
  pages: number;
  /** The keys of a few of those, to be asked for if nothing else shows whether the site is up. */
  witnesses: string[];
  /** It has told its pages apart at some time in this run. */
  wasUp?: boolean;
  /** What is known of it since the last page went missing. */
  now?: 'up' | 'down';
  hasAnswered?: boolean;
  /** Pages in the output that have failed in this run. */
  failed: number;
  held: Answer[];
  /** The keys that were not found, or found unfit to write, since it was last seen to be up. */
  unsure: string[];
  /** The text that it gives in the place of its pages. */
  standIn?: string;
  notices: Notices;
  /** For a text, the earlier texts of the pages that have turned into it. */
  turned: Map<string | undefined, Set<string>>;
  /** For a text, how many written pages are led to it for the time being. */
  detours: Map<string | undefined, number>;
}

export class SiteCheck {
  readonly sites = new Map<string, Site>();
  heldCount = 0;
  private readonly judged = new WeakSet<Result>();

  siteOf(host: string): Site {
    return this.sites.getOrInsertComputed(host, () => ({
      pages: 0,
      witnesses: [],
      failed: 0,
      held: [],
      unsure: [],
      notices: new Notices(),
      turned: new Map(),
      detours: new Map(),
    }));
  }

  /** The results that can be committed now: this one unless it is held, and those that it has decided. */
  screen(result: Result): Result[] {
    const { lease, visit } = result;
    if (!visit || visit.isDropped || visit.outside || this.judged.has(result)) return [result];
    const [site, { note }] = [this.siteOf(lease.host), lease];
    if (visit.error) {
      if (note.digest) site.failed++;
      if (visit.error.code === 'not_found') doubt(site, lease);
      return [result];
    }
    const wasFeed = note.kind === 'feed' || note.kind === 'sitemap';
    if (wasFeed && visit.status !== 304 && !visit.feed && (note.tries ?? 0) < MAX_RUNS)
      return [this.refused(result)];
    if (visit.feed || visit.skipReason === 'only-url') return [result];
    // What was written stands anyway while its URL is led elsewhere for a time.
    if (visit.isTemporary && note.digest && !note.final_url) {
      const text = textOf(site, { lease, visit });
      site.detours.set(text, (site.detours.get(text) ?? 0) + 1);
      return [result];
    }
    if (isSame({ lease, visit })) {
      site.hasAnswered = true;
      if (!note.digest || lease.depth === 0) return [result];
      markUp(site);
      return [...this.release(site), result];
    }
    if (site.standIn !== undefined && textOf(site, { lease, visit }) === site.standIn)
      return [this.refused(result)];
    if (!isKnown(lease) && site.witnesses.length === 0) return [result];
    if (visit.skipReason) doubt(site, lease);
    return this.screenChanged(site, { lease, visit, reservation: result.reservation });
  }

  private screenChanged(site: Site, answer: Answer): Result[] {
    const { lease, visit } = answer;
    const text = textOf(site, answer);
    // Listings may well be alike. A page that is left out has no text to go by, here or below.
    if (isKnown(lease) && visit.kind !== 'listing' && !visit.skipReason && !hasMoved(answer))
      site.turned.getOrInsert(text, new Set()).add(formerText(lease));
    const isInner = (each: Answer): boolean =>
      (each.lease.depth > 0 || site.witnesses.length === 0) &&
      !each.visit.isTemporary &&
      !each.visit.skipReason;
    const isOther = (each: Answer): boolean => textOf(site, each) !== text;
    site.wasUp ||= isInner(answer) && site.held.filter(isInner).some(isOther);
    const decided = site.wasUp && isInner(answer) ? this.release(site, isOther) : [];
    const isAtStake = visit.line !== undefined || lease.note.digest || (isKnown(lease) && !site.wasUp);
    if (!isAtStake) return [...decided, answer];
    answer.reservation?.release();
    site.held.push({ lease, visit });
    this.heldCount++;
    return decided;
  }

  /** Takes what witnesses have just answered, and returns whether that has settled how the site is. */
  hear(site: Site, answers: Answer[]): boolean {
    const pages = answers.filter(({ visit }) => !visit.error);
    const [first, second] = pages.map((page) => textOf(site, page));
    const areTwins = new Set(pages.map(({ lease }) => formerText(lease))).size === 1;
    if (pages.some(isSame) || (pages.length > 1 && first !== second)) markUp(site);
    else if (pages.length > 1 && !areTwins) [site.standIn, site.now] = [first, 'down'];
    else return false;
    return true;
  }

  /** The same, when the answers have settled nothing and no other witness can be asked. */
  conclude(site: Site, answers: Answer[]): void {
    const failed = answers.filter(({ visit }) => visit.error && !wasUntried(visit.error));
    site.failed += failed.length;
    const page = answers.find(({ visit }) => !visit.error);
    if (page && !hasMoved(page) && site.held.some((held) => haveMerged(site, held, page)))
      [site.standIn, site.now] = [textOf(site, page), 'down'];
    else if (!page && failed.length > 0) site.now = 'down';
  }

  /** Judges a site's held pages, or some of them, by what is known now. */
  release(site: Site, isDecided: (answer: Answer) => boolean = () => true): Result[] {
    const held = site.held.filter(isDecided);
    site.held = site.held.filter((answer) => !isDecided(answer));
    this.heldCount -= held.length;
    if (!site.wasUp) {
      const known = held.filter(({ lease, visit }) => isKnown(lease) && !visit.skipReason);
      const standIn =
        known.find((one) => known.some((other) => haveMerged(site, one, other))) ??
        (site.failed >= ALIKE - 1 ? known[0] : undefined);
      site.standIn ??= standIn && textOf(site, standIn);
    }
    return held.map((answer) => {
      if (isStandIn(site, answer)) return this.refused(answer);
      site.hasAnswered = true;
      this.judged.add(answer);
      return answer;
    });
  }

  /** Whether the pages that a site has not found in this run are to be believed gone. */
  believes(site: Site, missing: number): boolean {
    if (site.now === 'up') return missing < ALIKE || missing <= site.pages / 2;
    return missing < ALIKE && site.now !== 'down' && site.hasAnswered === true && site.standIn === undefined;
  }

  private refused({ lease, reservation }: Result): Result {
    const error = failure('unavailable', 'the site gives a stand-in for its pages, as if it were down');
    const result = { lease, reservation, visit: { url: lease.record.url, error } };
    this.judged.add(result);
    return result;
  }
}

const isKnown = ({ note }: Lease): boolean => Boolean(note.digest ?? note.kind ?? note.final_url);

const formerText = ({ note, key }: Lease): string => note.content ?? key;

const texts = new WeakMap<Visit, string | undefined>();

/** What an answer is compared by. The copies of one notice have the text of the first. */
function textOf(site: Site, { lease: { note }, visit }: Answer): string | undefined {
  return texts.getOrInsertComputed(visit, () => {
    const { content, skipReason } = visit;
    // Pages that stay so for run after run have really changed. Those whose text is not known may always have been alike.
    if ((note.tries ?? 0) >= MAX_RUNS || (note.digest && !note.content && !note.sample)) return content;
    // Written pages that the same options now leave out have no text by which to be told apart.
    if (skipReason) return note.digest && !note.reread ? skipReason : content;
    return site.notices.contentOf(visit, note);
  });
}

/** Whether two pages that were different now have one text. */
const haveMerged = (site: Site, one: Answer, other: Answer): boolean =>
  textOf(site, one) === textOf(site, other) && formerText(one.lease) !== formerText(other.lease);

const hasMoved = ({ lease, visit }: Answer): boolean =>
  visit.final_url !== undefined && visit.final_url !== lease.note.final_url && !visit.isTemporary;

export function isSame({ lease: { note }, visit }: Answer): boolean {
  if (visit.status === 304) return true;
  return (
    (note.digest !== undefined && visit.digest === note.digest) ||
    (note.content !== undefined && visit.content === note.content)
  );
}

/** Pages that stay alike for run after run, on a site that is up, have really changed. */
function isStandIn(site: Site, answer: Answer): boolean {
  const [{ note }, content] = [answer.lease, textOf(site, answer)];
  if (site.standIn !== undefined && content === site.standIn) return true;
  if ((note.tries ?? 0) >= MAX_RUNS) return false;
  const detours = note.digest ? 0 : (site.detours.get(content) ?? 0);
  return Math.max(site.turned.get(content)?.size ?? 0, detours) >= ALIKE;
}

function markUp(site: Site): void {
  [site.wasUp, site.now, site.unsure] = [true, 'up', []];
}

function doubt(site: Site, { key }: Lease): void {
  if (site.pages === 0) return;
  if (site.now === 'up') site.now = undefined;
  site.unsure.push(key);
}
