import { quote, UsageError } from '../base/errors.ts';
import { CORPUS_FORMS, runCorpus } from '../run/corpus.ts';
import { writeParquet } from '../stages/corpus/parquet.ts';
import type { FormOptions } from '../stages/corpus/stage.ts';
import { openWriter } from '../stages/corpus/writers.ts';
import { batchesOf, call, type CallOptions, type Stream } from './calls.ts';
import { pageBatchesOf } from './filters.ts';

export interface CorpusOptions extends Omit<FormOptions, 'as'>, CallOptions {
  /** `text` unless set. */
  as?: (typeof CORPUS_FORMS)[number];
}

/** Resolves when the corpus is whole. */
export async function toCorpus(
  records: Stream<object>,
  path: string,
  options: CorpusOptions = {},
): Promise<void> {
  const { as = 'text', fields } = options;
  if (!CORPUS_FORMS.includes(as)) throw new UsageError(`unknown form ${quote(as)}`);
  await call(records, options, async function* (context) {
    if (as === 'parquet') {
      const batches = batchesOf(records, 'url', (record) => record);
      await writeParquet(batches, path, { fields, signal: context.signal });
    } else {
      using writer = await openWriter(as, path);
      await runCorpus(pageBatchesOf(records, context), { ...options, as }, writer, context);
    }
    yield* [];
  }).next();
}
