/**
 * Holds a listing to the totals that its service announces. A list may grow or shrink a little while it is read, but
 * a search that times out also reports a smaller total, and that must not pass for the end.
 */
import type { Step } from './walk.ts';

/** The least total that is believed, and the latest. */
export type Totals = [least: number, latest: number];

/** Further apart than ordinary edits to a list, or the error of an estimate, explain. */
function isFarBelow(count: number, total: number): boolean {
  return total - count > Math.max(2, total / 10);
}

/** Some APIs count the results that are left, which tells nothing new. */
function totalOf({ total, place, results }: Step, [least]: Totals): number | undefined {
  const left = least - place.received;
  const isWhatIsLeft = results.length > 0 && (total === left || total === left - results.length);
  return isWhatIsLeft ? undefined : total;
}

/** Why a page cannot be believed, if it cannot. */
export function doubtAbout(step: Step, totals: Totals | undefined): string | undefined {
  if (!totals || step.isTotalRough || !isFarBelow(totalOf(step, totals) ?? Infinity, totals[1]))
    return undefined;
  return `the service's count fell from ${totals[1]} to ${step.total}, which is taken for a partial answer (if the list has really shrunk, start over)`;
}

/** A lower total counts once two answers in a row have given one. */
export function withTotalOf(step: Step, totals: Totals | undefined): Totals | undefined {
  const total = totals ? totalOf(step, totals) : step.total;
  if (total === undefined) return totals;
  // After a leap, it is the earlier answers that were partial.
  if (!totals || isFarBelow(totals[1], total)) return [total, total];
  const [least, latest] = totals;
  return isFarBelow(total, latest) ? totals : [Math.min(least, Math.max(latest, total)), total];
}

export function isShort(written: number, [least]: Totals, { isTotalRough }: Step): boolean {
  return isTotalRough ? isFarBelow(written, least) : written < least;
}
