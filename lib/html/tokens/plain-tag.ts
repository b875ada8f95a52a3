/**
 * The grammar of plainly written tags and comments, which nearly all are. A parser's state machine takes three or four times as long
 * over them, so both of ours read these here, and leave everything else to their libraries.
 */
import { HUGE_BYTES } from '../../base/garbage.ts';
import { free, withRoom } from '../../base/typed-arrays.ts';
import { isNameAt, knownTag, nextKey, NO_TAG, tagAt, type Tag } from './tags.ts';

export const [EXCLAMATION_MARK, SLASH, LESS_THAN, GREATER_THAN] = [0x21, 0x2f, 0x3c, 0x3e];
const [QUOTE, APOSTROPHE, EQUALS] = [0x22, 0x27, 0x3d];

/** What a character may be part of. Each kind may also stand where those before it may, from `IN_ATTRIBUTE` on. */
const [OTHER, SPACE, IN_ATTRIBUTE, IN_TAG, LETTER] = [0, 1, 2, 3, 4];
const KINDS = new Uint8Array(1 << 16)
  .fill(IN_ATTRIBUTE, 0x21, 0x7f)
  .fill(LETTER, 0x41, 0x5b)
  .fill(LETTER, 0x61, 0x7b);
for (const [kind, characters] of [
  [OTHER, `"'/<=>`],
  [SPACE, ' \t\n\f\r'],
  [IN_TAG, '0123456789:-'],
] as const)
  for (const character of characters) KINDS[character.charCodeAt(0)] = kind;

/** Where the attributes of some tags stand in a page. */
export class AttributeSpans {
  /** For each attribute the start and end of its name, and of its value. */
  spans = new Int32Array(1 << 10);
  length = 0;

  add(nameStart: number, nameEnd: number, valueStart: number, valueEnd: number): void {
    const at = this.length;
    if (at === this.spans.length) this.spans = withRoom(this.spans, at + 4);
    const { spans } = this;
    spans[at] = nameStart;
    spans[at + 1] = nameEnd;
    spans[at + 2] = valueStart;
    spans[at + 3] = valueEnd;
    this.length = at + 4;
  }

  /** Where in `spans` the first attribute of a name is among those from `first` to `last`, or -1. */
  indexOf(html: string, name: string, first: number, last: number): number {
    const { spans } = this;
    for (let at = first; at < last; at += 4) if (isNameAt(html, spans[at]!, spans[at + 1]!, name)) return at;
    return -1;
  }
}

let spare = new Uint16Array(1 << 18);

/** Reads one page. Two cannot be in use at once. */
export class PlainTags implements Disposable {
  /** A copy of the page, since V8 checks what kind of string it has at each character. A NUL follows it. */
  readonly units: Uint16Array;
  /** Whether the tag whose attributes were read last ends in a slash of its own. */
  isSelfClosed = false;

  constructor(readonly html: string) {
    const length = html.length + 1;
    this.units = 2 * length > HUGE_BYTES ? new Uint16Array(length) : (spare = withRoom(spare, length));
    Buffer.from(this.units.buffer).write(html, 'utf16le');
    this.units[html.length] = 0;
  }

  [Symbol.dispose](): void {
    if (this.units !== spare) free(this.units);
  }

  /** Where `unit` next stands, or the page's end. */
  find(unit: number, start: number): number {
    const { units } = this;
    const { length } = this.html;
    let at = start;
    while (at < length && units[at] !== unit) at++;
    return at;
  }

  /** The tag whose name begins at `start`, or `NO_TAG`. Whether the name ends plainly is for the caller to see. */
  tagAt(start: number): Tag {
    const { units } = this;
    if (KINDS[units[start]!] !== LETTER) return NO_TAG;
    let key = 0;
    let end = start;
    while (KINDS[units[end]!]! >= IN_TAG) key = nextKey(key, units[end++]!);
    return knownTag(key, end - start) ?? tagAt(this.html, start, end);
  }

  /** Notes those of the tag whose name ends at `nameEnd`. Returns where it ends, or -1 if it is not plain. */
  readAttributes(nameEnd: number, attributes: AttributeSpans): number {
    const { units } = this;
    const first = attributes.length;
    let at = nameEnd;
    while (KINDS[units[at]!] === SPACE) {
      const start = ++at;
      while (KINDS[units[at]!]! >= IN_ATTRIBUTE) at++;
      if (at === start) continue;
      const end = at;
      let valueStart = at;
      let quotes = 0;
      if (units[at] === EQUALS) {
        const quote = units[++at]!;
        quotes = quote === QUOTE || quote === APOSTROPHE ? 1 : 0;
        valueStart = at + quotes;
        at = quotes ? this.find(quote, valueStart) : this.endOfUnquoted(valueStart);
        // Spaces after the sign would not end the attribute.
        if (at === this.html.length || at + quotes === valueStart) return this.giveUp(attributes, first);
      }
      attributes.add(start, end, valueStart, at);
      at += quotes;
    }
    this.isSelfClosed = units[at] === SLASH;
    if (this.isSelfClosed) at++;
    return units[at] === GREATER_THAN ? at + 1 : this.giveUp(attributes, first);
  }

  /** Where the comment at `start` ends. -1 unless there is one that plainly ends in `-->`. */
  endOfComment(start: number): number {
    const { html, units } = this;
    if (!html.startsWith('<!--', start)) return -1;
    for (let at = html.indexOf('--', start + 2); at >= 0; at = html.indexOf('--', at + 1)) {
      if (units[at + 2] === GREATER_THAN) return at + 3;
      if (units[at + 2] === EXCLAMATION_MARK) break;
    }
    return -1;
  }

  private endOfUnquoted(start: number): number {
    const { units } = this;
    const { length } = this.html;
    let at = start;
    while (at < length && units[at] !== GREATER_THAN && KINDS[units[at]!] !== SPACE) at++;
    return at;
  }

  private giveUp(attributes: AttributeSpans, first: number): -1 {
    attributes.length = first;
    return -1;
  }
}
