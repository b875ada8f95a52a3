import { defineCommand } from '../lib/cli/command.ts';
import { filterPages } from '../lib/cli/filter-pages.ts';
import { linkOptions } from '../lib/cli/link-options.ts';
import { flag } from '../lib/cli/options.ts';
import { linksTask } from '../lib/stages/links-task.ts';

export default defineCommand({
  name: 'links',
  usage: ['[OPTION]... [FILE]...'],
  description: `Reads pages and writes a record for each distinct link on each: absolute, without its fragment.
    It streams, in input order, on every core. Pages come from fetch-polite; dedupe drops the links that
    several pages share.`,
  examples: [
    'fetch-polite https://example.org/ | links --same-host | dedupe --plain',
    'links --plain saved.html',
  ],
  mainField: 'url',
  writesFailures: true,
  options: {
    ...linkOptions,
    keep: flag('Write each input record with its links in `links`, as `frontier run` needs.'),
  },
  async run(context) {
    await filterPages(context, 'links', linksTask, context.options);
  },
});
