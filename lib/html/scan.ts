/** One pass over a page for its links, its metadata and its visible text. It builds no tree. */
import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';
import { attributeAt, noAttributes, ScanNotes, type Attributes, type Scan } from './scan-notes.ts';
import { isHidingStyle, isNameAt, tagAt, type Tag } from './tags.ts';
import { TextBuilder } from './text-builder.ts';

export type { Scan, ScannedLink } from './scan-notes.ts';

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
  return scanner.notes.finish();
}

/** Only in XHTML does `<script src="x"/>` end the script. */
export function isXhtml(html: string): boolean {
  return html.startsWith('<?xml');
}

class Scanner implements TokenizerCallbacks {
  readonly notes = new ScanNotes(text);
  private tag = NO_TAG;
  private attributes?: Attributes;
  private attributeName: keyof Attributes | 'style' | undefined;
  private isTagHidden = false;
  /** The hidden element that the scan is in, then those open inside it. */
  private readonly hidden: Tag[] = [];
  private tooDeep = 0;
  /** What the hidden text that comes next is. */
  private unseen: 'title' | 'linkedData' | undefined;
  private verbatimDepth = 0;
  private foreignDepth = 0;

  constructor(
    private readonly html: string,
    private readonly wantsText: boolean,
  ) {}

  ontext(start: number, end: number): void {
    if (this.hidden.length > 0) {
      if (this.unseen === undefined) return;
      const source = this.html.slice(start, end);
      if (this.unseen === 'linkedData') this.notes.scan.linkedData.push(source);
      else this.notes.scan.title ||= decodeHTML(source).replace(/\s+/g, ' ').trim();
    } else if (this.wantsText || this.notes.needsText) {
      if (this.verbatimDepth > 0) text.addVerbatim(decodeHTML(this.html.slice(start, end)));
      else text.addSource(this.html, start, end);
    }
  }

  onopentagname(start: number, end: number): void {
    this.tag = tagAt(this.html, start, end);
    this.isTagHidden = this.tag.isUnseen;
    this.attributes = this.tag.isNoted ? noAttributes() : undefined;
  }

  onattribname(start: number, end: number): void {
    const { html } = this;
    this.attributeName = undefined;
    if (isNameAt(html, start, end, 'style')) this.attributeName = 'style';
    else if (isNameAt(html, start, end, 'hidden')) this.isTagHidden = true;
    else if (this.attributes) {
      this.attributeName = attributeAt(html, start, end);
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
    if (this.attributes) this.notes.open(tag.name, this.attributes);
    if (tag.isForeign) this.foreignDepth++;
    if (tag.keepsSpaces) this.verbatimDepth++;
    this.unseen = tag.isUnseen ? this.kindOfUnseen(tag) : undefined;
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

  onend(): void {}
  onattribentity(): void {}
  onattribend(): void {}
  oncdata(): void {}
  oncomment(): void {}
  ondeclaration(): void {}
  onprocessinginstruction(): void {}
  ontextentity(): void {}

  private close(tag: Tag): void {
    const { hidden } = this;
    this.unseen = undefined;
    if (tag.isForeign && this.foreignDepth > 0) this.foreignDepth--;
    if (tag.keepsSpaces && this.verbatimDepth > 0) this.verbatimDepth--;
    if (tag.isNoted) this.notes.close(tag.name);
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

  private kindOfUnseen({ name }: Tag): typeof this.unseen {
    if (name === 'title' && this.foreignDepth === 0) return 'title';
    return name === 'script' && /ld\+json/i.test(this.attributes?.type ?? '') ? 'linkedData' : undefined;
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
}
