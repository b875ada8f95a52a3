/** What the rules of the door pass down and back up: one step of a request, and what came of it. */
import { isSafeMethod } from '../records/request.ts';
import type { Failure } from '../records/types.ts';
import type { WebRequest, WebResponse } from './types.ts';

/** A request at its own URL, or at one that a redirect led to. */
export interface Hop {
  request: WebRequest;
  /** Without userinfo or fragment. */
  url: URL;
  method: string;
  body?: string | Buffer;
  /** Set on every hop of a request that must not be sent twice. */
  once?: { mayHaveArrived: boolean };
  isFromPublicPage: boolean;
  /** The URLs that redirected, from the first. */
  via: URL[];
  /** Set on a request for robots.txt, which is not sent if another process has stored it meanwhile. */
  robots?: { isAlreadyCached(): Promise<boolean> };
  /** The Authorization header that the `user:password@` of the first URL stood for. */
  login?: string;
  crawlDelay?: number;
  isRetry?: boolean;
  onTurn?: () => void;
  onWritten?: () => void;
}

/** A failure can have a response too. */
export interface Outcome {
  response?: WebResponse;
  error?: Failure;
  retryAt?: number;
  /** Where it failed, after redirects. */
  url?: string;
  isTemporary?: boolean;
  /** To the first byte, in milliseconds. */
  latency?: number;
  /** The server may have got some of the request. */
  wasWritten?: boolean;
  /** It was given no turn. */
  isRefused?: boolean;
  /** It was broken off because its body had waited too long for memory. */
  isCrowdedOut?: boolean;
}

export type Fetcher = (hop: Hop) => Promise<Outcome>;
export type Rule = (next: Fetcher) => Fetcher;

export function firstHop(request: WebRequest, url: URL, login?: string): Hop {
  const { method = 'GET', body, isFromPublicPage = false } = request;
  return { request, url: bare(url), method, body, isFromPublicPage, via: [], login };
}

/** Whether this hop carries a request that must not be sent twice. A GET that it redirects to may be. */
export function isOnlyTry({ once, method }: Hop): boolean {
  return once !== undefined && !isSafeMethod(method);
}

export function isAtOwnOrigin({ url, via }: Hop): boolean {
  return via.length === 0 || via[0]!.origin === url.origin;
}

/** Whether a page of another site is asking. */
export function isThirdParty({ request, url }: Hop): boolean {
  return request.forPage?.isSameSite(url) === false;
}

export function bare(url: URL): URL {
  if (url.username || url.password) url.username = url.password = '';
  if (url.href.includes('#')) url.hash = '';
  return url;
}

/** The path and query of a URL as a browser sends them, with the `?` of an empty query. */
export function targetOf({ href, protocol }: URL): string {
  return href.slice(href.indexOf('/', protocol.length + 2));
}

/** The headers that ask whether a page has changed. */
export function conditions(etag: unknown, modified: unknown): Record<string, string> {
  return {
    ...(typeof etag === 'string' && etag && { 'if-none-match': etag }),
    ...(typeof modified === 'string' && modified && { 'if-modified-since': modified }),
  };
}
