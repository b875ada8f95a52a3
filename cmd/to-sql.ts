import { defineCommand } from '../lib/cli/command.ts';
import { flag, names, text, withDefault } from '../lib/cli/options/kinds.ts';
import { InputError, UsageError } from '../lib/base/errors.ts';
import { readLines } from '../lib/records/read/lists.ts';
import { gathered } from '../lib/base/gather.ts';
import { DEFAULT_TABLE, SqlLoader } from '../lib/stages/sql/index.ts';
import { parseRecord } from '../lib/records/exact-json.ts';

export default defineCommand({
  name: 'to-sql',
  usage: ['[OPTION]... DATABASE [FILE]...'],
  description: `Stores records as rows in sqlite:FILE, mariadb://USER@HOST/NAME or postgres://USER@HOST/NAME.
    It creates the table, adds columns as fields appear, and updates the row that has the same key. It streams,
    and commits whenever its input pauses. The password can come from CRAWLPIPE_DB_PASSWORD.`,
  examples: [
    'crawl https://example.org/ | dedupe --near | to-sql mariadb://me@localhost/corpus --table pages',
    'to-sql sqlite:works.db --table works --key id works.ndjson',
  ],
  mainField: 'url',
  writesFailures: true,
  options: {
    table: withDefault(DEFAULT_TABLE, text('NAME', 'The table to fill.')),
    key: names(
      'FIELD',
      'The field, or fields with commas between them, that tell rows apart. Default: url, if the first record has one.',
    ),
    append: flag('Use no key: add every record as a new row.'),
    prune: flag('At the end of a whole and sound input, delete the rows whose key it did not have.'),
    force: flag('With `--prune`, delete even more than half of the rows.'),
    pass: flag('Write each record to stdout once it is committed, as `frontier run` needs.'),
    fields: names('A,B', 'Store only these fields and the key.'),
  },
  async run(context) {
    const { options, operands, output, report, signal, isInLoop } = context;
    const [database = '', ...paths] = operands;
    if (options.append && options.key) throw new UsageError('--append and --key exclude each other');
    if (isInLoop && !options.pass) throw new UsageError('inside frontier run, give --pass');
    if (isInLoop && options.prune)
      throw new UsageError('--prune needs the whole input, which a loop does not give');
    const loader = await SqlLoader.open(database, {
      ...options,
      key: options.append ? [] : options.key,
      isInLoop,
    });
    let isSound = true;
    const onBadInput = (message: string): void => {
      isSound = false;
      context.onBadInput(message);
    };
    const items = readLines(paths, { signal, onBadInput }, (line) => {
      const record = parseRecord(line);
      return { line, record, row: loader.rowFor(record) };
    });
    output.asked.fields = undefined;
    let count = 0;
    report.showProgress(() => `${count} records`);
    try {
      for await (const batch of gathered(items, ({ line }) => line.length)) {
        await loader.store(batch.map(({ row }) => row));
        count += batch.length;
        if (!options.pass) continue;
        if (output.encoding.format !== 'ndjson') await output.write(batch.map(({ record }) => record));
        else await output.writeEncoded(batch.map(({ line }) => `${line}\n`).join(''));
      }
      if (options.prune) {
        signal.throwIfAborted();
        if (!isSound) throw new InputError('nothing was pruned, since some of the input was not stored');
        const deleted = await loader.prune(signal);
        if (deleted > 0) context.warn(`deleted ${deleted} ${deleted === 1 ? 'row' : 'rows'}`);
      }
    } finally {
      await loader.close();
    }
    loader.warnings().forEach(context.warn);
  },
});
