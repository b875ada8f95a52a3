/** `to-corpus` in a form that has a text for each document: the stage on every core, and the files on this thread. */
import type { PageBatch } from '../page/read.ts';
import corpus, { type CorpusItem, type FormOptions } from '../stages/corpus/stage.ts';
import type { CorpusWriter } from '../stages/corpus/writers.ts';
import { using } from '../stages/stage.ts';
import { runFilter, type FilterContext } from './filter.ts';

export const CORPUS_FORMS = ['text', 'markdown', 'tei', 'vertical', 'parquet'] as const;

/** Resolves to the number of documents. */
export async function runCorpus(
  batches: AsyncIterable<PageBatch>,
  options: FormOptions,
  writer: CorpusWriter,
  context: Omit<FilterContext, 'output'> & { signal: AbortSignal },
): Promise<number> {
  let documents = 0;
  async function write(items: object[]): Promise<void> {
    documents += items.length;
    await writer.write(items as CorpusItem[]);
  }
  const output = { encoding: { format: 'ndjson', mainField: 'name' }, write } as const;
  await runFilter(batches, [using(corpus, options)], { ...context, output });
  context.signal.throwIfAborted();
  await writer.finish(documents, context.warn);
  return documents;
}
