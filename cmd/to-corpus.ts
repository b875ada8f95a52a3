import { UsageError } from '../lib/base/errors.ts';
import { defineCommand } from '../lib/cli/command.ts';
import { choice, flag, names, withDefault } from '../lib/cli/options/kinds.ts';
import { readPageBatches } from '../lib/page/read.ts';
import { parseRecord } from '../lib/records/exact-json.ts';
import { readLines } from '../lib/records/read/lists.ts';
import { CORPUS_FORMS, runCorpus } from '../lib/run/corpus.ts';
import { writeParquet } from '../lib/stages/corpus/parquet.ts';
import { openWriter, verticalText, type CorpusWriter } from '../lib/stages/corpus/writers.ts';

export default defineCommand({
  name: 'to-corpus',
  usage: ['[OPTION]... PATH [FILE]...'],
  description: `Writes documents for a linguist's tools: a folder with a text, Markdown or TEI file for each and
    metadata.csv, one vertical file with sentences and tokens, or one Parquet file. It streams, in flat memory, and a
    file gets its name only when it is whole.`,
  examples: [
    'to-corpus --as text texts corpus.ndjson',
    'dedupe --paragraphs corpus.ndjson | to-corpus --as vertical corpus.vert',
  ],
  mainField: 'url',
  options: {
    as: withDefault('text', choice(CORPUS_FORMS, 'The form to write.')),
    keepHyphens: flag('In `vertical`, take words with a hyphen between them as one token.'),
    fields: names('A,B', 'Keep only these fields as metadata, or in Parquet as columns.'),
  },
  async run(context) {
    const { options, given, operands, output, signal } = context;
    const { as } = options;
    const [path, ...files] = operands;
    if (!path) throw new UsageError('no PATH to write to');
    if (given.has('format') || options.plain) throw new UsageError('choose the form with --as');
    if (path === '-' && as !== 'vertical') throw new UsageError('only --as vertical can go to stdout');
    if (context.isInLoop) throw new UsageError("it needs all of its input, so run it on the loop's output");
    output.asked.fields = undefined;
    if (as === 'parquet') {
      await writeParquet(readLines(files, context, parseRecord), path, { fields: options.fields, signal });
      return;
    }
    const textOf = verticalText();
    using writer: CorpusWriter =
      path === '-'
        ? { write: (items) => output.writeText(textOf(items)), finish() {}, [Symbol.dispose]() {} }
        : await openWriter(as, path);
    await runCorpus(readPageBatches(files, context), { ...options, as }, writer, {
      ...context,
      operands: files,
    });
  },
});
