/** `extract` as a filter, with the one part of it that needs all pages: keeping the best copy of each. */
import { UsageError } from '../base/errors.ts';
import type { PageBatch } from '../page/read.ts';
import { givesRows } from '../records/rows.ts';
import type { DocumentRecord } from '../records/types.ts';
import { wantedFields } from '../records/write/encode.ts';
import extract, { type ExtractOptions } from '../stages/extract/stage.ts';
import { using } from '../stages/stage.ts';
import { runFilter, type FilterContext, type FilterOutput } from './filter.ts';

export interface BestCopyOptions {
  /** Of the documents that share a value of this field, give one: HTML with substantial text, else the PDF. */
  preferHtml?: string;
  substantial?: number;
}

export async function runExtract(
  batches: AsyncIterable<PageBatch>,
  options: ExtractOptions & BestCopyOptions,
  context: FilterContext,
): Promise<void> {
  const { preferHtml: field } = options;
  const chain = [using(extract, options)];
  if (field === undefined) return runFilter(batches, chain, context);
  if (context.isInLoop)
    throw new UsageError('--prefer-html needs all of its input, so it cannot run inside a loop');
  if (options.select?.length || givesRows(options) || options.spec) {
    throw new UsageError('--prefer-html compares texts, so it cannot be used with selectors');
  }
  const { output } = context;
  const copies = new (await import('../stages/extract/best-copy.ts')).BestCopies(field, options.substantial);
  const wanted = wantedFields(output.encoding);
  const chooser: FilterOutput = {
    encoding: { format: 'ndjson', mainField: 'text', fields: wanted && [...wanted, field, 'text'] },
    write: (records) => output.write(records.filter((record) => copies.admit(record as DocumentRecord))),
  };
  try {
    await runFilter(batches, chain, { ...context, output: chooser });
  } finally {
    for (const record of copies.rest()) await output.write([record]);
  }
}
