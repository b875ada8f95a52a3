import { decodeHTML } from 'entities/decode';
import { withRoom } from '../../base/typed-arrays.ts';
import type { Tag } from './tags.ts';

const NEWLINE = 0x0a;
const RETURN = 0x0d;
const SPACE = 0x20;
const AMPERSAND = 0x26;
const NO_BREAK_SPACE = 0xa0;

/** Gathers a page's text, folding white space as a browser does. */
export class TextBuilder {
  length = 0;
  private units = new Uint16Array(1 << 19);
  /** The space or line break to write before the next character, or 0. */
  private gap = 0;

  clear(): void {
    this.length = this.gap = 0;
  }

  breakLine(): void {
    while (this.length > 0 && this.units[this.length - 1] === NEWLINE) this.length--;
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
  addSource(source: string, start: number, end: number, keepsSpaces: boolean): void {
    const stop = this.add(source, start, end, keepsSpaces, AMPERSAND);
    if (stop < end) this.addText(decodeHTML(source.slice(stop, end)), keepsSpaces);
  }

  /** Adds text whose entities are already decoded. */
  addText(text: string, keepsSpaces: boolean): void {
    this.add(text, 0, text.length, keepsSpaces, -1);
  }

  /** The last few characters, with the gap after them. */
  get end(): string {
    return (
      String.fromCharCode(...this.units.subarray(Math.max(0, this.length - 12), this.length)) +
      (this.gap ? ' ' : '')
    );
  }

  finish(): string {
    this.breakLine();
    return Buffer.from(this.units.buffer, 0, this.length * 2).toString('utf16le');
  }

  /** Returns where it stopped: at `end`, or at the first `stopAt`. */
  private add(from: string, start: number, end: number, keepsSpaces: boolean, stopAt: number): number {
    const units = (this.units = withRoom(this.units, this.length + end - start + 1));
    let { length, gap } = this;
    let at = start;
    for (; at < end; at++) {
      let unit = from.charCodeAt(at);
      if (unit <= AMPERSAND || unit === NO_BREAK_SPACE) {
        if (unit === stopAt) break;
        if (!keepsSpaces && (unit <= SPACE || unit === NO_BREAK_SPACE)) {
          gap ||= SPACE;
          continue;
        }
        if (unit === RETURN && from.charCodeAt(at + 1) === NEWLINE) continue;
        if (unit === RETURN) unit = NEWLINE;
        if (unit === NEWLINE && gap === NEWLINE) continue;
      }
      if (gap !== 0 && length > 0) units[length++] = gap;
      gap = 0;
      units[length++] = unit;
    }
    this.length = length;
    this.gap = gap;
    return at;
  }
}
