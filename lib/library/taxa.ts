import { quote, UsageError } from '../base/errors.ts';
import type { JsonRecord } from '../records/types.ts';
import { joinPages } from '../stages/taxa/join.ts';
import { checkLayerRecord, PageIndex } from '../stages/taxa/page-index.ts';
import { rankOfWord } from '../stages/taxa/ranks.ts';
import { TaxonTable, type TableOptions } from '../stages/taxa/table.ts';
import { batchesOf, call, type CallOptions, type Stream } from './calls.ts';

export interface TaxaOptions extends TableOptions, CallOptions {}

/** Reads every page before it gives a row. */
export function taxaJoin(pages: Stream<object>, options: TaxaOptions = {}): AsyncGenerator<JsonRecord> {
  return call(pages, options, async function* () {
    const ranks = options.ranks?.map((word) => {
      const rank = rankOfWord(word);
      if (!rank) throw new UsageError(`unknown rank ${quote(word)}`);
      return rank;
    });
    const index = new PageIndex();
    for await (const batch of batchesOf(pages, 'url', checkLayerRecord))
      for (const page of batch) index.add(page);
    for (const row of new TaxonTable(joinPages(index, { ranks }), { ...options, ranks }).rows()) yield [row];
  });
}
