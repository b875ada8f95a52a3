import { defineCommand } from '../lib/cli/command.ts';
import { prepareExtract } from '../lib/cli/extract.ts';
import { extractOptions } from '../lib/cli/options/extract.ts';
import { flag, integer, localPath, text, under, withDefault } from '../lib/cli/options/kinds.ts';
import { readPageBatches } from '../lib/page/read.ts';
import { runExtract } from '../lib/run/extract.ts';
import { SUBSTANTIAL_LENGTH } from '../lib/stages/extract/best-copy.ts';

export default defineCommand({
  name: 'extract',
  usage: ['[OPTION]... [FILE]...'],
  description: `Reads pages (HTML, PDF, DOCX, ODT, EPUB, plain text) and writes a document for each: its text, title, tags and
    language, with author and date where found. With --select it writes the fields asked for instead.
    Failures are passed on. It streams, in input order, on every core.`,
  examples: [
    'fetch-polite https://example.org/ | extract --fields url,title,lang,text',
    'extract --plain saved.html',
    "extract --each 'table > tbody > tr' --select name=td --select page=a::url --format csv pages.ndjson",
  ],
  mainField: 'text',
  writesFailures: true,
  options: {
    ...extractOptions,
    ...under('Scrape', {
      layer: text('LAYER', 'The layer of `--spec`, by number or name, for pages that name none.'),
      try: flag('Show the names and links that `--spec` finds, for a person to read.'),
    }),
    ...under('Files', {
      filesIn: localPath(
        'DIR',
        'Read the file that a record of `fetch-files` names in `path`, if it is inside DIR.',
      ),
      preferHtml: text(
        'FIELD',
        'Of the documents that share a value of FIELD, write one: HTML with substantial text, else the PDF.',
      ),
      substantial: withDefault(
        SUBSTANTIAL_LENGTH,
        integer('How many characters `--prefer-html` takes as substantial.'),
      ),
    }),
  },
  async run(context) {
    const {
      options,
      operands,
      output: { asked },
    } = context;
    if (options.try) Object.assign(asked, { format: 'plain', fields: undefined });
    if (asked.format === 'plain' && options.select.length > 0) {
      asked.fields ??= options.select.map((field) => field.trim().split(/[\s=[]/)[0]!);
    }
    await prepareExtract(context);
    return runExtract(readPageBatches(operands, context), options, context);
  },
});
