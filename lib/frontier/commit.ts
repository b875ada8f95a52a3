/** Writes a batch of pages, then marks them done and queues their links in one transaction. */
import type { Reservation } from '../http/memory.ts';
import { wasUntried } from '../records/failures.ts';
import { hostOf } from '../url/key.ts';
import type { Destination } from './destination.ts';
import { entryOf, keyOf, type Lease } from './entry.ts';
import {
  isFinished,
  Overtaken,
  type Entry,
  type FrontierStore,
  type Note,
  type State,
  type Update,
} from './store.ts';
import type { Visit } from './visit.ts';

/** A URL that has failed in this many runs is given up, until `frontier retry`. */
export const MAX_RUNS = 5;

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

interface Settlement {
  settled: Settled[];
  added: number;
}

export async function settle(
  store: FrontierStore,
  destination: Destination,
  results: readonly Result[],
): Promise<Settlement> {
  // Each new try finds at least one more page finished, so this ends.
  for (;;) {
    try {
      return await trySettle(store, destination, results);
    } catch (error) {
      if (!(error instanceof Overtaken)) throw error;
      destination.retract!();
    }
  }
}

async function trySettle(
  store: FrontierStore,
  destination: Destination,
  results: readonly Result[],
): Promise<Settlement> {
  const pageKeys = results.map(({ lease, visit }) =>
    visit?.final_url && !visit.error ? keyOf(visit.final_url, lease.record.layer) : lease.key,
  );
  const keys = [...new Set([...pageKeys, ...results.map(({ lease }) => lease.key)])];
  const finished = (await store.find(keys)).filter(isFinished);
  /** For each page that is done, the row under which it was written. */
  const owners = new Map(finished.map(({ key, id, sameAs }) => [key, sameAs ?? id]));
  const unowned = keys.filter((key) => !owners.has(key));
  const entries: Entry[] = [];
  const updates: Update[] = [];
  let lines = '';

  const settled = results.map(({ lease, visit }, index): Settled => {
    if (!visit || visit.error || visit.isDropped) {
      const update = unfinished(lease, visit);
      updates.push(update);
      return { lease, visit, state: update.state, isWritten: false };
    }
    for (const entry of visit.entries ?? []) entries.push(entry);
    // A URL is handed out twice if its first holder is wrongly taken for dead.
    if (owners.get(lease.key) === lease.id) return { lease, visit, state: 'done', isWritten: false };
    const pageKey = pageKeys[index]!;
    const owner = owners.get(pageKey) ?? lease.id;
    if (owner !== lease.id) {
      if (pageKey !== lease.key) lines += visit.aliasLine ?? '';
      updates.push(change(lease.key, 'alias', { final_url: visit.final_url }, owner));
      return { lease, visit, state: 'alias', isWritten: false };
    }

    owners.set(pageKey, lease.id);
    if (!owners.has(lease.key)) owners.set(lease.key, lease.id);
    const { digest = lease.note.digest, final_url } = visit;
    const isWritten = visit.line !== undefined && digest !== lease.note.digest;
    if (isWritten) lines += visit.line;
    const validators = visit.status === 304 ? lease.note.validators : visit.validators;
    updates.push(change(lease.key, 'done', { final_url, validators, digest }));
    if (pageKey !== lease.key) {
      entries.push(entryOf({ ...lease.record, url: final_url!, revisit: undefined }));
      updates.push(change(pageKey, 'alias', {}, lease.id));
    }
    return { lease, visit, state: 'done', isWritten };
  });

  const setting = lines === '' ? undefined : await destination.write(lines);
  // Lines that cannot be taken back stand, even if another process has written the same page meanwhile.
  const changes = { entries, updates, setting, unfinished: setting && destination.retract && unowned };
  return { settled, added: await store.commit(changes) };
}

function unfinished({ key, host, note }: Lease, visit: Visit | undefined): Update {
  if (visit?.isDropped) return change(key, 'dropped', note);
  if (!visit?.error) return change(key, 'todo', note);
  const { error, status, final_url: failedAt, retry_at: retryAt } = visit;
  // Where only the host at the end of a redirect is stopped, the URL's own host must be able to go on.
  const isHeldElsewhere = error.code !== 'capped' && failedAt !== undefined && hostOf(failedAt) !== host;
  if (wasUntried(error) && !isHeldElsewhere) return change(key, 'todo', note);
  const tries = (note.tries ?? 0) + (wasUntried(error) || error.code === 'not_cached' ? 0 : 1);
  const update = change(key, error.retryable && tries < MAX_RUNS ? 'retryable' : 'failed', {
    ...note,
    error,
    status,
    tries,
  });
  return { ...update, time: Date.parse(retryAt ?? '') || update.time };
}

function change(key: string, state: State, note: Note, sameAs: number | null = null): Update {
  return { key, state, sameAs, note: JSON.stringify(note), time: Date.now() };
}
