import { readdirSync, readFileSync } from 'node:fs';
import t from 'tap';
import manifest from '../../package.json' with { type: 'json' };
import { commandNames, loadCommand, withOptionsSection } from '../../lib/build/commands.ts';
import { optionsOf } from '../../lib/cli/command.ts';
import { flagName } from '../../lib/cli/options/kinds.ts';
import { sh } from '../support/run.ts';

const commands = await Promise.all(commandNames.map(loadCommand));
const flagsOf = (command: (typeof commands)[0]) =>
  Object.keys(optionsOf(command)).map((key) => `--${flagName(key)}`);
const allFlags = new Set(commands.flatMap(flagsOf));
const pages = readdirSync('man').filter((file) => file.endsWith('.md'));

for (const command of commands) {
  const page = readFileSync(`man/${command.name}.1.md`, 'utf8');
  t.equal(
    page,
    withOptionsSection(page, command),
    `the options in man/${command.name}.1.md are current; if not, make man`,
  );
  const { stdout, status } = await sh(`${command.name} --help`);
  t.strictSame(
    [status, stdout.match(/(?<=^ {2})--[\w-]+/gm)],
    [0, flagsOf(command)],
    `${command.name} --help lists its options`,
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
    [...text.matchAll(/`(--[a-z][\w-]*)/g)].map(([, flag]) => flag!).filter((flag) => !allFlags.has(flag)),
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
