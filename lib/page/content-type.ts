/** What a body is, from its media type or else from how it begins. */

export type ContentKind = 'html' | 'xml' | 'json' | 'text' | 'pdf' | 'binary';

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
