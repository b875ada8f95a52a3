/** The functions that make requests. */
import { pull } from '../base/pull.ts';
import type { Loop } from '../frontier/loop.ts';
import { warningsOf } from '../frontier/tally.ts';
import { describeFailures } from '../records/failures.ts';
import { jsonOf } from '../records/order.ts';
import { withFrontier } from '../frontier/open.ts';
import type { Visit } from '../frontier/visit.ts';
import { stateDirFor } from '../http/hosts/store.ts';
import { parseOwn } from '../records/exact-json.ts';
import { urlRecord } from '../records/read/lists.ts';
import type * as Records from '../records/types.ts';
import { originsOf, runCrawl, type CrawlOptions as CrawlSettings } from '../run/crawl.ts';
import { fetchPages, type FetchOptions as FetchSettings } from '../stages/fetch/index.ts';
import { downloadFiles, type FileOptions as FileSettings } from '../stages/files/index.ts';
import { FILE_LIST } from '../stages/files/wanted.ts';
import { batchesOf, call, type Items } from './calls.ts';
import { asWritten, type ExtractOptions, type FilterOptions } from './filters.ts';
import { throughDoor, type FetcherOptions } from './session.ts';
import type { Carrying, Extracted, FileRecord, PageRecord, UrlRecord } from './types.ts';

export interface FetchOptions extends FetchSettings, FetcherOptions, FilterOptions {}
export interface FileOptions extends Omit<FileSettings, 'onProgress'>, FetcherOptions, FilterOptions {}

/** A program's own step. It returns the document to give, or nothing to leave it out. */
export type DocumentStage<Document> = (
  document: Document,
) => Document | undefined | Promise<Document | undefined>;

export interface CrawlOptions<Selector extends string = string, Input = UrlRecord>
  extends
    Omit<CrawlSettings, 'homeUrls' | 'try' | 'select'>,
    Pick<ExtractOptions<Selector>, 'select' | 'fields'>,
    FetcherOptions {
  /** The frontier, which lets a crawl carry on: a file, or a `postgres://` URL. */
  state?: string;
  /** Each document passes through these in order, before its page counts as done. */
  stages?: DocumentStage<NoInfer<Extracted<Input, Selector>>>[];
}

export function fetchPolite<Input extends { url: string } = UrlRecord>(
  urls: Items<Input>,
  options: FetchOptions = {},
): AsyncGenerator<Carrying<Input, PageRecord>> {
  return call(urls, options, (context) =>
    throughDoor(options, context, async function* (door) {
      for await (const pages of fetchPages(batchesOf(urls, 'url', urlRecord), door, options)) {
        yield asWritten(pages, options);
      }
    }),
  );
}

export function fetchFiles<Input extends object = UrlRecord>(
  files: Items<Input>,
  options: FileOptions = {},
): AsyncGenerator<Carrying<Input, FileRecord>> {
  return call(files, options, (context) =>
    throughDoor(options, context, async function* (door) {
      for await (const records of downloadFiles(batchesOf(files, 'url', FILE_LIST.check), door, options)) {
        yield asWritten(records, options);
      }
    }),
  );
}

/** With `state`, a batch counts as done once the caller has asked for the document after its last. */
export function crawl<Input extends { url: string } = UrlRecord, const Selector extends string = never>(
  urls: Items<Input>,
  options: CrawlOptions<Selector, Input> = {},
): AsyncGenerator<Extracted<Input, Selector>> {
  const { state, fields, stages = [] } = options;
  return call(urls, { ...options, isInStep: state !== undefined }, async function* (context) {
    const { signal, warn } = context;
    const starts = (await Array.fromAsync(batchesOf(urls, 'url', urlRecord))).flat();
    const encoding = { format: 'ndjson', mainField: 'url', fields } as const;
    const amend = stages.length > 0 ? (visit: Visit) => runStages(visit, stages) : undefined;
    const defaults = { origins: originsOf(starts), stateDir: stateDirFor(state, options.stateDir) };
    async function run(loop: Loop): Promise<void> {
      await loop.run();
      const skipped = await loop.describeSkipped();
      if (skipped) warn(skipped);
      for (const line of warningsOf(loop.tally)) warn(line);
      if (loop.tally.failures.size > 0) warn(describeFailures(loop.tally.failures));
    }
    const batches = throughDoor(
      options,
      context,
      (door) =>
        pull<string>((write) =>
          withFrontier(state, { create: true, signal }, async (store) => {
            await store.beginRun();
            const setting = { door, store, destination: { encoding, write }, run, warn, amend };
            await runCrawl(starts, setting, { ...options, signal });
          }),
        ),
      defaults,
    );
    for await (const lines of batches) yield recordsIn(lines);
  });
}

function recordsIn(lines: string): Records.JsonRecord[] {
  return lines
    .split('\n')
    .filter(Boolean)
    .map(parseOwn<Records.JsonRecord>);
}

async function runStages<Document>(visit: Visit, stages: DocumentStage<Document>[]): Promise<void> {
  if (visit.line === undefined) return;
  let lines = '';
  for (let document of recordsIn(visit.line) as (Document | undefined)[]) {
    for (const stage of stages) document &&= await stage(document);
    if (document) lines += `${jsonOf(document)}\n`;
  }
  visit.line = lines || undefined;
}
