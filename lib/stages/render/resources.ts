/** The scripts, style sheets and data of a run's pages, all of which come through the door. */
import type { Door, ResponseHead, WebRequest, WebResponse } from '../../http/types.ts';
import { failure } from '../../records/failures.ts';
import type { Failure } from '../../records/types.ts';

const MAX_KEPT_BYTES = 128e6;
/** What an entry costs beside its body. */
const ENTRY_BYTES = 1000;
const NEVER_FETCHED = /^(?:image\/(?!svg)|audio\/|video\/|font\/|text\/event-stream)/i;

/** A failure has a response too if the server gave one, which the page's scripts may want to see. */
export type Answer =
  { response: WebResponse; error?: undefined } | { response?: WebResponse; error: Failure; retryAt?: number };

export class Resources {
  /** The least recently used first. */
  private readonly kept = new Map<string, { answer: Promise<Answer>; bytes: number }>();
  private keptBytes = 0;

  constructor(
    readonly door: Door,
    private readonly isFreshNeeded = false,
  ) {}

  /** Scripts and style sheets are fetched once a run, and data too if a browser would keep it. */
  async get(request: WebRequest, isStatic: boolean): Promise<Answer> {
    if (request.method !== 'GET') return this.fetch(request);
    const key = keyOf(request);
    const known = this.kept.get(key);
    if (known) {
      this.kept.delete(key);
      this.kept.set(key, known);
      return known.answer;
    }
    const entry = { answer: this.fetch(request), bytes: 0 };
    this.kept.set(key, entry);
    const { response, error } = await entry.answer;
    if (error ? error.retryable || !isStatic : !isStatic && !mayBeKept(response)) this.kept.delete(key);
    else if (this.kept.has(key)) this.keptBytes += entry.bytes = ENTRY_BYTES + (response?.body.length ?? 0);
    for (const [oldKey, { bytes }] of this.kept) {
      if (this.keptBytes <= MAX_KEPT_BYTES) break;
      this.kept.delete(oldKey);
      this.keptBytes -= bytes;
    }
    return entry.answer;
  }

  private async fetch(request: WebRequest): Promise<Answer> {
    let last: WebResponse | undefined;
    const judge = (response: WebResponse): undefined => void (last = response);
    const { door, isFreshNeeded } = this;
    const outcome = await door.request({ ...request, isFreshNeeded, checkHead: refuseMedia, judge });
    if (!outcome.error) return { response: outcome };
    const { error, retryAt, status } = outcome;
    return { error, retryAt, response: status !== undefined && status >= 400 ? last : undefined };
  }
}

/** What one site was given with its cookies is not for the pages of another. */
function keyOf({ url, headers, credentials, forPage, isFromPublicPage }: WebRequest): string {
  return JSON.stringify([url, headers, credentials, forPage!.isSameSite(new URL(url)), isFromPublicPage]);
}

function mayBeKept({ headers }: ResponseHead): boolean {
  const control = String(headers['cache-control'] ?? '');
  if (/no-store|no-cache|max-age=0/i.test(control)) return false;
  return /max-age=/i.test(control) || headers['last-modified'] !== undefined;
}

function refuseMedia({ headers }: ResponseHead): Failure | undefined {
  const type = String(headers['content-type'] ?? '');
  return NEVER_FETCHED.test(type)
    ? failure('unsupported_type', `${type} is not fetched for a page`)
    : undefined;
}
