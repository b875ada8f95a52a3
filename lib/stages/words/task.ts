import { quote } from '../../base/errors.ts';
import type { Page } from '../../page/page.ts';
import { isFailure } from '../../records/types.ts';
import type { PackedCounts } from '../../text/count-table.ts';
import { WordCounter } from '../../text/words.ts';
import type { Task } from '../../threads/pool.ts';
import { pagesOf, type PageBatch } from '../../page/read.ts';

export interface WordsResult {
  badInputs: string[];
  /** How many PDFs were passed over. */
  pdfs: number;
  counts?: PackedCounts;
}

/** Adds the words of a page or document, or a count from an earlier run. Returns false for a PDF. */
export function countPage(counter: WordCounter, page: Page): boolean {
  const { record } = page;
  if (isFailure(record) || record.skip === true) return true;
  const { word, count, text } = record;
  if (page.kind === 'html') counter.addText(page.scanWithText().text);
  else if (page.kind === 'text') counter.addText(record.body!);
  else if (typeof text === 'string') counter.addText(text);
  else if (typeof word === 'string' && typeof count === 'number') counter.addWord(word, count);
  else return page.kind !== 'pdf';
  return true;
}

/** Each thread keeps its own counts, until the job `finish` asks for them. */
export function wordsTask(): Promise<Task<PageBatch | 'finish', WordsResult>> {
  const counter = new WordCounter();
  return Promise.resolve((job) => {
    const result: WordsResult = { badInputs: [], pdfs: 0 };
    if (job === 'finish') {
      const { size, units, ends, counts } = counter.counts();
      return Promise.resolve({ ...result, counts: { size, units, ends, counts } });
    }
    for (const page of pagesOf(job, (message) => result.badInputs.push(message))) {
      const { word, count } = page.record;
      if (typeof word === 'string' && count !== undefined && typeof count !== 'number')
        result.badInputs.push(`the count of ${quote(word)} is not a number`);
      else if (!countPage(counter, page)) result.pdfs++;
    }
    return Promise.resolve(result);
  });
}
