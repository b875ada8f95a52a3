/** What the scan notes down from the elements that lead to other pages or describe this one. */
import { isNameAt } from './tags.ts';
import type { TextBuilder } from './text-builder.ts';

/** A stretch of the scan's `text`. */
export interface Span {
  start: number;
  end: number;
}

/** Its span is its anchor. */
export interface ScannedLink extends Span {
  href: string;
  rel: string;
  /** Stands in for an anchor without text: an image's `alt`, or a `title`. */
  label: string;
}

export interface Scan {
  /** The text of `<title>`. */
  title: string;
  /** The visible text, a line for each block. A scan for links alone holds only anchors and `h1` headings. */
  text: string;
  links: ScannedLink[];
  /** The `href` of the first `<base>`. */
  base?: string;
  /** The directives of `<meta name=robots>`. */
  robots: string;
  /** Each `h1`. */
  headings: Span[];
  /** The values of each `<meta>` by its name in lower case, and of `html:lang`, `link:canonical` and `time:*`. */
  meta: Map<string, string[]>;
  /** The source of each JSON-LD script. */
  linkedData: string[];
}

export function noAttributes(): Attributes {
  const none = undefined;
  return {
    href: none,
    rel: none,
    src: none,
    alt: none,
    title: none,
    name: none,
    content: none,
    'http-equiv': none,
    property: none,
    itemprop: none,
    datetime: none,
    lang: none,
    'xml:lang': none,
    type: none,
  };
}

const ATTRIBUTES = [
  ...(['href', 'rel', 'src', 'alt', 'title', 'name', 'content', 'http-equiv'] as const),
  ...(['property', 'itemprop', 'datetime', 'lang', 'xml:lang', 'type'] as const),
];
export type Attributes = Record<(typeof ATTRIBUTES)[number], string | undefined>;

/** Most names are told from these by their length alone. */
const ATTRIBUTES_BY_LENGTH = Array.from({ length: 11 }, (_, length) =>
  ATTRIBUTES.filter((name) => name.length === length),
);

export function attributeAt(html: string, start: number, end: number): keyof Attributes | undefined {
  if (end - start >= ATTRIBUTES_BY_LENGTH.length) return undefined;
  for (const name of ATTRIBUTES_BY_LENGTH[end - start]!) if (isNameAt(html, start, end, name)) return name;
  return undefined;
}

export class ScanNotes {
  readonly scan: Scan = {
    title: '',
    text: '',
    links: [],
    base: undefined,
    robots: '',
    headings: [],
    meta: new Map(),
    linkedData: [],
  };
  private link?: ScannedLink;
  private heading?: Span;

  constructor(private readonly text: TextBuilder) {}

  /** Whether the scan is inside an element whose text is noted. */
  get needsText(): boolean {
    return this.link !== undefined || this.heading !== undefined;
  }

  open(element: string, attributes: Attributes): void {
    const { href, rel = '', src, alt, title } = attributes;
    switch (element) {
      case 'a':
        this.close('a');
        this.link = this.addLink(href, rel, title);
        break;
      case 'img':
        if (this.link && alt) this.link.label = alt;
        break;
      case 'area':
        this.addLink(href, rel, alt);
        break;
      case 'frame':
      case 'iframe':
        this.addLink(src, rel, title);
        break;
      case 'base':
        this.scan.base ??= href;
        break;
      case 'link':
        if (/(?:^|\s)(?:next|prev)(?:\s|$)/i.test(rel)) this.addLink(href, rel, title);
        else if (/^\s*canonical\s*$/i.test(rel)) this.addMeta('link:canonical', href);
        break;
      case 'meta':
        return this.noteMeta(attributes);
      case 'html':
        return this.addMeta('html:lang', attributes.lang ?? attributes['xml:lang']);
      case 'time':
        return this.addMeta(`time:${attributes.itemprop ?? ''}`, attributes.datetime);
      case 'h1':
        this.close('h1');
        this.scan.headings.push((this.heading = { start: this.text.length, end: this.text.length }));
    }
  }

  close(element: string): void {
    if (element === 'a' && this.link) {
      this.link.end = this.text.length;
      this.link = undefined;
    } else if (element === 'h1' && this.heading) {
      this.heading.end = this.text.length;
      this.heading = undefined;
    }
  }

  finish(): Scan {
    this.close('a');
    this.scan.text = this.text.toString();
    return this.scan;
  }

  private noteMeta({ name, property, itemprop, content = '', 'http-equiv': header }: Attributes): void {
    if (name?.toLowerCase() === 'robots') this.scan.robots += ` ${content}`;
    else if (header?.toLowerCase() === 'refresh') this.addLink(refreshTarget(content), 'refresh');
    else for (const key of [name, property, itemprop, header]) if (key) this.addMeta(key, content);
  }

  private addMeta(name: string, value: string | undefined): void {
    if (!value?.trim()) return;
    const key = name.toLowerCase();
    const values = this.scan.meta.get(key);
    if (values) values.push(value);
    else this.scan.meta.set(key, [value]);
  }

  private addLink(href: string | undefined, rel = '', label = ''): ScannedLink | undefined {
    if (!href) return undefined;
    const link = { href, rel, start: this.text.length, end: this.text.length, label };
    this.scan.links.push(link);
    return link;
  }
}

/** The address in `5; url='next.html'`. */
function refreshTarget(content: string): string | undefined {
  const [, quoteMark, target] = /^\s*[\d.]+[\s;,]+(?:url\s*=\s*)?(["']?)([^]*)/i.exec(content) ?? [];
  return quoteMark ? target!.split(quoteMark, 1)[0] : target;
}
