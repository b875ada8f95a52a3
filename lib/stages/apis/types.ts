/** What the description of a service gives the paging engine. */
import type { Pace, WebResponse } from '../../http/types.ts';
import type { ListFormat } from '../../records/read/lists.ts';
import type { JsonRecord } from '../../records/types.ts';

export const PAGING_STYLES = ['cursor', 'page', 'offset', 'url', 'link'] as const;

/** What to ask of a service. Each service reads a few of these, and any other is refused. */
export interface Query {
  path?: string;
  param?: [name: string, value: string][];
  search?: string;
  filter?: string[];
  select?: string[];
  sort?: string;
  entity?: string;
  pageSize?: number;
  page?: number;
  files?: boolean;
  include?: RegExp[];
  from?: string;
  until?: string;
  set?: string;
  verb?: string;
  prefix?: string;
  query?: string;
  valuesAs?: string;
  method?: string;
  body?: string;
  items?: string;
  id?: string;
  total?: string;
  paging?: (typeof PAGING_STYLES)[number];
  next?: string;
  pageParam?: string;
  start?: string;
}

export type Environment = Record<string, string | undefined>;

export interface PlanContext {
  baseUrl: string;
  /** There are things to look up, whatever the query says. */
  hasInputs: boolean;
  /** No page need be larger than this. */
  limit: number;
}

export interface Service {
  /** Unset for a protocol that many sites speak. */
  baseUrl?: string;
  pace: Pace;
  /** If a key allows more. */
  paceWithKey?: Pace;
  /** Headers that hold keys. One without a value is left out. */
  credentials?(env: Environment): Record<string, string | undefined>;
  /** Parameters that its plans set or cannot work with, each with the option to use instead, if there is one. */
  reserved?: Record<string, string>;
  /** Parameters for every request. */
  params?(env: Environment): Params;
  /**
   * Sees every response first, and throws an ApiError for a failure that the status does not tell.
   * It returns true for a response that is an answer in spite of its status.
   */
  check?(reply: ApiReply): boolean | void;
  paceOf?(reply: ApiReply): Pace | undefined;
  quotaOf?(reply: ApiReply): Quota | undefined;
  /** It must read all that it needs of `query` before it returns. */
  plan(query: Query, context: PlanContext): Plan;
}

export interface Quota {
  remaining?: number;
  /** Milliseconds since 1970. */
  renewsAt?: number;
}

/** One listing, or one for each batch of inputs. */
export interface Plan {
  inputs?: ListFormat<JsonRecord>;
  batchSize?: number;
  /** If the service allows less for this kind of request. */
  pace?: Pace;
  listing(inputs: JsonRecord[]): Listing;
}

/** Results that come in pages. A position says where a page starts, and survives being saved as JSON. */
export interface Listing<Position = unknown> {
  first: Position;
  page(ask: Ask, position: Position, received: number): Promise<ResultPage<Position>>;
  /** Results with one key are written once. Without keys, a result is known by its place in the listing. */
  keyOf?: (result: JsonRecord) => unknown;
  /** How many empty pages in a row may lead on. Unset, an empty page is the last. */
  maxEmptyPages?: number;
  /** A page like the one before is no sign of a fault. */
  mayRepeat?: boolean;
  /** The order that positions refer to. A position that was saved for another is of no use. */
  order?: string;
}

export interface ResultPage<Position = unknown> {
  results: JsonRecord[];
  next?: Position;
  total?: number;
  /** The service calls its total an estimate. */
  isTotalRough?: boolean;
  /** Why the listing ends here with results missing. */
  shortfall?: string;
}

/** Makes a request. Whatever `read` throws an ApiError for is a failure, and so stays out of the cache. */
export type Ask = <Result>(request: ApiRequest, read: (reply: ApiReply) => Result) => Promise<Result>;

/** A list is sent as one parameter for each of its values, and an undefined value not at all. */
export type Params = Record<string, string | number | string[] | undefined>;

export interface ApiRequest {
  /** What follows the base URL, already escaped. */
  path?: string;
  params?: Params;
  /** A whole URL that the service gave, in place of all the above. */
  url?: string;
  /** The user's own parameters are left out. */
  isBare?: boolean;
  method?: string;
  headers?: Record<string, string>;
  body?: string;
}

export interface ApiReply extends Pick<WebResponse, 'url' | 'status'> {
  header(name: string): string | undefined;
  text: string;
  /** The body as a JSON object or array, or undefined if it is none. */
  json: JsonRecord | undefined;
}
