/** What `links --keep | extract` does to a page, for any thread of a crawl. */
import { RecentLinks } from '../frontier/recent-links.ts';
import { fetchNote } from '../frontier/fetch-note.ts';
import { visitOf, type Visit } from '../frontier/visit.ts';
import { Page } from '../page/page.ts';
import { createEncoder, wantedFields, type Encoding } from '../records/write/encode.ts';
import type { JsonRecord } from '../records/types.ts';
import type { Task } from '../threads/pool.ts';
import { createExtractor, rowsOf, type ExtractOptions } from '../stages/extract/index.ts';
import { createLinkFinder, type LinkOptions } from '../stages/links/index.ts';
import { pageRecord, type RawPage } from '../page/from-response.ts';

export type CrawlTaskOptions = LinkOptions & ExtractOptions & { encoding: Encoding };

export interface CrawlTaskResult {
  /** One for each page. */
  visits: Visit[];
  /** For the user, such as that a sitemap is cut short. */
  warnings: string[];
  /** For `extractWarnings`. */
  notes: Set<string>;
}

export async function crawlTask(options: CrawlTaskOptions): Promise<Task<RawPage[], CrawlTaskResult>> {
  const encoder = await createEncoder(options.encoding);
  const encodeRows = (record: JsonRecord): string => rowsOf(record).map(encoder.encode).join('');
  const encode = options.each === undefined ? encoder.encode : encodeRows;
  const extract = await createExtractor({ ...options, fields: wantedFields(options.encoding) });
  const findLinks = await createLinkFinder(options);
  const recentLinks = new RecentLinks();
  return async (pages) => {
    const result: CrawlTaskResult = { visits: [], warnings: [], notes: new Set() };
    const warn = (message: string): void => void result.warnings.push(message);
    for (const raw of pages) {
      const page = new Page(pageRecord(raw));
      const document = await extract(page, result.notes);
      // A spec says itself which links to follow; they still have to be in scope.
      const links = await findLinks(document.links ? new Page(document) : page, recentLinks.isNew, warn);
      const visit = visitOf({ ...document, links }, encode);
      result.visits.push(visit.error ? visit : Object.assign(visit, fetchNote(page.record)));
    }
    return result;
  };
}
