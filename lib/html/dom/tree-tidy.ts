/**
 * Builds the stretches of a body in which the standard's rules do no more than open and close elements as they
 * are written. At the first tag that needs more, it gives parse5 the elements that are still open, and stops.
 */
import type { Element } from 'domhandler';
import { decodeHTML } from 'entities/decode';
import { html as standard, InsertionMode, Token, type Parser } from 'parse5';
import type { Htmlparser2TreeAdapterMap } from 'parse5-htmlparser2-tree-adapter';
import { endOfName, endOfTag, GREATER_THAN, LESS_THAN, internedName, SLASH } from './tree-markup.ts';
import { appendChild, createElement, insertText } from './tree-nodes.ts';

export type TreeParser = Parser<Htmlparser2TreeAdapterMap>;

const { NS, TAG_ID, TAG_NAMES, getTagID } = standard;

/** From `BLOCK` on, each closes an open paragraph. */
const [OTHER, INLINE, VOID, FORMATTING, LINK, BLOCK, PARAGRAPH, HEADING, LIST, ITEM] = [
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9,
];

/** An element that the standard does not name is `INLINE`. */
const ROLES = new Map<string, number>(Object.values(TAG_NAMES).map((name) => [name, OTHER]));
for (const [role, names] of [
  [INLINE, 'label span sub sup var'],
  [VOID, 'area br img input link meta source wbr'],
  [FORMATTING, 'b big code em font i s small strike strong tt u'],
  [LINK, 'a'],
  [
    BLOCK,
    'address article aside blockquote center details div figcaption figure footer header main nav section',
  ],
  [PARAGRAPH, 'p'],
  [HEADING, 'h1 h2 h3 h4 h5 h6'],
  [LIST, 'dl ol ul'],
  [ITEM, 'dd dt li'],
] as const) {
  for (const name of names.split(' ')) ROLES.set(name, role);
}
const roleOf = (name: string): number => ROLES.get(name) ?? INLINE;

export const isFormatting = (name: string): boolean =>
  name === 'nobr' || [LINK, FORMATTING].includes(roleOf(name));

/** With more formatting elements open, the standard starts to forget those that are alike. */
const MAX_FORMATTING = 3;
/** Keeps `parseDom`'s limit on depth in parse5's hands. */
const MAX_OPEN = 64;

/**
 * Reads on from `start`, which lies between two tokens, to the first tag past `limit` at most. Tells where it
 * stopped: at `start`, at a `<` or at the end.
 */
export function parseWellFormedRun(parser: TreeParser, html: string, start: number, limit: number): number {
  if (!canAppendText(parser)) return start;
  const { openElements, activeFormattingElements } = parser;
  let formattingCount = countFormatting(parser);
  if (formattingCount > MAX_FORMATTING) return start;
  let isInLink = activeFormattingElements.getElementEntryInScopeWithTagName('a') !== null;
  let isInParagraph = openElements.hasInButtonScope(TAG_ID.P);
  let parent = openElements.current as Element;
  let parentRole = roleOf(parent.name);
  /** One for each element that is open here and unknown to parse5: the role of its parent. */
  const outerRoles: number[] = [];
  let at = start;

  while (at < html.length) {
    if (html.charCodeAt(at) !== LESS_THAN) {
      const next = html.indexOf('<', at);
      const text = html.slice(at, next < 0 ? html.length : next);
      insertText(parent, text.includes('&') ? decodeHTML(text) : text);
      at += text.length;
      continue;
    }
    const isEnd = html.charCodeAt(at + 1) === SLASH;
    const nameStart = at + (isEnd ? 2 : 1);
    const nameEnd = endOfName(html, nameStart);
    if (nameEnd === nameStart || at > limit) break;
    const name = internedName(html, nameStart, nameEnd);
    if (isEnd) {
      const closesParent = html.charCodeAt(nameEnd) === GREATER_THAN && name === parent.name;
      if (!closesParent || outerRoles.length === 0) break;
      at = nameEnd + 1;
      if (parentRole === PARAGRAPH) isInParagraph = false;
      else if (parentRole === LINK) isInLink = false;
      if (parentRole === LINK || parentRole === FORMATTING) formattingCount--;
      parent = parent.parent as Element;
      parentRole = outerRoles.pop()!;
      continue;
    }

    const role = roleOf(name);
    if (role === OTHER || outerRoles.length === MAX_OPEN) break;
    const end = endOfTag(html, nameEnd);
    if (end < 0) break;
    if (role >= BLOCK) {
      if (isInParagraph || (role === HEADING && parentRole === HEADING)) break;
      if (role === ITEM && parentRole !== LIST) break;
      isInParagraph = role === PARAGRAPH;
    } else if (role === LINK || role === FORMATTING) {
      if (formattingCount === MAX_FORMATTING || (role === LINK && isInLink)) break;
      formattingCount++;
      isInLink ||= role === LINK;
    }
    const element = createElement(name, NS.HTML, html, nameEnd);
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

/** Whether text would simply be added to the current element. */
export function canAppendText(parser: TreeParser): boolean {
  const { insertionMode: mode, openElements } = parser;
  if (mode !== InsertionMode.IN_BODY && mode !== InsertionMode.IN_CELL) return false;
  if (parser.framesetOk || parser.skipNextNewLine || openElements.tmplCount > 0) return false;
  if ((openElements.current as Element).namespace !== NS.HTML) return false;
  const { newest } = parser.activeFormattingElements;
  return !newest || !('element' in newest) || openElements.contains(newest.element);
}

/** Those since the last marker, and no more than it takes to tell that they are too many. */
function countFormatting(parser: TreeParser): number {
  let count = 0;
  let entry = parser.activeFormattingElements.newest;
  for (; entry && 'element' in entry && count <= MAX_FORMATTING; entry = entry.older) count++;
  return count;
}

/** Opens in parse5 the innermost `count` elements down to `element`. */
function handOver(parser: TreeParser, element: Element, count: number): void {
  if (count === 0) return;
  handOver(parser, element.parent as Element, count - 1);
  const { name: tagName } = element;
  const tagID = getTagID(tagName);
  parser.openElements.push(element, tagID);
  const role = roleOf(tagName);
  if (role !== LINK && role !== FORMATTING) return;
  parser.activeFormattingElements.pushElement(element, {
    type: Token.TokenType.START_TAG,
    tagName,
    tagID,
    selfClosing: false,
    ackSelfClosing: false,
    attrs: Object.entries(element.attribs).map(([name, value]) => ({ name, value })),
    location: null,
  });
}
