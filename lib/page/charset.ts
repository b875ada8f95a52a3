/** Character encodings, as a browser finds and applies them. */
import { isAscii, isUtf8 } from 'node:buffer';
import type * as Encodings from '@exodus/bytes/encoding.js';
import type * as Whatwg from '@exodus/bytes/whatwg.js';
import { ResultType, Sniffer, type SnifferOptions } from 'encoding-sniffer/sniffer';
import { loadLibrary } from '../base/load.ts';
import { validUtf8Text } from '../base/utf8.ts';

/** A browser starts over when it meets a declaration beyond the standard's first 1,024 bytes. */
const DECLARATION_SEARCH_BYTES = 16_384;
/** Enough for a byte order mark, or for `<?x` in UTF-16. */
const SIGNATURE_BYTES = 6;
const SNIFF_STEP = 128;

/** The tables of the older encodings take as long to load as all the rest of a command. */
const encodings = (): typeof Encodings => loadLibrary('@exodus/bytes/encoding.js');

interface DecodedText {
  text: string;
  charset: string;
}

/** A byte order mark wins, then the Content-Type header, then a declaration in markup, then the bytes' looks. */
export function decodeBody(bytes: Buffer, contentType: string, isMarkup: boolean): DecodedText {
  const isPlainAscii = isAscii(bytes);
  const isValidUtf8 = isPlainAscii || isUtf8(bytes);
  const defaultsToUtf8 = /xml|json/.test(contentType) || !isPlainAscii;
  const charset = sniff(bytes, {
    maxBytes: isMarkup ? DECLARATION_SEARCH_BYTES : SIGNATURE_BYTES,
    transportLayerEncodingLabel: /;\s*charset=["']?([^\s"';,]+)/i.exec(contentType)?.[1],
    defaultEncoding: isValidUtf8 && defaultsToUtf8 ? 'utf-8' : 'windows-1252',
  });

  if (charset === 'utf-8' ? isValidUtf8 : charset === 'windows-1252' && isPlainAscii) {
    const text = validUtf8Text(bytes);
    return { text: text.charCodeAt(0) === 0xfeff ? text.slice(1) : text, charset };
  }
  return { text: encodings().legacyHookDecode(bytes, charset), charset };
}

/** The sniffer is slow and never stops by itself, so it is fed only until nothing later could change its mind. */
function sniff(bytes: Buffer, options: SnifferOptions & { maxBytes: number }): string {
  const sniffer = new Sniffer(options);
  for (let at = 0; at < Math.min(bytes.length, options.maxBytes); at += SNIFF_STEP) {
    sniffer.write(bytes.subarray(at, at + SNIFF_STEP));
    if (sniffer.resultType <= ResultType.META_TAG) break;
  }
  return sniffer.encoding.toLowerCase();
}

/** The encoding in which a form is sent: the first that it accepts and that exists, or else its page's. */
export function formCharset(accepted: string | undefined, pageCharset = 'utf-8'): string {
  const labels = accepted?.split(/[\s,]+/) ?? [pageCharset];
  if (/^utf-?8$/i.test(labels[0]!)) return 'utf-8';
  const encoding = labels.map((label) => encodings().normalizeEncoding(label)).find(Boolean);
  return !encoding || encoding === 'replacement' || encoding.startsWith('utf') ? 'utf-8' : encoding;
}

/** Escapes what is not printable ASCII, and the characters of `also`, which are in the order of their codes. */
export function percentEncode(text: string, encoding: string, also: string, spaceAsPlus = false): string {
  const { percentEncodeAfterEncoding } = loadLibrary<typeof Whatwg>('@exodus/bytes/whatwg.js');
  return percentEncodeAfterEncoding(encoding, text, also, spaceAsPlus);
}

/** A browser sends the query of a link in the encoding of the page that holds it. */
export function encodeQuery(href: string, charset: string | undefined): string {
  const start = href.indexOf('?');
  if (start < 0 || !charset || /^utf/i.test(charset) || !/[^\0-\x7f]/.test(href.slice(start))) return href;
  const encoding = formCharset(undefined, charset);
  if (encoding === 'utf-8') return href;
  return href.slice(0, start) + percentEncode(href.slice(start), encoding, ' "#\'<>');
}
