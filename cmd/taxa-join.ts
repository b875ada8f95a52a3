import { UsageError } from '../lib/base/errors.ts';
import { unknownName } from '../lib/base/unknown-name.ts';
import { defineCommand, type Context } from '../lib/cli/command.ts';
import { choice, flag, names, text, withDefault } from '../lib/cli/options/kinds.ts';
import { parseRecord } from '../lib/records/exact-json.ts';
import { readLines } from '../lib/records/read/lists.ts';
import type { JsonRecord } from '../lib/records/types.ts';
import { FORMATS, isTable } from '../lib/records/write/encode.ts';
import { darwinCoreArchive } from '../lib/stages/taxa/archive.ts';
import { DarwinCoreTable } from '../lib/stages/taxa/darwin-core.ts';
import { newickPieces, treeLines } from '../lib/stages/taxa/formats.ts';
import { joinTaxa } from '../lib/stages/taxa/index.ts';
import { matchList } from '../lib/stages/taxa/match.ts';
import { readNameList } from '../lib/stages/taxa/name-list.ts';
import { checkLayerRecord } from '../lib/stages/taxa/page-index.ts';
import { checkTextRecord, pagesOfTexts, type TextRecord } from '../lib/stages/taxa/text.ts';
import { KNOWN_COLUMNS, type TaxonTable } from '../lib/stages/taxa/table.ts';

const BATCH_SIZE = 100;

export default defineCommand({
  name: 'taxa-join',
  usage: ['[OPTION]... [FILE]...', '--text [OPTION]... [FILE]...', '--match NAMES [OPTION]... [FILE]...'],
  description: `Reads the output of extract --spec or crawl --spec, in any order, and writes a row for each lowest
    taxon with its lineage, in the site's order. It holds the whole checklist in memory, and writes when its input
    ends.`,
  examples: [
    'crawl --spec pierini.yaml https://example.org/wiki/Pierini | taxa-join --format csv > pierini.csv',
    'taxa-join --format tree pages.ndjson',
    'extract monograph.pdf | taxa-join --text --format dwca > checklist.zip',
    'taxa-join --match specimens.csv --format csv pages.ndjson',
  ],
  mainField: 'name',
  options: {
    text: flag('Read the names in the text of documents from `extract`, or in plain text.'),
    ranks: names('A,B', 'Keep only these ranks, and give each a column even if it is empty.'),
    names: withDefault(
      'canonical',
      choice(['canonical', 'verbatim'], 'Names without their authors, or as the site wrote them.'),
    ),
    match: text(
      'NAMES',
      'Write the records of this list or table instead, each with the lineage of its name.',
    ),
    column: text('NAME', 'The column of `--match` that holds the names.'),
    format: withDefault(
      'ndjson',
      choice(
        [...FORMATS, 'tree', 'newick', 'dwc', 'dwca'],
        'Rows, an indented tree, Newick, a Darwin Core taxon table as CSV, or that as a zipped archive.',
      ),
    ),
  },
  async run(context) {
    const { options, operands, output, report } = context;
    const { match, column } = options;
    const format = options.plain ? 'plain' : options.format;
    const isText = format === 'tree' || format === 'newick';
    if (match && (isText || format === 'dwc' || format === 'dwca'))
      throw new UsageError(`--match cannot write --format ${format}`);
    if (column && !match) throw new UsageError('--column needs --match');
    if (options.fields && (isText || format === 'dwca'))
      throw new UsageError(`--format ${format} has no fields; choose its ranks with --ranks`);
    if (format === 'dwca' && process.stdout.isTTY)
      throw new UsageError('--format dwca writes a zip file; add > checklist.zip');
    if (match === '-' && (operands.length === 0 || operands.includes('-')))
      throw new UsageError('the names and the pages cannot both come from standard input');
    const list = match ? await readNameList(match, context, column) : undefined;

    async function write(table: TaxonTable): Promise<void> {
      if (list) {
        const { records, columns, otherColumns, warning } = matchList(list, table);
        await writeRows(context, records, columns, otherColumns);
        if (warning) report.warn(warning);
      } else if (isText) {
        const pieces = (format === 'tree' ? treeLines : newickPieces)(table.root, options.names);
        for (const batch of batches(pieces)) await output.writeText(batch.join(''));
      } else if (format === 'dwc') {
        output.asked.format = 'csv';
        const taxa = new DarwinCoreTable(table.root);
        await writeRows(context, taxa.rows(), taxa.columns, []);
      } else if (format === 'dwca') {
        await output.writeText(await darwinCoreArchive(new DarwinCoreTable(table.root)));
      } else await writeRows(context, table.rows(), table.columns, KNOWN_COLUMNS);
    }
    const warn = (message: string): void => report.warn(message);
    const pages = options.text
      ? pagesOfTexts(readLines(operands, context, textRecord), warn)
      : readLines(operands, context, (line) => checkLayerRecord(parseRecord(line)));
    await joinTaxa(pages, options, write, warn);
  },
});

function textRecord(line: string): TextRecord {
  if (line.startsWith('%PDF-')) throw new UsageError('this is a PDF; use extract FILE | taxa-join --text');
  return line[0] === '{' ? checkTextRecord(parseRecord(line)) : { text: line };
}

/** `columns` are those of a table unless the user chose; `others` may be chosen too. */
async function writeRows(
  { output, report }: Pick<Context, 'output' | 'report'>,
  rows: Iterable<JsonRecord>,
  columns: string[],
  others: string[],
): Promise<void> {
  const known = [...columns, ...others];
  for (const field of output.asked.fields ?? []) {
    if (!known.some((name) => name.toLowerCase() === field.toLowerCase()))
      report.warn(unknownName('field', field, known).message);
  }
  if (isTable(output.asked.format)) output.asked.fields ??= columns;
  for (const batch of batches(rows)) await output.write(batch);
}

function* batches<Item>(items: Iterable<Item>): Generator<Item[]> {
  let batch: Item[] = [];
  for (const item of items) {
    if (batch.push(item) < BATCH_SIZE) continue;
    yield batch;
    batch = [];
  }
  yield batch;
}
