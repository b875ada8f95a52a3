import { defineCommand } from '../lib/cli/command.ts';
import { doorOptions } from '../lib/cli/options/http.ts';
import { withDoor } from '../lib/cli/door.ts';
import { extractOptions } from '../lib/cli/options/extract.ts';
import { linkOptions } from '../lib/cli/options/links.ts';
import { renderOptions } from '../lib/cli/options/render.ts';
import { loopOptions, runLoop, withFrontierAndOutput } from '../lib/cli/loop.ts';
import { flag, text, under } from '../lib/cli/options/kinds.ts';
import { UsageError } from '../lib/base/errors.ts';
import { stateDirFor } from '../lib/http/hosts/store.ts';
import { refuseBadInput } from '../lib/records/read/input.ts';
import { urlsFromOperands } from '../lib/records/read/lists.ts';
import type { UrlRecord } from '../lib/records/types.ts';
import { originsOf, runCrawl } from '../lib/run/crawl.ts';

export default defineCommand({
  name: 'crawl',
  usage: ['[OPTION]... [URL]...'],
  description: `Follows links from the start URLs, breadth first, and writes a document for each page. It stays on
    the start hosts unless told otherwise. With --out, stop it any way you like and run the same line again: it
    carries on, and each page is in the file once. It does the work of fetch-polite, links and extract in one
    process, on every core, and keeps its URLs on disk.`,
  examples: [
    'crawl https://example.org/ --out corpus.ndjson',
    'timeout 60 crawl https://example.org/ --any-host --text full | words --plain > words.txt',
  ],
  mainField: 'text',
  options: {
    ...loopOptions,
    state: text(
      'DB',
      'Where to keep the URLs to do and done, so that a run can carry on: a file, or a `postgres://` URL that workers share. With `--out FILE` it is FILE.state unless set.',
    ),
    ...under('Links', {
      anyHost: flag('Follow links to every host.'),
      sitemaps: flag(
        "Also start from the sitemaps that the start hosts' robots.txt names, or else from /sitemap.xml or the start page's feeds.",
      ),
      ...linkOptions,
    }),
    ...under('Browser', renderOptions),
    ...extractOptions,
    ...doorOptions,
  },
  async run(context) {
    const { options, operands, report, signal } = context;
    if (operands.length === 0 && process.stdin.isTTY) throw new UsageError('no start URL');
    const starts: UrlRecord[] = [];
    const input = options.restart ? { ...context, onBadInput: refuseBadInput } : context;
    for await (const records of urlsFromOperands(operands, input))
      for (const record of records) starts.push(record);
    if (options.restart && originsOf(starts).length === 0) throw new UsageError('no start URL');
    const location = options.state ?? (options.out === undefined ? undefined : `${options.out}.state`);
    // A resumed crawl asks only for links, from which the door cannot tell whom to log in to.
    const origins = originsOf(starts);
    const login = options.authOrigin.length === 0 && origins.length === 1 ? { authOrigin: origins } : {};

    await withFrontierAndOutput(
      context,
      { location, create: true, isRun: true, restart: (store) => store.clear() },
      (store, destination, empty) =>
        withDoor(
          context,
          (door) =>
            runCrawl(
              starts,
              {
                door,
                store,
                destination,
                empty,
                run: (loop) => runLoop(loop, report),
                warn: context.warn,
              },
              { ...options, signal },
            ),
          { ...login, stateDir: stateDirFor(location, options.stateDir) },
        ),
    );
  },
});
