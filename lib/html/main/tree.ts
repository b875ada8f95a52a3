/** A lean tree of a page: its elements as boxes, and its text as paragraphs that point into them. */
import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';
import { isXhtml } from '../scan.ts';
import { isHidingStyle, isNameAt, tagAt, type Tag } from '../tags.ts';
import { TextBuilder } from '../text-builder.ts';
import { Box, OpenBoxes, withoutEmpty } from './box.ts';

/** Text between two tags. It begins with the space or line break that sets it off from the run before. */
export interface Run {
  box: Box;
  text: string;
}

/** Text between two block boundaries. */
export interface Paragraph {
  box: Box;
  runs: Run[];
}

export interface Tree {
  /** What the page says that it is: its Open Graph type, and its types from schema.org. */
  types: Set<string>;
  /** In the page's order, so parents come before their children. The first is the root. Empty ones are left out. */
  boxes: Box[];
  /** Hidden ones too. */
  paragraphs: Paragraph[];
}

const ATTRIBUTES = [
  'class',
  'href',
  'id',
  'style',
  'role',
  'itemprop',
  'aria-hidden',
  'colspan',
  'rowspan',
  'start',
  'itemtype',
  'property',
  'content',
  'type',
] as const;

const text = new TextBuilder();
const NO_TAG = tagAt('', 0, 0);

export function parseTree(html: string): Tree {
  text.clear();
  const builder = new TreeBuilder(html);
  const tokenizer = new Tokenizer({ decodeEntities: false, recognizeSelfClosing: isXhtml(html) }, builder);
  tokenizer.write(html);
  tokenizer.end();
  return builder.tree;
}

export function textOf({ box, runs }: Paragraph): string {
  let joined = '';
  for (const run of runs) joined += run.text;
  if (!box.pre) return joined.trim();
  // Code keeps the indent of its first line.
  const start = joined.lastIndexOf('\n', joined.length - joined.trimStart().length) + 1;
  return joined.slice(start).trimEnd().replace(/\r\n?/g, '\n');
}

/** The paragraphs with only those runs whose box passes, and none that is left blank. */
export function keepRuns(paragraphs: Paragraph[], passes: (box: Box) => boolean): Paragraph[] {
  const kept: Paragraph[] = [];
  for (const paragraph of paragraphs) {
    const isWhole = paragraph.runs.every((run) => passes(run.box));
    const part = isWhole ? paragraph : { box: paragraph.box, runs: passingRuns(paragraph, passes) };
    if (part.runs.some((run) => /[^\s\u200b]/.test(run.text))) kept.push(part);
  }
  return kept;
}

export function visibleParagraphs(tree: Tree): Paragraph[] {
  return keepRuns(tree.paragraphs, (box) => !box.isHidden);
}

/** A run that is left out hands its leading space on to the next. */
function passingRuns({ box, runs }: Paragraph, passes: (box: Box) => boolean): Run[] {
  let gap = '';
  const passing: Run[] = [];
  for (const run of runs) {
    const ownGap = !box.pre && (run.text[0] === ' ' || run.text[0] === '\n') ? run.text[0] : '';
    if (passes(run.box)) {
      passing.push(ownGap ? run : { box: run.box, text: gap + run.text });
      gap = '';
    } else gap ||= ownGap;
  }
  return passing;
}

class TreeBuilder implements TokenizerCallbacks {
  private readonly open = new OpenBoxes();
  readonly tree: Tree = { types: new Set(), boxes: [this.open.current], paragraphs: [] };
  /** The element whose start tag is being read. */
  private box = new Box(NO_TAG);
  private attribute?: (typeof ATTRIBUTES)[number];
  private linkedData?: Box;
  private content = '';
  private paragraph?: Paragraph;
  private isAfterBreak = false;
  /** The runs whose text is still in `text`, and where each ends there. */
  private readonly foldedRuns: Run[] = [];
  private readonly foldedEnds: number[] = [];

  constructor(private readonly html: string) {}

  ontext(start: number, end: number): void {
    const box = this.open.current;
    if (box.isUnseen) {
      if (box === this.linkedData) {
        for (const [, type] of this.html.slice(start, end).matchAll(/"@type"\s*:[\s[]*"(\w+)"/g))
          this.tree.types.add(type!);
      }
    } else if (box.pre) this.addRun(box, decodeHTML(this.html.slice(start, end)));
    else {
      const before = text.length;
      text.addSource(this.html, start, end);
      if (text.length === before) return;
      this.foldedRuns.push(this.addRun(box, ''));
      this.foldedEnds.push(text.length);
    }
  }

  onopentagname(start: number, end: number): void {
    this.box = new Box(tagAt(this.html, start, end));
  }

  onattribname(start: number, end: number): void {
    const { html } = this;
    this.attribute = undefined;
    if (this.open.current.isUnseen) return;
    if (isNameAt(html, start, end, 'hidden')) this.box.hides = true;
    for (const name of ATTRIBUTES) if (isNameAt(html, start, end, name)) this.attribute = name;
  }

  onattribdata(start: number, end: number): void {
    const { attribute, box } = this;
    if (attribute === undefined) return;
    const value = this.html.slice(start, end);
    if (attribute === 'class') box.classes = value;
    else if (attribute === 'id') box.id = value;
    else if (attribute === 'role' || attribute === 'itemprop' || attribute === 'property') box.role = value;
    else if (attribute === 'href') box.href ??= value.includes('&') ? decodeHTMLAttribute(value) : value;
    else if (attribute === 'style') box.hides ||= isHidingStyle(value);
    else if (attribute === 'aria-hidden') box.isDecoration = value === 'true';
    else if (attribute === 'itemtype') this.tree.types.add(value.slice(value.lastIndexOf('/') + 1));
    else if (attribute === 'type') this.linkedData = value === 'application/ld+json' ? box : undefined;
    else if (attribute === 'content') this.content = value;
    else (box.numbers ??= {})[attribute] = Number.parseInt(value);
  }

  onopentagend(): void {
    const { box, open } = this;
    const { tag } = box;
    // Scripts reveal a page that hides its whole body until they have loaded, so these three say nothing.
    if (tag.name === 'html' || tag.name === 'head' || tag.name === 'body') return;
    open.closeImpliedBy(tag);
    if (box.role === 'og:type') this.tree.types.add(this.content);
    if (tag.name === 'img') open.current.images++;
    if (!box.hides) this.separate(tag);
    if (tag.isVoid) return;
    open.push(box);
    this.tree.boxes.push(box);
  }

  onselfclosingtag(): void {
    this.onopentagend();
    const { box, open } = this;
    if (open.current === box && (box.isForeign || isXhtml(this.html))) open.close(box.tag);
  }

  onclosetag(start: number, end: number): void {
    const tag = tagAt(this.html, start, end);
    const { isHidden } = this.open.current;
    this.open.close(tag);
    if (isHidden === this.open.current.isHidden) this.separate(tag);
  }

  isInForeignContext(): boolean {
    return this.open.current.isForeign;
  }

  onend(): void {
    this.tree.boxes = withoutEmpty(this.tree.boxes);
    const all = text.toString();
    this.foldedRuns.forEach(
      (run, at) => (run.text = all.slice(at && this.foldedEnds[at - 1], this.foldedEnds[at])),
    );
  }

  onattribentity(): void {}
  onattribend(): void {}
  oncdata(): void {}
  oncomment(): void {}
  ondeclaration(): void {}
  onprocessinginstruction(): void {}
  ontextentity(): void {}

  private addRun(box: Box, runText: string): Run {
    const run = { box, text: runText };
    box.isEmpty = false;
    if (this.paragraph?.box === box.block) this.paragraph.runs.push(run);
    else this.tree.paragraphs.push((this.paragraph = { box: box.block, runs: [run] }));
    this.isAfterBreak = false;
    return run;
  }

  private separate(tag: Tag): void {
    const box = this.open.current;
    if (box.isUnseen) return;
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
