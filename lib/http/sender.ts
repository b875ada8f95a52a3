/** The last step of the door: sends one try of a hop, judges the answer, and writes it to the log and the archive. */
import { FailureError } from '../records/failures.ts';
import { isAtOwnOrigin, isOnlyTry, isThirdParty, type Fetcher, type Hop, type Outcome } from './hop.ts';
import { DEFAULTS, PAGE_RESOURCE_TIMEOUT, type DoorOptions } from './options.ts';
import { judge, unaskedAnswer } from './rules/classify.ts';
import type { Identity } from './rules/identity.ts';
import type { Log } from './rules/log.ts';
import { MAX_ROBOTS_BYTES } from './rules/robots-txt.ts';
import { secretsIn } from './rules/secrets.ts';
import type { ResponseHead } from './types.ts';
import type { Archive } from './warc/write.ts';
import type { BodyPlan } from './wire/body.ts';
import { ACCEPTED_CODINGS } from './wire/decode.ts';
import { Exchange } from './wire/exchange.ts';
import type { Connection, Connections } from './wire/pool.ts';

/** Of an error page or a redirect. */
const MAX_SIDE_BODY_BYTES = 1_000_000;

/** By the Fetch standard, these go with the body when a redirect turns a request into a GET. */
const BODY_HEADERS = ['content-type', 'content-encoding', 'content-language', 'content-location'];

export interface SenderParts {
  options: DoorOptions;
  identity: Identity;
  connections: Connections;
  log?: Log;
  archive?: Archive;
}

export function sender(parts: SenderParts, signal: AbortSignal): Fetcher {
  const { options, identity, connections, log, archive } = parts;
  const busy = new Set<Connection>();
  signal.addEventListener('abort', () => {
    for (const each of busy) each.destroy(new FailureError('capped', 'broken off: the run was stopped'));
  });

  return async (hop) => {
    const { request, url, method, body, isRetry = false } = hop;
    const { openHeaders, headers, secrets } = headersOf(hop, parts);
    if (!hop.robots && !isRetry) options.onVisit?.(url.href);

    const wire = archive?.openSpool();
    // A server may close an idle connection just as a request goes out, which would cost a POST its only try.
    const connection = connections.take(url, isRetry || isOnlyTry(hop));
    busy.add(connection);
    const exchange = new Exchange(connection, {
      url,
      method,
      headers,
      body,
      secrets,
      timeout: options.timeout ?? (request.forPage ? PAGE_RESOURCE_TIMEOUT : DEFAULTS.timeout),
      timeoutIsPerMegabyte: request.openSink !== undefined && options.timeout === undefined,
      wire,
      onWritten: hop.onWritten!,
      planBody(head) {
        const unasked = unaskedAnswer(head, headers, request);
        if (unasked) throw new FailureError(unasked);
        return planBody(hop, head, options.maxBytes);
      },
    });
    try {
      await exchange.done.finally(() => busy.delete(connection) && connections.giveBack(connection));
      if (!options.noCookies && !isThirdParty(hop))
        for (const cookie of exchange.setCookies) identity.cookies.store(cookie, url);
      // The page may repeat the new value that it has just given to a secret cookie.
      if (exchange.setCookies.length > 0) secrets.push(...secretsIn(identity.cookies.secretsFor(url)));
      if (!hop.robots) identity.warnIfWithheld(url, exchange.head?.status);
      const outcome = outcomeOf(exchange, hop);
      const jar = outcome.response && identity.cookies.idFor(url);
      if (jar && mayHoldToken(outcome.response!.body)) outcome.response!.cookieJar = jar;
      outcome.wasWritten = exchange.wasWritten;
      if (hop.once && exchange.wasWritten) hop.once.mayHaveArrived = true;
      outcome.latency = exchange.latency;
      outcome.isCrowdedOut = exchange.isCrowdedOut;
      log?.write(hop, outcome, exchange);
      if (archive && exchange.head) await archive.write(exchange, openHeaders, request.hasSecretBody);
      return outcome;
    } finally {
      wire?.close();
    }
  };
}

const mayHoldToken = (body: Buffer): boolean =>
  ['<script', '<form', '<FORM'].some((tag) => body.includes(tag));

function headersOf(
  hop: Hop,
  { identity, archive }: SenderParts,
): Record<'openHeaders' | 'headers', Record<string, string>> & { secrets: string[] } {
  const { request, url, method } = hop;
  const secrets = secretsIn(identity.secretsFor(hop));
  // Ranges count bytes of the encoded body, and a secret cannot be blanked in an archive's compressed one.
  const wantsPlain = request.openSink || (archive && secrets.length > 0);
  const openHeaders: Record<string, string> = {
    ...identity.openHeaders,
    'accept-encoding': wantsPlain ? 'identity' : ACCEPTED_CODINGS,
    ...request.headers,
    ...request.headersForTry?.(),
  };
  if (method !== (request.method ?? method)) for (const name of BODY_HEADERS) delete openHeaders[name];
  const headers = {
    ...openHeaders,
    ...identity.headersFor(hop),
    ...(isAtOwnOrigin(hop) && request.credentials),
  };
  const cookie = !isThirdParty(hop) && identity.cookies.headerFor(url);
  if (cookie) headers.cookie = headers.cookie ? `${headers.cookie}; ${cookie}` : cookie;
  return { openHeaders, headers, secrets };
}

function planBody(
  { request: { checkHead, openSink, keepsCoding, reservation }, robots, once }: Hop,
  head: ResponseHead,
  maxBytes?: number,
): BodyPlan {
  if (head.status >= 300) return { maxBytes: MAX_SIDE_BODY_BYTES, truncates: true };
  if (robots) return { maxBytes: MAX_ROBOTS_BYTES, truncates: true };
  const refusal = checkHead?.(head);
  if (refusal) throw new FailureError(refusal);
  return {
    maxBytes: maxBytes ?? (openSink ? Infinity : DEFAULTS.maxBytes),
    openSink,
    keepsCoding: keepsCoding?.(head),
    // A body that waits too long for room is broken off and asked for again.
    reservation: once ? undefined : reservation,
  };
}

function outcomeOf(exchange: Exchange, { request }: Hop): Outcome {
  const { head, error, statusText } = exchange;
  if (!head) return { error };
  // The status of an error or a redirect holds, whatever became of its body.
  if (error && (head.status < 300 || head.status === 304 || error.code === 'capped'))
    return { response: { ...head, body: Buffer.alloc(0) }, error };
  return judge({ ...head, body: exchange.takeBytes() }, request, statusText);
}
