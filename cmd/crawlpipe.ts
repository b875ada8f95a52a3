import { readdirSync } from 'node:fs';
import { defineCommand } from '../lib/cli/command.ts';
import { unknownName } from '../lib/base/unknown-name.ts';
import { quote, UsageError } from '../lib/base/errors.ts';
import { builtPath } from '../lib/base/paths.ts';

const commandNames = (): string[] => readdirSync(builtPath('bin'));

export default defineCommand({
  name: 'crawlpipe',
  usage: ['COMMAND [ARGUMENT]...'],
  description: `Runs one of the toolkit's commands, for when they are not on PATH or another program has their name.
    Each has its own --help.

  crawl         a site to documents       fetch-api     APIs to records
  fetch-polite  URLs to pages             fetch-files   URLs to verified files
  render        pages through a browser   taxa-join     names to a checklist
  forms         forms to requests         to-sql        records to a database
  links         pages to links            to-corpus     documents to a corpus
  extract       pages to documents        robots-check  what robots.txt allows
  words         texts to word counts      fetch-hosts   each host's pace
  dedupe        the first of each         fetch-log     what was asked of sites
  frontier      a crawl of your own`,
  examples: ['npx crawlpipe crawl https://example.org/ --out corpus.ndjson'],
  mainField: 'name',
  options: {},
  delegate([name]) {
    return name !== undefined && commandNames().includes(name) ? builtPath(`bin/${name}`) : undefined;
  },
  run({ operands: [name] }) {
    if (name === undefined) throw new UsageError('name a command');
    if (commandNames().includes(name)) throw new UsageError(`put the options after ${quote(name)}`);
    throw unknownName('command', name, commandNames());
  },
});
