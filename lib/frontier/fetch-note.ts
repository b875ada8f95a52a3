import { beginsAsFeed, HEAD_LENGTH } from '../page/content-type.ts';
import { isFailure, type Failure, type PageRecord, type Validators } from '../records/types.ts';

/** What a fetcher knows of a URL, which a later filter might drop from its record. */
export interface FetchNote {
  url: string;
  final_url?: string;
  /** One of the redirects on the way was not a permanent one. */
  isTemporary?: boolean;
  status?: number;
  validators?: Validators;
  /** The length of the body. */
  size?: number;
  /** It only lists other pages: all of them, the latest, or an unknown part since it is cut short. */
  feed?: 'sitemap' | 'feed' | 'cut';
  error?: Failure;
  retry_at?: string;
}

export function fetchNote(record: PageRecord): FetchNote {
  const { url, final_url: finalUrl, status, headers } = record;
  const note: FetchNote = {
    url,
    final_url: typeof finalUrl === 'string' && finalUrl !== url ? finalUrl : undefined,
    status,
  };
  if (record.temporary_redirect === true) note.isTemporary = true;
  if (isFailure(record)) return { ...note, error: record.error, retry_at: record.retry_at };
  note.size = (record.body ?? record.body_base64)?.length;
  note.feed = feedKindOf(record);
  // A rendered page changes with its data, of which its own headers say nothing.
  if (record.rendered === true) return note;
  note.validators = headers && {
    etag: headers.etag?.toString(),
    last_modified: headers['last-modified']?.toString(),
  };
  return note;
}

/** Only the two ends of the body are looked at, since this is asked of every page. */
function feedKindOf({ body, body_base64: encoded }: PageRecord): FetchNote['feed'] {
  // These digits stand for gzip.
  if (typeof body !== 'string')
    return typeof encoded === 'string' && encoded.startsWith('H4sI') ? 'sitemap' : undefined;
  const head = body.slice(0, HEAD_LENGTH);
  if (/^\s*https?:\S+\s*(?:\nhttps?:|$)/i.test(head)) return 'sitemap';
  if (!beginsAsFeed(head)) return undefined;
  if (!/<(?:[\w.-]+:)?(?:urlset|sitemapindex)[\s/>]/i.test(head)) return 'feed';
  return /[/:](?:urlset|sitemapindex)\s*>|<urlset[^<>]*\/>/i.test(body.slice(-HEAD_LENGTH))
    ? 'sitemap'
    : 'cut';
}
