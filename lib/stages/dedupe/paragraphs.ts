/** `--paragraphs`: the memory that takes out of each text the paragraphs that earlier documents had. */
import { paragraphsOf, withoutParagraphs } from '../../html/blocks/drop-lines.ts';
import { parseRecord } from '../../records/exact-json.ts';
import { withFields } from '../../records/fields.ts';
import { FingerprintSet } from '../../text/fingerprint-set.ts';
import { FINGERPRINT_LENGTH, fingerprintText } from '../../text/fingerprint.ts';
import type { Fingerprints } from './fingerprints.ts';
import type { Lines } from './input.ts';
import { KEYED, KEYLESS, type Comparison } from './keys.ts';
import type { Prints, Verdicts } from './seen.ts';

/** A paragraph of fewer words may be a heading or an answer, which texts have in common without being copies. */
const SHORT_WORDS = 8;
/** With `near`, a paragraph with fewer samples than this must be equal. */
const MIN_SAMPLES = 4;

type Batch = Lines & Fingerprints;

export class ParagraphMemory {
  private readonly set = new FingerprintSet();
  /** What the last batch has added. */
  private added: { prints: number[]; pageKeys: string[] } = { prints: [], pageKeys: [] };

  constructor(private readonly options: Comparison & { mark?: boolean }) {}

  learn({ prints }: Prints): void {
    for (let at = 0; at < prints.length; at += FINGERPRINT_LENGTH) this.set.add(prints, at);
  }

  learnDone(batch: Batch): void {
    this.judge(batch);
  }

  /** Gives the batch's lines anew, each without its repeated paragraphs. One that has nothing else is a duplicate. */
  judge(batch: Batch): Verdicts & Pick<Batch, 'block' | 'ends'> {
    const { kinds, block, paragraphs, pageKeys } = batch;
    const isFirst = kinds.map((kind) => Number(kind === KEYLESS));
    const ends = new Int32Array(kinds.length);
    const lines: Buffer[] = [];
    const cursor = { at: 0 };
    this.added = { prints: [], pageKeys: [] };
    for (let line = 0; line < kinds.length; line++) {
      let bytes = block.bytes.subarray(batch.ends[line - 1] ?? 0, batch.ends[line]);
      if (kinds[line] === KEYED) {
        const { isDropped, isLeft } = this.judgeText(
          paragraphs,
          cursor,
          pageKeys[line],
          batch.listings.has(line),
        );
        isFirst[line] = Number(isLeft);
        if (this.options.mark || (isLeft && isDropped.includes(true)))
          bytes = this.rewritten(bytes, isDropped);
      }
      lines.push(bytes);
      ends[line] = (ends[line - 1] ?? 0) + bytes.length;
    }
    return { isFirst, matches: [], block: { ...block, bytes: Buffer.concat(lines) }, ends };
  }

  select(): Prints {
    return { ...this.added, prints: Int32Array.from(this.added.prints), labels: [] };
  }

  private judgeText(
    numbers: Int32Array,
    cursor: { at: number },
    pageKey: string | undefined,
    isListing: boolean,
  ): { isDropped: boolean[]; isLeft: boolean } {
    const { near } = this.options;
    // A loop may bring a page again, and must not take its paragraphs for another's. So each is also kept with its page.
    const owner = new Int32Array(FINGERPRINT_LENGTH);
    if (pageKey) fingerprintText(pageKey, owner, 0);
    const owned = (at: number): Int32Array => owner.map((part, index) => part ^ numbers[at + index]!);
    const paragraphs = Array.from({ length: numbers[cursor.at++]! }, () => {
      const [words, count, first] = [numbers[cursor.at]!, numbers[cursor.at + 1]!, cursor.at + 2];
      cursor.at = first + count * FINGERPRINT_LENGTH;
      let samplesSeen = 0;
      for (let at = first + FINGERPRINT_LENGTH; at < cursor.at; at += FINGERPRINT_LENGTH)
        samplesSeen += Number(this.set.has(numbers, at));
      const isSeen =
        this.set.has(numbers, first) || (count > MIN_SAMPLES && samplesSeen >= near! * (count - 1));
      return {
        words,
        first,
        end: cursor.at,
        isRepeat: isSeen && !(pageKey && this.set.has(owned(first), 0)),
      };
    });
    // Only now, so that a text may repeat itself.
    for (const { first, end, isRepeat } of paragraphs) {
      if (isRepeat || isListing) continue;
      for (let at = first; at < end; at += FINGERPRINT_LENGTH) this.remember(numbers, at, pageKey);
      if (pageKey) this.remember(owned(first), 0, pageKey);
    }
    const isDropped = droppedOf(paragraphs);
    const hasWords = paragraphs.filter(({ words }) => words > 0);
    return { isDropped, isLeft: hasWords.length === 0 || hasWords.some(({ isRepeat }) => !isRepeat) };
  }

  private remember(prints: Int32Array, at: number, pageKey?: string): void {
    if (!this.set.add(prints, at)) return;
    this.added.prints.push(prints[at]!, prints[at + 1]!, prints[at + 2]!);
    if (pageKey) this.added.pageKeys.push(pageKey);
  }

  private rewritten(line: Buffer, isDropped: boolean[]): Buffer {
    const [record, field] = [parseRecord(line.toString().trim()), this.options.by[0]!];
    const repeated = (): string[] =>
      paragraphsOf(record[field] as string).filter((text, index) => isDropped[index] && text.trim());
    const changed = this.options.mark
      ? withFields(record, { duplicate_paragraphs: repeated() })
      : withoutParagraphs(record, isDropped, field);
    return Buffer.from(`${JSON.stringify(changed)}\n`);
  }
}

/** A run of short repeats stays if new paragraphs stand on both sides of it. An empty line goes with the one before. */
function droppedOf(paragraphs: { words: number; isRepeat: boolean }[]): boolean[] {
  const isDropped = paragraphs.map(({ isRepeat }) => isRepeat);
  let lastNew: number | undefined;
  for (const [index, { words, isRepeat }] of paragraphs.entries()) {
    if (words === 0) isDropped[index] = isDropped[index - 1] ?? false;
    else if (isRepeat) lastNew = words < SHORT_WORDS ? lastNew : undefined;
    else {
      if (lastNew !== undefined) isDropped.fill(false, lastNew, index);
      lastNew = index;
    }
  }
  return isDropped;
}
