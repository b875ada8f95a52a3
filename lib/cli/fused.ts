/**
 * `fetch-polite | links --keep | extract` as one process, which `frontier run` puts in the place of the three. The result
 * is the same, but a page is never written as JSON, and its HTML is read once.
 */
import { HUGE_BYTES } from '../base/garbage.ts';
import { fetchNote } from '../frontier/fetch-note.ts';
import { pageRecord, startOf, type RawPage } from '../page/from-response.ts';
import type { PageBatch } from '../page/read.ts';
import type { PageRecord } from '../records/types.ts';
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

/** Huge pages by the records of their starts. They are decoded only in the thread that reads them. */
const undecoded = new WeakMap<PageRecord, RawPage>();

function decode(raw: RawPage): PageRecord {
  const start = raw.response.body.length >= HUGE_BYTES && startOf(raw);
  // The loop must be told whether a sitemap is whole, which only its end shows.
  if (!start || fetchNote(start).feed) return pageRecord(raw);
  undecoded.set(start, raw);
  return start;
}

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
        for await (const records of fetchGiven(context, door, loop, {}, decode)) {
          loop?.note(records);
          yield { records: records.filter((record) => !undecoded.has(record)) };
          for (const record of records) if (undecoded.has(record)) yield [undecoded.get(record)!];
        }
      }
      return runFilter(batches(), [using(links, options), using(extract, options)], context);
    });
  },
});
