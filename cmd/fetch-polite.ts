import { defineCommand } from '../lib/cli/command.ts';
import { doorOptions } from '../lib/cli/options/http.ts';
import { withDoor, writeFetched } from '../lib/cli/door.ts';
import { flag } from '../lib/cli/options/kinds.ts';
import { fetchGiven } from '../lib/cli/pages.ts';

export default defineCommand({
  name: 'fetch-polite',
  usage: ['[OPTION]... [URL]...'],
  description: `Fetches the URLs given, or those on standard input, and writes one page or failure for each as it
    comes. It obeys robots.txt and keeps a delay for each host, together with your other crawlpipe processes.
    It reads a million URLs ahead, so that hosts run side by side. Pages go on to links, extract or words.`,
  examples: [
    "export CRAWLPIPE_USER_AGENT='mothlist (me@example.org)'",
    'fetch-polite < urls.txt > pages.ndjson',
    'fetch-polite < pages.ndjson > retried.ndjson',
  ],
  mainField: 'body',
  writesFailures: true,
  options: {
    ...doorOptions,
    refetch: flag('Also fetch input records that are pages already, or failures that no retry can cure.'),
  },
  run: (context) =>
    withDoor(context, (door, loop) =>
      writeFetched(fetchGiven(context, door, loop, context.options), context, door, loop),
    ),
});
