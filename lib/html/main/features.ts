/** Measures a page: how much text each box holds, and how much of that is links or sentences. */
import type { Box } from '../blocks/box.ts';
import { kindsOf } from './hints.ts';
import { isBlank, keepRuns, type Paragraph } from '../blocks/tree.ts';

export interface Measured extends Paragraph {
  size: number;
  /** The part of `size` that is in links. */
  linked: number;
  /** The part of `size` that reads as running text: away from links, and past the length of a label. */
  prose: number;
}

/** A number for each box. */
export type TextCounts = (box: Box) => number;

const LABEL_SIZE = 40;
const PHP_ERROR = /^(?:Warning|Notice|Deprecated|Strict Standards): .* on line \d+$/;
const DENSE_SCRIPT = /[\u2e80-\ud7ff]/;
const DENSE_RUNS = new RegExp(`${DENSE_SCRIPT.source}+`, 'g');

export const isHeadline = (paragraph: Paragraph): boolean => paragraph.box.tag.headingLevel === 1;
export const isLink = ({ linked, size }: Measured): boolean => linked > 0.8 * size;
export const isSentence = ({ text }: Measured): boolean => /(?<!\.)[.。।]["'”’“»)]?$/.test(text.slice(-3));

const isKept = (box: Box): boolean => !box.isDropped;

/** Keeps the paragraphs that are left, and their sums on the boxes. */
export class PageStats {
  readonly root: Box;
  paragraphs: Measured[];
  /** The root and the boxes that have paragraphs left in them, in the page's order. */
  holders: Box[];
  /** The boxes that are named as any kind. */
  readonly named: Box[];

  constructor(
    readonly boxes: Box[],
    paragraphs: Paragraph[],
  ) {
    this.root = boxes[0]!;
    this.paragraphs = withoutServerErrors(paragraphs.filter((one) => !isBlank(one))).map(measure);
    this.named = nameBoxes(boxes, sectionsIn(this.paragraphs));
    this.holders = count(boxes, this.paragraphs);
  }

  /** Whether a box is named as one of these kinds. */
  is(box: Box, kinds: number): boolean {
    return (box.kinds & kinds) !== 0;
  }

  /** Whether it is, or one around it. */
  isIn(box: Box, kinds: number): boolean {
    return (box.kindsAround & kinds) !== 0;
  }

  /** For each box, the sum over the paragraphs that are now in it. Many are never asked for, so it is made on first use. */
  sum(valueOf: (paragraph: Measured) => number): TextCounts {
    const { boxes, holders, paragraphs } = this;
    let sums: Float64Array | undefined;
    return (box) =>
      (sums ??= sumUp(new Float64Array(boxes.length), holders, paragraphs, valueOf))[box.index]!;
  }

  /** A test for these boxes and those in them. */
  within(outer: Iterable<Box>): (box: Box) => boolean {
    const marks = new Uint8Array(this.boxes.length);
    for (const { index, last } of outer) if (marks[index] === 0) marks.fill(1, index, last + 1);
    return (box) => marks[box.index] === 1;
  }

  /** Leaves out the candidates that match, with all that is in them. */
  drop(candidates: Box[], matches: (box: Box) => boolean): void {
    if (!markDropped(this.boxes, candidates, matches)) return;
    this.paragraphs = withoutDropped(this.paragraphs);
    this.holders = count(this.holders, this.paragraphs);
  }
}

/** PHP prints its warnings above the page. Further down, one may be what the page is about. */
function withoutServerErrors(paragraphs: Paragraph[]): Paragraph[] {
  const isErrors = ({ box, text }: Paragraph): boolean =>
    !box.pre && text.split('\n').every((line) => line === '' || PHP_ERROR.test(line));
  const start = paragraphs.findIndex((paragraph) => !isErrors(paragraph));
  return start > 0 ? paragraphs.slice(start) : paragraphs;
}

// These loops run over every box or paragraph. They use indexes, which are much quicker until V8 has compiled them.

function nameBoxes(boxes: Box[], sections: Set<Box>): Box[] {
  const named: Box[] = [];
  for (let at = 0; at < boxes.length; at++) {
    const box = boxes[at]!;
    box.kinds = kindsOf(box, box.id !== '' && sections.has(box));
    box.kindsAround = box.parent.kindsAround | box.kinds;
    if (box.kinds !== 0 || box.isDecoration) named.push(box);
  }
  return named;
}

/** Sets the sums of the boxes, and returns those that hold anything. */
function count(boxes: Box[], paragraphs: Measured[]): Box[] {
  for (let at = 0; at < boxes.length; at++) {
    const box = boxes[at]!;
    box.count = box.links = box.size = box.linked = box.prose = 0;
  }
  for (let at = 0; at < paragraphs.length; at++) {
    const paragraph = paragraphs[at]!;
    const { box } = paragraph;
    box.count++;
    box.links += isLink(paragraph) ? 1 : 0;
    box.size += paragraph.size;
    box.linked += paragraph.linked;
    box.prose += paragraph.prose;
  }
  const holders: Box[] = [];
  for (let at = boxes.length - 1; at > 0; at--) {
    const box = boxes[at]!;
    if (box.count === 0) continue;
    const { parent } = box;
    parent.count += box.count;
    parent.links += box.links;
    parent.size += box.size;
    parent.linked += box.linked;
    parent.prose += box.prose;
    holders.push(box);
  }
  holders.push(boxes[0]!);
  return holders.reverse();
}

function sumUp(
  sums: Float64Array,
  holders: Box[],
  paragraphs: Measured[],
  valueOf: (paragraph: Measured) => number,
): Float64Array {
  for (let at = 0; at < paragraphs.length; at++) sums[paragraphs[at]!.box.index]! += valueOf(paragraphs[at]!);
  for (let at = holders.length - 1; at > 0; at--)
    sums[holders[at]!.parent.index]! += sums[holders[at]!.index]!;
  return sums;
}

/** Returns whether any matched. */
function markDropped(boxes: Box[], candidates: Box[], matches: (box: Box) => boolean): boolean {
  let hasMatched = false;
  for (let at = 0; at < candidates.length; at++) {
    const box = candidates[at]!;
    if (box.isDropped || !matches(box)) continue;
    hasMatched = true;
    for (let inner = box.index; inner <= box.last; inner++) boxes[inner]!.isDropped = true;
  }
  return hasMatched;
}

function withoutDropped(paragraphs: Measured[]): Measured[] {
  const kept: Measured[] = [];
  for (let at = 0; at < paragraphs.length; at++) {
    const paragraph = paragraphs[at]!;
    if (paragraph.box.isDropped) continue;
    const part = keepRuns(paragraph, isKept);
    if (part === paragraph) kept.push(paragraph);
    else if (!isBlank(part)) kept.push(measure(part));
  }
  return kept;
}

/** Boxes whose id spells their heading, beside others that do the same. One alone may be a widget, as `newsletter` is. */
function sectionsIn(paragraphs: Measured[]): Set<Box> {
  const spelling = (name: string): string => name.toLowerCase().replace(/[^a-z]+/g, '');
  const headings = paragraphs.filter(({ box }) => box.tag.headingLevel > 0 && box.parent.id !== '');
  if (headings.length <= 2) return new Set();
  const sections: Box[] = [];
  for (const [section, own] of Map.groupBy(headings, ({ box }) => box.parent)) {
    const id = spelling(section.id);
    if (own.some(({ text }) => spelling(text) === id)) sections.push(section);
  }
  const byParent = Map.groupBy(sections, ({ parent }) => parent);
  return new Set([...byParent.values()].filter((siblings) => siblings.length > 2).flat());
}

/** The measures are whole numbers, which V8 stores without a further object for each. */
function measure({ box, runs, text }: Paragraph): Measured {
  let linked = 0;
  for (let at = 0; at < runs.length; at++) if (runs[at]!.box.link) linked += runs[at]!.text.length;
  let size = text.length;
  linked = Math.min(linked, size);
  if (DENSE_SCRIPT.test(text)) {
    // A Chinese, Japanese or Korean character says about as much as three letters.
    size = 3 * text.length - 2 * text.replace(DENSE_RUNS, '').length;
    linked = Math.round((size * linked) / text.length) | 0;
  }
  return { box, runs, text, size, linked, prose: Math.max(0, size - linked - (linked >> 1) - LABEL_SIZE) };
}
