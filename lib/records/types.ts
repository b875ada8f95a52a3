/** The records that commands pass to each other. Each may carry fields of the user's beside these. */
export type JsonRecord = Record<string, unknown>;

/** An object or a list. A number that is kept as it was written is neither. */
export const isObject = (value: unknown): value is JsonRecord =>
  typeof value === 'object' && value !== null && !JSON.isRawJSON(value);
export const isRecord = (value: unknown): value is JsonRecord => isObject(value) && !Array.isArray(value);

export type FailureKind = 'permanent' | 'blocked' | 'transient';

export interface Failure {
  kind: FailureKind;
  code: string;
  message: string;
  retryable: boolean;
}

/** What an earlier visit saw, for a conditional request. */
export interface Validators {
  etag?: string;
  last_modified?: string;
}

export interface UrlRecord extends JsonRecord {
  url: string;
  parent?: string;
  parent_ip?: string;
  depth?: number;
  layer?: number | string;
  revisit?: Validators;
}

export interface LinkRecord extends UrlRecord {
  anchor: string;
  depth: number;
}

/** Why a link is left out: the first of these rules that it fails. A frontier stores a reason by its place here. */
export const LINK_REASONS = [
  'other_host',
  'private_address',
  'exclude',
  'include',
  'media',
  'action',
  'nofollow',
  'depth',
] as const;
export type LinkReason = (typeof LINK_REASONS)[number];

/** What only its page can tell of a link, as bits. */
export const MARKS = { private: 1, action: 2, nofollow: 4 };

/** A link that was left out, with all that is needed to judge it by another scope. */
export interface LeftLink {
  reason: LinkReason;
  marks?: number;
  link: LinkRecord;
}

export interface FailureRecord extends UrlRecord {
  error: Failure;
  status?: number;
  retry_at?: string;
}

export interface PageRecord extends UrlRecord {
  final_url?: string;
  /** One of the redirects to `final_url` was not a permanent one. */
  temporary_redirect?: boolean;
  status?: number;
  content_type?: string;
  headers?: Record<string, string | string[]>;
  fetched_at?: string;
  ip?: string;
  /** On a page with a form: a name for the cookies that it came with, which tells nothing of them. */
  cookie_jar?: string;
  body?: string;
  charset?: string;
  body_base64?: string;
  /** `body` is as the page's scripts left it. */
  rendered?: boolean;
  /** What the rendered page asked for and did not get. */
  unfetched?: { url: string; code: string }[];
  links?: LinkRecord[];
  /** Set by `links --keep` in a loop. */
  skipped_links?: LeftLink[];
  /** Set by a filter in a loop: follow this page's links, and do not write it. */
  skip?: boolean;
  /** The option that left the page out, for the frontier to count. */
  skip_reason?: string;
}

/** `article` is any page with writing of its own; a `listing` points to other pages or repeats them. */
export const GENRES = ['article', 'thread', 'product', 'listing', 'utility'] as const;
export type Genre = (typeof GENRES)[number];

export interface DocumentRecord extends PageRecord {
  genre?: Genre;
  noindex?: boolean;
  /** The pages of a PDF that have text that could not be decoded. */
  undecoded_pages?: number[];
  title?: string;
  text?: string;
  tags?: string[];
  lang?: string;
  author?: string;
  date?: string;
  description?: string;
}

/** A user's own `error`, such as a text or a margin, does not make a failure. */
export function isFailure(record: JsonRecord): record is FailureRecord {
  const error = record.error as Partial<Failure> | null | undefined;
  return typeof error?.code === 'string' || typeof error?.retryable === 'boolean';
}

/** The links that an earlier stage has put on a record. */
export function readyMadeLinks(record: PageRecord): LinkRecord[] {
  return Array.isArray(record.links) ? record.links.filter((link) => typeof link?.url === 'string') : [];
}

/** The links that an earlier stage has left out. */
export function leftLinks({ skipped_links: links }: PageRecord): LeftLink[] {
  const isSound = (left: LeftLink): boolean =>
    typeof left?.link?.url === 'string' && LINK_REASONS.includes(left.reason);
  return Array.isArray(links) ? links.filter(isSound) : [];
}
