/** Joins the pages of a layered crawl into a checklist, for `taxa-join` and for the library. */
import { quote } from '../../base/errors.ts';
import { unknownName } from '../../base/unknown-name.ts';
import { joinPages } from './join.ts';
import { PageIndex } from './page-index.ts';
import { rankOfWord, RANKS } from './ranks.ts';
import { TaxonTable, type TableOptions } from './table.ts';
import type { Taxon } from './taxon.ts';
import type { LayerRecord } from './types.ts';

/** Reads every page, gives the table to `write`, and then says what the checklist lacks. */
export async function joinTaxa(
  pages: AsyncIterable<LayerRecord[]>,
  options: TableOptions,
  write: (table: TaxonTable) => Promise<void>,
  warn: (message: string) => void,
): Promise<void> {
  const ranks = options.ranks?.map((word) => {
    const rank = rankOfWord(word);
    if (!rank) throw unknownName('rank', word, RANKS);
    return rank;
  });
  const root = await readChecklist(pages, ranks);
  const table = new TaxonTable(root, { ...options, ranks });
  await write(table);
  for (const warning of warningsOn(table)) warn(warning);
}

/** A function of its own, so that the pages are freed before the writing begins. */
async function readChecklist(pages: AsyncIterable<LayerRecord[]>, ranks?: string[]): Promise<Taxon> {
  const index = new PageIndex();
  for await (const records of pages) for (const record of records) index.add(record);
  return joinPages(index, { ranks });
}

/** `--fields` and Newick can hide these, so they are also said once. */
function* warningsOn({ root, ends }: TaxonTable): Generator<string> {
  const missing: string[] = [];
  const flags: string[] = [];
  for (const taxon of root.walk()) {
    for (const url of taxon.missing ?? []) missing.push(url);
    for (const flag of taxon.flags ?? []) flags.push(flag);
  }
  const andMore = ({ length }: string[]): string => (length > 1 ? ` (and ${length - 1} more)` : '');
  if (missing[0]) yield `incomplete: no page for ${quote(missing[0], 200)}${andMore(missing)}`;
  if (!flags[0]) return;
  const flagged = ends.filter(({ lineage }) => lineage.some((taxon) => taxon.flags));
  yield `flagged: ${flagged.length} of ${ends.length} ${ends.length === 1 ? 'row' : 'rows'}: ${flags[0]}${andMore(flags)}`;
}
