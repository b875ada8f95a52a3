/** A light tree of a page: its elements as boxes, and its text as paragraphs that point into them. */
import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { FailureError } from '../../records/failures.ts';
import { tapeOf, type Tape, type TapeReader } from '../tokens/tape.ts';
import type { Notation } from '../tokens/notation.ts';
import { isHidden, type Tag } from '../tokens/tags.ts';
import { TextBuilder } from '../tokens/text-builder.ts';
import { Box, OpenBoxes, withoutEmpty } from './box.ts';

/** Text between two tags. It begins with the space or line break that sets it off from the run before. */
export interface Run {
  box: Box;
  text: string;
  notation: Notation | undefined;
}

/** Text between two block boundaries. */
export interface Paragraph {
  box: Box;
  runs: Run[];
  text: string;
}

export interface Tree {
  /** What the page says that it is: its Open Graph type, and its types from schema.org. */
  types: Set<string>;
  /** In the page's order, so parents come before their children. The first is the root. Empty ones are left out. */
  boxes: Box[];
  /** Hidden ones too. */
  paragraphs: Paragraph[];
  /** The classes and the id of `<body>`, in which templates name the kind of page. */
  bodyNames: string;
  fields: Field[];
}

/** An `input` or a `textarea` that is shown. Its box may be one of those left out as empty. */
export interface Field {
  box: Box;
  type: string;
  value: string;
}

/** The longest real pages have about a million. Each takes 250 bytes or more while the main text is chosen. */
const MAX_TOKENS = 2_000_000;
const ZERO_WIDTH_SPACE = 0x200b;

/** The attributes that matter on any element, the commonest first. */
const DESCRIBING = [
  'class',
  'href',
  'id',
  'style',
  'role',
  'aria-hidden',
  'hidden',
  'itemprop',
  'itemtype',
  'property',
];

/** These, and cells, have attributes of their own that matter. */
const WITH_VALUES = new Set(['time', 'abbr', 'script', 'ol']);

const text = new TextBuilder();

export const fitsTree = (html: string): boolean => tapeOf(html).size <= MAX_TOKENS;

export function parseBoxes(html: string): Tree {
  text.clear();
  const tape = tapeOf(html);
  if (tape.size > MAX_TOKENS) {
    const advice = 'only --text full, without --markdown or --blocks, can read it';
    throw new FailureError(
      'too_complex',
      `the page has more than ${MAX_TOKENS / 1e6} million tags and texts; ${advice}`,
    );
  }
  const builder = new TreeBuilder(tape);
  tape.readWith(builder);
  return builder.finish();
}

function textOf(box: Box, runs: Run[]): string {
  let joined = '';
  for (const run of runs) joined += run.text;
  if (!box.pre) return joined.trim();
  // Code keeps the indent of its first line.
  const start = joined.lastIndexOf('\n', joined.length - joined.trimStart().length) + 1;
  return joined.slice(start).trimEnd().replace(/\r\n?/g, '\n');
}

export const isBlank = ({ text }: Paragraph): boolean =>
  text === '' || (text.charCodeAt(0) === ZERO_WIDTH_SPACE && !/[^\s\u200b]/.test(text));

/** The paragraph with only those runs whose box passes. It is the same object if all do. */
export function keepRuns(paragraph: Paragraph, passes: (box: Box) => boolean): Paragraph {
  const { box, runs } = paragraph;
  let at = 0;
  while (at < runs.length && passes(runs[at]!.box)) at++;
  if (at === runs.length) return paragraph;
  const passing = passingRuns(paragraph, passes);
  return { box, runs: passing, text: textOf(box, passing) };
}

export function visibleParagraphs(tree: Tree): Paragraph[] {
  const isShown = (box: Box): boolean => !box.isHidden;
  return tree.paragraphs.map((one) => keepRuns(one, isShown)).filter((one) => !isBlank(one));
}

/** A run that is left out hands its leading space on to the next. */
function passingRuns({ box, runs }: Paragraph, passes: (box: Box) => boolean): Run[] {
  let gap = '';
  const passing: Run[] = [];
  for (const run of runs) {
    const ownGap = !box.pre && (run.text[0] === ' ' || run.text[0] === '\n') ? run.text[0] : '';
    if (passes(run.box)) {
      passing.push(ownGap ? run : { box: run.box, text: gap + run.text, notation: run.notation });
      gap = '';
    } else gap ||= ownGap;
  }
  return passing;
}

class TreeBuilder implements TapeReader {
  private readonly boxes = new OpenBoxes();
  private readonly tree: Tree = {
    types: new Set(),
    boxes: this.boxes.all,
    paragraphs: [],
    bodyNames: '',
    fields: [],
  };
  private linkedData: Box | undefined = undefined;
  private paragraph: Paragraph | undefined = undefined;
  private isAfterBreak = false;
  /** Outside code, the text of the runs is still in `text`. This is where each ends there. */
  private readonly foldedEnds: number[] = [];

  constructor(private readonly tape: Tape) {}

  text(start: number, end: number): void {
    const box = this.boxes.current;
    const { source } = this.tape;
    if (box.isUnrendered) {
      if (box === this.linkedData) this.addTypes(source.slice(start, end));
    } else if (box.pre) this.addRun(box, decodeHTML(source.slice(start, end)));
    else {
      const before = text.length;
      text.addSource(source, start, end, false);
      if (text.length > before) this.addFoldedRun(box);
    }
  }

  notation(notation: Notation): void {
    const box = this.boxes.current;
    if (box.isUnrendered) return;
    if (box.pre) this.addRun(box, notation.text);
    else {
      const before = text.length;
      text.addText(notation.text, false);
      if (text.length > before) this.addFoldedRun(box, notation);
    }
  }

  open(tag: Tag, isSelfClosed: boolean): void {
    const { boxes } = this;
    const box = new Box(tag);
    if (this.tape.hasAttributes && !boxes.current.isUnrendered) this.describe(box);
    if (tag.name === 'body') this.tree.bodyNames ||= `${box.classes} ${box.id}`.trim();
    // The root box stands for these three.
    if (tag.name === 'html' || tag.name === 'head' || tag.name === 'body') return;
    boxes.closeImpliedBy(tag);
    if (tag.name === 'img') boxes.current.addImage();
    else if ((tag.name === 'input' || tag.name === 'textarea') && !box.hides) this.addField(tag);
    if (!box.hides) this.separate(tag);
    if (tag.isVoid) return;
    boxes.push(box);
    if (isSelfClosed && boxes.current === box) boxes.close(tag);
  }

  close(tag: Tag): void {
    const wasHidden = this.boxes.current.isHidden;
    this.boxes.close(tag);
    if (wasHidden === this.boxes.current.isHidden) this.separate(tag);
  }

  finish(): Tree {
    this.tree.boxes = withoutEmpty(this.tree.boxes);
    const all = text.finish();
    const { paragraphs } = this.tree;
    for (let at = 0, folded = 0, end = 0; at < paragraphs.length; at++) {
      const paragraph = paragraphs[at]!;
      const { box, runs } = paragraph;
      const start = end;
      for (let each = 0; !box.pre && each < runs.length; each++)
        runs[each]!.text = all.slice(end, (end = this.foldedEnds[folded++]!));
      paragraph.text = box.pre ? textOf(box, runs) : all.slice(start, end).trim();
    }
    return this.tree;
  }

  private addTypes(linkedData: string): void {
    for (const [, type] of linkedData.matchAll(/"@type"\s*:[\s[]*"(\w+)"/g)) this.tree.types.add(type!);
  }

  private describe(box: Box): void {
    const { tape } = this;
    const { name, isCell } = box.tag;
    let isPlain = !isCell && !WITH_VALUES.has(name);
    // Of two attributes with one name, the first counts.
    for (let at = tape.attributeCount - 1; at >= 0; at--) {
      const attribute = tape.nameAmong(at, DESCRIBING);
      if (attribute === undefined) continue;
      const value = tape.rawAt(at);
      if (attribute === 'class') box.classes = value;
      else if (attribute === 'id') box.id = value;
      else if (attribute !== 'href') isPlain = false;
      else if (name === 'a') box.href = value.includes('&') ? decodeHTMLAttribute(value) : value;
    }
    if (!isPlain) this.describeFurther(box);
  }

  private describeFurther(box: Box): void {
    const { tape } = this;
    const { name } = box.tag;
    box.role = tape.raw('itemprop') ?? tape.raw('role') ?? tape.raw('property') ?? '';
    box.hides = isHidden(box.tag, tape);
    if (box.hides && tape.raw('hidden') === 'until-found') box.role = 'until-found';
    box.isDecoration = tape.raw('aria-hidden') === 'true';
    const itemType = tape.raw('itemtype');
    if (itemType !== undefined) this.tree.types.add(itemType.slice(itemType.lastIndexOf('/') + 1));
    if (name === 'a') return;
    if (name === 'time' || name === 'abbr') box.datetime = tape.raw('datetime') ?? tape.raw('title');
    else if (box.role === 'datePublished') box.datetime = tape.raw('content') ?? tape.raw('title');
    else if (name === 'script' && tape.raw('type') === 'application/ld+json') this.linkedData = box;
    else if (box.role === 'og:type') this.tree.types.add(tape.raw('content') ?? '');
    else if (name === 'ol' || box.tag.isCell) {
      const numberIn = (attribute: string): number | undefined => {
        const value = tape.raw(attribute);
        return value === undefined ? undefined : Number.parseInt(value);
      };
      box.numbers = { colspan: numberIn('colspan'), rowspan: numberIn('rowspan'), start: numberIn('start') };
    }
  }

  private addField({ name }: Tag): void {
    const box = this.boxes.current;
    const type = name === 'input' ? (this.tape.raw('type')?.toLowerCase() ?? 'text') : name;
    if (type !== 'hidden' && !box.isHidden && !box.isUnrendered)
      this.tree.fields.push({ box, type, value: this.tape.attribute('value') ?? '' });
  }

  private addFoldedRun(box: Box, notation?: Notation): void {
    this.addRun(box, '', notation);
    this.foldedEnds.push(text.length);
  }

  private addRun(box: Box, runText: string, notation?: Notation): void {
    const run = { box, text: runText, notation };
    box.isEmpty = false;
    if (this.paragraph?.box === box.block) this.paragraph.runs.push(run);
    else this.tree.paragraphs.push((this.paragraph = { box: box.block, runs: [run], text: '' }));
    this.isAfterBreak = false;
  }

  private separate(tag: Tag): void {
    const box = this.boxes.current;
    if (box.isUnrendered) return;
    if (box.pre && this.paragraph?.box === box.pre) {
      const endsLine = tag.isBlock && !this.paragraph.runs.at(-1)!.text.endsWith('\n');
      if (endsLine || tag.name === 'br') this.addRun(box, '\n');
    } else if (tag.name === 'br' && !this.isAfterBreak) {
      text.breakLine();
      this.isAfterBreak = true;
    } else if (tag.isBlock) this.paragraph = undefined;
    else if (tag.isSpaced) text.breakWord();
  }
}
