/** The elements of the box tree, and how tags open and close them. */
import { tagNamed, type Tag } from '../tokens/tags.ts';

export const headingLevel = (tag: Tag): number => tag.headingLevel;

export class Box {
  /** Its place in the tree's `boxes`. */
  index = 0;
  /** The index of the last box in it, or its own. */
  last = 0;
  depth = 0;
  /** The root is its own parent. */
  parent: Box = this;
  /** The nearest element of the same name around it. */
  outerOfName: Box | undefined = undefined;

  classes = '';
  id = '';
  /** Its `role` or `itemprop`, or `until-found` if it is hidden only until a search finds it. */
  role = '';
  href: string | undefined = undefined;
  /** The date that a `time` or an `abbr` gives for machines. */
  datetime: string | undefined = undefined;
  numbers: { colspan?: number; rowspan?: number; start?: number } | undefined = undefined;
  /** It has `hidden`, or a style to that effect. */
  hides = false;
  /** It has `aria-hidden`. */
  isDecoration = false;
  /** How many images it holds, besides those of the boxes in it. */
  images = 0;
  /** With those of the boxes in it. */
  allImages = 0;
  isEmpty = true;

  // The nearest of each kind, be it the box itself or one around it.
  block: Box = this;
  link: Box | undefined = undefined;
  pre: Box | undefined = undefined;
  table: Box | undefined = undefined;
  /** It has no text that a reader could ever see, as a script has none. */
  isUnrendered = false;
  /** Not shown as the page loads, though a script may show it. */
  isHidden = false;

  // The rest is kept up by `PageStats`, while the main text is chosen.
  /** What it is named as, in the bits of main/hints.ts. */
  kinds = 0;
  /** What it, or any box around it, is named as. */
  kindsAround = 0;
  isDropped = false;
  /** How many paragraphs are left in it, and how many of them are links. */
  count = 0;
  links = 0;
  // The sums of those paragraphs' measures.
  size = 0;
  linked = 0;
  prose = 0;

  constructor(readonly tag: Tag) {}

  /** Whether the other is this box, or in it. */
  holds({ index }: Box): boolean {
    return index >= this.index && index <= this.last;
  }

  /** A box for the rest of the same element. */
  continuation(): Box {
    const { tag, classes, id, role, hides, isDecoration } = this;
    return Object.assign(new Box(tag), { classes, id, role, hides, isDecoration });
  }

  addImage(): void {
    this.images++;
    this.allImages++;
  }

  placeIn(parent: Box): void {
    const { tag } = this;
    const isNoscript = tag.name === 'noscript';
    this.hides ||= isNoscript;
    this.parent = parent;
    this.depth = parent.depth + 1;
    this.block = !parent.pre && (tag.isBlock || tag.isCell) ? this : parent.block;
    this.link = tag.name === 'a' && this.href !== undefined ? this : parent.link;
    this.pre = parent.pre ?? (tag.keepsSpaces && tag.isBlock ? this : undefined);
    this.table = tag.name === 'table' ? this : parent.table;
    this.isUnrendered = parent.isUnrendered || (tag.isUnrendered && !isNoscript);
    this.isHidden = parent.isHidden || this.hides;
  }
}

/** For each start tag, the elements that it closes when their end tags were left out. */
const CLOSES = new Map([['tr', ['td', 'th', 'tr']]]);
for (const names of [['a'], ['button'], ['dd', 'dt'], ['li'], ['option'], ['rp', 'rt'], ['td', 'th']])
  for (const name of names) CLOSES.set(name, names);
/** Such a start tag closes nothing outside these elements. */
const SCOPES = new Map(Object.entries({ li: ['ul', 'ol', 'menu'], dd: ['dl'], dt: ['dl'] }));

/** The open elements. Each tag costs a constant time, however deep they nest. */
export class OpenBoxes {
  current = new Box(tagNamed('body'));
  /** Every box so far, in the page's order. */
  readonly all = [this.current];
  private readonly innermost = new Map<string, Box | undefined>();

  push(box: Box): void {
    box.placeIn(this.current);
    box.outerOfName = this.innermost.get(box.tag.name);
    this.innermost.set(box.tag.name, box);
    this.current = box;
    this.all.push(box);
  }

  close(tag: Tag): void {
    const { current } = this;
    const { block } = current;
    const isCurrent = current.tag === tag && current.depth > 0;
    const box =
      tag.headingLevel && block.tag.headingLevel ? block : isCurrent ? current : this.innermost.get(tag.name);
    // As in a browser, a stray `</span>` does not end the blocks that are open.
    if (box && !(tag.name === 'span' && box.block !== block)) this.closeThrough(box);
  }

  closeImpliedBy(tag: Tag): void {
    const { block, isUnrendered } = this.current;
    if (tag.isBlock && tag.name !== 'br' && block.tag.name === 'p' && !isUnrendered) this.closeThrough(block);
    const closed = CLOSES.get(tag.name);
    for (let at = 0; closed && at < closed.length; at++) {
      const box = this.innermost.get(closed[at]!);
      if (box && !this.isShielded(box, tag)) this.closeThrough(box);
    }
  }

  private isShielded(box: Box, from: Tag): boolean {
    const isInside = (name: string): boolean => (this.innermost.get(name)?.depth ?? 0) > box.depth;
    return SCOPES.get(from.name)?.some(isInside) === true || isInside('template');
  }

  private closeThrough(box: Box): void {
    // A table is closed only by its own end tag.
    if (box.table !== this.current.table && !box.tag.isUnrendered) return;
    let unfinished: Box[] | undefined;
    while (this.current !== box.parent) {
      const { current } = this;
      if (box.tag.name === 'a' && current.tag.isBlock && !current.isUnrendered)
        (unfinished ??= []).push(current);
      this.innermost.set(current.tag.name, current.outerOfName);
      this.current = current.parent;
    }
    // As in a browser, blocks outlast the link around them. Otherwise their end tags would close boxes further out.
    while (unfinished?.length) this.push(unfinished.pop()!.continuation());
  }
}

/** Keeps and numbers the boxes that hold text or a place in a table or list: about half of them. */
export function withoutEmpty(boxes: Box[]): Box[] {
  let count = 1;
  for (let at = boxes.length - 1; at > 0; at--) {
    const box = boxes[at]!;
    const { tag, parent } = box;
    if (tag.isCell || (tag.name === 'li' && parent.tag.name === 'ol')) box.isEmpty = false;
    parent.allImages += box.allImages;
    if (box.isEmpty) parent.images += box.images;
    else {
      parent.isEmpty = false;
      count++;
    }
  }
  const kept = new Array<Box>(count);
  for (let at = boxes.length - 1; at >= 0; at--) {
    const box = boxes[at]!;
    if (box.isEmpty && at > 0) continue;
    kept[(box.index = --count)] = box;
    box.last ||= box.index;
    box.parent.last ||= box.last;
  }
  return kept;
}

/** A box, then each around it, out to the root. */
export function pathFrom(box: Box): Box[] {
  const path = [box];
  while (box.depth > 0) path.push((box = box.parent));
  return path;
}

export const isOn = (path: Box[], box: Box): boolean => path[path.length - 1 - box.depth] === box;
