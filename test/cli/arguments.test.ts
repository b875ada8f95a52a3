import t from 'tap';
import {
  alsoFromEnvironment,
  choice,
  duration,
  flag,
  integer,
  patterns,
  size,
  text,
  withDefault,
} from '../../lib/cli/options/kinds.ts';
import { parseArguments } from '../../lib/cli/options/parse.ts';
import { sh } from '../support/run.ts';

const table = {
  ...alsoFromEnvironment({ delay: withDefault(2, duration('')), testMode: flag('') }),
  name: text('TEXT', ''),
  keep: flag(''),
  maxDepth: integer(''),
  maxBytes: size(''),
  include: patterns(''),
  text: choice(['main', 'full'], ''),
};
const parse = (line: string) => parseArguments(table, line.split(' '));

t.test('values stay as they were typed', async (t) => {
  t.match(parse('--name 007 --keep false 1e3 -- --name'), {
    options: { name: '007', keep: true },
    operands: ['false', '1e3', '--name'],
  });
  t.strictSame(parse('--include -old$ --include=a=b').options.include, [/-old$/, /a=b/]);
  t.strictSame(
    ['500ms', '1.5', '10m', '7d'].map((value) => parse(`--delay ${value}`).options.delay),
    [0.5, 1.5, 600, 604_800],
  );
  t.strictSame(
    ['800k', '50MB', '1MiB'].map((value) => parse(`--max-bytes ${value}`).options.maxBytes),
    [8e5, 5e7, 2 ** 20],
  );
});

t.test('the command line wins over the environment, and that over the default', async (t) => {
  t.match(parse('x').options, { delay: 2, testMode: false });
  t.intercept(process, 'env', { value: { CRAWLPIPE_DELAY: '5', CRAWLPIPE_TEST_MODE: 'yes' } });
  t.match(parse('x').options, { delay: 5, testMode: true });
  t.match(parse('--delay 0 --test-mode=no').options, { delay: 0, testMode: false });
  process.env.CRAWLPIPE_DELAY = 'soon';
  t.throws(() => parse('x'), /CRAWLPIPE_DELAY: expected a duration/);
});

t.test('mistakes are named', async (t) => {
  t.throws(() => parse('--max-dept 1'), /unknown option "--max-dept"; did you mean --max-depth\?/);
  t.throws(() => parse('--constructor'), /unknown option/);
  t.throws(() => parse('--name --keep'), /--name needs a value/);
  t.throws(() => parse('--delay -1'), /--delay: expected a duration/);
  t.throws(() => parse('--max-depth 1.5'), /expected a whole number/);
  t.throws(() => parse('--include ('), /expected a regular expression/);
  t.throws(() => parse('--text all'), /expected one of main, full/);
});

t.test('crawlpipe runs a command by its name', async (t) => {
  t.match(await sh('crawlpipe dedupe', { input: 'a\nb\na\n' }), { status: 0, stdout: 'a\nb\n' });
  t.match(await sh('crawlpipe links --nope'), { status: 2, stderr: /^links: unknown option/ });
  t.match(await sh('crawlpipe link'), { status: 2, stderr: /did you mean links/ });
  t.match(await sh('crawlpipe --quiet links'), { status: 2, stderr: /options after "links"/ });
  t.match(await sh('crawlpipe --version'), { status: 0, stdout: /^crawlpipe \d+\.\d+\.\d+\n$/ });
});
