/** What `links --keep | extract` does to a page, for any thread of a crawl. */
import { RecentLinks } from '../frontier/recent-links.ts';
import { fetchNote } from '../frontier/loop-protocol.ts';
import { visitOf, type Visit } from '../frontier/visit.ts';
import { Page } from '../html/page.ts';
import { createEncoder, wantedFields, type Encoding } from '../records/encode.ts';
import type { JsonRecord } from '../records/types.ts';
import type { Task } from '../threads/pool.ts';
import { createExtractor, rowsOf, type ExtractOptions } from './extract.ts';
import { createLinkFinder, type LinkOptions } from './links.ts';
import { pageRecord, type RawPage } from './page-record.ts';

export type CrawlTaskOptions = LinkOptions & ExtractOptions & { encoding: Encoding };

export async function crawlTask(options: CrawlTaskOptions): Promise<Task<RawPage, Visit>> {
  const encoder = await createEncoder(options.encoding);
  const encodeRows = (record: JsonRecord): string => rowsOf(record).map(encoder.encode).join('');
  const encode = options.each === undefined ? encoder.encode : encodeRows;
  const extract = await createExtractor({ ...options, fields: wantedFields(options.encoding) });
  const findLinks = await createLinkFinder(options);
  const recentLinks = new RecentLinks();
  return async (raw) => {
    const page = new Page(pageRecord(raw));
    const document = await extract(page);
    // A spec says itself which links to follow; they still have to be in scope.
    let warning: string | undefined;
    const source = document.links ? new Page(document) : page;
    const links = await findLinks(source, recentLinks.isNew, (message) => (warning = message));
    const visit = { ...visitOf({ ...document, links }, encode), warning };
    return visit.error ? visit : { ...visit, ...fetchNote(page.record) };
  };
}
