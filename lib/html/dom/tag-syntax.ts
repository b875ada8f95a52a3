/** The grammar of a well-formed tag, in a page without carriage returns or NULs. */
import { decodeHTMLAttribute } from 'entities/decode';
import type { Token } from 'parse5';

export const [SLASH, LESS_THAN, GREATER_THAN] = [0x2f, 0x3c, 0x3e];

const VALUE = String.raw`"([^"]*)"|'([^']*)'|([^ \t\n\f>"'][^ \t\n\f>]*)(?=[ \t\n>])`;
const ATTRIBUTE = new RegExp(String.raw`[ \t\n]+([\w:.@-]+)(?: ?= ?(?:${VALUE}))?`, 'y');
/** At most 32 attributes, since each is compared with those before it. */
const TAG_REST = new RegExp(
  String.raw`(?:${ATTRIBUTE.source.replace(/\((?!\?)/g, '(?:')}){0,32}[ \t\n]*/?>`,
  'y',
);

/** Where the tag name that begins at `start` ends; `start` itself if there is none. */
export function endOfName(html: string, start: number): number {
  for (let at = start; ; at++) {
    const code = html.charCodeAt(at);
    const isLetter = (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a;
    const isDigitColonOrHyphen = (code >= 0x30 && code <= 0x3a) || code === 0x2d;
    if (!isLetter && !(isDigitColonOrHyphen && at > start)) return at;
  }
}

export function endOfText(html: string, start: number): number {
  const next = html.indexOf('<', start);
  return next < 0 ? html.length : next;
}

/** Where the tag whose name ends at `nameEnd` ends, or -1 if there is anything unusual in it. */
export function endOfTag(html: string, nameEnd: number): number {
  if (html.charCodeAt(nameEnd) === GREATER_THAN) return nameEnd + 1;
  TAG_REST.lastIndex = nameEnd;
  return TAG_REST.test(html) ? TAG_REST.lastIndex : -1;
}

/** Reads into `attributes` those of a tag that `endOfTag` accepted, and tells where the last one ends. */
export function readAttributes(html: string, nameEnd: number, attributes: Token.Attribute[]): number {
  let at = nameEnd;
  while (html.charCodeAt(at) !== GREATER_THAN) {
    ATTRIBUTE.lastIndex = at;
    const found = ATTRIBUTE.exec(html);
    if (!found) break;
    at = ATTRIBUTE.lastIndex;
    const name = found[1]!.toLowerCase();
    const value = found[2] ?? found[3] ?? found[4] ?? '';
    if (attributes.some((other) => other.name === name)) continue;
    attributes.push({ name, value: value.includes('&') ? decodeHTMLAttribute(value) : value });
  }
  return at;
}
