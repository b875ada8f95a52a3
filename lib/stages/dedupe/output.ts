/** What is written of a batch of judged lines. */
import type { JsonRecord } from '../../records/types.ts';
import { parseRecord } from '../../records/exact-json.ts';
import { withFields } from '../../records/fields.ts';
import type { Lines } from './input.ts';
import { comparisonKey, IGNORED, urlsOfLabel } from './keys.ts';
import type { Verdicts } from './seen.ts';
import type { Fingerprints } from './fingerprints.ts';

export type Judged = Lines & Fingerprints & Verdicts;

export interface Marking {
  by: readonly string[];
  /** Keep duplicates, and say of each record whether it is one. */
  mark?: boolean;
  /** Keep duplicates with `skip`, so that the loop still follows their links. */
  isInLoop?: boolean;
  showKey?: boolean;
}

/** The first of each, as they came. */
export function firstLines({ block, table, ends, isFirst }: Judged): Uint8Array | string {
  if (table) return table.rows.filter((_, line) => isFirst[line]).join('');
  // The block is not needed again, so the lines move up within it.
  const { bytes } = block;
  let length = 0;
  for (let line = 0; line < isFirst.length; line++) {
    if (isFirst[line] === 0) continue;
    const start = line > 0 ? ends[line - 1]! : 0;
    while (line + 1 < isFirst.length && isFirst[line + 1] === 1) line++;
    if (start > length) bytes.copyWithin(length, start, ends[line]);
    length += ends[line]! - start;
  }
  return bytes.subarray(0, length);
}

function isSamePage(one?: string | null, other?: string | null): boolean {
  return Boolean(one && other) && urlsOfLabel(one!).some((url) => urlsOfLabel(other!).includes(url));
}

/** The same as records, in which a bare line fills the field that is compared. */
export function recordsOf(judged: Judged, { by, mark, isInLoop, showKey }: Marking): JsonRecord[] {
  const { block, kinds, ends, isFirst, matches, labels } = judged;
  const records: JsonRecord[] = [];
  for (let line = 0; line < kinds.length; line++) {
    const match = matches[line];
    const isDuplicate = !isFirst[line] && !(isInLoop && isSamePage(match?.label, labels[line]));
    if (kinds[line] === IGNORED || (isDuplicate && !mark && !isInLoop)) continue;
    const text = block.bytes.toString('utf8', ends[line - 1] ?? 0, ends[line]).trim();
    const record = by.length > 0 && text[0] === '{' ? parseRecord(text) : { [by[0] ?? 'line']: text };
    const added: JsonRecord = {};
    if (showKey) added.key = by.length > 0 ? comparisonKey(record, by) : text;
    if (mark) added.duplicate = isDuplicate;
    else if (isDuplicate) added.skip = true;
    if (mark && isDuplicate && match) {
      Object.assign(added, {
        duplicate_of: match.label && urlsOfLabel(match.label)[0],
        similarity: Number(match.similarity.toFixed(2)),
      });
    }
    records.push(withFields(record, added));
  }
  return records;
}
