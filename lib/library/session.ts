/** Sessions, and the door of a call. */
import { quote, UsageError } from '../base/errors.ts';
import type { DoorSettings } from '../http/door.ts';
import type { RequestOptions } from '../http/options.ts';
import { Cookies } from '../http/rules/cookies.ts';
import * as http from '../stages/fetch/session.ts';
import type { Door } from '../http/types.ts';
import { warnerOf, type Call, type CallOptions } from './calls.ts';

/** One set of cookies, caps and connections for several calls. */
export interface Session extends AsyncDisposable {
  close(): Promise<void>;
}

export interface FetcherOptions extends RequestOptions, CallOptions {
  /** From `openSession`, which then has the request options. */
  session?: Session;
}

/** The options that a session settles for all of its calls. */
const SETTLED: Record<Exclude<keyof RequestOptions, keyof CallOptions>, 1> = {
  userAgent: 1, delay: 1, perHost: 1, concurrency: 1, timeout: 1, maxTries: 1, maxBytes: 1, robotsUnreachable: 1,
  cache: 1, cacheDir: 1, log: 1, warc: 1, maxRequests: 1, testMode: 1, for: 1, allowPrivate: 1, stateDir: 1,
  header: 1, basicAuth: 1, login: 1, loginAs: 1, authOrigin: 1, cookies: 1, noCookies: 1, caFile: 1,
}; // prettier-ignore

const opened = new WeakMap<Session, { inner: http.Session; options: RequestOptions }>();
/** The calls of a chain share their cookies, as a browser does when it follows a page's links. */
const jars = new WeakMap<Call['chain'], Cookies>();

export async function openSession(options: RequestOptions = {}): Promise<Session> {
  const inner = await http.openSession({ ...options, onWarning: warnerOf(options) });
  const close = (): Promise<void> => inner.close();
  const session = { close, [Symbol.asyncDispose]: close };
  opened.set(session, { inner, options });
  return session;
}

/** What `work` gives, with a door that is open for as long as that is read. */
export async function* throughDoor<Item>(
  options: FetcherOptions,
  { signal, warn, chain }: Call,
  work: (door: Door) => AsyncIterable<Item>,
  { origins, stateDir = options.stateDir }: Pick<DoorSettings & RequestOptions, 'origins' | 'stateDir'> = {},
): AsyncGenerator<Item> {
  const jar = jars.getOrInsertComputed(chain, () => new Cookies());
  const session = options.session
    ? sharedSession(options.session, options)
    : await http.openSession({ ...options, stateDir, jar, onWarning: warn });
  const door = session.door({ signal, origins });
  try {
    yield* work(door);
  } finally {
    await (options.session ? door : session).close();
  }
}

function sharedSession(session: Session, given: RequestOptions): http.Session {
  const found = opened.get(session);
  if (!found) throw new UsageError('session: expected what openSession resolves to');
  for (const name of Object.keys(SETTLED) as (keyof typeof SETTLED)[]) {
    if (given[name] !== undefined && given[name] !== found.options[name]) {
      throw new UsageError(`${quote(name)} holds for a whole session; give it to openSession`);
    }
  }
  return found.inner;
}
