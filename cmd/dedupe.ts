import { defineCommand } from '../lib/cli/command.ts';
import { dedupeSink } from '../lib/cli/dedupe-sink.ts';
import { flag, localPath, names, refuse, repeatable, single, withDefault } from '../lib/cli/options/kinds.ts';
import { quote, UsageError } from '../lib/base/errors.ts';
import { LOOP_VARIABLE } from '../lib/frontier/fetch-note.ts';
import { DEFAULT_THRESHOLD, dedupeFiles } from '../lib/stages/dedupe/index.ts';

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
      'Compare this field, or several with commas between them. Default: url; with `--near`, text.',
    ),
    wholeLine: flag('Compare whole lines, even those that are URLs or JSON.'),
    near: flag('Also drop texts that are nearly the same.'),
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
    const { options, given, operands, output, report } = context;
    if (options.wholeLine && options.by) throw new UsageError('--by and --whole-line exclude each other');
    if (given.has('threshold') && !options.near) throw new UsageError('--threshold needs --near');
    const by = options.wholeLine ? [] : (options.by ?? [options.near ? 'text' : 'url']);
    const isInLoop = Boolean(process.env[LOOP_VARIABLE]) && by.length > 0;
    const settings = { ...options, by, isInLoop, near: options.near ? options.threshold : undefined };
    const sink = dedupeSink(output, settings, given.has('format') || options.plain || given.has('fields'));
    const onWarning = (message: string): void => report.warn(message);
    if (await dedupeFiles(operands, { ...context, onWarning }, settings, sink)) {
      report.warn(`nothing to compare in ${quote(by.join())}, so all records were kept; see --by`);
    }
  },
});
