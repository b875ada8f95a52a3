import { pull } from '../base/pull.ts';
import type { JsonRecord } from '../records/types.ts';
import { joinTaxa } from '../stages/taxa/index.ts';
import { checkLayerRecord } from '../stages/taxa/page-index.ts';
import type { TableOptions } from '../stages/taxa/table.ts';
import { batchesOf, call, type CallOptions, type Stream } from './calls.ts';
import { asWritten } from './filters.ts';

export interface TaxaOptions extends TableOptions, CallOptions {}

/** Reads every page before it gives a row. */
export function taxaJoin(pages: Stream<object>, options: TaxaOptions = {}): AsyncGenerator<JsonRecord> {
  return call(pages, options, ({ warn }) =>
    pull<object[]>((write) =>
      joinTaxa(
        batchesOf(pages, 'url', checkLayerRecord),
        options,
        (table) => write(asWritten([...table.rows()], options)),
        warn,
      ),
    ),
  );
}
