/** One pass over a page for its links, its metadata and its visible text. It builds no tree. */
import { decodeHTML } from 'entities/decode';
import { tapeOf, type Tape, type TapeReader } from '../tokens/tape.ts';
import { Collector, type Scan } from './collect.ts';
import type { Notation } from '../tokens/notation.ts';
import { isHidden, type Tag } from '../tokens/tags.ts';
import { createPrimer } from '../tokens/primer.ts';
import { TextBuilder } from '../tokens/text-builder.ts';

export type { Scan, ScannedLink } from './collect.ts';

/** Deeper elements inside a hidden one are only counted, so that closing tags cost a bounded search. */
const MAX_HIDDEN_DEPTH = 256;

const text = new TextBuilder();
const prime = createPrimer((html) => scanHtml(html, true));

export function scanHtml(html: string, wantsText: boolean): Scan {
  prime(html);
  text.clear();
  const tape = tapeOf(html);
  const scanner = new Scanner(tape, wantsText);
  tape.readWith(scanner);
  return scanner.collector.finish();
}

class Scanner implements TapeReader {
  readonly collector = new Collector(text);
  /** The hidden element that the scan is in, then those open inside it. */
  private readonly hidden: Tag[] = [];
  private tooDeep = 0;
  /** What the hidden text that comes next is. */
  private unrendered: 'title' | 'linkedData' | undefined;
  private verbatimDepth = 0;
  private foreignDepth = 0;

  constructor(
    private readonly tape: Tape,
    private readonly wantsText: boolean,
  ) {}

  text(start: number, end: number): void {
    const { source } = this.tape;
    if (this.hidden.length === 0) {
      if (this.wantsText || this.collector.needsText)
        text.addSource(source, start, end, this.verbatimDepth > 0);
    } else if (this.unrendered !== undefined) this.noteUnrendered(source.slice(start, end));
  }

  notation(notation: Notation): void {
    if (this.hidden.length === 0 && (this.wantsText || this.collector.needsText))
      text.addText(notation.text, this.verbatimDepth > 0);
  }

  open(tag: Tag, isSelfClosed: boolean): void {
    const { tape } = this;
    if (tag.isCollected) this.collector.open(tag.name, tape);
    if (tag.isForeign) this.foreignDepth++;
    if (tag.keepsSpaces) this.verbatimDepth++;
    const hides = tag.isUnrendered || (tape.hasAttributes && isHidden(tag, tape));
    if (hides || this.hidden.length > 0) this.openHidden(tag, hides);
    else text.separate(tag);
    if (isSelfClosed && !tag.isVoid) this.close(tag);
  }

  close(tag: Tag): void {
    if (tag.isForeign && this.foreignDepth > 0) this.foreignDepth--;
    if (tag.keepsSpaces && this.verbatimDepth > 0) this.verbatimDepth--;
    if (tag.isCollected) this.collector.close(tag.name);
    if (this.hidden.length > 0) this.closeHidden(tag);
    if (this.hidden.length === 0) text.separate(tag);
  }

  /** For a tag that hides its content, or lies in one that does. */
  private openHidden(tag: Tag, hides: boolean): void {
    const { hidden } = this;
    this.unrendered = tag.isUnrendered ? this.kindOfUnrendered(tag) : undefined;
    if (hidden.length > 0 && this.isEndOfHidden(tag)) hidden.length = 0;
    if (hidden.length === 0) {
      text.separate(tag);
      if (!hides) return;
    }
    if (tag.isVoid) return;
    if (hidden.length < MAX_HIDDEN_DEPTH) hidden.push(tag);
    else this.tooDeep++;
  }

  private closeHidden(tag: Tag): void {
    this.unrendered = undefined;
    if (this.tooDeep > 0) {
      this.tooDeep--;
      return;
    }
    const depth = this.hidden.findLastIndex((open) => open.name === tag.name);
    // A block that was opened before the hidden element closes that too. A stray `</p>` closes nothing.
    const closesParent =
      (tag.isBlock && tag.name !== 'p' && !tag.isVoid) || tag.name === 'ruby' || tag.isForeign;
    if (depth >= 0 || closesParent) this.hidden.length = Math.max(depth, 0);
  }

  private noteUnrendered(content: string): void {
    const { scan } = this.collector;
    if (this.unrendered === 'linkedData') scan.linkedData.push(content);
    else scan.title ||= decodeHTML(content).replace(/\s+/g, ' ').trim();
  }

  private kindOfUnrendered({ name }: Tag): typeof this.unrendered {
    if (name === 'title' && this.foreignDepth === 0) return 'title';
    return name === 'script' && /ld\+json/i.test(this.tape.raw('type') ?? '') ? 'linkedData' : undefined;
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
