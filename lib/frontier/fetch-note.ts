/** What `frontier run` and the commands in its pipeline agree on. */
import { isFailure, type Failure, type PageRecord, type Validators } from '../records/types.ts';

/** Set in the pipeline's environment, to the path of the socket on which `frontier run` listens. */
export const LOOP_VARIABLE = 'CRAWLPIPE_LOOP';

/** The fields that the loop needs back, whatever `--fields` says. */
export const LOOP_FIELDS = ['url', 'links', 'skip'];

/** What the loop tells a fetcher that joins it, so that caps hold across restarts of the pipeline. */
export interface RunSoFar {
  requests: number;
  /** Milliseconds since 1970. */
  startedAt: number;
}

/** What a fetcher knows of a URL, which a later filter might drop from its record. */
export interface FetchNote {
  url: string;
  final_url?: string;
  status?: number;
  validators?: Validators;
  error?: Failure;
  retry_at?: string;
}

/** A line from a fetcher to the loop. */
export interface FetcherReport {
  notes: FetchNote[];
  /** Whether it has requests under way or waiting their turn. */
  isBusy: boolean;
  isCapped: boolean;
  /** Those that this process has sent. */
  requests: number;
  waitingFor?: string;
}

export function fetchNote(record: PageRecord): FetchNote {
  const { url, final_url: finalUrl, status, headers } = record;
  const note: FetchNote = {
    url,
    final_url: typeof finalUrl === 'string' && finalUrl !== url ? finalUrl : undefined,
    status,
  };
  if (isFailure(record)) return { ...note, error: record.error, retry_at: record.retry_at };
  note.validators = headers && {
    etag: headers.etag?.toString(),
    last_modified: headers['last-modified']?.toString(),
  };
  return note;
}
