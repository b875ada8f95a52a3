/** Addresses as people type them. */
import { InputError, quote } from '../errors.ts';

const HAS_SCHEME = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i;
const HOST_FIRST =
  /^(?:\/\/)?(localhost|\[[\da-f:.]+\]|[\p{L}\p{N}\p{M}-]+(?:\.[\p{L}\p{N}\p{M}-]+)+\.?)(?::\d+)?(?:[/?#]|$)/iu;
/** What a file of URLs is called, when it is given in the place of a URL. */
const FILE_NAME = /^[^/]+\.(?:txt|csv|tsv|ndjson|jsonl?|gz|html?)$/i;

export function isAddress(text: string): boolean {
  return /^https?:/i.test(text) || (HOST_FIRST.test(text) && !FILE_NAME.test(text));
}

/** The URL as it was typed, with a scheme put before a bare host name: https, or http for this machine. */
export function typedUrl(typed: string): string {
  const text = typed.trim();
  if (HAS_SCHEME.test(text)) {
    if (text.includes('\t') || text.includes('\r')) {
      throw new InputError(`not one URL: ${quote(text)}; a table needs a header that names its url column`);
    }
    if (URL.parse(text)) return text;
  } else if (FILE_NAME.test(text)) {
    throw new InputError(`not a URL: ${quote(text)}; to read a file of URLs, use < ${text}`);
  } else if (HOST_FIRST.test(text)) {
    const address = text.replace(/^\/\//, '');
    const url = `${/^(?:localhost|127\.[\d.]+|\[::1\])(?:[:/?#]|$)/i.test(address) ? 'http' : 'https'}://${address}`;
    if (URL.parse(url)) return url;
  }
  throw new InputError(`not a URL: ${quote(text)}`);
}
