/**
 * `fetch-polite | links --keep | extract` as one process, which `frontier run` puts in the place of the three. The result
 * is the same, but a page is never written as JSON, and its HTML is read once.
 */
import type { PageBatch } from '../page/read.ts';
import { runFilter } from '../run/filter.ts';
import { linkScopeOf } from '../run/scope/settings.ts';
import { tellLoop } from '../run/shell/control-client.ts';
import extract from '../stages/extract/stage.ts';
import links from '../stages/links/stage.ts';
import { using } from '../stages/stage.ts';
import { defineCommand } from './command.ts';
import { withDoor } from './door.ts';
import { prepareExtract } from './extract.ts';
import { TABLES } from './fuse.ts';
import { fetchGiven } from './pages.ts';

export default defineCommand({
  name: 'extract',
  usage: [],
  description: '',
  examples: [],
  mainField: 'text',
  writesFailures: true,
  options: { ...TABLES[0], ...TABLES[1], ...TABLES[2] },
  async run(context) {
    const { options } = context;
    await Promise.all([tellLoop({ scope: { links: linkScopeOf(options) } }), prepareExtract(context)]);
    await withDoor(context, (door, loop) => {
      async function* batches(): AsyncGenerator<PageBatch> {
        for await (const records of fetchGiven(context, door, loop)) {
          loop?.note(records);
          yield { records };
        }
      }
      return runFilter(batches(), [using(links, options), using(extract, options)], context);
    });
  },
});
