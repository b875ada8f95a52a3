/** The stages one record at a time, as a program chains them. */
import { on, EventEmitter } from 'node:events';
import type { Destination } from '../frontier/destination.ts';
import { withFrontier } from '../frontier/open.ts';
import { Page } from '../html/page.ts';
import { openDoor } from '../http/door.ts';
import type { DoorOptions } from '../http/options.ts';
import { parseRecord, urlRecord } from '../records/read.ts';
import type { DocumentRecord, LinkRecord, PageRecord, UrlRecord } from '../records/types.ts';
import { originsOf, runCrawl, type CrawlOptions } from './crawl.ts';
import { createExtractor, type ExtractOptions } from './extract.ts';
import { fetchPages, type FetchOptions } from './fetch.ts';
import { createLinkFinder, type LinkOptions } from './links.ts';

type Stream<Item> = Iterable<Item> | AsyncIterable<Item>;
/** A lone string is one URL, not a list of characters. */
type Urls = string | Stream<string | UrlRecord>;

async function* urlBatches(urls: Urls): AsyncGenerator<UrlRecord[]> {
  for await (const url of typeof urls === 'string' ? [urls] : urls) {
    yield [urlRecord(typeof url === 'string' ? { url } : { ...url })];
  }
}

export async function* fetchPolite(
  urls: Urls,
  options: DoorOptions & FetchOptions = {},
): AsyncGenerator<PageRecord> {
  const door = await openDoor(options);
  try {
    for await (const pages of fetchPages(urlBatches(urls), door, options)) yield* pages;
  } finally {
    await door.close();
  }
}

export async function* links(pages: Stream<PageRecord>, options?: LinkOptions): AsyncGenerator<LinkRecord> {
  const findLinks = await createLinkFinder(options);
  for await (const page of pages) yield* await findLinks(new Page(page));
}

export async function* extract(
  pages: Stream<PageRecord>,
  options?: ExtractOptions,
): AsyncGenerator<DocumentRecord> {
  const extractor = await createExtractor(options);
  for await (const page of pages) yield await extractor(new Page(page));
}

/** With `state`, a batch counts as done once the caller has asked for the document after its last. */
export async function* crawl(
  urls: Urls,
  options: CrawlOptions & DoorOptions & { state?: string } = {},
): AsyncGenerator<DocumentRecord> {
  const starts: UrlRecord[] = [];
  for await (const batch of urlBatches(urls)) starts.push(...batch);
  const batches = new EventEmitter();
  const abandoned = new Error('the crawl was left');
  let handedOver: { resolve: (setting: undefined) => void; reject: (error: Error) => void } | undefined;
  const destination: Destination = {
    encoding: { format: 'ndjson', mainField: 'url', fields: options.fields },
    write: (lines) =>
      new Promise((resolve, reject) => {
        handedOver = { resolve, reject };
        batches.emit('lines', lines);
      }),
  };

  const arriving = on(batches, 'lines', { close: ['end'] }) as AsyncIterable<[string]>;
  const running = withFrontier(options.state, { create: true }, async (store) => {
    await store.beginRun();
    const door = await openDoor({ authOrigin: originsOf(starts), ...options });
    await runCrawl(starts, { door, store, destination }, options).finally(() => door.close());
  }).then(
    () => batches.emit('end'),
    (error: unknown) => error !== abandoned && batches.emit('error', error),
  );
  try {
    for await (const [lines] of arriving) {
      for (const line of lines.split('\n')) if (line !== '') yield parseRecord(line) as DocumentRecord;
      handedOver?.resolve(undefined);
    }
    options.signal?.throwIfAborted();
  } finally {
    handedOver?.reject(abandoned);
    await running;
  }
}
