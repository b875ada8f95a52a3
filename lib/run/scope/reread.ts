/** Has pages fetched again where nothing less will do for a wider scope. */
import { noteOf } from '../../frontier/entry.ts';
import type { FrontierStore, Note, Row, State } from '../../frontier/store.ts';
import { parseOwn } from '../../records/exact-json.ts';
import type { UrlRecord } from '../../records/types.ts';
import { createOnly } from '../../stages/extract/only.ts';
import { expressionsOf, wantsMore, type OnlyScope } from './settings.ts';

export type RowTest = (row: Row, note: Note) => boolean;

/** A page whose revisit is under way or has failed still has its validators, which would get no body. */
const VISITED: State[] = ['done', 'todo', 'skipped', 'retryable'];

const urlOf = (row: Row, note: Note): string => note.final_url ?? parseOwn<UrlRecord>(row.record).url;

/** Makes these pages todo, and returns their number. */
export async function reread(store: FrontierStore, isWanted: RowTest, states = VISITED): Promise<number> {
  let count = 0;
  for await (const rows of store.list(states)) {
    const wanted = rows.flatMap((row) => {
      const note = noteOf(row);
      return isWanted(row, note) ? { id: row.id, note: JSON.stringify({ ...note, reread: true }) } : [];
    });
    if (wanted.length > 0) await store.skipped.reopen(wanted);
    count += wanted.length;
  }
  return count;
}

/** The next visit of each written page brings its body, by which it can be judged anew. */
export async function judgeAnew(store: FrontierStore): Promise<void> {
  for await (const rows of store.list(VISITED)) {
    const amended = rows.flatMap((row) => {
      const note = noteOf(row);
      return note.digest ? { ...row, note: JSON.stringify({ ...note, reread: true }) } : [];
    });
    if (amended.length > 0) await store.commit({ ledger: { amended } });
  }
}

/** Whether a page that was written may be unwanted now. */
export function wantsFewer(now: OnlyScope, before: OnlyScope): boolean {
  return nowWanted(before, now) !== undefined;
}

/** A page that was read without a note of the links that were left out. */
export const isUnnoted: RowTest = (row, note) =>
  !note.noted && (row.state === 'done' || note.digest !== undefined) && !/\.pdf$/i.test(urlOf(row, note));

/** The pages that were not written and may be wanted now. Undefined if there can be none. */
export function nowWanted(now: OnlyScope, before: OnlyScope): RowTest | undefined {
  const isLifted: Record<string, boolean> = {
    'only-url': wantsMore(now.onlyUrl, before.onlyUrl),
    'only-content': before.onlyContent && !now.onlyContent,
    'only-lang': wantsMore(now.onlyLang, before.onlyLang),
  };
  if (!Object.values(isLifted).includes(true)) return undefined;
  const only = createOnly({ onlyUrl: expressionsOf(now.onlyUrl) });
  return (row, note) => {
    if (note.skip === undefined || isLifted[note.skip] !== true) return false;
    return only.byUrl(urlOf(row, note)) === undefined;
  };
}
