/** One pass over a page for its links, its title and its visible text. It builds no tree. */
import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';
import { isHidingStyle, isNameAt, tagAt, type Tag } from './tags.ts';
import { TextBuilder } from './text-builder.ts';

export interface ScannedLink {
  href: string;
  rel: string;
  /** Where its anchor lies in the scan's `text`. */
  start: number;
  end: number;
  /** Stands in for an anchor without text: an image's `alt`, or a `title`. */
  label: string;
}

export interface Scan {
  title: string;
  /** The visible text, a line for each block. A scan for links alone holds only their anchors. */
  text: string;
  links: ScannedLink[];
  /** The `href` of the first `<base>`. */
  base?: string;
  /** The directives of `<meta name=robots>`. */
  robots: string;
}

const ATTRIBUTES = ['href', 'rel', 'src', 'alt', 'title', 'name', 'content', 'http-equiv'] as const;
type Attributes = Record<(typeof ATTRIBUTES)[number], string | undefined>;
/** Deeper elements inside a hidden one are only counted, so that closing tags cost a bounded search. */
const MAX_HIDDEN_DEPTH = 256;

const text = new TextBuilder();
const NO_TAG = tagAt('', 0, 0);

export function scanHtml(html: string, wantsText: boolean): Scan {
  text.clear();
  const scanner = new Scanner(html, wantsText);
  const tokenizer = new Tokenizer({ decodeEntities: false, recognizeSelfClosing: isXhtml(html) }, scanner);
  tokenizer.write(html);
  tokenizer.end();
  return scanner.scan;
}

/** Only in XHTML does `<script src="x"/>` end the script. */
function isXhtml(html: string): boolean {
  return html.startsWith('<?xml');
}

class Scanner implements TokenizerCallbacks {
  readonly scan: Scan = { title: '', text: '', links: [], base: undefined, robots: '' };
  private tag = NO_TAG;
  private attributes?: Attributes;
  private attributeName: keyof Attributes | 'style' | undefined;
  private isTagHidden = false;
  /** The hidden element that the scan is in, then those open inside it. */
  private readonly hidden: Tag[] = [];
  private tooDeep = 0;
  private link?: ScannedLink;
  private isInTitle = false;
  private verbatimDepth = 0;
  private foreignDepth = 0;

  constructor(
    private readonly html: string,
    private readonly wantsText: boolean,
  ) {}

  ontext(start: number, end: number): void {
    if (this.hidden.length > 0) {
      if (this.isInTitle)
        this.scan.title ||= decodeHTML(this.html.slice(start, end)).replace(/\s+/g, ' ').trim();
    } else if (this.wantsText || this.link) {
      if (this.verbatimDepth > 0) text.addVerbatim(decodeHTML(this.html.slice(start, end)));
      else text.addSource(this.html, start, end);
    }
  }

  onopentagname(start: number, end: number): void {
    this.tag = tagAt(this.html, start, end);
    this.isTagHidden = this.tag.isUnseen;
    this.attributes = this.tag.hasLinkAttributes ? noAttributes() : undefined;
  }

  onattribname(start: number, end: number): void {
    const { html } = this;
    this.attributeName = undefined;
    if (isNameAt(html, start, end, 'style')) this.attributeName = 'style';
    else if (isNameAt(html, start, end, 'hidden')) this.isTagHidden = true;
    else if (this.attributes) {
      for (const name of ATTRIBUTES) if (isNameAt(html, start, end, name)) this.attributeName = name;
    }
  }

  onattribdata(start: number, end: number): void {
    if (this.attributeName === undefined) return;
    const value = this.html.slice(start, end);
    if (this.attributeName === 'style') this.isTagHidden ||= isHidingStyle(value);
    else this.attributes![this.attributeName] ??= value.includes('&') ? decodeHTMLAttribute(value) : value;
  }

  onopentagend(): void {
    const { tag, hidden } = this;
    if (this.attributes) this.noteLink(tag.name, this.attributes);
    if (tag.isForeign) this.foreignDepth++;
    if (tag.keepsSpaces) this.verbatimDepth++;
    this.isInTitle = tag.isUnseen && tag.name === 'title' && this.foreignDepth === 0;
    if (hidden.length > 0 && this.isEndOfHidden(tag)) hidden.length = 0;
    if (hidden.length === 0) text.separate(tag);
    if (tag.isVoid) return;
    // Scripts reveal a page that hides its whole body until they have loaded.
    if (hidden.length === 0 && (!this.isTagHidden || tag.name === 'body' || tag.name === 'html')) return;
    if (hidden.length < MAX_HIDDEN_DEPTH) hidden.push(tag);
    else this.tooDeep++;
  }

  onselfclosingtag(): void {
    this.onopentagend();
    if (!this.tag.isVoid && (this.foreignDepth > 0 || isXhtml(this.html))) this.close(this.tag);
  }

  onclosetag(start: number, end: number): void {
    this.close(tagAt(this.html, start, end));
  }

  isInForeignContext(): boolean {
    return this.foreignDepth > 0;
  }

  onend(): void {
    this.endLink();
    this.scan.text = text.toString();
  }

  onattribentity(): void {}
  onattribend(): void {}
  oncdata(): void {}
  oncomment(): void {}
  ondeclaration(): void {}
  onprocessinginstruction(): void {}
  ontextentity(): void {}

  private close(tag: Tag): void {
    const { hidden } = this;
    this.isInTitle = false;
    if (tag.isForeign && this.foreignDepth > 0) this.foreignDepth--;
    if (tag.keepsSpaces && this.verbatimDepth > 0) this.verbatimDepth--;
    if (tag.hasLinkAttributes && tag.name === 'a') this.endLink();
    if (this.tooDeep > 0) this.tooDeep--;
    else if (hidden.length > 0) {
      const depth = hidden.findLastIndex((open) => open.name === tag.name);
      // A block that was opened before the hidden element closes that too. A stray `</p>` closes nothing.
      const closesParent =
        (tag.isBlock && tag.name !== 'p' && !tag.isVoid) || tag.name === 'ruby' || tag.isForeign;
      if (depth >= 0 || closesParent) hidden.length = Math.max(depth, 0);
    }
    if (hidden.length === 0) text.separate(tag);
  }

  /** Whether an opening tag ends the hidden element, whose own end tag was left out. */
  private isEndOfHidden(tag: Tag): boolean {
    const outermost = this.hidden[0]!;
    if (!outermost.endsAtSibling || this.hidden.some((open) => open.isBlock && !open.endsAtSibling))
      return false;
    if (outermost.name === 'p') return tag.isBlock && tag.name !== 'br';
    // The pairs dt and dd, td and th, rt and rp close each other.
    return (
      tag.name === outermost.name ||
      (tag.endsAtSibling && outermost.name !== 'tr' && tag.name[0] === outermost.name[0])
    );
  }

  private noteLink(element: string, attributes: Attributes): void {
    const { href, rel, src, alt, title, name, content = '' } = attributes;
    if (element === 'a') {
      this.endLink();
      this.link = this.addLink(href, rel, title);
    } else if (element === 'img') {
      if (this.link && alt) this.link.label = alt;
    } else if (element === 'area') this.addLink(href, rel, alt);
    else if (element === 'frame' || element === 'iframe') this.addLink(src, rel, title);
    else if (element === 'base') this.scan.base ??= href;
    else if (element === 'link') {
      if (rel && /(?:^|\s)(?:next|prev)(?:\s|$)/i.test(rel)) this.addLink(href, rel, title);
    } else if (name?.toLowerCase() === 'robots') this.scan.robots += ` ${content}`;
    else if (attributes['http-equiv']?.toLowerCase() === 'refresh')
      this.addLink(refreshTarget(content), 'refresh');
  }

  private addLink(href: string | undefined, rel = '', label = ''): ScannedLink | undefined {
    if (!href) return undefined;
    const link = { href, rel, start: text.length, end: text.length, label };
    this.scan.links.push(link);
    return link;
  }

  private endLink(): void {
    if (this.link) this.link.end = text.length;
    this.link = undefined;
  }
}

function noAttributes(): Attributes {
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
  };
}

/** The address in `5; url='next.html'`. */
function refreshTarget(content: string): string | undefined {
  const [, quoteMark, target] = /^\s*[\d.]+[\s;,]+(?:url\s*=\s*)?(["']?)([^]*)/i.exec(content) ?? [];
  return quoteMark ? target!.split(quoteMark, 1)[0] : target;
}
