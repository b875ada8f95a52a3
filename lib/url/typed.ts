/** Addresses as people type them. */
import { InputError, quote } from '../base/errors.ts';

const HAS_SCHEME = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i;
const HOST_FIRST =
  /^(?:\/\/)?(?:(?i:localhost|\[[\da-f:.]+\])|[\p{L}\p{N}\p{M}-]+(?:\.[\p{L}\p{N}\p{M}-]+)+\.?)(?::\d+)?(?:[/?#]|$)/u;
/** What a file of URLs is called, when it is given in the place of a URL. */
const FILE_NAME = /^[^/]+\.(?:txt|csv|tsv|ndjson|jsonl?|gz|html?)$/i;

export function isAddress(text: string): boolean {
  return /^https?:/i.test(text) || (HOST_FIRST.test(text) && !FILE_NAME.test(text));
}

/** Puts a scheme before an address that begins with a host name: https, or http for this machine. */
export function withScheme(text: string): string {
  if (/^https?:\/\//i.test(text) || !HOST_FIRST.test(text) || FILE_NAME.test(text)) return text;
  const address = text.replace(/^\/\//, '');
  return `${/^(?:localhost|127\.[\d.]+|\[::1\])(?:[:/?#]|$)/i.test(address) ? 'http' : 'https'}://${address}`;
}

/** The URL as it was typed, with a scheme if it had none. */
export function typedUrl(typed: string): string {
  const text = typed.trim();
  const url = HAS_SCHEME.test(text) ? text : withScheme(text);
  const shown = (): string => quote(withoutTypedLogin(text));
  if (url.includes('\t') || url.includes('\r')) {
    throw new InputError(`not one URL: ${shown()}; a table needs a header that names its url column`);
  }
  if (url.includes(' ') && / https?:\/\//i.test(url)) {
    throw new InputError(`not one URL: ${shown()}; put each on a line of its own`);
  }
  if (HAS_SCHEME.test(url) && URL.parse(url)) return url;
  const advice = FILE_NAME.test(text) ? `; to read a file of URLs, use < ${text}` : '';
  throw new InputError(`not a URL: ${shown()}${advice}`);
}

/** A password with a `/` or `#` in it is one of the things that spoil a URL, so all up to the last `@` goes. */
function withoutTypedLogin(text: string): string {
  const end = text.lastIndexOf('@') + 1;
  const start = text.slice(0, end).search(/(?<=^|\/\/)[^/:]*:(?!\/\/)/);
  return start < 0 ? text : text.slice(0, start) + text.slice(end);
}
