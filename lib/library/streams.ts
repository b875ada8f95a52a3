/** The stages one record at a time, as a program chains them. */
import { quote, UsageError } from '../base/errors.ts';
import { downloadFiles, type FileOptions, type FileRecord } from '../stages/files/index.ts';
import { FILE_LIST } from '../stages/files/wanted.ts';
import type { Destination } from '../frontier/destination.ts';
import { withFrontier } from '../frontier/open.ts';
import { Page } from '../page/page.ts';
import { openDoor } from '../http/session.ts';
import type { DoorOptions } from '../http/options.ts';
import { stateDirFor } from '../http/hosts/store.ts';
import type { Door } from '../http/types.ts';
import { parseRecord, urlRecord } from '../records/read/lists.ts';
import type { DocumentRecord, JsonRecord, LinkRecord, PageRecord, UrlRecord } from '../records/types.ts';
import { gathered } from '../base/gather.ts';
import { bytesOf, type SqlRow } from '../stages/sql/row.ts';
import { joinPages } from '../stages/taxa/join.ts';
import { checkLayerRecord, PageIndex } from '../stages/taxa/page-index.ts';
import { rankOfWord } from '../stages/taxa/ranks.ts';
import { TaxonTable, type TableOptions } from '../stages/taxa/table.ts';
import { pull } from '../base/pull.ts';
import { originsOf, runCrawl, type CrawlOptions } from '../run/crawl.ts';
import { createExtractor, type ExtractOptions } from '../stages/extract/index.ts';
import { fetchPages, type FetchOptions } from '../stages/fetch/index.ts';
import { createLinkFinder, type LinkOptions } from '../stages/links/index.ts';
import { SqlLoader, type SqlOptions } from '../stages/sql/index.ts';

type Stream<Item> = Iterable<Item> | AsyncIterable<Item>;
/** A lone string is one item, not a list of characters. */
export type Items<Item> = string | Stream<string | Item>;
type Urls = Items<UrlRecord>;

/** A string stands for a record with that `field` alone. */
export async function* batchesOf<Item>(
  items: Items<JsonRecord>,
  field: string,
  check: (record: JsonRecord) => Item,
): AsyncGenerator<Item[]> {
  for await (const item of typeof items === 'string' ? [items] : items) {
    yield [check(typeof item === 'string' ? { [field]: item } : { ...item })];
  }
}

const urlBatches = (urls: Urls): AsyncGenerator<UrlRecord[]> => batchesOf(urls, 'url', urlRecord);

/** The records of `work`, with a door that is open for as long as they are read. */
async function* throughDoor<Item>(
  options: DoorOptions,
  work: (door: Door) => AsyncIterable<Item[]>,
): AsyncGenerator<Item> {
  const door = await openDoor(options);
  try {
    for await (const items of work(door)) yield* items;
  } finally {
    await door.close();
  }
}

export function fetchPolite(
  urls: Urls,
  options: DoorOptions & FetchOptions = {},
): AsyncGenerator<PageRecord> {
  return throughDoor(options, (door) => fetchPages(urlBatches(urls), door, options));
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
  const encoding: Destination['encoding'] = { format: 'ndjson', mainField: 'url', fields: options.fields };
  const batches = pull<string>((write) =>
    withFrontier(options.state, { create: true, signal: options.signal }, async (store) => {
      await store.beginRun();
      const stateDir = stateDirFor(options.state, options.stateDir);
      const door = await openDoor({ authOrigin: originsOf(starts), ...options, stateDir });
      await runCrawl(starts, { door, store, destination: { encoding, write } }, options).finally(() =>
        door.close(),
      );
    }),
  );
  for await (const lines of batches) {
    for (const line of lines.split('\n')) if (line !== '') yield parseRecord(line) as DocumentRecord;
  }
  options.signal?.throwIfAborted();
}

export function fetchFiles(
  files: Items<JsonRecord>,
  options: DoorOptions & FileOptions = {},
): AsyncGenerator<FileRecord> {
  return throughDoor(options, (door) =>
    downloadFiles(batchesOf(files, 'url', FILE_LIST.check), door, options),
  );
}

/** Reads every page before it gives a row. */
export async function* taxaJoin(
  pages: Stream<JsonRecord>,
  options: TableOptions = {},
): AsyncGenerator<JsonRecord> {
  const ranks = options.ranks?.map((word) => {
    const rank = rankOfWord(word);
    if (!rank) throw new UsageError(`unknown rank ${quote(word)}`);
    return rank;
  });
  const index = new PageIndex();
  for await (const page of pages) index.add(checkLayerRecord(page));
  yield* new TaxonTable(joinPages(index, { ranks }), { ...options, ranks }).rows();
}

/** Resolves when every record is committed. */
export async function toSql(
  records: Stream<JsonRecord>,
  database: string,
  options?: Omit<SqlOptions, 'isInLoop'>,
): Promise<void> {
  const loader = await SqlLoader.open(database, options);
  async function* rows(): AsyncGenerator<(SqlRow | undefined)[]> {
    for await (const record of records) yield [loader.rowFor(record)];
  }
  try {
    for await (const batch of gathered(rows(), (row) => (row ? bytesOf(row) : 0))) await loader.store(batch);
  } finally {
    await loader.close();
  }
}
