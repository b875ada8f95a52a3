import { defineCommand } from '../lib/cli/command.ts';
import { filterPages } from '../lib/run/filter.ts';
import { linkOptions } from '../lib/cli/options/links.ts';
import { flag } from '../lib/cli/options/kinds.ts';
import { linksTask } from '../lib/stages/links/task.ts';

export default defineCommand({
  name: 'links',
  usage: ['[OPTION]... [FILE]...'],
  description: `Reads pages, sitemaps and feeds, and writes a record for each distinct link on each: absolute, without its fragment.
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
    for (const problem of await filterPages(context, 'links', linksTask, context.options)) {
      // A site's broken sitemap is no fault of the user's, and must not end a loop.
      if (problem.startsWith('file:')) context.report.badInput(problem);
      else context.report.warn(problem);
    }
  },
});
