/** A page's tags and stretches of text. The scan and the box tree both read these. */
import { decodeHTMLAttribute } from 'entities/decode';
import { withRoom } from '../../base/typed-arrays.ts';
import type { Notation } from './notation.ts';
import { AttributeSpans } from './plain-tag.ts';
import { respell } from './respell.ts';
import { isNameAt, NO_TAG, type Tag } from './tags.ts';
import { tokenize, type TokenSink } from './tokenize.ts';

export interface TapeReader {
  /** Offsets into the source, with entities not yet decoded. */
  text(start: number, end: number): void;
  /** The tag's attributes can be read from the tape during this call. */
  open(tag: Tag, isSelfClosed: boolean): void;
  close(tag: Tag): void;
  /** Stands for raised or lowered text, or for a whole formula. */
  notation(notation: Notation): void;
}

const [TEXT, OPEN, SELF_CLOSED, CLOSE, REPLACED] = [0, 1, 2, 3, 4];

/**
 * The tokens are noted first and read afterwards. That lets two readers share them, and keeps the readers' many rare
 * branches out of the tokenizer, which V8 would otherwise compile anew on meeting each.
 */
class Tape implements TokenSink {
  source = '';
  readonly attributes = new AttributeSpans();
  /** A page's clock can break its loading off. */
  private isWhole = false;
  /** Only in XHTML does `<script src="x"/>` end the script. */
  private isXhtml = false;
  /** For each token its kind, start and end: of a text in the source, or of a tag's entries in `attributes`. */
  private tokens = new Int32Array(1 << 16);
  private tokensEnd = 0;
  /** For each token its tag, which for a text has no name. */
  private readonly tags: Tag[] = [];
  private readonly notations = new Map<number, Notation>();
  private toRespell: number[] = [];
  /** The attributes of the tag that is being read. */
  private first = 0;
  private last = 0;
  private foreignDepth = 0;

  load(html: string): this {
    if (this.isWhole && html === this.source) return this;
    this.isWhole = false;
    this.source = html;
    this.isXhtml = html.startsWith('<?xml');
    this.tokensEnd = this.attributes.length = this.foreignDepth = 0;
    this.notations.clear();
    this.toRespell = [];
    tokenize(html, this.isXhtml, this);
    respell(this, this.toRespell);
    this.isWhole = true;
    return this;
  }

  readWith(reader: TapeReader): void {
    const { tokens, tokensEnd, tags } = this;
    for (let at = 0, index = 0; at < tokensEnd; at += 3, index++) {
      const kind = tokens[at];
      if (kind === TEXT) reader.text(tokens[at + 1]!, tokens[at + 2]!);
      else if (kind === CLOSE) reader.close(tags[index]!);
      else if (kind === REPLACED) {
        const notation = this.notations.get(index);
        if (notation) reader.notation(notation);
      } else {
        this.first = tokens[at + 1]!;
        this.last = tokens[at + 2]!;
        reader.open(tags[index]!, kind === SELF_CLOSED);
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

  get attributeCount(): number {
    return (this.last - this.first) >> 2;
  }

  /** Which of these names the attribute at a place has, for a reader that wants many and goes over them once. */
  nameAmong(place: number, names: string[]): string | undefined {
    const start = this.attributes.spans[this.first + 4 * place]!;
    const end = this.attributes.spans[this.first + 4 * place + 1]!;
    for (let at = 0; at < names.length; at++)
      if (isNameAt(this.source, start, end, names[at]!)) return names[at];
    return undefined;
  }

  rawAt(place: number): string {
    return this.valueAt(this.first + 4 * place);
  }

  /** An attribute's value as it is written. */
  raw(name: string, first = this.first, last = this.last): string | undefined {
    const at = this.attributes.indexOf(this.source, name, first, last);
    return at < 0 ? undefined : this.valueAt(at);
  }

  attribute(name: string, first = this.first, last = this.last): string | undefined {
    const value = this.raw(name, first, last);
    return value?.includes('&') ? decodeHTMLAttribute(value) : value;
  }

  kindAt(at: number): 'text' | 'open' | 'empty' | 'close' {
    const kind = this.tokens[3 * at];
    const { name, isVoid } = this.tagAt(at);
    if (name === '') return 'text';
    return kind === CLOSE ? 'close' : kind === OPEN && !isVoid ? 'open' : 'empty';
  }

  tagAt(at: number): Tag {
    return this.tags[at] ?? NO_TAG;
  }

  sourceAt(at: number): string {
    return this.source.slice(this.tokens[3 * at + 1], this.tokens[3 * at + 2]);
  }

  isNumeralAt(at: number): boolean {
    // Most texts in code begin with a letter or a sign, and need no copy to be ruled out.
    const first = this.source.charCodeAt(this.tokens[3 * at + 1]!);
    return !(first > 0x39 && first < 0x7f) && /^[\d\s]*$/.test(this.sourceAt(at));
  }

  attributeAt(at: number, name: string): string | undefined {
    if (this.kindAt(at) === 'text' || this.kindAt(at) === 'close') return undefined;
    return this.attribute(name, this.tokens[3 * at + 1], this.tokens[3 * at + 2]);
  }

  replace(at: number, notation?: Notation): void {
    this.tokens[3 * at] = REPLACED;
    if (notation) this.notations.set(at, notation);
    else this.notations.delete(at);
  }

  get isInForeign(): boolean {
    return this.foreignDepth > 0;
  }

  addText(start: number, end: number): void {
    this.note(TEXT, NO_TAG, start, end);
  }

  addStartTag(tag: Tag, first: number, endsInSlash: boolean): void {
    const isSelfClosed = endsInSlash && (this.isXhtml || this.foreignDepth > 0 || tag.isForeign);
    this.trackForeign(tag, isSelfClosed ? 0 : 1);
    if (tag.isRespelled) this.toRespell.push(this.size);
    this.note(isSelfClosed ? SELF_CLOSED : OPEN, tag, first, this.attributes.length);
  }

  addEndTag(tag: Tag): void {
    this.trackForeign(tag, -1);
    this.note(CLOSE, tag, 0, 0);
  }

  private valueAt(at: number): string {
    const { spans } = this.attributes;
    return this.source.slice(spans[at + 2], spans[at + 3]);
  }

  private trackForeign(tag: Tag, step: number): void {
    // A block of HTML ends an SVG or MathML element that was left open.
    if (tag.isBlock) this.foreignDepth = 0;
    else if (tag.isForeign) this.foreignDepth = Math.max(0, this.foreignDepth + step);
  }

  private note(kind: number, tag: Tag, start: number, end: number): void {
    const at = this.tokensEnd;
    if (at + 3 > this.tokens.length) this.tokens = withRoom(this.tokens, at + 3);
    const { tokens } = this;
    this.tags[at / 3] = tag;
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
