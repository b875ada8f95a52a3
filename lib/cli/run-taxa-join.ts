/** `taxa-join`: reads all pages, then writes the checklist or the user's own list with its lineages. */
import { quote, UsageError } from '../base/errors.ts';
import { isTable, type Format } from '../records/write/encode.ts';
import { parseRecord, readLines } from '../records/read/lists.ts';
import type { JsonRecord } from '../records/types.ts';
import { DARWIN_CORE_COLUMNS, darwinCoreRows, newickPieces, treeLines } from '../stages/taxa/formats.ts';
import { joinPages } from '../stages/taxa/join.ts';
import { NameMatcher } from '../stages/taxa/match.ts';
import { NAME_COLUMNS, readNameList, type NameList } from '../stages/taxa/name-list.ts';
import { checkLayerRecord, PageIndex } from '../stages/taxa/page-index.ts';
import { rankOfWord, RANKS } from '../stages/taxa/ranks.ts';
import { KNOWN_COLUMNS, TaxonTable, type TableOptions } from '../stages/taxa/table.ts';
import type { Taxon } from '../stages/taxa/taxon.ts';
import type { Context } from './command.ts';
import { unknownName } from './options/parse.ts';

type JoinContext = Omit<Context, 'options' | 'given'>;

export interface TaxaJoinOptions extends TableOptions {
  format: Format | 'tree' | 'newick' | 'dwc';
  plain?: boolean;
  match?: string;
  column?: string;
}

export async function runTaxaJoin(context: JoinContext, options: TaxaJoinOptions): Promise<void> {
  const { output, operands, report } = context;
  const format = options.plain ? 'plain' : options.format;
  const ranks = options.ranks?.map((word) => rankOfWord(word) ?? fail(unknownName('rank', word, RANKS)));
  checkUsage({ ...options, format }, operands);
  const columns = options.column ? [options.column] : NAME_COLUMNS;
  const list = options.match ? await readNameList(options.match, context, columns) : undefined;

  const root = await readChecklist(context, ranks);
  const table = new TaxonTable(root, { ...options, ranks });

  if (list) await writeMatches(context, list, new NameMatcher(root, columns), table);
  else if (format === 'tree' || format === 'newick') {
    const pieces = (format === 'tree' ? treeLines : newickPieces)(root, options.names);
    for (const batch of batches(pieces)) await output.writeText(batch.join(''));
  } else if (format === 'dwc') {
    output.asked.format = 'csv';
    await writeRows(context, darwinCoreRows(root), DARWIN_CORE_COLUMNS, []);
  } else await writeRows(context, table.rows(), table.columns, KNOWN_COLUMNS);
  for (const warning of warningsOn(root)) report.warn(warning);
}

/** A function of its own, so that the pages are freed before the writing begins. */
async function readChecklist(context: JoinContext, ranks: string[] | undefined): Promise<Taxon> {
  const index = new PageIndex();
  for await (const records of readLines(context.operands, context, (line) =>
    checkLayerRecord(parseRecord(line)),
  )) {
    for (const record of records) index.add(record);
  }
  return joinPages(index, { ranks });
}

function fail(error: Error): never {
  throw error;
}

function checkUsage({ format, match, column, fields }: TaxaJoinOptions, operands: string[]): void {
  const isText = format === 'tree' || format === 'newick';
  if (match && (isText || format === 'dwc')) throw new UsageError(`--match cannot write --format ${format}`);
  if (column && !match) throw new UsageError('--column needs --match');
  if (fields && isText)
    throw new UsageError(`--format ${format} has no fields; choose its ranks with --ranks`);
  if (match === '-' && (operands.length === 0 || operands.includes('-'))) {
    throw new UsageError('the names and the pages cannot both come from standard input');
  }
}

/** `columns` are those of a table unless the user chose; `others` may be chosen too. */
async function writeRows(
  { output, report }: JoinContext,
  rows: Iterable<JsonRecord>,
  columns: string[],
  others: string[],
): Promise<void> {
  const known = [...columns, ...others];
  for (const field of output.asked.fields ?? []) {
    if (!known.includes(field)) report.warn(unknownName('field', field, known).message);
  }
  if (isTable(output.asked.format)) output.asked.fields ??= columns;
  await output.write([]);
  for (const batch of batches(rows)) await output.write(batch);
}

/** The user's columns come first and are never changed; one of ours by the same name gets a prefix. */
async function writeMatches(
  context: JoinContext,
  { columns: theirs, records }: NameList,
  matcher: NameMatcher,
  table: TaxonTable,
): Promise<void> {
  const taken = new Set(theirs.map((column) => column.toLowerCase()));
  const renamed = (column: string): string =>
    taken.has(column.toLowerCase()) ? renamed(`checklist_${column}`) : column;
  const counts = new Map<string, number>();
  const rows = records.map((record) => {
    const { match, candidates } = matcher.match(record);
    counts.set(match, (counts.get(match) ?? 0) + 1);
    const found =
      match === 'matched'
        ? table.rowOf(candidates[0]!)
        : { candidates: candidates.map(describe).join(' | ') || undefined };
    const ours = Object.entries({ match, ...found }).map(([column, value]) => [renamed(column), value]);
    return { ...record, ...Object.fromEntries(ours) } as JsonRecord;
  });
  const columns = [...theirs, ...['match', ...table.columns, 'candidates'].map(renamed)];
  await writeRows(context, rows, columns, KNOWN_COLUMNS.map(renamed));
  counts.delete('matched');
  const summary = [...counts].map(([match, count]) => `${count} ${match}`).join(', ');
  if (summary)
    context.report.warn(`of ${records.length} ${records.length === 1 ? 'name' : 'names'}: ${summary}`);
}

function describe({ lineage, name }: Taxon): string {
  return `${lineage.map((taxon) => taxon.name.canonical).join(' > ')} ${name.citation ?? ''}`.trim();
}

/** `--fields` and Newick can hide these, so they are also said once. */
function* warningsOn(root: Taxon): Generator<string> {
  const missing: string[] = [];
  const flags: string[] = [];
  for (const taxon of root.walk()) {
    for (const url of taxon.missing ?? []) missing.push(url);
    for (const flag of taxon.flags ?? []) flags.push(flag);
  }
  const andMore = ({ length }: string[]): string => (length > 1 ? ` (and ${length - 1} more)` : '');
  if (missing[0]) yield `incomplete: no page for ${quote(missing[0], 200)}${andMore(missing)}`;
  if (flags[0]) yield `flagged: ${flags[0]}${andMore(flags)}`;
}

const BATCH_SIZE = 100;

function* batches<Item>(items: Iterable<Item>): Generator<Item[]> {
  let batch: Item[] = [];
  for (const item of items) {
    if (batch.push(item) < BATCH_SIZE) continue;
    yield batch;
    batch = [];
  }
  yield batch;
}
