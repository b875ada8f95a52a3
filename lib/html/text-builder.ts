import { decodeHTML } from 'entities/decode';
import type { Tag } from './tags.ts';

const [NEWLINE, SPACE, AMPERSAND, NO_BREAK_SPACE] = [0x0a, 0x20, 0x26, 0xa0];

/** Gathers a page's text, folding white space as a browser does. */
export class TextBuilder {
  length = 0;
  private units = new Uint16Array(1 << 16);
  /** The space or line break that is owed before the next character, or 0. */
  private gap = 0;

  clear(): void {
    this.length = this.gap = 0;
  }

  breakLine(): void {
    this.gap = NEWLINE;
  }

  breakWord(): void {
    this.gap ||= SPACE;
  }

  /** Leaves the gap that the start or end of an element calls for. */
  separate(tag: Tag): void {
    if (tag.isBlock) this.breakLine();
    else if (tag.isSpaced) this.breakWord();
  }

  /** Adds a stretch of HTML that holds no tags. */
  addSource(html: string, start: number, end: number): void {
    const stop = this.addFolded(html, start, end, AMPERSAND);
    if (stop === end) return;
    this.addText(decodeHTML(html.slice(stop, end)));
  }

  /** Adds text whose entities are already decoded. */
  addText(text: string): void {
    this.addFolded(text, 0, text.length, -1);
  }

  /** Adds text with its spaces and line breaks as they are. */
  addVerbatim(text: string): void {
    const units = this.withRoomFor(text.length);
    const kept = (this.gap === NEWLINE ? text.replace(/^[\r\n]+/, '') : text).replace(/\r\n?/g, '\n');
    if (kept === '') return;
    if (this.gap !== 0 && this.length > 0) units[this.length++] = this.gap;
    const endsLine = kept.endsWith('\n');
    for (let at = 0; at < kept.length - Number(endsLine); at++) units[this.length++] = kept.charCodeAt(at);
    this.gap = endsLine ? NEWLINE : 0;
  }

  toString(): string {
    return Buffer.from(this.units.buffer, 0, this.length * 2).toString('utf16le');
  }

  /** Returns where it stopped: at `end`, or at the first `stopAt`. */
  private addFolded(text: string, start: number, end: number, stopAt: number): number {
    const units = this.withRoomFor(end - start);
    let { length, gap } = this;
    let at = start;
    for (; at < end; at++) {
      const unit = text.charCodeAt(at);
      if (unit <= SPACE || unit === NO_BREAK_SPACE) {
        gap ||= SPACE;
        continue;
      }
      if (unit === stopAt) break;
      if (gap !== 0 && length > 0) units[length++] = gap;
      gap = 0;
      units[length++] = unit;
    }
    this.length = length;
    this.gap = gap;
    return at;
  }

  private withRoomFor(count: number): Uint16Array {
    if (this.length + count >= this.units.length) {
      const larger = new Uint16Array(2 * (this.length + count));
      larger.set(this.units);
      this.units = larger;
    }
    return this.units;
  }
}
