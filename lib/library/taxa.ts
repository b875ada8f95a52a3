import { pull } from '../base/pull.ts';
import type { JsonRecord } from '../records/types.ts';
import { namesOf } from '../records/order.ts';
import { darwinCoreArchive } from '../stages/taxa/archive.ts';
import { DarwinCoreTable } from '../stages/taxa/darwin-core.ts';
import { newickPieces, treeLines } from '../stages/taxa/formats.ts';
import { joinTaxa } from '../stages/taxa/index.ts';
import { matchList } from '../stages/taxa/match.ts';
import { NAME_COLUMNS, type NameList } from '../stages/taxa/name-list.ts';
import { checkLayerRecord } from '../stages/taxa/page-index.ts';
import type { TableOptions, TaxonTable } from '../stages/taxa/table.ts';
import { checkTextRecord, pagesOfTexts } from '../stages/taxa/text.ts';
import { batchesOf, call, type CallOptions, type Items } from './calls.ts';
import { asWritten } from './filters.ts';

interface ChecklistOptions extends TableOptions, CallOptions {
  /** Read the names in documents' `text`, or in strings, in place of a spec's rows. */
  text?: boolean;
}

export interface TaxaOptions extends ChecklistOptions {
  /** Give the rows of a Darwin Core taxon table. */
  format?: 'dwc';
  /** Give these names or records instead, each with its lineage. */
  match?: Items<object>;
  /** The field of `match` that holds the names. */
  column?: string;
}

export interface TaxaFileOptions extends Omit<ChecklistOptions, 'fields'> {
  format: 'tree' | 'newick' | 'dwca';
}

/** Reads every page before it gives a row. */
export function taxaJoin(pages: Items<object>, options: TaxaOptions = {}): AsyncGenerator<JsonRecord> {
  const { format, match, column } = options;
  if (format !== undefined && (format !== 'dwc' || match))
    throw new TypeError(
      match ? 'match takes no format' : 'taxaJoin gives rows; use taxaFile for this format',
    );
  return fromChecklist(pages, options, async (table, warn) => {
    if (!match) return asWritten([...(format ? new DarwinCoreTable(table.root) : table).rows()], options);
    const { records, warning } = matchList(await nameListOf(match, column), table);
    if (warning) warn(warning);
    return asWritten(records, options);
  });
}

/** The bytes that `taxa-join --format` writes. */
export async function taxaFile(pages: Items<object>, options: TaxaFileOptions): Promise<Buffer> {
  const { format, names } = options;
  if (!['tree', 'newick', 'dwca'].includes(format))
    throw new TypeError('format must be tree, newick or dwca');
  const files = fromChecklist<{ bytes: Buffer }>(pages, options, async ({ root }) => {
    if (format === 'dwca')
      return [{ bytes: Buffer.from(await darwinCoreArchive(new DarwinCoreTable(root))) }];
    return [
      { bytes: Buffer.from([...(format === 'tree' ? treeLines : newickPieces)(root, names)].join('')) },
    ];
  });
  return (await Array.fromAsync(files))[0]!.bytes;
}

function fromChecklist<Item extends object>(
  input: Items<object>,
  options: ChecklistOptions,
  itemsOf: (table: TaxonTable, warn: (message: string) => void) => Promise<object[]>,
): AsyncGenerator<Item> {
  return call(input, options, ({ warn }) => {
    const pages = options.text
      ? pagesOfTexts(batchesOf(input, 'text', checkTextRecord), warn)
      : batchesOf(input, 'url', checkLayerRecord);
    return pull<object[]>((write) =>
      joinTaxa(pages, options, async (table) => write(await itemsOf(table, warn)), warn),
    );
  });
}

async function nameListOf(names: Items<object>, column?: string): Promise<NameList> {
  const nameColumns = column ? [column] : NAME_COLUMNS;
  const records = (await Array.fromAsync(batchesOf(names, nameColumns[0]!, (record) => record))).flat();
  return { records, nameColumns, columns: [...new Set(records.flatMap(namesOf))] };
}
