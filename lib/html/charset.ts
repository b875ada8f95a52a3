/** Character encodings, as a browser finds and applies them. */
import { isAscii, isUtf8, transcode } from 'node:buffer';
import { createRequire } from 'node:module';
import type * as Encodings from '@exodus/bytes/encoding.js';
import type * as Whatwg from '@exodus/bytes/whatwg.js';
import { getEncoding } from 'encoding-sniffer/sniffer';

/** A browser starts over when it meets a declaration beyond the standard's first 1,024 bytes. */
const DECLARATION_SEARCH_BYTES = 16_384;
/** Enough for a byte order mark, or for `<?x` in UTF-16. */
const SIGNATURE_BYTES = 6;

/** The tables of the older encodings take as long to load as all the rest of a command. */
const load = createRequire(import.meta.url);
const encodings = (): typeof Encodings => load('@exodus/bytes/encoding.js') as typeof Encodings;

export interface DecodedText {
  text: string;
  charset: string;
}

/** A byte order mark wins, then the Content-Type header, then a declaration in markup, then the bytes' looks. */
export function decodeBody(bytes: Buffer, contentType: string, isMarkup: boolean): DecodedText {
  const isPlainAscii = isAscii(bytes);
  const isValidUtf8 = isPlainAscii || isUtf8(bytes);
  const defaultsToUtf8 = /xml|json/.test(contentType) || !isPlainAscii;
  const charset = getEncoding(bytes, {
    maxBytes: isMarkup ? declarationsEnd(bytes) : SIGNATURE_BYTES,
    transportLayerEncodingLabel: /;\s*charset=["']?([^\s"';,]+)/i.exec(contentType)?.[1],
    defaultEncoding: isValidUtf8 && defaultsToUtf8 ? 'utf-8' : 'windows-1252',
  }).toLowerCase();

  if (charset === 'utf-8' ? isValidUtf8 : charset === 'windows-1252' && isPlainAscii) {
    const text = validUtf8Text(bytes);
    return { text: text.charCodeAt(0) === 0xfeff ? text.slice(1) : text, charset };
  }
  return { text: encodings().legacyHookDecode(bytes, charset), charset };
}

/** The sniffer is slow and never stops early, so it is given nothing past the last tag that can name an encoding. */
function declarationsEnd(bytes: Buffer): number {
  const head = bytes.toString('latin1', 0, DECLARATION_SEARCH_BYTES);
  const lastMention = [...head.matchAll(/charset|encoding\s*=/gi)].at(-1);
  if (!lastMention) return SIGNATURE_BYTES;
  // An attribute may hold a `>`, but a `<` as well hardly ever.
  const nextTag = head.indexOf('<', head.indexOf('>', lastMention.index));
  return nextTag > lastMention.index ? nextTag : head.length;
}

/** Several times faster than `toString('utf8')`. */
function validUtf8Text(bytes: Buffer): string {
  return isAscii(bytes) ? bytes.toString('latin1') : transcode(bytes, 'utf8', 'utf16le').toString('utf16le');
}

/** A browser sends the query of a link in the encoding of the page that holds it. */
export function encodeQuery(href: string, charset: string | undefined): string {
  const start = href.indexOf('?');
  if (start < 0 || !charset || /^utf/i.test(charset) || !/[^\0-\x7f]/.test(href.slice(start))) return href;
  const encoding = encodings().normalizeEncoding(charset);
  if (!encoding || encoding === 'replacement' || encoding.startsWith('utf')) return href;
  const { percentEncodeAfterEncoding } = load('@exodus/bytes/whatwg.js') as typeof Whatwg;
  return href.slice(0, start) + percentEncodeAfterEncoding(encoding, href.slice(start), ' "#\'<>');
}
