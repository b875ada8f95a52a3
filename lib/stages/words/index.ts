/** Word lists from pages and documents. */
import { Page } from '../../page/page.ts';
import type { InputContext } from '../../records/read/input.ts';
import type { JsonRecord, PageRecord } from '../../records/types.ts';
import { CountTable, entriesOf } from '../../text/count-table.ts';
import { WordCounter, wordsOf } from '../../text/words.ts';
import { forEachInOrder } from '../../base/in-order.ts';
import { TaskPool } from '../../threads/pool.ts';
import { bytesIn, readPageBatches } from '../../page/read.ts';
import { countPage, wordsTask } from './task.ts';

export interface WordCount extends JsonRecord {
  word: string;
  count: number;
}

export interface WordOptions {
  sort?: 'word' | 'count';
  minLength?: number;
  minCount?: number;
  /** Also words that have no letter. */
  numbers?: boolean;
  stopWords?: readonly string[];
}

/** The word list of some records, counted on this thread. */
export async function words(
  records: Iterable<PageRecord> | AsyncIterable<PageRecord>,
  options: WordOptions = {},
): Promise<WordCount[]> {
  const counter = new WordCounter();
  for await (const record of records) countPage(counter, new Page(record));
  return [...wordList(counter.counts(), options)].flat();
}

/** Counts the words in files, on every core. After a signal, it gives those that it has read. */
export async function countWordsInFiles(
  paths: readonly string[],
  context: InputContext,
): Promise<{ table: CountTable; pdfs: number }> {
  const pool = await TaskPool.create('words', wordsTask, undefined);
  const total = { table: new CountTable(), pdfs: 0 };
  try {
    await forEachInOrder(
      readPageBatches(paths, context),
      () => pool.capacity,
      (batch) => pool.run(batch, bytesIn(batch)),
      ({ badInputs, pdfs }) => {
        for (const message of badInputs) context.onBadInput(message);
        total.pdfs += pdfs;
      },
    );
    for (const { counts } of await pool.runEverywhere('finish')) {
      for (const [word, count] of entriesOf(counts!)) total.table.add(word, count);
    }
    return total;
  } finally {
    pool.close();
  }
}

/** The words that the options ask for, sorted, in batches. */
export function* wordList(table: CountTable, options: WordOptions): Generator<WordCount[]> {
  const { sort = 'word', minLength = 1, minCount = 1, numbers = false, stopWords = [] } = options;
  const stopped = new Set(stopWords.flatMap(wordsOf));
  let batch: WordCount[] = [];
  for (const [word, count] of table.sorted(sort === 'count')) {
    if (count < minCount || stopped.has(word) || !(numbers || /\p{L}/u.test(word))) continue;
    if (minLength > 1 && [...word].length < minLength) continue;
    if (batch.push({ word, count }) < 4096) continue;
    yield batch;
    batch = [];
  }
  yield batch;
}
