/** One request and its response on one connection, with a deadline. */
import type { Dispatcher } from 'undici';
import { codeOf, messageOf } from '../../base/errors.ts';
import type { Spool } from '../../store/temp-file.ts';
import type { Failure } from '../../records/types.ts';
import { Body, BodyTruncated, type BodyPlan } from './body.ts';
import { MAX_TIMER_MS } from '../rules/limits.ts';
import type { Connection } from './pool.ts';
import { failure, FailureError } from '../../records/failures.ts';
import { targetOf } from '../hop.ts';
import { proxyHeaders } from './proxy.ts';
import { blankBytes, blankHeaders, isSecretHeader, withoutUserinfo } from '../rules/secrets.ts';
import { MAX_HEADER_BYTES } from './lenient.ts';
import type { Headers, ResponseHead } from '../types.ts';

export interface Outgoing {
  /** Without userinfo or fragment. */
  url: URL;
  method: string;
  headers: Record<string, string>;
  body?: string | Buffer;
  secrets: readonly string[];
  /** In seconds; 0 for none. */
  timeout: number;
  /** Whether each megabyte starts the timeout anew. */
  timeoutIsPerMegabyte: boolean;
  /** Takes the body as it is received. */
  wire?: Spool;
  onWritten(): void;
  /** May throw a FailureError. */
  planBody(head: ResponseHead): BodyPlan;
}

type Controller = Dispatcher.DispatchController;

export class Exchange implements Dispatcher.DispatchHandler {
  /** When the request was written, or else begun. */
  time = Date.now();
  /** To the first byte, in milliseconds. */
  latency?: number;
  head?: ResponseHead;
  statusText = '';
  setCookies: string[] = [];
  /** As the server wrote them, in latin1. */
  readonly rawHeaders: [name: string, value: string][] = [];
  /** Whether the connection was made, so that the server may have got some of the request. */
  wasWritten = false;
  isWhole = false;
  isCrowdedOut = false;
  error?: Failure;
  private readonly ending = Promise.withResolvers<void>();
  /** Resolves when it has succeeded or has an `error`. It rejects only with a fault on our side, such as a full disk. */
  readonly done = this.ending.promise;
  private body?: Body;
  private isOver = false;
  private timer?: NodeJS.Timeout;
  /** When the timeout runs out, by `performance.now()`. */
  private deadline = Infinity;

  constructor(
    private readonly connection: Connection,
    readonly outgoing: Outgoing,
  ) {
    const { url, method, headers, body, timeout } = outgoing;
    if (timeout > 0) this.expireIn(timeout * 1000);
    const proxy = url.protocol === 'http:' && connection.proxy;
    const path = proxy ? url.href : targetOf(url);
    const sent = proxy ? { ...headers, ...proxyHeaders(proxy) } : headers;
    connection.send({ path, method, headers: sent, body }, this);
  }

  get received(): number {
    return this.body?.received ?? 0;
  }

  takeBytes(): Buffer {
    return blankBytes(this.body?.takeBytes() ?? Buffer.alloc(0), this.outgoing.secrets);
  }

  onRequestStart(): void {
    this.wasWritten = true;
  }

  onRequestSent(): void {
    this.time = Date.now();
    this.outgoing.onWritten();
  }

  onResponseStart(controller: Controller, status: number, _headers: unknown, statusText = ''): void {
    if (status < 200 || this.isOver) return;
    const { url, secrets, method } = this.outgoing;
    this.latency = Date.now() - this.time;
    this.statusText =
      secrets.length > 0 ? blankBytes(Buffer.from(statusText), secrets).toString() : statusText;
    const headers = this.parse(controller.rawHeaders as Buffer[]);
    blankHeaders(headers, secrets);
    const fetchedAt = new Date(this.time).toISOString();
    const head = (this.head = { url: url.href, status, headers, ip: this.connection.ip, fetchedAt });
    try {
      if (method !== 'HEAD')
        this.body = new Body(head, this.outgoing.planBody(head), (room, ms) => this.waitFor(room, ms));
    } catch (error) {
      this.fail(error);
    }
  }

  onResponseData(controller: Controller, chunk: Buffer): void {
    if (this.isOver || chunk.length === 0) return;
    const body = this.body!;
    const { wire, timeout, timeoutIsPerMegabyte } = this.outgoing;
    if (timeoutIsPerMegabyte && (body.received % 1e6) + chunk.length >= 1e6) this.expireIn(timeout * 1000);
    try {
      wire?.write(chunk);
      const writing = body.write(chunk);
      if (!writing) return;
      writing.then(
        () => this.isOver || this.isWhole || controller.resume(),
        (error) => this.fail(error),
      );
      // If paused after the last byte, undici would take the closing of the connection for an error.
      if (body.received !== body.declaredLength) controller.pause();
    } catch (error) {
      this.fail(error);
    }
  }

  onResponseEnd(): void {
    if (this.isOver) return;
    // Where a body has neither a length nor chunks, undici takes a reset for its end.
    const isFramed = this.head!.headers['transfer-encoding'] ?? this.body?.declaredLength === this.received;
    if (this.body && !isFramed && this.connection.isBroken)
      return this.onResponseError(null, new Error('reset'));
    this.isWhole = true;
    const ending = this.body?.end();
    if (!ending) return this.finish();
    ending.then(
      () => this.finish(),
      (error) => this.fail(error),
    );
  }

  onResponseError(_controller: unknown, error: Error): void {
    this.fail(error instanceof FailureError ? error : new FailureError(this.failureFor(error)));
  }

  private expireIn(ms: number): void {
    clearTimeout(this.timer);
    this.deadline = performance.now() + ms;
    if (ms === Infinity || this.isOver) return;
    const expire = (): void =>
      this.fail(new FailureError('timeout', `not done in ${this.outgoing.timeout} s; see --timeout`));
    this.timer = setTimeout(expire, Math.max(0, Math.min(ms, MAX_TIMER_MS)));
  }

  /** The timeout stands still while the body waits for memory. */
  private async waitFor(room: Promise<void>, maxWaitMs: number): Promise<void> {
    const msLeft = this.deadline - performance.now();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.isCrowdedOut = true;
      this.fail(new FailureError('capped', 'broken off until there is memory for the body'));
    }, maxWaitMs);
    await room;
    this.expireIn(msLeft);
  }

  private finish(outcome?: Promise<void>): void {
    if (this.isOver) return;
    this.isOver = true;
    clearTimeout(this.timer);
    this.ending.resolve(outcome);
  }

  private fail(error: unknown): void {
    if (this.isOver) return;
    if (error instanceof FailureError) this.error = error.failure;
    this.finish(
      Promise.resolve(this.body?.abandon()).then(() => {
        if (!(error instanceof FailureError || error instanceof BodyTruncated)) throw error;
      }),
    );
    this.connection.destroy();
  }

  private failureFor(error: Error): Failure {
    const code = codeOf(error);
    if (code === 'UND_ERR_INVALID_ARG') return failure('bad_url', `cannot be sent: ${error.message}`);
    if (code === 'UND_ERR_HEADERS_OVERFLOW') {
      return failure('headers_too_large', `the headers are larger than ${MAX_HEADER_BYTES} bytes`);
    }
    if (this.head) return failure('truncated', `the body broke off after ${this.received} bytes`);
    if (error.name === 'HTTPParserError' || code === 'UND_ERR_RES_CONTENT_LENGTH_MISMATCH')
      return failure('bad_response', messageOf(error));
    return failure('connection_lost', `no response: ${messageOf(error)}`);
  }

  private parse(rawHeaders: Buffer[]): Headers {
    const headers: Headers = {};
    for (let index = 0; index < rawHeaders.length; index += 2) {
      const rawName = rawHeaders[index]!.toString('latin1');
      const rawValue = rawHeaders[index + 1]?.toString('latin1') ?? '';
      this.rawHeaders.push([rawName, rawValue]);
      const name = rawName.toLowerCase();
      let value = rawValue.trimEnd();
      if (name === 'location') value = withoutUserinfo(value);
      if (name === 'set-cookie') this.setCookies.push(value);
      if (isSecretHeader(name) || name === '__proto__') continue;
      const earlier = Object.hasOwn(headers, name) ? headers[name]! : undefined;
      if (Array.isArray(earlier)) earlier.push(value);
      else headers[name] = earlier === undefined ? value : [earlier, value];
    }
    return headers;
  }
}
