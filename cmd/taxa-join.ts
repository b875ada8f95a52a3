import { defineCommand } from '../lib/cli/command.ts';
import { choice, names, text, withDefault } from '../lib/cli/options/kinds.ts';
import { runTaxaJoin } from '../lib/cli/run-taxa-join.ts';
import { FORMATS } from '../lib/records/write/encode.ts';

export default defineCommand({
  name: 'taxa-join',
  usage: ['[OPTION]... [FILE]...', '--match NAMES [OPTION]... [FILE]...'],
  description: `Reads the output of extract --spec or crawl --spec, in any order, and writes a row for each lowest
    taxon with its lineage, in the site's order. It holds the whole checklist in memory, and writes when its input
    ends.`,
  examples: [
    'crawl --spec pierini.yaml https://example.org/wiki/Pierini | taxa-join --format csv > pierini.csv',
    'taxa-join --format tree pages.ndjson',
    'taxa-join --match specimens.csv --format csv pages.ndjson',
  ],
  mainField: 'name',
  options: {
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
        [...FORMATS, 'tree', 'newick', 'dwc'],
        'Rows, an indented tree, Newick, or a Darwin Core taxon table as CSV.',
      ),
    ),
  },
  run: ({ options, ...context }) => runTaxaJoin(context, options),
});
