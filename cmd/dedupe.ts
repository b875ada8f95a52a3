import { resolve } from 'node:path';
import { defineCommand } from '../lib/cli/command.ts';
import { flag, localPath, names, refuse, repeatable, single, withDefault } from '../lib/cli/options/kinds.ts';
import type { Output } from '../lib/cli/output.ts';
import { UsageError } from '../lib/base/errors.ts';
import { tellLoop } from '../lib/run/shell/control-client.ts';
import { DEFAULT_THRESHOLD, runDedupe, settingsOf, type DedupeSink } from '../lib/stages/dedupe/index.ts';
import { readLinesOrRows } from '../lib/stages/dedupe/input.ts';
import { firstLines, recordsOf, type Marking } from '../lib/stages/dedupe/output.ts';

export default defineCommand({
  name: 'dedupe',
  usage: ['[OPTION]... [FILE]...'],
  description: `Reads records, lines or a table and writes the first of each, in input order, as it came. URLs
    are compared in their normal form. It streams, in time linear in the input, and holds up to 30 bytes for
    each distinct key, or about 2 kB for each distinct text with --near.`,
  examples: [
    'links < pages.ndjson | dedupe --seen pages.ndjson',
    'dedupe --by doi works.csv',
    'dedupe --near --state texts.state corpus.ndjson',
  ],
  mainField: 'url',
  writesFailures: true,
  options: {
    by: names(
      'FIELD',
      'Compare this field, or several with commas between them. Default: url; with `--near` or `--paragraphs`, text.',
    ),
    wholeLine: flag('Compare whole lines, even those that are URLs or JSON.'),
    near: flag('Also drop texts that are nearly the same.'),
    paragraphs: flag('Take out of each text the paragraphs that earlier documents had.'),
    threshold: withDefault(
      DEFAULT_THRESHOLD,
      single('SHARE', 'With `--near`, the least similarity of duplicates.', (value) =>
        Number(value) >= 0.2 && Number(value) <= 1 ? Number(value) : refuse(value, 'a number from 0.2 to 1'),
      ),
    ),
    mark: flag('Drop nothing, and add `duplicate` to each record.'),
    showKey: flag('Add the normal form that is compared, as `key`, and make it the main field.'),
    seen: repeatable('FILE', 'Count the records in this file as seen. Can be repeated.', String),
    state: localPath('FILE', 'Remember what was written in this file, for later runs.'),
  },
  async run(context) {
    const { options, given, operands, output, isInLoop } = context;
    if (options.wholeLine && options.by) throw new UsageError('--by and --whole-line exclude each other');
    if (given.has('threshold') && !options.near) throw new UsageError('--threshold needs --near');
    const by = options.wholeLine ? [] : options.by;
    const settings = settingsOf(
      { ...options, by, near: options.near ? options.threshold : undefined },
      isInLoop,
    );
    const sink = sinkFor(output, settings, given.has('format') || options.plain || given.has('fields'));
    if (options.state !== undefined) await tellLoop({ dedupeState: resolve(options.state) });
    return runDedupe(readLinesOrRows(operands, context, settings.by), settings, sink, context);
  },
});

/** Writes lines as they came, unless an option or a loop calls for records. */
function sinkFor(output: Output, marking: Marking, isFormatGiven: boolean): DedupeSink {
  const { by, mark, showKey, isInLoop } = marking;
  const asRecords = isFormatGiven || mark || showKey || isInLoop;
  output.asked.mainField = showKey ? 'key' : (by[0] ?? 'line');
  let lastHeader: string | undefined;
  return {
    async write(batch) {
      if (asRecords) return output.write(recordsOf(batch, marking));
      const lines = firstLines(batch);
      if (lines.length === 0) return;
      const header = batch.table?.header;
      if (header !== undefined && header.trim() !== lastHeader?.trim())
        await output.writeTable(header, { ...output.asked, format: header.includes('\t') ? 'tsv' : 'csv' });
      lastHeader = header;
      await output.writeText(lines);
    },
    async flush() {
      await output.flush();
      // A table is held back until its columns are known.
      return output.encoding.format === output.asked.format;
    },
    close: () => output.close(),
  };
}
