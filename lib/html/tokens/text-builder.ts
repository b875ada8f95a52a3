import { decodeHTML } from 'entities/decode';
import { HUGE_BYTES } from '../../base/garbage.ts';
import { free, withRoom } from '../../base/typed-arrays.ts';
import type { Tag } from './tags.ts';

const NEWLINE = 0x0a;
const RETURN = 0x0d;
const SPACE = 0x20;
const AMPERSAND = 0x26;
const NO_BREAK_SPACE = 0xa0;
const USUAL_UNITS = 1 << 19;
const IS_SPACE = new Uint8Array(1 << 16).fill(1, 0, SPACE + 1).fill(1, NO_BREAK_SPACE, NO_BREAK_SPACE + 1);

/** Gathers a page's text, folding white space as a browser does. */
export class TextBuilder {
  length = 0;
  private units = new Uint16Array(USUAL_UNITS);
  private bytes = Buffer.from(this.units.buffer);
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
    const text = this.bytes.toString('utf16le', 0, this.length * 2);
    if (this.units.byteLength > HUGE_BYTES) this.moveTo(new Uint16Array(USUAL_UNITS));
    return text;
  }

  /** The old array is freed last, so that a clock that breaks this off leaves the builder fit for the next page. */
  private moveTo(units: Uint16Array<ArrayBuffer>): void {
    const old = this.units;
    [this.units, this.bytes] = [units, Buffer.from(units.buffer)];
    free(old);
  }

  /** Returns where it stopped: at `end`, or at the first `stopAt`. */
  private add(from: string, start: number, end: number, keepsSpaces: boolean, stopAt: number): number {
    const room = this.length + end - start + 1;
    if (room > this.units.length) this.moveTo(withRoom(this.units, room));
    return keepsSpaces
      ? this.addVerbatim(from, start, end, stopAt)
      : this.addFolded(from, start, end, stopAt);
  }

  private addFolded(from: string, at: number, end: number, stopAt: number): number {
    for (; at < end && IS_SPACE[from.charCodeAt(at)] === 1; at++) this.gap ||= SPACE;
    if (at === end || from.charCodeAt(at) === stopAt) return at;
    const { units } = this;
    let { length } = this;
    if (this.gap !== 0 && length > 0) units[length++] = this.gap;
    let wasSpace = 0;
    // This is arithmetic because a processor would guess wrong at the end of most words, and take nearly twice as long.
    for (; at < end; at++) {
      const unit = from.charCodeAt(at);
      if (unit === stopAt) break;
      const isSpace = IS_SPACE[unit]!;
      units[length] = unit + isSpace * (SPACE - unit);
      length += 1 - (isSpace & wasSpace);
      wasSpace = isSpace;
    }
    this.length = length - wasSpace;
    this.gap = wasSpace * SPACE;
    return at;
  }

  private addVerbatim(from: string, at: number, end: number, stopAt: number): number {
    for (; at < end; at++) {
      let unit = from.charCodeAt(at);
      if (unit === stopAt) break;
      if (unit === RETURN && from.charCodeAt(at + 1) === NEWLINE) continue;
      if (unit === RETURN) unit = NEWLINE;
      if (unit === NEWLINE && this.gap === NEWLINE) continue;
      if (this.gap !== 0 && this.length > 0) this.units[this.length++] = this.gap;
      this.gap = 0;
      this.units[this.length++] = unit;
    }
    return at;
  }
}
