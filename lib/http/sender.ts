/** The last step of the door: sends one try of a hop, judges the answer, and writes it to the log and the archive. */
import { hostKey } from '../url/key.ts';
import type { Archive } from './warc/write.ts';
import type { BodyPlan } from './wire/body.ts';
import type { Connection, Connections } from './wire/pool.ts';
import { ACCEPTED_CODINGS } from './wire/decode.ts';
import { Exchange } from './wire/exchange.ts';
import { FailureError } from '../records/failures.ts';
import type { Hop, Outcome } from './hop.ts';
import { secretValues, type Identity } from './rules/identity.ts';
import type { Log } from './rules/log.ts';
import { DEFAULTS, type DoorOptions } from './options.ts';
import { MAX_ROBOTS_BYTES } from './rules/robots-txt.ts';
import { blankText, secretsIn } from './rules/secrets.ts';
import type { LogRow, Purpose, ResponseHead } from './types.ts';
import { judge } from './rules/classify.ts';

/** Of an error page or a redirect. */
const MAX_SIDE_BODY_BYTES = 1_000_000;

export class Sender {
  private readonly busy = new Set<Connection>();

  constructor(
    private readonly options: DoorOptions,
    private readonly identity: Identity,
    private readonly connections: Connections,
    private readonly log?: Log,
    private readonly archive?: Archive,
  ) {}

  /** Fails its requests in flight with `reason`. */
  breakOff(reason: Error): void {
    for (const connection of this.busy) connection.destroy(reason);
  }

  async send(hop: Hop): Promise<Outcome> {
    const { request, url, method, body, isRetry = false } = hop;
    const { timeout, onVisit, noCookies } = this.options;
    const { openHeaders, headers, secrets } = this.headersOf(hop);
    const hasSink = request.openSink !== undefined;
    if (!hop.robots && !isRetry) onVisit?.(url.href);

    const wire = this.archive?.openSpool();
    const connection = this.connections.take(url, isRetry);
    this.busy.add(connection);
    const exchange = new Exchange(connection, {
      url,
      method,
      headers,
      body,
      secrets,
      timeout: timeout ?? DEFAULTS.timeout,
      timeoutIsPerMegabyte: hasSink && timeout === undefined,
      wire,
      onWritten: hop.onWritten!,
      planBody: (head) => this.planBody(hop, head),
    });
    try {
      await exchange.done.finally(() => {
        this.busy.delete(connection);
        this.connections.giveBack(connection);
      });
      if (!noCookies) for (const cookie of exchange.setCookies) this.identity.cookies.store(cookie, url);
      if (!hop.robots) this.identity.warnIfWithheld(url, exchange.head?.status);
      const outcome = outcomeOf(exchange, hop);
      this.writeLog(hop, outcome, {
        purpose: purposeOf(hop, isRetry),
        time: exchange.time,
        bytes: exchange.received,
      });
      if (this.archive && exchange.head) await this.archive.write(exchange, openHeaders);
      return { ...outcome, latency: exchange.latency };
    } finally {
      wire?.close();
    }
  }

  logHit(hop: Hop, outcome: Outcome): void {
    this.writeLog(hop, outcome, { purpose: purposeOf(hop, false), time: Date.now(), bytes: 0, cache: 'hit' });
  }

  private headersOf(
    hop: Hop,
  ): Record<'openHeaders' | 'headers', Record<string, string>> & { secrets: string[] } {
    const { request, url } = hop;
    const usersHeaders = this.identity.headersFor(url);
    const secrets =
      usersHeaders || request.credentials
        ? secretsIn([...secretValues(usersHeaders), ...Object.values(request.credentials ?? {})])
        : [];
    // Ranges count bytes of the encoded body, and a secret cannot be blanked in an archive's compressed one.
    const wantsPlain = request.openSink || (this.archive && secrets.length > 0);
    const openHeaders: Record<string, string> = {
      ...this.identity.openHeaders,
      'accept-encoding': wantsPlain ? 'identity' : ACCEPTED_CODINGS,
      ...request.headers,
      ...request.headersForTry?.(),
    };
    if (hop.body === undefined && request.body !== undefined) delete openHeaders['content-type'];
    const isAtOwnOrigin = (hop.via[0] ?? url).origin === url.origin;
    const headers = { ...openHeaders, ...usersHeaders, ...(isAtOwnOrigin && request.credentials) };
    const cookie = this.identity.cookies.headerFor(url);
    if (cookie) headers.cookie = headers.cookie ? `${headers.cookie}; ${cookie}` : cookie;
    return { openHeaders, headers, secrets };
  }

  private planBody({ request, robots }: Hop, head: ResponseHead): BodyPlan {
    if (head.status >= 300) return { maxBytes: MAX_SIDE_BODY_BYTES, truncates: true };
    if (robots) return { maxBytes: MAX_ROBOTS_BYTES, truncates: true };
    const refusal = request.checkHead?.(head);
    if (refusal) throw new FailureError(refusal);
    const { openSink } = request;
    return { maxBytes: this.options.maxBytes ?? (openSink ? Infinity : DEFAULTS.maxBytes), openSink };
  }

  private writeLog(
    { url, method, robots, request }: Hop,
    { response, error }: Outcome,
    { time, ...row }: Pick<LogRow, 'purpose' | 'bytes' | 'cache'> & { time: number },
  ): void {
    if (!this.log) return;
    const usesCache = (this.options.cache ?? DEFAULTS.cache) !== 'off' && !robots && !request.openSink;
    // A site that has no robots.txt has not failed.
    const failure = robots && error?.code === 'not_found' ? undefined : error;
    this.log.write({
      time: new Date(time).toISOString(),
      url: blankText(url.href, secretsIn(Object.values(request.credentials ?? {}))),
      method,
      host: hostKey(url),
      status: response?.status,
      kind: failure?.kind,
      code: failure?.code,
      latency_ms: Date.now() - time,
      cache: usesCache ? (response?.status === 304 ? 'revalidated' : 'miss') : undefined,
      user_agent: this.identity.userAgent,
      ...row,
    });
  }
}

function outcomeOf(exchange: Exchange, { request }: Hop): Outcome {
  const { head, error, statusText } = exchange;
  if (!head) return { error };
  // The status of an error or a redirect holds, whatever became of its body.
  if (error && (head.status < 300 || error.code === 'capped'))
    return { response: { ...head, body: Buffer.alloc(0) }, error };
  return judge({ ...head, body: exchange.bytes() }, request, statusText);
}

function purposeOf({ robots, via }: Hop, isRetry: boolean): Purpose {
  if (robots) return 'robots';
  if (isRetry) return 'retry';
  return via.length > 0 ? 'redirect' : 'page';
}
