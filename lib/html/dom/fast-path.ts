/**
 * The only file that uses parse5's internals. Its public `parse` reads a character at a time and builds the same tree,
 * but makes `extract --select` three to four times as slow. parse5's version is pinned, and the tests compare the trees.
 */
import { decodeHTML } from 'entities/decode';
import { html as standard, InsertionMode, Parser, Token, Tokenizer } from 'parse5';
import type { DefaultTreeAdapterMap, TreeAdapter } from 'parse5';
import { EXCLAMATION_MARK, GREATER_THAN, LESS_THAN, PlainTags, SLASH } from '../tokens/plain-tag.ts';
import { PageAttributes } from './attributes.ts';
import { appendChild, Element, insertText, isElement, type Document, type Node } from './nodes.ts';
import {
  BLOCK,
  CELL,
  HEADING,
  INLINE,
  isFormatting,
  isGrid,
  ITEM,
  LINK,
  LIST,
  PARAGRAPH,
  roleOf,
  ROW,
  VOID,
} from './roles.ts';

type TreeParser = Parser<DefaultTreeAdapterMap>;

/** Whether the tree so far is all that is needed. `isSettled` tells that the rest of the page cannot change an element. */
export type StopTest = (tree: Document, isSettled: (element: Element) => boolean) => boolean;

const { NS, TAG_ID, getTagID } = standard;
const { CHARACTER, START_TAG, END_TAG } = Token.TokenType;
const FIRST_CHECKPOINT = 2048;

/** `html` has no carriage returns. */
export function parseFast(
  html: string,
  treeAdapter: TreeAdapter<DefaultTreeAdapterMap>,
  isEnough?: StopTest,
): Document {
  const parser: TreeParser = new Parser({ treeAdapter });
  // A later <body> or <html> would add its attributes to the element that is already there.
  const mayStop = (position: number): boolean =>
    isEnough!(parser.document, (element) => isSettled(parser, element)) &&
    !/<(?:body|html)/i.test(html.slice(position));
  using page = new PlainTags(html);
  if (!html.includes('\0')) parser.tokenizer = new FastTokenizer(parser, page, isEnough && mayStop);
  parser.tokenizer.write(html, true);
  return parser.document;
}

function isSettled({ openElements }: TreeParser, element: Element): boolean {
  const isInside = (node: Node | null): boolean =>
    isElement(node) && (node === element || isInside(node.parentNode));
  if (isInside(openElements.current!) || openElements.contains(element)) return false;
  // Stray content is moved to before its table, and a misplaced end tag moves blocks out of a formatting element.
  for (let outer = element.parentNode; isElement(outer); outer = outer.parentNode) {
    const canMove = ['table', 'nobr'].includes(outer.tagName) || isFormatting(roleOf(outer.tagName));
    if (canMove && openElements.contains(outer)) return false;
  }
  return true;
}

/** Takes a well-formed tag or a script whole, and leaves anything unusual to the rules of its base class. */
class FastTokenizer extends Tokenizer {
  private checkpoint: number;
  private readonly attributes: PageAttributes;

  /** `mayStop` is asked at ever longer intervals, in the body and between two tokens, with the position reached. */
  constructor(
    private readonly parser: TreeParser,
    private readonly page: PlainTags,
    private readonly mayStop?: (position: number) => boolean,
  ) {
    super(parser.options, parser);
    this.attributes = new PageAttributes(page.html);
    this.preprocessor.bufferWaterline = Infinity;
    this.checkpoint = mayStop ? FIRST_CHECKPOINT : Infinity;
  }

  protected override _stateData(codePoint: number): void {
    if (isOneUnit(codePoint) && !this.currentCharacterToken) {
      const { pos } = this.preprocessor;
      if (pos > this.checkpoint && canAppend(this.parser)) {
        if (this.mayStop!(pos)) return this.pause();
        this.checkpoint = 3 * pos;
      }
      const end = parseWellFormedRun(this.parser, this.page, this.attributes, pos, this.checkpoint);
      if (end > pos) {
        const isAtTag = this.page.units[end] === LESS_THAN;
        this.preprocessor.pos = isAtTag ? end : end - 1;
        if (!isAtTag) return;
        codePoint = LESS_THAN;
      }
    }
    if (codePoint !== LESS_THAN || !this.takeTag()) super._stateData(codePoint);
  }

  protected override _stateScriptData(codePoint: number): void {
    if (isOneUnit(codePoint) && codePoint !== LESS_THAN) this.takeRawText();
    else super._stateScriptData(codePoint);
  }

  protected override _stateRawtext(codePoint: number): void {
    if (isOneUnit(codePoint) && codePoint !== LESS_THAN) this.takeRawText();
    else super._stateRawtext(codePoint);
  }

  private takeTag(): boolean {
    const { page, attributes } = this;
    const { pos } = this.preprocessor;
    const isEnd = page.units[pos + 1] === SLASH;
    const nameStart = pos + (isEnd ? 2 : 1);
    const { name } = page.tagAt(nameStart);
    const first = attributes.length;
    const end = name === '' ? -1 : attributes.read(page, nameStart + name.length);
    if (end < 0) return false;
    this._flushRun('');
    this.preprocessor.pos = end - 1;
    const attrs = attributes.between(first, attributes.length);
    this.currentToken = tagToken(isEnd ? END_TAG : START_TAG, name, attrs, page.isSelfClosed);
    this.emitCurrentTagToken();
    return true;
  }

  /** Takes the text from the current character to the next `</` or `<!`, since no other `<` means anything in it. */
  private takeRawText(): void {
    const { html, pos } = this.preprocessor;
    const { units } = this.page;
    let end = html.indexOf('<', pos);
    while (end >= 0 && units[end + 1] !== SLASH && units[end + 1] !== EXCLAMATION_MARK)
      end = html.indexOf('<', end + 1);
    if (end < 0) end = html.length;
    this.preprocessor.pos = end - 1;
    this._ensureCharacterToken(CHARACTER);
    this._flushRun(html.slice(pos, end));
  }
}

/** False for a surrogate pair and for the end of the page. */
function isOneUnit(codePoint: number): boolean {
  return codePoint > 0 && codePoint <= 0xffff;
}

/** With more formatting elements open, the standard starts to forget those that are alike. */
const MAX_FORMATTING = 3;
/** Deeper elements go through parse5, where the limit on depth is checked. */
const MAX_OPEN = 64;

/**
 * Builds elements from `start` on, as long as the standard's rules do no more than open and close them as they are
 * written, and up to the first tag past `limit`. Gives parse5 those that are still open, and returns where it stopped.
 */
function parseWellFormedRun(
  parser: TreeParser,
  page: PlainTags,
  attributes: PageAttributes,
  start: number,
  limit: number,
): number {
  if (!canAppend(parser)) return start;
  const { openElements, activeFormattingElements } = parser;
  let formattingCount = countFormatting(parser);
  if (formattingCount > MAX_FORMATTING) return start;
  let isInLink = activeFormattingElements.getElementEntryInScopeWithTagName('a') !== null;
  let isInParagraph = openElements.hasInButtonScope(TAG_ID.P);
  let parent = openElements.current as Element;
  let parentRole = roleOf(parent.tagName);
  /** The role of the parent of each open element that parse5 does not know of yet. */
  const outerRoles: number[] = [];
  const { html, units } = page;
  let at = start;

  while (at < html.length) {
    if (units[at] !== LESS_THAN) {
      const text = html.slice(at, page.find(LESS_THAN, at));
      if (isGrid(parentRole) && !isGapBeforeMarkup(page, text, at + text.length)) break;
      insertText(parent, text.includes('&') ? decodeHTML(text) : text);
      at += text.length;
      continue;
    }
    if (units[at + 1] === EXCLAMATION_MARK) {
      const end = page.endOfComment(at);
      if (end < 0) break;
      appendChild(parent, { nodeName: '#comment', data: html.slice(at + 4, end - 3), parentNode: null });
      at = end;
      continue;
    }
    const isEnd = units[at + 1] === SLASH;
    const nameStart = at + (isEnd ? 2 : 1);
    const tag = page.tagAt(nameStart);
    const { name } = tag;
    if (name === '' || at > limit) break;
    const nameEnd = nameStart + name.length;
    if (isEnd) {
      const closesParent = units[nameEnd] === GREATER_THAN && name === parent.tagName;
      if (!closesParent || outerRoles.length === 0) break;
      at = nameEnd + 1;
      if (parentRole === PARAGRAPH) isInParagraph = false;
      else if (parentRole === LINK) isInLink = false;
      if (isFormatting(parentRole)) formattingCount--;
      parent = parent.parentNode as Element;
      parentRole = outerRoles.pop()!;
      continue;
    }

    const role = roleOf(name);
    const fits = isGrid(parentRole) ? role === (parentRole === ROW ? CELL : ROW) : role >= INLINE;
    if (!fits || outerRoles.length === MAX_OPEN) break;
    const first = attributes.length;
    const end = attributes.read(page, nameEnd);
    if (end < 0) break;
    if (role >= BLOCK) {
      if (isInParagraph || (role === HEADING && parentRole === HEADING)) break;
      if (role === ITEM && parentRole !== LIST) break;
      isInParagraph = role === PARAGRAPH;
    } else if (isFormatting(role)) {
      if (formattingCount === MAX_FORMATTING || (role === LINK && isInLink)) break;
      formattingCount++;
      isInLink ||= role === LINK;
    }
    const element = new Element(name, NS.HTML, attributes, first, attributes.length, tag);
    appendChild(parent, element);
    at = end;
    if (role === VOID) continue;
    outerRoles.push(parentRole);
    parent = element;
    parentRole = role;
  }
  handOver(parser, parent, outerRoles.length);
  return at;
}

/** Whether a text that ends at `end` is only white space. A `<` that begins no tag or comment would be more of it. */
function isGapBeforeMarkup(page: PlainTags, text: string, end: number): boolean {
  if (/[^ \t\n]/.test(text) || end === page.html.length) return false;
  const next = page.units[end + 1];
  return next === EXCLAMATION_MARK || page.tagAt(end + (next === SLASH ? 2 : 1)).name !== '';
}

/** Whether what fits into the current element would simply be added to it. */
function canAppend(parser: TreeParser): boolean {
  const { insertionMode: mode, openElements } = parser;
  if (mode === InsertionMode.IN_TABLE_BODY || mode === InsertionMode.IN_ROW) {
    if (!isGrid(roleOf((openElements.current as Element).tagName))) return false;
  } else if (mode !== InsertionMode.IN_BODY && mode !== InsertionMode.IN_CELL) return false;
  if (parser.framesetOk || parser.skipNextNewLine || openElements.tmplCount > 0) return false;
  if ((openElements.current as Element).namespaceURI !== NS.HTML) return false;
  const { newest } = parser.activeFormattingElements;
  return !newest || !('element' in newest) || openElements.contains(newest.element);
}

/** Counts the formatting elements since the last marker, and stops when they are too many. */
function countFormatting(parser: TreeParser): number {
  let count = 0;
  let entry = parser.activeFormattingElements.newest;
  for (; entry && 'element' in entry && count <= MAX_FORMATTING; entry = entry.older) count++;
  return count;
}

/** Opens in parse5 the innermost `count` elements down to `element`. */
function handOver(parser: TreeParser, element: Element, count: number): void {
  if (count === 0) return;
  handOver(parser, element.parentNode as Element, count - 1);
  const { tagName } = element;
  const role = roleOf(tagName);
  parser.openElements.push(element, getTagID(tagName));
  if (isFormatting(role))
    parser.activeFormattingElements.pushElement(element, tagToken(START_TAG, tagName, element.attrs));
  else if (role === ROW) parser.insertionMode = InsertionMode.IN_ROW;
  else if (role === CELL) {
    parser.insertionMode = InsertionMode.IN_CELL;
    parser.activeFormattingElements.insertMarker();
  }
}

function tagToken(
  type: Token.TagToken['type'],
  tagName: string,
  attrs: Token.Attribute[],
  selfClosing = false,
): Token.TagToken {
  return {
    type,
    tagName,
    tagID: getTagID(tagName),
    selfClosing,
    ackSelfClosing: false,
    attrs,
    location: null,
  };
}
