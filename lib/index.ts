/** The library: `import { crawl } from 'crawlpipe'`. man/crawlpipe.3.md documents it. */
export type { ServiceName } from './apis/catalogue.ts';
export { fetchApi, type ApiOptions, type ApiQuery } from './apis/stream.ts';
export { InputError, TryLaterError, UsageError } from './errors.ts';
export type { FileOptions, FileRecord } from './files/fetch-files.ts';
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
export type { CrawlOptions } from './stages/crawl.ts';
export { dedupe } from './stages/dedupe.ts';
export type { ExtractOptions } from './stages/extract.ts';
export type { LinkOptions } from './stages/links.ts';
export { crawl, extract, fetchFiles, fetchPolite, links, taxaJoin, toSql } from './stages/streams.ts';
export type { SqlOptions } from './stages/to-sql.ts';
export { words, type WordCount, type WordOptions } from './stages/words.ts';
export { parseName } from './taxa/name.ts';
export { urlKey } from './url/key.ts';
