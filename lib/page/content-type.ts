/** What a body is, from its media type or else from how it begins. */

export type ContentKind = 'html' | 'xml' | 'json' | 'text' | 'pdf' | 'office' | 'binary';

export const OFFICE_TYPES = {
  docx: 'application/vnd.openxmlformats-officedocument.wordprocessingml.document',
  odt: 'application/vnd.oasis.opendocument.text',
  epub: 'application/epub+zip',
};
export const OFFICE_NAME = /\.(?:docx|odt|epub)$/i;
export const ZIP_START = 'PK\x03\x04';

/** A file that is unpacked to be read, and whose body is kept as bytes. */
export const isPacked = (kind: ContentKind | undefined): boolean => kind === 'pdf' || kind === 'office';

export const HEAD_LENGTH = 4096;

/** Matches text whose first tag is `first`, after any comments and any tags that match `skipped`. */
const firstTagIs = (first: string, skipped: string): RegExp =>
  new RegExp(
    String.raw`^\s*(?:<(?:(?:${skipped})[^>]*|!--(?:[^-]|-(?!->))*--)>\s*)*<(?:${first})[\s/>]`,
    'i',
  );
const XML_FEED = firstTagIs('(?:[\\w.-]+:)?(?:urlset|sitemapindex|rss|feed|rdf)', '\\?|!doctype');
/** Error pages often lack a doctype, and XHTML begins as XML does. */
const WEB_PAGE = firstTagIs('!doctype\\s+html|html|head|body|script|meta|title|h1|div|p|br|center', '\\?xml');
export const JSON_FEED = /"version"\s*:\s*"https?:\\?\/\\?\/jsonfeed\.org/;

/** `text/html` for `Text/HTML; charset=utf-8`. */
export function mediaType(contentType: string): string {
  return /^\s*([^\s;,]*)/.exec(contentType)![1]!.toLowerCase();
}

/** Servers send these when they do not know. */
export function isVagueType(type: string): boolean {
  return !type.includes('/') || /octet-stream$|unknown$|^\*/.test(type);
}

export function kindOfType(type: string): ContentKind {
  if (type === 'text/html' || type === 'application/xhtml+xml') return 'html';
  if (/^application\/(x-)?pdf$/.test(type)) return 'pdf';
  if (Object.values(OFFICE_TYPES).includes(type)) return 'office';
  if (/^(?:text|application)\/(?:.*\+)?xml$/.test(type)) return 'xml';
  if (/[/+]json$/.test(type)) return 'json';
  return /^text\/|javascript$|ndjson$/.test(type) ? 'text' : 'binary';
}

/** The media type of a body that came with none, from its first bytes or characters. */
export function sniffType(start: string): string {
  const head = start.slice(0, 1024).replace(/^(?:\ufeff|\xef\xbb\xbf)?\s*/, '');
  if (head.startsWith('%PDF-')) return 'application/pdf';
  // eslint-disable-next-line no-control-regex -- these bytes mark binary data in the MIME Sniffing standard
  if (/[\0-\x08\x0b\x0e-\x1a\x1c-\x1f]/.test(head)) return 'application/octet-stream';
  if (/<(?:urlset|sitemapindex|rss|feed|rdf:RDF)[\s>]/.test(head) && !/<html/i.test(head))
    return 'application/xml';
  if (head.startsWith('<?xml') && !/<(?:!doctype )?html/i.test(head)) return 'application/xml';
  return /<[a-z!/][^>]*>|^<[a-z!]/i.test(head) ? 'text/html' : 'text/plain';
}

/** What a body that is text holds. */
export function kindOfText(body: string, type: string): ContentKind | 'xhtml' {
  const kind = kindOfType(isVagueType(type) ? sniffType(body) : type);
  if (type === 'application/xhtml+xml') return 'xhtml';
  if (kind !== 'xml') return isVagueType(type) && /<\/[a-z]/i.test(body) ? 'html' : kind;
  const root = /<([a-z][\w:.-]*)/i.exec(body.slice(0, HEAD_LENGTH).replace(/<!--[^]*?-->/g, ''))?.[1];
  return root === 'html' ? 'xhtml' : kind;
}

export const isXmlFeed = (text: string): boolean => XML_FEED.test(text.slice(0, HEAD_LENGTH));

/** Whether the text is a sitemap or feed in XML or JSON. Cheap enough to ask of every page. */
export const beginsAsFeed = (text: string): boolean =>
  isXmlFeed(text) || (/^\s*\{/.test(text) && JSON_FEED.test(text.slice(0, HEAD_LENGTH)));

/** What is still gzip once unpacked is a sitemap that its server compressed again. */
export const beginsAsDocument = (start: string): boolean =>
  /^(?:<|%PDF-)/.test(start) ||
  start.startsWith('\x1f\x8b') ||
  start.startsWith(ZIP_START) ||
  beginsAsFeed(start);

export const isWebPage = (head: Buffer): boolean =>
  WEB_PAGE.test(head.toString('latin1', 0, HEAD_LENGTH).replace(/^\xef\xbb\xbf/, ''));
