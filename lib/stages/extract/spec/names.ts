/** The names that a layer's `names` finds: it reads a page line by line, however its lists are nested. */
import { counted, spend } from '../../../html/dom/budget.ts';
import {
  isElement,
  isText,
  type Document,
  type Element,
  type Node,
  type ParentNode,
} from '../../../html/dom/nodes.ts';
import { textOf } from '../../../html/dom/select.ts';
import { BLOCK_ELEMENTS, isHidden, tagNamed } from '../../../html/tokens/tags.ts';
import { hasYear } from '../../taxa/citation.ts';
import { Outline, PARAGRAPH, type Entry, type OutlineLine } from '../../taxa/outline.ts';
import { rankOfEnding } from '../../taxa/ranks.ts';
import { SYNONYM_MARK } from '../../taxa/synonyms.ts';

interface PageLine extends OutlineLine {
  italics: string[];
  /** What is not selected can still be a heading, such as `Synonyms`. */
  isSelected: boolean;
  /** The cell or item that holds it. */
  item?: Element;
  next?: PageLine;
}

/** What a selected line gives. */
export interface Found {
  entries: Entry[];
  /** The level of the highest name that ended before it. */
  endedLevel?: number;
  synonym?: string;
}

/** What stands above names that are not the page's accepted taxa. */
const ASIDE =
  /synonym(?:s|y|i[sz]ed)\b|\b(?:formerly|former (?:species|genera)|previously|excluded|moved|transferred|reassigned|invalid|nom(?:en|ina)|inquirend\w+)\b|^(?:type (?:species|genus)|(?:similar|related) (?:species|genera)|host(?:s| plants| species)|see also|references|external links|further reading|gallery)\b/i;
/** What shows that the accepted taxa follow, whatever else is said of them. */
const ACCEPTED =
  /\b(?:accepts|(?:and|with|including) (?:their )?synonyms|(?:some|many|several) (?:\w+ ){0,3}(?:formerly|previously))\b/i;
const IS_SYNONYM = /\b(?:synonym of|synonymi[sz]ed with|accepted as|(?:moved|transferred) to)\b/;
const BETWEEN_NAMES = /^\s*(?:[,;·•|–]|,? and)\s*(†?)\s*$/;
const AUTHORS = /^\(?(?:\p{Lu}|d[aeu']|v[ao]n )[^:]{0,100}(?:\d{4}\)?|\.)$/u;

export class NameFinder {
  readonly outline: Outline;
  /** By the text in which they begin. */
  private readonly lines: Map<Node, PageLine[]>;
  /** The line that sets those below it aside, and whether any have come. */
  private aside?: { depth: number; hasList: boolean };
  private endedLevel?: number;

  constructor(tree: Document, matches: Set<Element>) {
    this.lines = linesOf(tree, matches);
    const selected = [...this.lines.values()].flat().filter(({ isSelected }) => isSelected);
    selected.forEach((line, at) => (line.next = selected[at + 1]));
    this.outline = new Outline(selected.some(({ italics }) => /^\s*\p{Lu}/u.test(italics[0] ?? '')));
  }

  /** Whether a link in the latest name's line is on a name in a remark, as in `Aus (includes Bus)`. */
  isOnOtherName(link: Element): boolean {
    const word = textOf(link).split(' ').at(-1)!;
    const isName =
      rankOfEnding(word) !== undefined ||
      [link.parentNode, link.childNodes[0]].some((node) => node?.nodeName === 'i');
    return isName && !this.outline.open.at(-1)?.name.canonical.includes(word);
  }

  /** Takes each text of the page in order, and answers for each selected line that begins in it. */
  at(node: Node): Found[] {
    return this.lines.get(node)?.flatMap((line) => this.read(line) ?? []) ?? [];
  }

  private read(line: PageLine): Found | undefined {
    spend(200);
    const { text, depth, isSelected } = line;
    const isBelowAside = this.aside !== undefined && depth > this.aside.depth;
    if (isBelowAside) this.aside!.hasList = true;
    const isSynonym =
      isSelected && !isBelowAside && SYNONYM_MARK.test(text) && text.replace(SYNONYM_MARK, '') !== '';
    if (isSynonym) return { entries: [], synonym: text.replace(SYNONYM_MARK, '') };
    const entry =
      isSelected && !isBelowAside && !IS_SYNONYM.test(text)
        ? this.outline.read(line, line.next?.text)
        : undefined;
    if (entry) {
      const { endedLevel } = this;
      this.aside = undefined;
      const entries = this.outline.add(entry);
      if (entries.length > 0) this.endedLevel = undefined;
      return { entries, endedLevel };
    }
    if (!isBelowAside) {
      // A paragraph speaks for the list after it only by its last words.
      const isAside =
        depth > 1 &&
        !ACCEPTED.test(text) &&
        (text.length < 60 || text.endsWith(':')) &&
        ASIDE.test(text.split(/\. (?=\p{Lu}\p{Ll})/u).at(-1)!);
      if (isAside) this.aside = { depth, hasList: false };
      else if (this.aside?.hasList || depth < PARAGRAPH) this.aside = undefined;
      this.endedLevel = this.outline.endAt(line) ?? this.endedLevel;
    }
    return isSelected ? { entries: [] } : undefined;
  }
}

/** A catalogue's number needs no dot before italics. Before a cited page, it is the year of a synonymy. */
function tidyText({ text, italics: [name] }: PageLine): string {
  const whole = text.replace(/\s+/g, ' ').replace('[edit]', '').trim();
  const rest = whole.replace(/^\d+(?:\.\d+)?[a-z]? /, '');
  return name && rest.startsWith(name.trim()) && !/(?:\b(?:pp?|pl|figs?)\.|:) ?\d/i.test(rest) ? rest : whole;
}

function linesOf(tree: Document, matches: Set<Element>): Map<Node, PageLine[]> {
  const lines = new Map<Node, PageLine[]>();
  let line: PageLine | undefined;
  let first: Node | undefined;
  let previous: PageLine | undefined;
  /** The text since the line's last italics. */
  let plain = '';
  /** Inside `pre`, a line break in the text ends a line. */
  let openPres = 0;

  function endLine(): void {
    const text = line && tidyText(line);
    // A cell may have a name's authors on a line of their own.
    const item = line?.item;
    // So may the next cell of its row, where only a year tells them from a remark.
    const isNextCell = item?.tagName === 'td' && item.previousElement === previous?.item && hasYear(text);
    const isAuthors =
      text &&
      item &&
      (previous?.item === item || isNextCell) &&
      line!.italics.length === 0 &&
      AUTHORS.test(text);
    if (
      isAuthors &&
      previous!.italics.at(-1)?.trim() &&
      previous!.text.endsWith(previous!.italics.at(-1)!.trim())
    )
      previous!.text += ` ${text}`;
    else if (line && text) lines.getOrInsert(first!, []).push((previous = Object.assign(line, { text })));
    line = undefined;
    plain = '';
  }

  function addText(
    node: Node,
    text: string,
    place: Omit<PageLine, 'text' | 'italics'>,
    isItalic: boolean,
  ): void {
    const between =
      isItalic && line?.italics.length === 1 && line.text.length < 100 && BETWEEN_NAMES.exec(plain);
    if (between && /^\W*(?:\w+: \W*)?$/.test(line!.text.slice(0, line!.text.indexOf(line!.italics[0]!)))) {
      line!.text = line!.text.slice(0, -plain.length);
      endLine();
      text = between[1]! + text;
    }
    if (!line && text.trim() === '') return;
    if (!line) first = node;
    line ??= { ...place, text: '', italics: [] };
    line.text += text;
    if (!isItalic) plain = (plain + text).slice(-20);
    else if (line.italics.length > 0 && plain.trim() === '')
      line.italics.push(line.italics.pop()! + plain + text);
    else line.italics.push(text);
    if (isItalic) plain = '';
  }

  /** It recurses no deeper than `parseDom` allows. */
  function walk(parent: ParentNode, place: Omit<PageLine, 'text' | 'italics'>, isItalic: boolean): void {
    for (const child of parent.childNodes) {
      spend(10);
      if (isText(child)) {
        const text = counted(child.value);
        for (const [at, part] of (openPres > 0 ? text.split('\n') : [text]).entries()) {
          if (at > 0) endLine();
          addText(child, part, place, isItalic);
        }
      }
      if (!isElement(child)) continue;
      const name = child.tagName;
      const tag = tagNamed(name);
      if (tag.isUnrendered || isHidden(tag, child) || (name === 'sup' && !textOf(child).includes('†')))
        continue;
      const isSelected = place.isSelected || matches.has(child);
      const isItem = /^(?:li|td|dd)$/.test(name);
      const heading = /^h[1-6]$/.test(name) ? Number(name[1]) : undefined;
      const isBlock =
        isItem ||
        name === 'th' ||
        name === 'br' ||
        BLOCK_ELEMENTS.has(name) ||
        isSelected !== place.isSelected;
      const depth = heading ?? (isItem ? Math.max(place.depth, PARAGRAPH) + 1 : place.depth);
      if (isBlock) endLine();
      const inner = isBlock
        ? { depth, isSelected, isItem: isItem || place.isItem, item: isItem ? child : place.item }
        : place;
      if (tag.keepsSpaces) openPres++;
      walk(child, inner, isItalic || name === 'i' || name === 'em');
      if (tag.keepsSpaces) openPres--;
      if (isBlock) endLine();
    }
  }

  walk(tree, { depth: PARAGRAPH, isSelected: false }, false);
  return lines;
}
