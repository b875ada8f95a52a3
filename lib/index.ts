/** The library: `import { crawl } from 'crawlpipe'`. man/crawlpipe.3.md documents it. */
export type { ServiceName } from './stages/apis/catalogue.ts';
export { fetchApi, type ApiOptions, type ApiQuery } from './library/apis.ts';
export { InputError, TryLaterError, UsageError } from './base/errors.ts';
export type { FileOptions, FileRecord } from './stages/files/index.ts';
export type { DoorOptions } from './http/options.ts';
export { isFailure } from './records/types.ts';
export type {
  DocumentRecord,
  Failure,
  FailureRecord,
  JsonRecord,
  LinkRecord,
  PageRecord,
  UrlRecord,
} from './records/types.ts';
export type { CrawlOptions } from './run/crawl.ts';
export { dedupe } from './stages/dedupe/index.ts';
export type { ExtractOptions } from './stages/extract/index.ts';
export type { LinkOptions } from './stages/links/index.ts';
export { crawl, extract, fetchFiles, fetchPolite, links, taxaJoin, toSql } from './library/streams.ts';
export type { SqlOptions } from './stages/sql/index.ts';
export { words, type WordCount, type WordOptions } from './stages/words/index.ts';
export { parseName } from './stages/taxa/name.ts';
export { urlKey } from './url/key.ts';
