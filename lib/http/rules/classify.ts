/** What a response means: a page, a redirect, or a failure and how long to wait after it. */
import { failure, statusFailure } from '../../records/failures.ts';
import type { Failure } from '../../records/types.ts';
import type { Outcome } from '../hop.ts';
import type { ResponseHead, WebRequest, WebResponse } from '../types.ts';

const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** A bot challenge has one of these titles and one of these marks; an article about one has at most the title. */
const CHALLENGE_TITLE =
  /<title>\s*(?:Just a moment|Attention Required|One moment, please|DDoS-Guard|Client Challenge|Pardon Our Interruption|Making sure you.{1,6}re not a bot|Checking your browser|Human Verification|Radware (?:Bot Manager )?Captcha)/i;
const CHALLENGE_MARK =
  /cf[-_]chl|challenge-platform|cf-browser-verification|anubis_challenge|ddos-guard\/|_fs-ch-|awswaf|captcha|enable (?:javascript|cookies)|checking your browser/i;
const TITLE_SEARCH_BYTES = 2048;
const MAX_CHALLENGE_BYTES = 200_000;

export function isRedirect({ status, headers }: ResponseHead): boolean {
  return REDIRECTS.has(status) && headers.location !== undefined;
}

export function isChallenge({ headers, body }: Pick<WebResponse, 'headers' | 'body'>): boolean {
  if (headers['cf-mitigated'] === 'challenge' || headers['x-amzn-waf-action']) return true;
  if (body.length > MAX_CHALLENGE_BYTES) return false;
  const start = body.toString('latin1', 0, TITLE_SEARCH_BYTES);
  return CHALLENGE_TITLE.test(start) && CHALLENGE_MARK.test(body.toString('latin1'));
}

/** A part of a page, or word that it has not changed, is of no use to one who did not ask for that. */
export function unaskedAnswer(
  { status, headers }: ResponseHead,
  sent: Record<string, string>,
  { openSink }: WebRequest,
): Failure | undefined {
  // Some file servers send every file as a range, and a download checks that it has reached the stated length.
  if (status === 206 && openSink && /^bytes 0-\d+\/\d+$/.test(String(headers['content-range'])))
    return undefined;
  if (status === 206 && !sent.range)
    return failure('bad_response', 'HTTP 206, though no range was asked for');
  if (status === 304 && !sent['if-none-match'] && !sent['if-modified-since'])
    return failure('bad_response', 'HTTP 304, though the request had no condition');
  return undefined;
}

export function judge(response: WebResponse, request: WebRequest, statusText?: string): Outcome {
  if (isRedirect(response)) return { response };
  const verdict = request.judge?.(response);
  if (verdict === 'success') return { response };
  const error = verdict?.error ?? ownFailure(response, statusText);
  return error ? { response, error, retryAt: verdict?.retryAt ?? retryAfter(response) } : { response };
}

function ownFailure(response: WebResponse, statusText?: string): Failure | undefined {
  const { status } = response;
  if (status !== 429 && isChallenge(response))
    return failure('challenge', `a challenge page (HTTP ${status})`);
  if (REDIRECTS.has(status)) return failure('bad_redirect', `HTTP ${status} with no Location`);
  return status >= 400 ? statusFailure(status, statusText) : undefined;
}

/** The time that Retry-After names, by our clock: the server's may be wrong. */
function retryAfter({ headers }: ResponseHead): number | undefined {
  const value = [headers['retry-after'] ?? ''].flat()[0]!;
  const now = Date.now();
  const waitMs = /^\d+(?:\.\d+)?$/.test(value)
    ? Number(value) * 1000
    : httpDate(value) - (httpDate(String(headers.date)) || now);
  return waitMs > 0 ? now + Math.min(waitMs, MAX_RETRY_AFTER_MS) : undefined;
}

const MAX_RETRY_AFTER_MS = 7 * 86_400_000;

/** One of HTTP's three forms of date names no zone, and all are in GMT. */
function httpDate(text: string): number {
  return /\d:\d\d/.test(text) ? Date.parse(/ \d{4}$/.test(text) ? `${text} GMT` : text) : NaN;
}
