/** Finds a page's tags and texts. Plain tags, scripts and comments are read directly; htmlparser2 takes over at anything else. */
import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';
import {
  EXCLAMATION_MARK,
  GREATER_THAN,
  LESS_THAN,
  PlainTags,
  SLASH,
  type AttributeSpans,
} from './plain-tag.ts';
import { isNameAt, NO_TAG, tagAt, type Tag } from './tags.ts';

export interface TokenSink {
  readonly attributes: AttributeSpans;
  /** Inside SVG or MathML, a `<title>` or a `<style>` holds markup like any other element. */
  readonly isInForeign: boolean;
  addText(start: number, end: number): void;
  /** Its attributes are those from `first` on. */
  addStartTag(tag: Tag, first: number, endsInSlash: boolean): void;
  addEndTag(tag: Tag): void;
}

export function tokenize(html: string, isXhtml: boolean, sink: TokenSink): void {
  using page = new PlainTags(html);
  const unusual = new UnusualMarkup(html, isXhtml, sink);
  for (let at = 0; at < html.length;) {
    at = readPlain(page, at, sink);
    if (at === html.length) break;
    const end = page.units[at + 1] === EXCLAMATION_MARK ? page.endOfComment(at) : readRawText(page, at, sink);
    at = end < 0 ? unusual.read(at) : end;
  }
}

/** Returns where the texts and plain tags from `at` on end. This loop is kept small, for V8 to compile it soon. */
function readPlain(page: PlainTags, at: number, sink: TokenSink): number {
  const { units } = page;
  const { attributes } = sink;
  for (const { length } = page.html; at < length;) {
    if (units[at] !== LESS_THAN) {
      sink.addText(at, (at = page.find(LESS_THAN, at)));
      continue;
    }
    const isEnd = units[at + 1] === SLASH;
    const nameStart = at + (isEnd ? 2 : 1);
    const tag = page.tagAt(nameStart);
    if (tag === NO_TAG) break;
    const nameEnd = nameStart + tag.name.length;
    if (isEnd) {
      if (units[nameEnd] !== GREATER_THAN) break;
      sink.addEndTag(tag);
      at = nameEnd + 1;
    } else {
      const first = attributes.length;
      const end = tag.holdsRawText && !sink.isInForeign ? -1 : page.readAttributes(nameEnd, attributes);
      if (end < 0) break;
      sink.addStartTag(tag, first, page.isSelfClosed);
      at = end;
    }
  }
  return at;
}

/** Reads the start tag and the text of a script or the like. Returns where its end tag begins, or -1 if it is not plain. */
function readRawText(page: PlainTags, start: number, sink: TokenSink): number {
  const { html } = page;
  const tag = page.tagAt(start + 1);
  const { name } = tag;
  if (!tag.holdsRawText || name === 'plaintext') return -1;
  const first = sink.attributes.length;
  const textStart = page.readAttributes(start + 1 + name.length, sink.attributes);
  if (textStart < 0 || page.isSelfClosed) return -1;
  let end = html.indexOf('</', textStart);
  while (end >= 0 && !isNameAt(html, end + 2, end + 2 + name.length, name)) end = html.indexOf('</', end + 2);
  if (end < 0 || !html.startsWith('>', end + 2 + name.length)) return -1;
  sink.addStartTag(tag, first, false);
  if (end > textStart) sink.addText(textStart, end);
  return end;
}

/** Has htmlparser2 read declarations, faulty markup and the like. */
class UnusualMarkup implements TokenizerCallbacks {
  private readonly tokenizer: Tokenizer;
  /** Where the part of the page that the tokenizer was given begins. Its offsets count from there. */
  private start = 0;
  private end = 0;
  private tag = NO_TAG;
  private first = 0;

  constructor(
    private readonly html: string,
    isXhtml: boolean,
    private readonly sink: TokenSink,
  ) {
    this.tokenizer = new Tokenizer({ decodeEntities: false, recognizeSelfClosing: isXhtml }, this);
  }

  /** Reads as far as the next end tag, comment or declaration, after which nothing is left open, and returns where that ends. */
  read(start: number): number {
    const { tokenizer, html } = this;
    this.start = start;
    this.end = html.length;
    tokenizer.reset();
    tokenizer.write(html.slice(start));
    tokenizer.end();
    return this.end;
  }

  ontext(start: number, end: number): void {
    this.sink.addText(this.start + start, this.start + end);
  }

  onopentagname(start: number, end: number): void {
    this.tag = tagAt(this.html, this.start + start, this.start + end);
    this.first = this.sink.attributes.length;
  }

  onattribname(start: number, end: number): void {
    const nameEnd = this.start + end;
    this.sink.attributes.add(this.start + start, nameEnd, nameEnd, nameEnd);
  }

  onattribdata(start: number, end: number): void {
    const { spans, length } = this.sink.attributes;
    spans[length - 2] = this.start + start;
    spans[length - 1] = this.start + end;
  }

  onopentagend(): void {
    this.sink.addStartTag(this.tag, this.first, false);
  }

  onselfclosingtag(): void {
    this.sink.addStartTag(this.tag, this.first, true);
  }

  onclosetag(start: number, end: number): void {
    this.sink.addEndTag(tagAt(this.html, this.start + start, this.start + end));
    if (this.html.charCodeAt(this.start + end) === GREATER_THAN) this.stopAfter(end);
  }

  oncomment(_start: number, end: number): void {
    this.stopAfter(end);
  }

  ondeclaration(_start: number, end: number): void {
    this.stopAfter(end);
  }

  isInForeignContext(): boolean {
    return this.sink.isInForeign;
  }

  onend(): void {}
  onattribentity(): void {}
  onattribend(): void {}
  oncdata(): void {}
  onprocessinginstruction(): void {}
  ontextentity(): void {}

  private stopAfter(last: number): void {
    this.end = this.start + last + 1;
    this.tokenizer.pause();
  }
}
