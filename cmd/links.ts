import { defineCommand } from '../lib/cli/command.ts';
import { linkOptions } from '../lib/cli/options/links.ts';
import { flag } from '../lib/cli/options/kinds.ts';
import { readPageBatches } from '../lib/page/read.ts';
import { runFilter } from '../lib/run/filter.ts';
import { linkScopeOf } from '../lib/run/scope/settings.ts';
import { tellLoop } from '../lib/run/shell/control-client.ts';
import links from '../lib/stages/links/stage.ts';
import { using } from '../lib/stages/stage.ts';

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
    assets: flag('Write the images, media and files that a page embeds, in the place of its links.'),
    keep: flag('Write each input record with its links in `links`, as `frontier run` needs.'),
  },
  async run(context) {
    const { options, operands } = context;
    if (options.keep) await tellLoop({ scope: { links: linkScopeOf(options) } });
    await runFilter(readPageBatches(operands, context), [using(links, options)], context);
  },
});
