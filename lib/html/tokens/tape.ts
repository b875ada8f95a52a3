/** A page's tags and stretches of text, as htmlparser2 finds them. The scan and the box tree both read these. */
import { decodeHTMLAttribute } from 'entities/decode';
import { Tokenizer } from 'htmlparser2';
import { withRoom } from '../../base/typed-arrays.ts';
import { isNameAt, tagAt, tagNamed, type Tag } from './tags.ts';

export interface TapeReader {
  /** Offsets into the source, with entities not yet decoded. */
  text(start: number, end: number): void;
  /** The tag's attributes can be read from the tape during this call. */
  open(tag: Tag, isSelfClosed: boolean): void;
  close(tag: Tag): void;
}

const [TEXT, OPEN, SELF_CLOSED, CLOSE] = [0, 1, 2, 3];
const NO_TAG = tagNamed('');

/**
 * The tokens are noted first and read afterwards. That lets two readers share them, and keeps the readers' many rare
 * branches out of the tokenizer, which V8 would otherwise compile anew on meeting each.
 */
class Tape {
  source = '';
  /** Only in XHTML does `<script src="x"/>` end the script. */
  private isXhtml = false;
  /** For each token its kind, start and end: of a text in the source, or of a tag's entries in `attributes`. */
  private tokens = new Int32Array(1 << 16);
  private tokensEnd = 0;
  private readonly tags: Tag[] = [];
  private tagCount = 0;
  /** For each attribute the start and end of its name, and of its value. */
  private attributes = new Int32Array(1 << 16);
  private attributesEnd = 0;
  /** The attributes of the tag that is being noted or read. */
  private first = 0;
  private last = 0;
  private tag = NO_TAG;
  private foreignDepth = 0;

  load(html: string): this {
    if (html === this.source) return this;
    this.source = html;
    this.isXhtml = html.startsWith('<?xml');
    this.tokensEnd = this.tagCount = this.attributesEnd = this.foreignDepth = 0;
    const tokenizer = new Tokenizer({ decodeEntities: false, recognizeSelfClosing: this.isXhtml }, this);
    tokenizer.write(html);
    tokenizer.end();
    return this;
  }

  readWith(reader: TapeReader): void {
    const { tokens, tokensEnd, tags } = this;
    for (let at = 0, tagIndex = 0; at < tokensEnd; at += 3) {
      const kind = tokens[at];
      if (kind === TEXT) reader.text(tokens[at + 1]!, tokens[at + 2]!);
      else if (kind === CLOSE) reader.close(tags[tagIndex++]!);
      else {
        this.first = tokens[at + 1]!;
        this.last = tokens[at + 2]!;
        reader.open(tags[tagIndex++]!, kind === SELF_CLOSED);
      }
    }
  }

  /** Its start tags, end tags and texts. */
  get size(): number {
    return this.tokensEnd / 3;
  }

  get hasAttributes(): boolean {
    return this.first < this.last;
  }

  /** An attribute's value as it is written. */
  raw(name: string): string | undefined {
    const { attributes, source, last } = this;
    for (let at = this.first; at < last; at += 4) {
      if (isNameAt(source, attributes[at]!, attributes[at + 1]!, name))
        return source.slice(attributes[at + 2], attributes[at + 3]);
    }
    return undefined;
  }

  attribute(name: string): string | undefined {
    const value = this.raw(name);
    return value?.includes('&') ? decodeHTMLAttribute(value) : value;
  }

  ontext(start: number, end: number): void {
    this.note(TEXT, start, end);
  }

  onopentagname(start: number, end: number): void {
    this.tag = tagAt(this.source, start, end);
    this.first = this.attributesEnd;
  }

  onattribname(start: number, end: number): void {
    const at = this.attributesEnd;
    if (at === this.attributes.length) this.attributes = withRoom(this.attributes, at + 4);
    const { attributes } = this;
    attributes[at] = start;
    attributes[at + 1] = attributes[at + 2] = attributes[at + 3] = end;
    this.attributesEnd = at + 4;
  }

  onattribdata(start: number, end: number): void {
    this.attributes[this.attributesEnd - 2] = start;
    this.attributes[this.attributesEnd - 1] = end;
  }

  onopentagend(): void {
    this.noteTag(OPEN, this.tag, 1);
  }

  onselfclosingtag(): void {
    if (this.isXhtml || this.foreignDepth > 0 || this.tag.isForeign) this.noteTag(SELF_CLOSED, this.tag, 0);
    else this.onopentagend();
  }

  onclosetag(start: number, end: number): void {
    this.noteTag(CLOSE, tagAt(this.source, start, end), -1);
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

  private noteTag(kind: number, tag: Tag, step: number): void {
    // A block of HTML ends an SVG or MathML element that was left open.
    this.foreignDepth = tag.isBlock ? 0 : Math.max(0, this.foreignDepth + step * Number(tag.isForeign));
    this.tags[this.tagCount++] = tag;
    this.note(kind, this.first, this.attributesEnd);
  }

  private note(kind: number, start: number, end: number): void {
    const at = this.tokensEnd;
    if (at + 3 > this.tokens.length) this.tokens = withRoom(this.tokens, at + 3);
    const { tokens } = this;
    tokens[at] = kind;
    tokens[at + 1] = start;
    tokens[at + 2] = end;
    this.tokensEnd = at + 3;
  }
}

export type { Tape };

const shared = new Tape();

/** The tape is valid until the next call with another page. The same page is not tokenized again. */
export function tapeOf(html: string): Tape {
  return shared.load(html);
}
