/** The normal form by which two spellings of one URL are recognised. It never goes on the wire. */
import { routeOf } from './route.ts';

/** Parameters that track a visitor or a session and do not choose the content. */
const TRACKING_PARAMETER =
  /^(?:utm_\w+|gclid|fbclid|msclkid|mc_[ce]id|phpsessid|jsessionid|aspsessionid\w*)=/i;

/** Most URLs are in normal form already: a plain lower-case host, no default port, no dot segment or escape. */
const SURELY_NORMAL =
  /^https?:\/\/(?:(?:(?!xn--)[a-z\d-]+\.)*(?!xn--)[a-z][a-z\d-]*|127\.0\.0\.1)(?::(?!80\/|443\/)[1-9]\d{0,3}|:[1-5]\d{4})?(?:\/(?!\.)[\w.~,:@+=-]*)+$/;

/** A URL's key. Text that is no URL is its own key. */
export function urlKey(url: string): string {
  if (url.length < 2048 && SURELY_NORMAL.test(url)) return url;
  const parsed = URL.parse(url);
  if (!parsed || !isWeb(parsed)) return url;
  const path = normalEscapes(parsed.pathname.replace(/;jsessionid=[^/]*/i, ''));
  return `${parsed.protocol}//${hostKey(parsed)}${path}${normalQuery(parsed.search)}${normalEscapes(routeOf(parsed.hash))}`;
}

export function isWeb(url: URL): boolean {
  return url.protocol === 'https:' || url.protocol === 'http:';
}

/** One name for a host however it is spelt, with its port unless that is the scheme's own. */
export function hostKey({ hostname, port }: URL): string {
  const name = hostname.endsWith('.') ? hostname.slice(0, -1) : hostname;
  return port === '' ? name : `${name}:${port}`;
}

export function withoutWww(host: string): string {
  return host.startsWith('www.') ? host.slice('www.'.length) : host;
}

/** The `hostKey` of a URL given as text; empty if it has none. */
export function hostOf(url: string): string {
  if (url.length < 2048 && SURELY_NORMAL.test(url)) {
    const start = url.indexOf('/') + 2;
    return url.slice(start, url.indexOf('/', start));
  }
  const parsed = URL.parse(url);
  return parsed ? hostKey(parsed) : '';
}

/** RFC 3986, 6.2.2: escapes in upper case, and none for a character that never needs one. */
export function normalEscapes(text: string): string {
  return text.replace(/%[\da-f]{2}/gi, (escape) => {
    const character = String.fromCharCode(parseInt(escape.slice(1), 16));
    return /[\w.~-]/.test(character) ? character : escape.toUpperCase();
  });
}

function normalQuery(search: string): string {
  if (search === '') return '';
  const nameOf = (parameter: string): string => parameter.split('=', 1)[0]!;
  const parameters = normalEscapes(search.slice(1))
    .split('&')
    .filter((parameter) => parameter !== '' && !TRACKING_PARAMETER.test(parameter))
    // By name alone: the order of one name's values can matter.
    .sort((a, b) => Number(nameOf(a) > nameOf(b)) - Number(nameOf(a) < nameOf(b)));
  return parameters.length > 0 ? `?${parameters.join('&')}` : '';
}
