import { withFields } from '../records/fields.ts';
import { jsonOf } from '../records/order.ts';
import type { JsonRecord, PageRecord } from '../records/types.ts';
import { encodeQuery } from './charset.ts';
import { isPacked, kindOfText, kindOfType, mediaType, type ContentKind } from './content-type.ts';
import { scanHtml, type Scan } from '../html/scan/scan.ts';
import { VOID_ELEMENTS } from '../html/tokens/tags.ts';
import { baseFrom } from '../url/resolve.ts';

const SELF_CLOSED = /<([a-z][\w:-]*)(?:\s[^<>]*)?\/>/g;

/** A page record with what has been read from its body, so that stages in one process parse it once. */
export class Page {
  /** Undefined for a record without a body. */
  readonly kind: ContentKind | undefined;
  private readonly isXhtml: boolean = false;
  private source?: string;
  private base?: string;
  private scanned?: Scan;
  private hasScannedText = false;
  private added?: JsonRecord;

  /** `json` is the line that the record was read from. */
  constructor(
    public record: PageRecord,
    private json?: Buffer,
  ) {
    const { body, body_base64: encoded, content_type: contentType } = record;
    const type = typeof contentType === 'string' ? mediaType(contentType) : '';
    if (typeof body === 'string') {
      const kind = kindOfText(body, type);
      this.isXhtml = kind === 'xhtml';
      this.kind = kind === 'xhtml' ? 'html' : kind;
    } else if (typeof encoded === 'string') {
      this.kind = kindOfBytes(encoded, type);
    }
  }

  /** Gives the record more fields, and keeps what has been parsed. */
  add(fields: JsonRecord): void {
    if (Object.keys(fields).some((name) => name in this.record)) this.json = undefined;
    this.added = { ...this.added, ...fields };
    this.record = withFields(this.record, fields);
  }

  /** The line that the page came from, with the added fields at its end. This saves encoding its body again. */
  line(): Buffer[] | undefined {
    const { json, added } = this;
    if (!added || json?.[0] !== '{'.charCodeAt(0) || json.at(-1) !== '}'.charCodeAt(0)) return undefined;
    return [json.subarray(0, -1), Buffer.from(`,${jsonOf(added).slice(1)}\n`)];
  }

  /** Where the page really is, after redirects. */
  get url(): string {
    return this.record.final_url ?? this.record.url ?? '';
  }

  /** What its relative links are resolved against. */
  get baseUrl(): string {
    if (this.base !== undefined) return this.base;
    const mayHaveBase = this.kind === 'html' && (this.scanned || /<base[\s/]/i.test(this.html));
    return (this.base = baseFrom(mayHaveBase ? this.scan().base : undefined, this.url));
  }

  /** The tag of the language that the page says it is in, such as `de-CH`. */
  get language(): string | undefined {
    const declared = this.scan().meta.get('html:lang')?.[0] ?? this.record.headers?.['content-language'];
    return /^\s*([a-z]{2,3}(?:[-_][a-z]{2}\b)?)/i.exec(String(declared ?? ''))?.[1]!.replace('_', '-');
  }

  /** An address in the page as an absolute URL, or as it is if it makes none. */
  resolve(href: string): string {
    return URL.parse(encodeQuery(href, this.record.charset), this.baseUrl)?.href ?? href;
  }

  /** The body for an HTML parser, which would take the `<script/>` or `<a id="x"/>` of XHTML as left open. */
  get html(): string {
    const { body = '' } = this.record;
    return (this.source ??= this.isXhtml ? closeEmptyTags(body) : body);
  }

  get bytes(): Buffer {
    const { body, body_base64: encoded } = this.record;
    return typeof body === 'string' ? Buffer.from(body) : Buffer.from(encoded ?? '', 'base64');
  }

  /** The links and metadata of an HTML page. */
  scan(): Scan {
    return (this.scanned ??= scanHtml(this.html, false));
  }

  /** The same with its visible text. Ask for this first, and `scan` costs nothing. */
  scanWithText(): Scan {
    if (!this.hasScannedText) this.scanned = scanHtml(this.html, true);
    this.hasScannedText = true;
    return this.scan();
  }
}

/** Any zip may be an office file. */
function kindOfBytes(base64: string, type: string): ContentKind {
  if (base64.startsWith('JVBERi0')) return 'pdf';
  if (base64.startsWith('UEsDB')) return 'office';
  return isPacked(kindOfType(type)) ? kindOfType(type) : 'binary';
}

export const closeEmptyTags = (xhtml: string): string => xhtml.replace(SELF_CLOSED, withEndTag);

function withEndTag(tag: string, name: string): string {
  return VOID_ELEMENTS.has(name) ? tag : `${tag.slice(0, -2)}></${name}>`;
}
