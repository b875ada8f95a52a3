import type { PageRecord } from '../records/types.ts';
import { isVagueType, kindOfType, mediaType, sniffType, type ContentKind } from './content-type.ts';
import { scanHtml, type Scan } from './scan.ts';

/** A page record with what has been read from its body, so that stages in one process parse it once. */
export class Page {
  /** Undefined for a record without a body. */
  readonly kind: ContentKind | undefined;
  private scanned?: Scan;
  private hasScannedText = false;

  constructor(readonly record: PageRecord) {
    const { body, body_base64: encoded, content_type: contentType } = record;
    const type = typeof contentType === 'string' ? mediaType(contentType) : '';
    if (typeof body === 'string') {
      const kind = kindOfType(isVagueType(type) ? sniffType(body) : type);
      // Markup may begin a long way into a body that has no type.
      this.kind = isVagueType(type) && kind !== 'xml' && /<\/[a-z]/i.test(body) ? 'html' : kind;
    } else if (typeof encoded === 'string') {
      this.kind = kindOfType(type) === 'pdf' || encoded.startsWith('JVBERi0') ? 'pdf' : 'binary';
    }
  }

  /** Where the page really is, after redirects. */
  get url(): string {
    return this.record.final_url ?? this.record.url ?? '';
  }

  /** What its relative links are resolved against. */
  get baseUrl(): string {
    const base = this.kind === 'html' ? this.scan().base : undefined;
    return (base !== undefined && URL.parse(base, this.url)?.href) || this.url;
  }

  get bytes(): Buffer {
    const { body, body_base64: encoded } = this.record;
    return typeof body === 'string' ? Buffer.from(body) : Buffer.from(encoded ?? '', 'base64');
  }

  /** The links and title of an HTML page. */
  scan(): Scan {
    return (this.scanned ??= scanHtml(this.record.body ?? '', false));
  }

  /** The same with its visible text. Ask for this first, and `scan` costs nothing. */
  scanWithText(): Scan {
    if (!this.hasScannedText) this.scanned = scanHtml(this.record.body ?? '', true);
    this.hasScannedText = true;
    return this.scan();
  }
}
