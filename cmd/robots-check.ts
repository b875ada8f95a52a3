import { readFile } from 'node:fs/promises';
import { defineCommand } from '../lib/cli/command.ts';
import { doorOptions } from '../lib/cli/options/http.ts';
import { withDoor, writeFetched } from '../lib/cli/door.ts';
import { text } from '../lib/cli/options/kinds.ts';
import { InputError, quote, reasonOf } from '../lib/base/errors.ts';
import { urlsFromOperands } from '../lib/records/read/lists.ts';
import { checkRobots, checkRobotsFile } from '../lib/stages/fetch/robots-check.ts';

export default defineCommand({
  name: 'robots-check',
  usage: ['[OPTION]... [URL]...'],
  description: `Tells, for the URLs given or those on standard input, whether robots.txt lets your user agent fetch
    each, by which rule, and at what delay. It asks each site for robots.txt alone, at most once a day, and
    streams in input order. fetch-polite and crawl make the same check by themselves.`,
  examples: [
    'robots-check https://example.org/search',
    "robots-check --file robots.txt --user-agent mothlist < urls.txt | jq -c 'select(.allowed)'",
  ],
  mainField: 'allowed',
  writesFailures: true,
  options: {
    file: text('ROBOTS_TXT', 'Take this file for the robots.txt of every URL, and make no request.'),
    ...doorOptions,
  },
  async run(context) {
    const { options, operands } = context;
    const urls = urlsFromOperands(operands, context);
    if (options.file === undefined) {
      return withDoor(context, (door) => writeFetched(checkRobots(urls, door), context, door));
    }
    const file = await readFile(options.file).catch((error) => {
      throw new InputError(`cannot read ${quote(options.file!, 200)}: ${reasonOf(error)}`);
    });
    await writeFetched(checkRobotsFile(urls, file, options), context);
  },
});
