/** What a run has come to so far. */
import { leavesWork } from '../records/failures.ts';
import type { Settled } from './outcomes.ts';

export interface Tally {
  done: number;
  written: number;
  queued: number;
  dropped: number;
  /** By code. */
  failures: Map<string, number>;
  /** The first URL that was refused as a trap, and why. */
  trap?: string;
  /** How many URLs were newly found to lead to each page for the time being. */
  detours: Map<string, number>;
  /** What a revisit has found. A first run has none. */
  news?: { new: number; changed: number; gone: number; upgraded: number };
  /** Pages that were not found on a site that seems to be down. */
  doubted?: number;
  /** A site refused us or fell over, and a later run has something to try. */
  hasWorkLeft: boolean;
}

const MAX_DETOURS = 1000;
/** So many URLs that lead to one page look like a maintenance or login page. */
const NOTABLE_DETOURS = 3;

export function emptyTally(): Tally {
  return {
    done: 0,
    written: 0,
    queued: 0,
    dropped: 0,
    failures: new Map(),
    detours: new Map(),
    hasWorkLeft: false,
  };
}

export function count(tally: Tally, { lease, visit, state, isWritten }: Settled): void {
  const error = visit?.error;
  if (state !== 'todo') tally.queued--;
  if (state === 'done') tally.done++;
  if (state === 'dropped') tally.dropped++;
  if (isWritten) tally.written++;
  const detour = visit?.isTemporary && !error && !lease.note.redirects && visit.final_url;
  if (detour && (tally.detours.has(detour) || tally.detours.size < MAX_DETOURS))
    tally.detours.set(detour, (tally.detours.get(detour) ?? 0) + 1);
  if (!error || error.code === 'capped') return;
  tally.failures.set(error.code, (tally.failures.get(error.code) ?? 0) + 1);
  if (state !== 'failed' && leavesWork(error)) tally.hasWorkLeft = true;
}

/** What the user should hear at the end, beside the count of failures. */
export function warningsOf({ dropped, trap, detours, news, doubted }: Tally): string[] {
  const [page, count = 0] = [...detours].sort((a, b) => b[1] - a[1])[0] ?? [];
  return [
    count >= NOTABLE_DETOURS &&
      `${count} URLs were redirected to ${page} for the time being; a later run asks for them again`,
    dropped > 0 && `${dropped} dropped by the pipeline, with their links; frontier retry brings them back`,
    trap && `left a trap at ${trap}; --trap-depth 0 follows it`,
    doubted &&
      `kept ${doubted} that ${doubted === 1 ? 'is' : 'are'} missing, since the site may be down; the next run asks again`,
    news?.upgraded &&
      `${news.upgraded} written anew in the place of what release 0.1.0 wrote, changed or not`,
    news && `${news.new} new, ${news.changed} changed, ${news.gone} gone`,
  ].filter((line): line is string => Boolean(line));
}
