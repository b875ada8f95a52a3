/** CSS selectors over the tree of `parseDom`. Its libraries are slow to load: reach it by `await import`. */
import { compile, type Options } from 'css-select';
import { defaultTreeAdapter, html } from 'parse5';
import { messageOf, quote, UsageError } from '../../base/errors.ts';
import { isNotation, isNoteMark, notationOf, type Markup } from '../tokens/notation.ts';
import { isHidden } from '../tokens/tags.ts';
import { TextBuilder } from '../tokens/text-builder.ts';
import { counted, spend, startBudget } from './budget.ts';
import {
  childrenOf,
  isElement,
  isText,
  type Document,
  type Element,
  type Node,
  type ParentNode,
} from './nodes.ts';
import { forgetPlaces, nthPseudos } from './nth.ts';
import { compileXPath, isXPath } from './xpath.ts';

type Test = (element: Element) => boolean;

export interface Selector {
  css: string;
  standard: Test;
  /** A page without a modern doctype has its classes and ids matched in any case. */
  quirks: Test;
  /** Whether an element matches does not depend on what follows its start tag. */
  isDecidedAtStartTag: boolean;
  /** A page in which this is not found has no match. */
  needs: RegExp;
  /** How many of the elements after the root it can lead to, as `+ dd` does. */
  reach?: number;
  /** An XPath finds its matches itself, and has no use for the rest. */
  find?: (root: ParentNode) => Element[];
}

const MAX_LENGTH = 5000;

/** Stands for `:scope` in a compiled selector, so that one compilation serves every root. */
const SCOPE = defaultTreeAdapter.createDocument();
let scope: Node | undefined;

/** The text that `:contains` searches. */
function rawText(node: Node): string {
  spend(10);
  return isText(node)
    ? counted(node.value)
    : node.nodeName === 'br'
      ? '\n'
      : childrenOf(node).map(rawText).join('');
}

const OPTIONS: Options<Node, Element> = {
  adapter: {
    // css-select asks this of every node that it visits.
    isTag(node): node is Element {
      spend(1);
      return isElement(node);
    },
    // css-select lowers the names in a selector, while SVG has `linearGradient`.
    getName: ({ tagName, namespaceURI }) => (namespaceURI === html.NS.HTML ? tagName : tagName.toLowerCase()),
    getAttributeValue: (element, name) => element.attribute(name),
    hasAttrib: (element, name) => element.attribute(name) !== undefined,
    getText: rawText,
    // `:has` takes far longer for each element than a combinator does.
    getChildren(node) {
      spend(20);
      return childrenOf(node);
    },
    getSiblings: (node) => (node as Element).parentNode!.childNodes,
    prevElementSibling: (node) => (node as Element).previousElement,
    removeSubsets: (nodes) => nodes,
    getParent: (element) => element.parentNode,
    equals: (one, other) => (one === SCOPE ? scope : one) === other,
  },
  // To a browser, white space is content.
  pseudos: { empty: (element) => !element.childNodes.some((child) => isElement(child) || isText(child)) },
};

/** Besides what a browser takes, a selector may begin with a combinator: `> td` means `:scope > td`. */
export function compileSelector(css: string): Selector {
  startBudget(0);
  if (isXPath(css.trim()) && css.length <= MAX_LENGTH) {
    const never = (): boolean => false;
    return {
      css,
      standard: never,
      quirks: never,
      isDecidedAtStartTag: false,
      needs: /^/,
      find: compileXPath(css),
    };
  }
  const cacheResults = !/:scope|(?:^|,)\s*[>+~]/i.test(css);
  // In `:nth-child(2 of .a)`, what is counted is left to css-select.
  const pseudos = { ...OPTIONS.pseudos, ...(/\sof\s/i.test(css) ? {} : nthPseudos) };
  const inMode = (quirksMode: boolean): Test =>
    compile(css, { ...OPTIONS, pseudos, quirksMode, cacheResults }, SCOPE);
  try {
    if (css.length > MAX_LENGTH) throw new Error(`it is longer than ${MAX_LENGTH} characters`);
    // css-select reads a missing last part as `*`.
    if (/(?:^|(?<!\\)[>+~])$/.test(css.trim())) throw new Error('it is incomplete');
    // Only its own pseudo-classes have their arguments checked at once.
    compile(css, OPTIONS, SCOPE);
    const isDecidedAtStartTag = !/<|:(?!(?:not|is|nth-child|nth-of-type)\(|first-)/.test(css);
    return {
      css,
      standard: inMode(false),
      quirks: inMode(true),
      isDecidedAtStartTag,
      needs: tagsNeededBy(css),
      reach: reachOf(css),
    };
  } catch (error) {
    const reason = messageOf(error).replace(/^./, (letter) => letter.toLowerCase());
    throw new UsageError(`invalid selector ${quote(css)}: ${reason.replace(' by css-select', '')}`);
  }
}

/** The parser makes these without a start tag of their name. */
const IMPLIED = /^(?:html|head|body|p|br|img|colgroup|tbody|tr)$/i;

/** The start tags of the elements that a plain selector ends in. For any other selector, a pattern that always fits. */
function tagsNeededBy(css: string): RegExp {
  const names = css
    .split(',')
    .map((part) => /(?:^|[\s>+~])([a-z][a-z\d-]*)(?:[.#][\w-]+)*\s*$/i.exec(part)?.[1]);
  const isPlain = /^[\w\s.#,>+~-]+$/.test(css) && names.every((name) => name && !IMPLIED.test(name));
  return new RegExp(isPlain ? `<(?:${names.join('|')})` : '', 'i');
}

/** The first `limit` matches below `root` that it `accepts`, in document order, as `root.querySelectorAll` gives them. */
export function selectAll(selector: Selector, root: ParentNode, limit = Infinity, accepts?: Test): Element[] {
  if (selector.find)
    return selector
      .find(root)
      .values()
      .filter((element) => !accepts || accepts(element))
      .take(limit)
      .toArray();
  const matches = testFor(selector, root);
  const found: Element[] = [];
  function search({ childNodes }: { childNodes: Node[] }): void {
    for (let at = 0; at < childNodes.length && found.length < limit; at++) {
      const node = childNodes[at]!;
      spend(1);
      if (!isElement(node)) continue;
      if (matches(node) && (!accepts || accepts(node))) found.push(node);
      search(node);
    }
  }
  search(root);
  if (selector.reach && isElement(root)) search({ childNodes: elementsAfter(root, selector.reach) });
  return found;
}

function elementsAfter(element: Element, count: number): Element[] {
  const siblings = element.parentNode!.childNodes;
  const found: Element[] = [];
  let at = siblings.indexOf(element);
  spend(at >> 6);
  while (++at < siblings.length && found.length < count) {
    const node = siblings[at]!;
    spend(1);
    if (isElement(node)) found.push(node);
  }
  return found;
}

/** Each `+` leads one element on, and a `~` any number. */
function reachOf(css: string): number {
  if (!/(?:^|,|:scope)\s*[+~]/i.test(css)) return 0;
  return /~(?!=)/.test(css) ? Infinity : css.split('+').length - 1;
}

/** Whether the selector matches this element itself, which is also its `:scope`. */
export function isMatch(selector: Selector, element: Element): boolean {
  return testFor(selector, element)(element);
}

function testFor(selector: Selector, root: ParentNode): Test {
  if (!isElement(root)) forgetPlaces();
  let top = root;
  for (; isElement(top); top = top.parentNode!) spend(1);
  scope = isElement(root) ? root : root.childNodes.find(isElement);
  return (top as Document).mode === html.DOCUMENT_MODE.QUIRKS ? selector.quirks : selector.standard;
}

const text = new TextBuilder();

/**
 * An element's text as a browser shows it: white space folded, a line for each block, nothing of what is hidden
 * inside it. The element itself is read even if it is hidden, so that `title` and `script` can be selected.
 */
export function textOf(element: Element): string {
  return textWith(element);
}

type Replacer = (element: Element) => string | undefined;

/** As `textOf`, but `replace` can give another text for an element inside it. */
export function textWith(element: Element, replace?: Replacer): string {
  text.clear();
  if (element.tagName === 'math') addNotation(element, false);
  else
    addText('content' in element ? (element.content as ParentNode) : element, isVerbatim(element), replace);
  return text.finish();
}

function isVerbatim(node: Node | null): boolean {
  if (!isElement(node)) return false;
  const { tagName: name } = node;
  return name === 'script' || name === 'style' || node.tag.keepsSpaces || isVerbatim(node.parentNode);
}

function markupOf(element: Element): Markup {
  spend(10);
  return {
    name: element.tagName,
    attribute: (name) => element.attribute(name),
    children: element.childNodes.flatMap<Markup | string>((child) =>
      isText(child) ? counted(child.value) : isElement(child) ? markupOf(child) : [],
    ),
  };
}

/** A value has no use for the marks of notes. */
function addNotation(element: Element, keepsSpaces: boolean): void {
  const { parentNode: parent, tagName } = element;
  const markup = markupOf(element);
  if (tagName === 'sup' && isNoteMark(markup, isElement(parent) ? parent.attribute('href') : undefined))
    return;
  text.addText(notationOf(markup, text.end).text, keepsSpaces);
}

/** It recurses no deeper than `parseDom` allows. */
function addText(parent: ParentNode, keepsSpaces: boolean, replace?: Replacer): void {
  const { childNodes } = parent;
  for (let at = 0; at < childNodes.length; at++) {
    const child = childNodes[at]!;
    spend(10);
    if (!isElement(child)) {
      if (isText(child)) text.addText(counted(child.value), keepsSpaces);
      continue;
    }
    const { tag } = child;
    const other = replace?.(child);
    if (other === undefined && isNotation(tag.name, child) && !isHidden(tag, child)) {
      addNotation(child, keepsSpaces);
      continue;
    }
    text.separate(tag);
    if (!tag.isUnrendered && !isHidden(tag, child)) {
      if (other === undefined) addText(child, keepsSpaces || tag.keepsSpaces, replace);
      else text.addText(counted(other), keepsSpaces);
    }
    text.separate(tag);
  }
}
