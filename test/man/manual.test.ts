import { readdirSync, readFileSync } from 'node:fs';
import t from 'tap';
import manifest from '../../package.json' with { type: 'json' };
import { commandNames, loadCommand } from '../../lib/build/commands.ts';
import { pagesWithOptions } from '../../lib/build/options-sections.ts';
import { optionsOf } from '../../lib/cli/command.ts';
import { doorOptions } from '../../lib/cli/options/http.ts';
import { flagName } from '../../lib/cli/options/kinds.ts';
import { sh } from '../support/run.ts';

const commands = await Promise.all(commandNames.map(loadCommand));
const flagsOf = (command: (typeof commands)[0]) =>
  Object.keys(optionsOf(command)).map((key) => `--${flagName(key)}`);
const allFlags = new Set(commands.flatMap(flagsOf));
const pages = readdirSync('man').filter((file) => file.endsWith('.md'));

const read = (path: string) => readFileSync(path, 'utf8');
const describedIn = (page: string) =>
  /^## OPTIONS\n[^]*?^## /m.exec(read(`man/${page}`))?.[0].match(/(?<=^\* `)--[\w-]+/gm) ?? [];

for (const [path, page] of await pagesWithOptions())
  t.equal(read(path), page, `the options in ${path} are current; if not, make man`);

t.strictSame(
  [
    describedIn('crawlpipe-requests.7.md').length,
    pages.filter((page) => describedIn(page).includes('--delay')),
  ],
  [Object.keys(doorOptions).length, ['crawlpipe-requests.7.md']],
  'the request options are described on one page',
);

for (const command of commands) {
  const { name } = command;
  const page = `${name}.1.md`;
  const pointedTo = read(`man/${page}`).match(/(?<=are described in\s)crawlpipe[\w-]*(?=\(7\))/g) ?? [];
  const described = [page, ...pointedTo.map((other) => `${other}.7.md`)].flatMap(describedIn);
  t.strictSame(new Set(described), new Set(flagsOf(command)), `${page} describes each option, or says where`);

  const short = (await sh(`${name} -h`)).stdout.trimEnd().split('\n');
  t.strictSame(
    [short.slice(24), short.filter((line) => line.length > 80)],
    [[], []],
    `${name} -h is one screen`,
  );
  t.match(short.join('\n'), new RegExp(`^usage: ${name} [^]*^Example:\n.*${name} `, 'm'));
  if (name === 'crawlpipe')
    t.strictSame(
      commandNames.filter((other) => !short.join().includes(` ${other} `)),
      [],
      'and names each command',
    );

  const { stdout, status } = await sh(`${name} --help`);
  const groups = stdout.split('\n\n').map((group) => group.match(/(?<=^ {2})--[\w-]+/gm) ?? []);
  t.strictSame(
    [status, groups.flat().sort()],
    [0, flagsOf(command).sort()],
    `${name} --help lists its options`,
  );
  t.strictSame(
    groups.filter((group) => group.length > 12),
    [],
    'at most 12 under a heading',
  );
  t.strictSame(
    stdout.match(/(?<![\w-])--[a-z][\w-]*/g)!.filter((flag) => !allFlags.has(flag)),
    [],
    'and names no other',
  );
}

for (const path of ['README.md', ...pages.map((file) => `man/${file}`)]) {
  const text = readFileSync(path, 'utf8');
  t.strictSame(
    [...text.matchAll(/`(--[a-z][\w-]*)(?![\w…-])/g)]
      .map(([, flag]) => flag!)
      .filter((flag) => !allFlags.has(flag)),
    [],
    `${path} names real options`,
  );
  const ours = [...text.matchAll(/\b(crawlpipe[\w-]*|fetch-[a-z]+)\((\d)\)/g)].map(
    ([, name, section]) => `${name}.${section}.md`,
  );
  t.strictSame(
    ours.filter((file) => !pages.includes(file)),
    [],
    `${path} refers to real pages`,
  );
}

t.strictSame(
  manifest.bin,
  Object.fromEntries(commandNames.map((name) => [name, `dist/bin/${name}`])),
  'package.json lists every command',
);
t.strictSame(
  manifest.man.map((path) => `${path.replace('dist/man/', '')}.md`),
  pages,
  'package.json lists every page; if not, run make man',
);
