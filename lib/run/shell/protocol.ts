/** What `frontier run` and the commands in its pipeline agree on. */
import type { FetchNote } from '../../frontier/fetch-note.ts';
import type { ScopeSettings } from '../scope/settings.ts';

/** Set in the pipeline's environment, to the path of the socket on which `frontier run` listens. */
export const LOOP_VARIABLE = 'CRAWLPIPE_LOOP';

/** The socket of the `frontier run` whose pipeline this process is in, if it is in one. */
export const loopSocket = (): string | undefined => process.env[LOOP_VARIABLE] || undefined;

/** The fields that the loop needs back, whatever `--fields` says. */
export const LOOP_FIELDS = ['url', 'links', 'skipped_links', 'skip', 'skip_reason'];

/** What the loop tells a fetcher that joins it, so that caps hold across restarts of the pipeline. */
export interface RunSoFar {
  requests: number;
  /** Milliseconds since 1970. */
  startedAt: number;
  /** Whether the run has `--revisit`. */
  isRevisit: boolean;
}

/** A line from a filter that is starting. It waits until the loop has dealt with it and hung up. */
export interface FilterNotice {
  /** From `links --keep` and `extract`: their part of the scope. */
  scope?: ScopeSettings;
  /** From `extract`: the options that shape its records. */
  extraction?: string;
  /** From `dedupe`: the path of its state, from which the loop takes what was never committed. */
  dedupeState?: string;
  /** From a fetcher: the URL of a request that it is about to send, and that must not be sent twice. */
  sendingOnce?: string;
}

/** A line from a fetcher to the loop. */
export interface FetcherReport {
  notes: FetchNote[];
  /** Whether it is starting, or has requests under way or waiting their turn. */
  isBusy: boolean;
  isCapped: boolean;
  /** The requests that this process has sent. */
  requests: number;
  waitingFor?: string;
}
