/** What the rest of the toolkit sees of the door, through which every request to the web goes. */
import type { SerializedCookieJar } from 'tough-cookie';
import type { Failure, FailureKind } from '../records/types.ts';
import type { Reservation } from './memory.ts';

/** Names are in lower case. */
export type Headers = Record<string, string | string[]>;

export interface WebRequest {
  url: string;
  /** In upper case. */
  method?: string;
  /** Names are in lower case. */
  headers?: Record<string, string>;
  /** Text goes as UTF-8. */
  body?: string | Buffer;
  /** It only asks for something, whatever its method, so it may be sent again like a GET. */
  isRepeatable?: boolean;
  /** Its body holds a password, so it goes to no other origin and into no archive. */
  hasSecretBody?: boolean;
  /** The text of the link that led to it. */
  anchor?: string;
  /** Why it cannot be sent at all. */
  refusal?: Failure;
  /** Takes the place of the session's `willSendOnce`. */
  willSendOnce?: () => Promise<void>;
  /** Gives what to send in its place, if its body belongs to another session. */
  renew?: () => Promise<Pick<WebRequest, 'url' | 'headers' | 'body'> | WebFailure | undefined>;
  /** It is one of the steps of a login or a renewal, which need the site's own answer, whatever that is. */
  isStep?: boolean;
  /**
   * Headers that hold secrets. They go to the origin of `url` alone, and their values are blanked wherever a
   * response repeats them, before anything else sees it.
   */
  credentials?: Record<string, string>;
  /** A public page led to this URL, so it must not be a private address. */
  isFromPublicPage?: boolean;
  /** A page led to this URL, so it does not make its origin one that gets the user's headers. */
  isLink?: boolean;
  /** That page's URL. */
  parent?: string;
  /** Its links will be followed, so a site is kept to one spelling of its name. */
  isInCrawl?: boolean;
  /** A documented API: robots.txt does not apply, and this is its pace unless the user set one. */
  api?: Pace;
  /** Returns the failure for a redirect that must not be followed. */
  checkRedirect?: (target: URL) => Failure | undefined;
  /** Returns the failure for a successful response whose body is not worth receiving. */
  checkHead?: (head: ResponseHead) => Failure | undefined;
  /**
   * Takes the body of a 2xx response as it arrives, in place of `WebResponse.body`; such a response is not cached.
   * Every try calls it anew, and `headersForTry` before it.
   */
  openSink?: (head: ResponseHead) => BodySink;
  /** Whether the sink is to get this body with its content coding still on. */
  keepsCoding?: (head: ResponseHead) => boolean;
  headersForTry?: () => Record<string, string>;
  /**
   * Overrules the door's verdict, which goes by the status, on a whole response that is no redirect. Retries,
   * pacing, the cache and the log all follow it. Undefined leaves the verdict to the door.
   */
  judge?: (response: WebResponse) => Verdict | undefined;
  /** From `Door.reserve`. The body is received only as far as there is room for it. */
  reservation?: Reservation;
  /** Keeps apart, in the cache, requests that look the same and have different answers. */
  cacheVariant?: string;
  /** A stored answer is known to be out of date. */
  isFreshNeeded?: boolean;
  /** A page that is being rendered waits for this, so it goes before the pages that wait for their turn. */
  forPage?: {
    origin: string;
    /** Only its own site gets the run's cookies, since the page can read the answer. */
    isSameSite(url: URL): boolean;
    /** Whether the page came with other cookies than the run has now. */
    isStale(): boolean;
    /** The URL without the parts that differ each time. */
    cacheUrl: string;
  };
}

export type SavedCookies = [site: string, jar: SerializedCookieJar][];

export type SecretCookies = [site: string, [name: string, values: string[]][]][];

/** What one process hands to another that is to go on in the same session. */
export interface SharedSession {
  cookies: SavedCookies;
  secretCookies: SecretCookies;
  logins: number;
}

/** The run's cookies, as rendering needs them. */
export interface RunCookies {
  /** Each as `name=value`. */
  forScripts(url: URL): string[];
  setByScript(setCookie: string, url: URL): void;
  /** Takes the values of the user's secret cookies out of what a script wrote. */
  blank(text: string, url: URL): string;
}

export type Verdict = 'success' | { error: Failure; retryAt?: number };

export interface Pace {
  /** In seconds. */
  delay: number;
  perHost: number;
}

export interface BodySink {
  /** The door reads no more until a returned promise settles. An error thrown here rejects the request. */
  write(chunk: Buffer): Promise<void> | void;
}

export interface ResponseHead {
  /** Where the answer came from, after redirects. */
  url: string;
  status: number;
  headers: Headers;
  ip?: string;
  /** ISO 8601. */
  fetchedAt: string;
  /** On a page with a form or a script: names the cookies that its site had given us by then. */
  cookieJar?: string;
}

/** A status under 400, 304 included. */
export interface WebResponse extends ResponseHead {
  /** With its content coding undone. */
  body: Buffer;
  /** One of the redirects on the way was not a permanent one. */
  isTemporary?: boolean;
  error?: undefined;
}

export interface WebFailure {
  error: Failure;
  /** Where it failed, after redirects. */
  url?: string;
  isTemporary?: boolean;
  status?: number;
  /** Milliseconds since 1970. */
  retryAt?: number;
  /** For a step of a login: the page that came with status 401 or 403. */
  refusedPage?: WebResponse;
}

/** What the door needs to know of HTML to log in. */
export interface LoginPages {
  /** Whether the response is a demand to log in, where something else was asked for. */
  isWall(request: WebRequest, response: WebResponse): boolean;
  /** The same for a redirect that was not followed, by its target alone. */
  leadsToLogin(request: WebRequest, target: string): boolean;
  showsLogout(response: WebResponse): boolean;
  /** The request that logs in; why the page's password form cannot be used; or undefined if it has none. */
  fill(page: WebResponse, user: string, password: string): Promise<WebRequest | string | undefined>;
  /** Why the answer to a login is a refusal, if it is one. */
  complaintOf(answer: WebResponse): Promise<string | undefined>;
}

export interface RobotsVerdict {
  allowed: boolean;
  /** The seconds that would be kept between requests to the host. */
  delay: number;
  /** The line of robots.txt that decided. */
  rule?: string;
  sitemaps: string[];
  error?: undefined;
}

export interface DoorStatus {
  /** Requests that have been accepted and not yet answered, whether sent or waiting their turn. */
  pending: number;
  /** Requests sent, robots.txt aside. */
  requests: number;
  /** A limit that the user set has been reached: nothing more will be sent. */
  isCapped: boolean;
  /** That limit is the one on time. */
  isTimeUp?: boolean;
  /** For a progress line, such as "example.org: delay, 2 s". */
  waitingFor?: string;
}

export type Purpose = 'page' | 'redirect' | 'retry' | 'robots';

/** A row of the request log. In CSV every value is text, and a missing one is empty. */
export interface LogRow {
  /** ISO 8601: when the request was written, or else begun. */
  time: string;
  url: string;
  method: string;
  /** The `hostKey`, by which requests are paced. */
  host: string;
  purpose: Purpose;
  status?: number;
  /** Of the failure, if it was one. */
  kind?: FailureKind;
  code?: string;
  /** Of the body, as received. */
  bytes: number;
  /** From `time` to the end of the body. */
  latency_ms: number;
  /** Missing when the cache is off. For a `hit`, no request was made. */
  cache?: 'hit' | 'miss' | 'revalidated';
  user_agent: string;
}

export interface Door {
  /** How many requests for one host are enough to keep it busy. */
  readonly window: number;
  /** Aborted with the signal of the door or of its session. */
  readonly signal?: AbortSignal;
  readonly cookies: RunCookies;
  /**
   * Resolves with the response or the reason for none, after robots.txt, pacing, redirects and retries. It rejects
   * only when the run cannot go on: the door's signal was aborted, the user agent is missing, a file cannot be written.
   */
  request(request: WebRequest): Promise<WebResponse | WebFailure>;
  robots(
    url: string,
    trail?: Pick<WebRequest, 'isLink' | 'isFromPublicPage'>,
  ): Promise<RobotsVerdict | WebFailure>;
  /** For one request of many. The caller releases it when nothing that was made of the body is in memory any more. */
  reserve(): Reservation;
  /** Gives the URL without its `user:password@`, which from now on logs in to its origin. */
  logIn(url: string): string;
  /** The `cookieJar` that a page of this site would have now. */
  jarOf(url: string): string | undefined;
  /** How many times the session has logged in. */
  logins(): number;
  offerSession(): SharedSession;
  /** Takes another process's cookies beside its own, and its login for its own. */
  takeSession(shared: SharedSession): void;
  /** While paused it starts no request: backpressure from whoever takes the responses. */
  setPaused(isPaused: boolean): void;
  warn(message: string): void;
  status(): DoorStatus;
  close(): Promise<void>;
}
