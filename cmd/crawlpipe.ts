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

  fetch-polite  URLs to pages             frontier      a durable todo list, and the loop over it
  links         pages to links            crawl         a whole site to documents, resumably
  extract       pages to documents        fetch-files   URLs to verified files
  words         pages to word counts      fetch-api     scholarly and other APIs to records
  dedupe        the first of each         fetch-hosts   each host's pace, and why it is stopped
  taxa-join     layers to a checklist     fetch-log     what was asked of each site
  to-sql        records to a database     robots-check  what robots.txt allows
  to-corpus     documents to a corpus`,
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
