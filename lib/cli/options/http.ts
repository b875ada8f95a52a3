import { CACHE_MODES, DEFAULTS, TEST_MODE_REQUESTS } from '../../http/options.ts';
import {
  alsoFromEnvironment,
  choice,
  duration,
  flag,
  integer,
  localPath,
  rareExcept,
  refuse,
  repeatable,
  size,
  text,
  withDefault,
  under,
  type Option,
} from './kinds.ts';

/** Shows a default and leaves it to the door, which treats an option that was not set differently. */
function showingDefault<Value>(fallback: string | number, option: Option<Value>): Option<Value> {
  return { ...option, fallback: String(fallback) };
}

function origin(value: string): string {
  const url = URL.parse(value);
  return url?.protocol.startsWith('http') ? url.origin : refuse(value, 'a URL such as https://example.org');
}

const paceOptions = under('Requests: identity and pace', {
  userAgent: text('TEXT', 'Who is collecting, with an e-mail address or URL. Required, except for loopback.'),
  delay: showingDefault(
    DEFAULTS.delay,
    duration('Least time between the starts of two requests to one host. A longer Crawl-delay wins.'),
  ),
  perHost: showingDefault(DEFAULTS.perHost, integer('Requests in flight to one host.', 1)),
  concurrency: withDefault(DEFAULTS.concurrency, integer('Requests in flight in all.', 1)),
  robotsUnreachable: withDefault(
    DEFAULTS.robotsUnreachable,
    choice(['disallow', 'allow'], 'What holds when robots.txt gives 5xx, 429 or no answer.'),
  ),
  stateDir: showingDefault(
    '~/.local/state/crawlpipe',
    text(
      'DIR',
      'Where processes share host clocks, robots.txt and stopped hosts: a folder, or a `postgres://` URL.',
    ),
  ),
});

const limitOptions = under('Requests: limits', {
  timeout: showingDefault(
    DEFAULTS.timeout,
    duration(
      'Deadline for a whole request; 0 for none. Unless set, a download has this long for each megabyte.',
    ),
  ),
  maxTries: withDefault(DEFAULTS.maxTries, integer('Attempts for a transient failure.', 1)),
  maxBytes: showingDefault(
    `${DEFAULTS.maxBytes / 1e6}MB`,
    size('A larger decoded body is a failure. Unless set, a download has no limit.'),
  ),
  maxRequests: integer('Make no more requests than this, robots.txt aside.'),
  testMode: flag(`Make no more than ${TEST_MODE_REQUESTS} requests, unless \`--max-requests\` is set.`),
  for: duration('Stop cleanly after this long.'),
  allowPrivate: flag('Also fetch private addresses that a name resolves to or a public page leads to.'),
});

const recordOptions = under('Requests: cache and logs', {
  cache: withDefault(
    DEFAULTS.cache,
    choice(CACHE_MODES, 'Use stored responses, ask whether they have changed, or use nothing else.'),
  ),
  cacheDir: showingDefault('~/.cache/crawlpipe', localPath('DIR', 'Where responses are stored.')),
  log: localPath('FILE', 'Append a row for each request: CSV if the name ends in `.csv`, else NDJSON.'),
  warc: localPath(
    'FILE',
    'Append each request and response to this web archive, gzipped if the name ends in `.gz`.',
  ),
  verbose: flag('Name each URL on stderr as it is visited.'),
});

const loginOptions = under('Requests: logins, cookies and certificates', {
  header: repeatable(
    "'NAME: VALUE'",
    'Send this header to the site that you named; see `--auth-origin`. Can be repeated.',
    String,
  ),
  basicAuth: text('USER:PASSWORD', 'Log in to the site that you named; see `--auth-origin`.'),
  authOrigin: repeatable(
    'URL',
    'Send `--header` and `--basic-auth` to this origin and no other. Needed if the input is links, or of several origins. Can be repeated.',
    origin,
  ),
  login: text('URL', 'Log in by the password form on this page, and again when the session lapses.'),
  loginAs: text(
    'USER:PASSWORD',
    'For `--login`. Other users can see a command line, so prefer the variable.',
  ),
  cookies: localPath('FILE', 'Start with the cookies in this cookies.txt file, which is not changed.'),
  noCookies: flag('Keep none of the cookies that sites set.'),
  caFile: localPath('FILE', 'Also trust the certificate authorities in this PEM file.'),
});

/** The options of every command that makes requests. */
export const doorOptions = rareExcept(
  ['userAgent', 'delay', 'for', 'cache', 'log', 'warc'],
  alsoFromEnvironment({ ...paceOptions, ...limitOptions, ...recordOptions, ...loginOptions }),
);
