/**
 * Tells a site that has changed from one that is down and gives the same answer for every URL.
 *
 * Pages that come back changed are held until their host has shown that it still tells its pages apart. A start page
 * shows nothing, because it is often served from a cache.
 */
import { failure, MAX_RUNS } from '../../records/failures.ts';
import type { Result } from '../outcomes.ts';

/** So many pages that turn into the same text, or go missing together, are no coincidence. */
const ALIKE = 3;

export interface Site {
  /** How many of its pages are in the output. */
  pages: number;
  /** The keys of a few of those, to be asked for if nothing else shows whether the site is up. */
  witnesses: string[];
  isUp?: boolean;
  hasAnswered?: boolean;
  /** Pages in the output that have failed in this run. */
  failed: number;
  held: Result[];
  /** The text that it gives in the place of its pages. */
  standIn?: string;
  /** The text that the last changed pages have had, and how many they were. */
  streak?: { content?: string; count: number };
}

export class SiteCheck {
  readonly sites = new Map<string, Site>();
  heldCount = 0;
  private readonly judged = new WeakSet<Result>();

  siteOf(host: string): Site {
    return this.sites.getOrInsertComputed(host, () => ({ pages: 0, witnesses: [], failed: 0, held: [] }));
  }

  /** The results that can be committed now: this one unless it is held, and those that it has decided. */
  screen(result: Result): Result[] {
    const { lease, visit } = result;
    if (!visit || visit.isDropped || visit.outside || this.judged.has(result)) return [result];
    const [site, { note }] = [this.siteOf(lease.host), lease];
    if (visit.error) {
      if (note.digest) site.failed++;
      return [result];
    }
    if (
      (note.kind === 'feed' || note.kind === 'sitemap') &&
      visit.status !== 304 &&
      !visit.feed &&
      (note.tries ?? 0) < MAX_RUNS
    )
      return [this.refused(result)];
    // What was written stands anyway while its URL is led elsewhere for a time.
    if (visit.feed || (visit.isTemporary && !note.final_url)) return [result];
    if (site.standIn !== undefined && visit.content === site.standIn) return [this.refused(result)];
    if (!(note.digest ?? note.kind)) return [result];

    const isSame = visit.status === 304 || visit.digest === note.digest || visit.content === note.content;
    if (isSame) {
      site.hasAnswered = true;
      if (!note.digest || lease.depth === 0) return [result];
      site.isUp = true;
      return [...this.release(site), result];
    }
    if (site.isUp) return [this.goesDown(site, result) ? this.refused(result) : result];
    result.reservation?.release();
    site.held.push({ ...result, reservation: undefined });
    this.heldCount++;
    const inner = site.held.filter(({ lease }) => lease.depth > 0 || site.witnesses.length === 0);
    site.isUp = new Set(inner.map(({ visit }) => visit!.content)).size > 1;
    return site.isUp || site.held.length >= ALIKE ? this.release(site) : [];
  }

  /** Judges a site's held pages by what is known now. */
  release(site: Site): Result[] {
    const held = site.held.splice(0);
    this.heldCount -= held.length;
    const texts = held.map(({ visit }) => visit!.content);
    if (!site.isUp) {
      site.standIn ??= texts.find((text, index) => texts.indexOf(text) < index);
      if (site.failed >= ALIKE - 1) site.standIn ??= texts[0];
    }
    return held.map((result) => {
      const isRefused = site.standIn !== undefined && result.visit!.content === site.standIn;
      if (isRefused) return this.refused(result);
      site.hasAnswered = true;
      this.judged.add(result);
      return result;
    });
  }

  /** Whether the pages that a site has not found in this run are to be believed gone. */
  believes(site: Site, missing: number): boolean {
    if (missing < ALIKE) return Boolean(site.isUp || (site.hasAnswered && site.standIn === undefined));
    return site.isUp === true && missing <= site.pages / 2;
  }

  /** A site may also go down in the middle of a run. */
  private goesDown(site: Site, { lease, visit }: Result): boolean {
    const { content, final_url: finalUrl } = visit!;
    if (finalUrl !== lease.note.final_url || (lease.note.tries ?? 0) >= MAX_RUNS) return false;
    const count = site.streak && site.streak.content === content ? site.streak.count + 1 : 1;
    site.streak = { content, count };
    return count >= ALIKE;
  }

  private refused({ lease, reservation }: Result): Result {
    const error = failure('unavailable', 'the site gives a stand-in for its pages, as if it were down');
    const result = { lease, reservation, visit: { url: lease.record.url, error } };
    this.judged.add(result);
    return result;
  }
}
