/** Measures a page: how much text each box holds, and how much of that is links or sentences. */
import { headingLevel, type Box } from '../blocks/box.ts';
import { kindsOf } from './hints.ts';
import { keepRuns, paragraphText, type Paragraph } from '../blocks/tree.ts';

export interface Measured extends Paragraph {
  text: string;
  size: number;
  /** The part of `size` that is in links. */
  linked: number;
  /** The part of `size` that reads as running text: away from links, and past the length of a label. */
  prose: number;
}

/** A number for each box. */
export type TextCounts = (box: Box) => number;

const LABEL_SIZE = 40;
const DENSE_SCRIPTS = /[\u2e80-\ud7ff]+/g;

export const isHeadline = (paragraph: Paragraph): boolean => headingLevel(paragraph.box.tag) === 1;
export const isLink = ({ linked, size }: Measured): boolean => linked > 0.8 * size;
export const isSentence = ({ text }: Measured): boolean => /(?<!\.)[.。।]["'”’“»)]?$/.test(text.slice(-3));

export class PageStats {
  readonly root: Box;
  paragraphs: Measured[];
  size!: TextCounts;
  linked!: TextCounts;
  prose!: TextCounts;
  /** How many paragraphs. */
  count!: TextCounts;
  private readonly kinds: number[];
  private readonly kindsAround: Uint16Array;

  constructor(
    readonly boxes: Box[],
    paragraphs: Paragraph[],
  ) {
    this.root = boxes[0]!;
    this.paragraphs = paragraphs.map(measure);
    const sections = sectionsIn(this.paragraphs);
    this.kinds = boxes.map((box) => kindsOf(box, sections.has(box)));
    this.kindsAround = new Uint16Array(boxes.length);
    for (const { index, parent } of boxes)
      this.kindsAround[index] = this.kindsAround[parent.index]! | this.kinds[index]!;
    this.recount();
  }

  /** Whether a box is named as one of these kinds. */
  is(box: Box, kinds: number): boolean {
    return (this.kinds[box.index]! & kinds) !== 0;
  }

  /** Whether it is, or one around it. */
  isIn(box: Box, kinds: number): boolean {
    return (this.kindsAround[box.index]! & kinds) !== 0;
  }

  /** For each box, the sum over the paragraphs in it. `parentShare` is the part that a box hands on to its parent. */
  sum(valueOf: (paragraph: Measured) => number, parentShare?: TextCounts): TextCounts {
    const values = new Float64Array(this.boxes.length);
    for (const paragraph of this.paragraphs) values[paragraph.box.index]! += valueOf(paragraph);
    return this.sumUp(values, parentShare);
  }

  /** For each box, the sum over itself and the boxes in it. */
  sumBoxes(valueOf: TextCounts): TextCounts {
    const values = new Float64Array(this.boxes.length);
    for (const box of this.boxes) values[box.index] = valueOf(box);
    return this.sumUp(values);
  }

  /** A test for the boxes that match, and those in them. */
  within(matches: (box: Box) => boolean): (box: Box) => boolean {
    const marks = new Uint8Array(this.boxes.length);
    for (const box of this.boxes) if (marks[box.parent.index] || matches(box)) marks[box.index] = 1;
    return (box) => marks[box.index] === 1;
  }

  /** Leaves out the boxes that match, with all that is in them. */
  drop(matches: (box: Box) => boolean): void {
    const isDropped = this.within(matches);
    const kept = keepRuns(this.paragraphs, (box) => !isDropped(box));
    if (kept.length === this.paragraphs.length && kept.every((one, at) => one === this.paragraphs[at]))
      return;
    this.paragraphs = kept.map((paragraph) =>
      'size' in paragraph ? (paragraph as Measured) : measure(paragraph),
    );
    this.recount();
  }

  /** All four in one pass, as this is done after every drop. */
  private recount(): void {
    const { boxes } = this;
    const sums = new Float64Array(4 * boxes.length);
    for (const { box, size, linked, prose } of this.paragraphs) {
      const at = 4 * box.index;
      sums[at]! += size;
      sums[at + 1]! += linked;
      sums[at + 2]! += prose;
      sums[at + 3]!++;
    }
    for (let index = boxes.length - 1; index > 0; index--) {
      if (sums[4 * index + 3] === 0) continue;
      const parent = 4 * boxes[index]!.parent.index;
      for (let part = 0; part < 4; part++) sums[parent + part]! += sums[4 * index + part]!;
    }
    this.size = (box) => sums[4 * box.index]!;
    this.linked = (box) => sums[4 * box.index + 1]!;
    this.prose = (box) => sums[4 * box.index + 2]!;
    this.count = (box) => sums[4 * box.index + 3]!;
  }

  private sumUp(values: Float64Array, parentShare?: TextCounts): TextCounts {
    for (let at = values.length - 1; at > 0; at--) {
      if (values[at] === 0) continue;
      const box = this.boxes[at]!;
      values[box.parent.index]! += values[at]! * (parentShare ? parentShare(box) : 1);
    }
    return (box) => values[box.index]!;
  }
}

/** Boxes whose id spells their heading, beside others that do the same. One alone may be a widget, as `newsletter` is. */
function sectionsIn(paragraphs: Measured[]): Set<Box> {
  const spelling = (name: string): string => name.toLowerCase().replace(/[^a-z]+/g, '');
  const headings = paragraphs.filter(({ box }) => box.parent.id !== '' && headingLevel(box.tag) > 0);
  const sections: Box[] = [];
  for (const [section, own] of Map.groupBy(headings, ({ box }) => box.parent)) {
    const id = spelling(section.id);
    if (own.some(({ text }) => spelling(text) === id)) sections.push(section);
  }
  const byParent = Map.groupBy(sections, ({ parent }) => parent);
  return new Set([...byParent.values()].filter((siblings) => siblings.length > 2).flat());
}

function measure(paragraph: Paragraph): Measured {
  const { box, runs } = paragraph;
  const text = paragraphText(paragraph);
  // A Chinese, Japanese or Korean character says about as much as three letters.
  const size = 3 * text.length - 2 * text.replace(DENSE_SCRIPTS, '').length;
  let linkedLength = 0;
  for (const run of runs) if (run.box.link) linkedLength += run.text.length;
  const linked = size * Math.min(1, linkedLength / (text.length || 1));
  return { box, runs, text, size, linked, prose: Math.max(0, size - 1.5 * linked - LABEL_SIZE) };
}
