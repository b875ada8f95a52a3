/** When a stored response stands in for a request, and which responses are stored. */
import { hash } from 'node:crypto';
import { Cache } from './cache-store.ts';
import { failure } from '../../records/failures.ts';
import { conditions, isThirdParty, type Outcome, type Rule } from '../hop.ts';
import type { Identity } from './identity.ts';
import type { Log } from './log.ts';
import { cacheDirOf, DEFAULTS, type DoorOptions } from '../options.ts';
import type { WebRequest, WebResponse } from '../types.ts';
import { judge } from './classify.ts';

export function useCache(options: DoorOptions, identity: Identity, log?: Log): Rule {
  const { cache: mode = DEFAULTS.cache, maxBytes = DEFAULTS.maxBytes } = options;
  if (mode === 'off') return (next) => next;
  const cache = new Cache(cacheDirOf(options));
  const miss = { error: failure('not_cached', 'not in the cache, and --cache is "only"') };

  function replay(response: WebResponse, request: WebRequest): Outcome {
    const error = response.status < 300 ? request.checkHead?.(response) : undefined;
    return error ? { response, error } : judge(response, request);
  }

  async function read(path: string, { reservation }: WebRequest): Promise<WebResponse | undefined> {
    if (reservation) await reservation.take(cache.sizeOf(path));
    const stored = cache.read(path);
    return stored && stored.body.length <= maxBytes ? stored : undefined;
  }

  return (next) => async (hop) => {
    const { request, url, method, body } = hop;
    if (hop.robots || request.openSink || request.isStep) return mode === 'only' ? miss : next(hop);
    const { 'if-none-match': etag, 'if-modified-since': modified, ...headers } = request.headers ?? {};
    // The key of an API is left out, so that a collection can be replayed without it.
    const { 'user-agent': _userAgent, ...openHeaders } = identity.openHeaders;
    const address = (hop.via.length === 0 && request.forPage?.cacheUrl) || url.href;
    const sent = [method, address, keyOfBody(body), headers, openHeaders, identity.headersFor(hop)];
    // The page that a form leads on to may keep its answer in the session, under one URL for every question.
    if (method !== (request.method ?? method)) sent.push(hop.via[0]!.href, keyOfBody(request.body));
    // Cookies change from run to run, so the key says only whether the user gave any.
    if (isThirdParty(hop)) sent.push('no cookies');
    if (identity.account) sent.push(identity.account.url.origin, identity.account.user);
    const path = cache.pathOf([...sent, Boolean(options.cookies), request.cacheVariant]);

    const needsFresh =
      request.isFreshNeeded || Boolean(etag ?? modified) || hop.via.some(({ href }) => href === url.href);
    let stored = needsFresh && mode !== 'only' ? undefined : await read(path, request);
    // Release 0.1.0 stored a part of a page as if it were the whole.
    if (stored?.status === 206 && !identity.headersFor(hop)?.range && !headers.range) stored = undefined;
    if (stored && mode !== 'refresh') {
      const outcome = replay(stored, request);
      if (isLasting(outcome)) {
        log?.write(hop, outcome);
        return outcome;
      }
    }
    if (mode === 'only') return miss;

    const known =
      mode === 'refresh' && stored && stored.status < 300 && method === 'GET' ? stored.headers : undefined;
    // Thousands of requests can be waiting for their turn, so the body is read again if it is still good.
    stored = undefined; // eslint-disable-line no-useless-assignment -- it frees the body
    request.reservation?.release();
    let outcome = await next(known ? { ...hop, request: conditional(request, known) } : hop);
    if (known && outcome.response?.status === 304) {
      stored = await read(path, request);
      outcome = stored
        ? replay({ ...stored, fetchedAt: outcome.response.fetchedAt }, request)
        : await next(hop);
    }
    const { response, error } = outcome;
    // A failure with a good status is one whose body is missing or unwanted.
    const isWhole = response && response.status !== 304 && (!error || response.status >= 400);
    if (isWhole && isLasting(outcome)) cache.write(path, response);
    return outcome;
  };
}

function keyOfBody(body: WebRequest['body']): string | undefined {
  return typeof body === 'object' ? `sha256 ${hash('sha256', body)}` : body;
}

function isLasting({ error }: Outcome): boolean {
  return !error || error.kind === 'permanent';
}

function conditional(request: WebRequest, known: WebResponse['headers']): WebRequest {
  return {
    ...request,
    headers: { ...request.headers, ...conditions(known.etag, known['last-modified']) },
    judge: (response) => (response.status === 304 ? 'success' : request.judge?.(response)),
  };
}
