import { isFailure, type Failure, type PageRecord, type Validators } from '../records/types.ts';

/** What a fetcher knows of a URL, which a later filter might drop from its record. */
export interface FetchNote {
  url: string;
  final_url?: string;
  /** One of the redirects on the way was not a permanent one. */
  isTemporary?: boolean;
  status?: number;
  validators?: Validators;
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
  // A rendered page changes with its data, of which its own headers say nothing.
  if (record.rendered === true) return note;
  note.validators = headers && {
    etag: headers.etag?.toString(),
    last_modified: headers['last-modified']?.toString(),
  };
  return note;
}
