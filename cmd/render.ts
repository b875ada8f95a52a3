import { withEach } from '../lib/base/with-each.ts';
import { defineCommand } from '../lib/cli/command.ts';
import { withDoor, writeFetched } from '../lib/cli/door.ts';
import { doorOptions } from '../lib/cli/options/http.ts';
import { withDefault } from '../lib/cli/options/kinds.ts';
import { renderOptions } from '../lib/cli/options/render.ts';
import type { DoorStatus } from '../lib/http/types.ts';
import { readPageBatches } from '../lib/page/read.ts';
import { takeCookies } from '../lib/run/shell/shared-cookies.ts';
import { renderPages } from '../lib/stages/render/index.ts';
import { Renderer } from '../lib/stages/render/renderer.ts';

export default defineCommand({
  name: 'render',
  usage: ['[OPTION]... [FILE]...'],
  description: `Runs the scripts of each page in your Chromium or Chrome, and writes the same records in the same
    order, with the body as the scripts left it. The browser has no network of its own: what a page asks for is
    paced, checked against robots.txt, logged and cached as by fetch-polite. It holds a few pages at a time.`,
  examples: [
    'fetch-polite https://example.org/ | render | extract',
    "fetch-polite https://example.org/news | render --click '.more' | links --same-host",
  ],
  mainField: 'body',
  writesFailures: true,
  options: {
    ...renderOptions,
    render: withDefault('always', renderOptions.render),
    ...doorOptions,
  },
  run: (context) =>
    withDoor(
      // The operands are files, which name no site to log in to.
      { ...context, operands: [] },
      async (door, loop) => {
        await using renderer = new Renderer(door, context.options, context.warn, loop?.isRevisit);
        // A loop takes a pipeline that is silent and idle for one that is stuck.
        const status = (): DoorStatus => ({ ...door.status(), pending: renderer.pending });
        loop?.watch(status);
        const batches = withEach(readPageBatches(context.operands, context), () => takeCookies(door));
        await writeFetched(
          renderPages(batches, renderer, context.onBadInput),
          context,
          { ...door, status },
          loop,
        );
      },
      // In a loop, that file is the fetcher's.
      { sessionFile: undefined },
    ),
});
