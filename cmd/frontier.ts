import { defineCommand } from '../lib/cli/command.ts';
import { frontierOptions, runFrontierAction } from '../lib/cli/frontier-actions.ts';

export default defineCommand({
  name: 'frontier',
  usage: [
    'add DB [URL]...',
    "run DB [--out FILE] [OPTION]... 'PIPELINE'",
    'take DB [--limit N] [--lease TIME]',
    'done DB [--out FILE] [FILE]...',
    'status DB [--check] [--failures | --list STATE]',
    'retry DB [--code CODE]',
    'move DB postgres://USER@HOST/NAME',
  ],
  description: `Keeps the URLs that are todo and those that are done in one file, DB, and runs the loop between them.

    add queues URLs, each once. run feeds them to a shell pipeline, reads one record back for each, writes it, and
    queues its links, until none is left; take and done are those two steps apart. status counts or lists the URLs,
    and retry queues again those that failed or were dropped. Memory does not grow with the number of URLs.

    With a postgres:// URL as DB, runs on any number of machines share the work; move takes a file there.`,
  examples: [
    'echo https://example.org/ | frontier add site.db',
    "frontier run site.db --out corpus.ndjson 'fetch-polite | links --keep --same-host | extract'",
    'frontier status site.db --failures',
  ],
  mainField: 'url',
  options: frontierOptions,
  run: runFrontierAction,
});
