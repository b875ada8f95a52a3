/** What the scan notes down from the elements that lead to other pages or describe this one. */
import type { Tape } from '../tokens/tape.ts';
import type { TextBuilder } from '../tokens/text-builder.ts';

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
  /** A `sender` is a link that a script turns into a POST or a DELETE. */
  role?: 'button' | 'sender';
}

export interface ScannedHeading extends Span {
  level: number;
  /** Its classes and id. */
  names: string;
  /** The first link around it or in it. */
  href?: string;
}

export interface Scan {
  /** The text of `<title>`. */
  title: string;
  /** The visible text, a line for each block. A scan for links alone holds only anchors and `headings`. */
  text: string;
  links: ScannedLink[];
  /** The `href` of the first `<base>`. */
  base?: string;
  /** The directives of `<meta name=robots>`. */
  robots: string;
  /** The first of levels 1 to 3. */
  headings: ScannedHeading[];
  /** The values of each `<meta>` by its name in lower case, and of `html:lang`, `link:canonical`, `link:feed`, `time:*` and `item:*`. */
  meta: Map<string, string[]>;
  /** The source of each JSON-LD script. */
  linkedData: string[];
}

const MAX_HEADINGS = 40;
const FEED_TYPE = /^\s*application\/(?:(?:rss|atom|rdf)\+xml|feed\+json)/i;

export class Collector {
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
  private heading?: ScannedHeading;

  constructor(private readonly text: TextBuilder) {}

  /** Whether the scan is inside an element whose text is noted. */
  get needsText(): boolean {
    return this.link !== undefined || this.heading !== undefined;
  }

  open(element: string, tag: Tape): void {
    if (element !== 'a') return this.openOther(element, tag);
    this.close('a');
    this.link = this.addLink(tag, 'href', 'title');
    if (this.link) this.link.role = roleOf(tag);
    if (this.heading) this.heading.href ??= this.link?.href;
  }

  close(element: string): void {
    if (element === 'a' && this.link) {
      this.link.end = this.text.length;
      this.link = undefined;
    } else if (this.heading && /^h\d/.test(element)) {
      this.heading.end = this.text.length;
      this.heading = undefined;
    }
  }

  finish(): Scan {
    this.close('a');
    this.scan.text = this.text.finish();
    return this.scan;
  }

  private openOther(element: string, tag: Tape): void {
    switch (element) {
      case 'img':
        if (this.link) this.link.label = tag.attribute('alt') || this.link.label;
        break;
      case 'area':
        this.addLink(tag, 'href', 'alt');
        break;
      case 'frame':
      case 'iframe':
        this.addLink(tag, 'src', 'title');
        break;
      case 'base':
        this.scan.base ??= tag.attribute('href');
        break;
      case 'link':
        return this.noteLink(tag);
      case 'meta':
        return this.noteMeta(tag);
      case 'html':
        return this.addMeta('html:lang', tag.attribute('lang') ?? tag.attribute('xml:lang'));
      case 'time':
        return this.addMeta(`time:${tag.attribute('itemprop') ?? ''}`, tag.attribute('datetime'));
      case 'h1':
      case 'h2':
      case 'h3':
        this.close(element);
        this.openHeading(Number(element[1]), tag);
    }
  }

  private openHeading(level: number, tag: Tape): void {
    const { headings } = this.scan;
    // Menus may have many lesser headings before the headline.
    if (headings.length >= (level === 1 ? 2 : 1) * MAX_HEADINGS) return;
    const names = `${tag.raw('class') ?? ''} ${tag.raw('id') ?? ''}`;
    const start = this.text.length;
    headings.push((this.heading = { start, end: start, level, names, href: this.link?.href }));
  }

  private noteLink(tag: Tape): void {
    const rel = tag.attribute('rel') ?? '';
    if (/(?:^|\s)(?:next|prev)(?:\s|$)/i.test(rel)) this.addLink(tag, 'href', 'title');
    else if (/^\s*canonical\s*$/i.test(rel)) this.addMeta('link:canonical', tag.attribute('href'));
    else if (/\balternate\b/i.test(rel) && FEED_TYPE.test(tag.attribute('type') ?? ''))
      this.addMeta('link:feed', tag.attribute('href'));
  }

  private noteMeta(tag: Tape): void {
    const [name, header] = [tag.attribute('name'), tag.attribute('http-equiv')];
    const content = tag.attribute('content') ?? '';
    if (name?.toLowerCase() === 'robots') this.scan.robots += ` ${content}`;
    else if (header?.toLowerCase() === 'refresh') this.pushLink(refreshTarget(content), 'refresh');
    else {
      const item = tag.attribute('itemprop');
      for (const key of [name, tag.attribute('property'), item, header]) if (key) this.addMeta(key, content);
      if (item && !name) this.addMeta(`item:${item}`, content);
    }
  }

  private addMeta(name: string, value: string | undefined): void {
    if (!value?.trim()) return;
    const key = name.toLowerCase();
    const values = this.scan.meta.get(key);
    if (values) values.push(value);
    else this.scan.meta.set(key, [value]);
  }

  private addLink(tag: Tape, target: string, label: string): ScannedLink | undefined {
    return this.pushLink(tag.attribute(target), tag.attribute('rel'), tag.attribute(label));
  }

  private pushLink(href: string | undefined, rel = '', label = ''): ScannedLink | undefined {
    if (!href) return undefined;
    const link = { href, rel, start: this.text.length, end: this.text.length, label, role: undefined };
    this.scan.links.push(link);
    return link;
  }
}

function roleOf(tag: Tape): ScannedLink['role'] {
  const method = tag.raw('data-method') ?? tag.raw('data-turbo-method');
  if (method !== undefined && /^(?:post|put|patch|delete)$/i.test(method)) return 'sender';
  return tag.raw('role') === 'button' ? 'button' : undefined;
}

/** The address in `5; url='next.html'`. */
export function refreshTarget(content: string): string | undefined {
  const [, quoteMark, target] = /^\s*[\d.]+[\s;,]+(?:url\s*=\s*)?(["']?)([^]*)/i.exec(content) ?? [];
  return quoteMark ? target!.split(quoteMark, 1)[0] : target;
}
