/** The library: `import { crawl } from 'crawlpipe'`. man/crawlpipe.3.md documents it. */
export { InputError, TryLaterError, UsageError } from './base/errors.ts';
export type { RequestOptions } from './http/options.ts';
export { fetchApi, type ApiOptions, type ApiQuery } from './library/apis.ts';
export { toCorpus, type CorpusOptions } from './library/corpus.ts';
export { crawl, fetchFiles, fetchPolite } from './library/fetchers.ts';
export type { CrawlOptions, DocumentStage, FetchOptions, FileOptions } from './library/fetchers.ts';
export { dedupe, extract, forms, links, words } from './library/filters.ts';
export type {
  DedupeOptions,
  ExtractOptions,
  FormOptions,
  LinkOptions,
  WordOptions,
} from './library/filters.ts';
export { render, type RenderOptions } from './library/render.ts';
export { openSession, type Session } from './library/session.ts';
export { toSql, type SqlOptions } from './library/sql.ts';
export { taxaFile, taxaJoin, type TaxaFileOptions, type TaxaOptions } from './library/taxa.ts';
export { isFailure } from './library/types.ts';
export type {
  DocumentRecord,
  FailureRecord,
  FileRecord,
  FormRecord,
  LinkRecord,
  PageRecord,
  UrlRecord,
} from './library/types.ts';
export type { Failure, JsonRecord } from './records/types.ts';
export type { ServiceName } from './stages/apis/index.ts';
export { parseName } from './stages/taxa/name.ts';
export type { WordCount } from './stages/words/list.ts';
export { urlKey } from './url/key.ts';
