/** Word lists from pages and documents. */
import { quote } from '../../base/errors.ts';
import type { Page } from '../../page/page.ts';
import { isFailure } from '../../records/types.ts';
import { CountTable, entriesOf, type PackedCounts } from '../../text/count-table.ts';
import { WordCounter, wordsOf } from '../../text/words.ts';
import type { Stage, Step } from '../stage.ts';

export type WordCount = { word: string; count: number };

export interface WordOptions {
  sort?: 'word' | 'count';
  minLength?: number;
  minCount?: number;
  /** Also words that have no letter. */
  numbers?: boolean;
  stopWords?: readonly string[];
}

interface WordTally {
  counts: PackedCounts;
  /** How many PDFs were passed over. */
  pdfs: number;
}

const BATCH_SIZE = 4096;

export default {
  name: 'words',
  create(options, { onBadInput }) {
    let counter = new WordCounter();
    let pdfs = 0;

    function countPage(page: Page): void {
      const { word, count, text, body } = page.record;
      if (page.kind === 'html') counter.addText(page.scanWithText().text);
      else if (page.kind === 'text') counter.addText(body!);
      else if (typeof text === 'string') counter.addText(text);
      else if (page.kind === 'pdf') pdfs++;
      else if (typeof word !== 'string' || count === undefined) return;
      else if (Number.isFinite(count)) counter.addWord(word, count as number);
      else onBadInput(`the count of ${quote(word)} is not a number`);
    }

    const isCounted = ({ record }: Page): boolean => !isFailure(record) && record.skip !== true;
    const step: Step<WordTally> = () => [];
    step.prepare = (page) => isCounted(page) && page.kind === 'html' && page.scanWithText();
    step.count = (page) => isCounted(page) && countPage(page);
    step.tally = () => {
      const { size, units, ends, counts } = counter.counts();
      const tally = { counts: { size, units, ends, counts }, pdfs };
      [counter, pdfs] = [new WordCounter(), 0];
      return tally;
    };
    step.absorb = (tally) => {
      for (const [word, count] of entriesOf(tally.counts)) counter.addWord(word, count);
      pdfs += tally.pdfs;
    };
    step.finish = ({ warn }) => {
      if (pdfs > 0) warn(`${pdfs} PDF not counted; put extract before words`);
      return wordList(counter.counts(), options);
    };
    return step;
  },
} satisfies Stage<WordOptions, WordTally>;

/** The words that the options ask for, sorted, in batches. */
function* wordList(table: CountTable, options: WordOptions): Generator<WordCount[]> {
  const { sort = 'word', minLength = 1, minCount = 1, numbers = false, stopWords = [] } = options;
  const stopped = new Set(stopWords.flatMap(wordsOf));
  let batch: WordCount[] = [];
  for (const [word, count] of table.sorted(sort === 'count')) {
    if (count < minCount || stopped.has(word) || !(numbers || /\p{L}/u.test(word))) continue;
    if (minLength > 1 && [...word].length < minLength) continue;
    if (batch.push({ word, count }) < BATCH_SIZE) continue;
    yield batch;
    batch = [];
  }
  yield batch;
}
