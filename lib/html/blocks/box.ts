/** The elements of the box tree, and how tags open and close them. */
import { tagNamed, type Tag } from '../tokens/tags.ts';

export const isCell = (tag: Tag): boolean => tag.name === 'td' || tag.name === 'th';
export const headingLevel = ({ name }: Tag): number =>
  (name.length === 2 && name[0] === 'h' && Number(name[1])) || 0;

export class Box {
  /** Its place in the tree's `boxes`. */
  index = 0;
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

  constructor(readonly tag: Tag) {}

  placeIn(parent: Box): void {
    const { tag } = this;
    const isNoscript = tag.name === 'noscript';
    this.hides ||= isNoscript;
    this.parent = parent;
    this.depth = parent.depth + 1;
    this.block = !parent.pre && (tag.isBlock || isCell(tag)) ? this : parent.block;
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
  private readonly innermost = new Map<string, Box | undefined>();

  push(box: Box): void {
    box.placeIn(this.current);
    box.outerOfName = this.innermost.get(box.tag.name);
    this.innermost.set(box.tag.name, box);
    this.current = box;
  }

  close(tag: Tag): void {
    const { block } = this.current;
    const box = headingLevel(tag) && headingLevel(block.tag) ? block : this.innermost.get(tag.name);
    // As in a browser, a stray `</span>` does not end the blocks that are open.
    if (box && !(tag.name === 'span' && box.block !== block)) this.closeThrough(box);
  }

  closeImpliedBy(tag: Tag): void {
    const { block, isUnrendered } = this.current;
    if (tag.isBlock && tag.name !== 'br' && block.tag.name === 'p' && !isUnrendered) this.closeThrough(block);
    for (const name of CLOSES.get(tag.name) ?? []) {
      const box = this.innermost.get(name);
      const isInside = (name: string): boolean => (this.innermost.get(name)?.depth ?? 0) > box!.depth;
      if (box && !SCOPES.get(tag.name)?.some(isInside) && !isInside('template')) this.closeThrough(box);
    }
  }

  private closeThrough(box: Box): void {
    // A table is closed only by its own end tag.
    if (box.table !== this.current.table && !box.tag.isUnrendered) return;
    while (this.current !== box.parent) {
      this.innermost.set(this.current.tag.name, this.current.outerOfName);
      this.current = this.current.parent;
    }
  }
}

/** Keeps and numbers the boxes that hold text or a place in a table or list: about half of them. */
export function withoutEmpty(boxes: Box[]): Box[] {
  for (let at = boxes.length - 1; at > 0; at--) {
    const box = boxes[at]!;
    if (isCell(box.tag) || (box.tag.name === 'li' && box.parent.tag.name === 'ol')) box.isEmpty = false;
    if (box.isEmpty) box.parent.images += box.images;
    else box.parent.isEmpty = false;
  }
  const kept = boxes.filter((box) => !box.isEmpty || box.depth === 0);
  kept.forEach((box, index) => (box.index = index));
  return kept;
}

/** A box, then each around it, out to the root. */
export function pathFrom(box: Box): Box[] {
  const path = [box];
  while (box.depth > 0) path.push((box = box.parent));
  return path;
}

export const isOn = (path: Box[], box: Box): boolean => path[path.length - 1 - box.depth] === box;
