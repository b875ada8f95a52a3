/** CSS selectors over the tree of `parseDom`. Its libraries are slow to load: reach it by `await import`. */
import { compile, type Options } from 'css-select';
import { Document, isDocument, isTag, isText, type AnyNode, type Element, type ParentNode } from 'domhandler';
import * as domutils from 'domutils';
import { messageOf, quote, UsageError } from '../../base/errors.ts';
import { forgetPlaces, nthPseudos } from './nth.ts';
import { isHidingStyle, tagNamed } from '../tokens/tags.ts';
import { TextBuilder } from '../tokens/text-builder.ts';
import { TooComplexError } from './parse.ts';

type Test = (element: Element) => boolean;

export interface Selector {
  css: string;
  standard: Test;
  /** A page without a modern doctype has its classes and ids matched in any case. */
  quirks: Test;
  /** Whether an element matches does not depend on what follows its start tag. */
  looksOnlyBack: boolean;
  /** A page in which this is not found has no match. */
  needs: RegExp;
}

/** Stands for `:scope` in a compiled selector, so that one compilation serves every root. */
const SCOPE = new Document([]);
let scope: AnyNode | undefined;

/** css-select tries every chain of ancestors, so `p div div div` could take hours on a very deep page. */
const MAX_STEPS = 100_000_000;
let stepsLeft = MAX_STEPS;

function step(): void {
  if (--stepsLeft < 0)
    throw new TooComplexError('the page is too long or too deep for a selector with so many parts');
}

const isHtml = (element: Element): boolean => element.namespace === 'http://www.w3.org/1999/xhtml';

/** css-select lowers the names in a selector, while SVG has `linearGradient` and `viewBox`. */
function attributeOf(element: Element, name: string): string | undefined {
  const { attribs } = element;
  if (isHtml(element)) return attribs[name];
  return attribs[Object.keys(attribs).find((key) => key.toLowerCase() === name) ?? name];
}

const AS_IN_A_BROWSER: Options<AnyNode, Element> = {
  adapter: {
    ...domutils,
    isTag,
    getName: (element) => (isHtml(element) ? element.name : element.name.toLowerCase()),
    getParent(element) {
      step();
      return element.parent;
    },
    getAttributeValue: attributeOf,
    hasAttrib: (element, name) => attributeOf(element, name) !== undefined,
    equals(one, other) {
      step();
      return (one === SCOPE ? scope : one) === other;
    },
  },
  // To a browser, white space is content.
  pseudos: { empty: (element) => !element.children.some((child) => isTag(child) || isText(child)) },
};

/** Besides what a browser takes, a selector may begin with a combinator: `> td` means `:scope > td`. */
export function compileSelector(css: string): Selector {
  const cacheResults = !/:scope|(?:^|,)\s*[>+~]/i.test(css);
  // In `:nth-child(2 of .a)`, what is counted is left to css-select.
  const pseudos = { ...AS_IN_A_BROWSER.pseudos, ...(/\sof\s/i.test(css) ? {} : nthPseudos) };
  const inMode = (quirksMode: boolean): Test =>
    compile(css, { ...AS_IN_A_BROWSER, pseudos, quirksMode, cacheResults }, SCOPE);
  try {
    // css-select reads a missing last part as `*`.
    if (/(?:^|(?<!\\)[>+~])$/.test(css.trim())) throw new Error('it is incomplete');
    // Only its own pseudo-classes have their arguments checked at once.
    compile(css, AS_IN_A_BROWSER, SCOPE);
    const looksOnlyBack = !/<|:(?!(?:not|is|nth-child|nth-of-type)\(|first-)/.test(css);
    return { css, standard: inMode(false), quirks: inMode(true), looksOnlyBack, needs: tagsNeededBy(css) };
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
  const matches = testFor(selector, root);
  const found: Element[] = [];
  let node: AnyNode | null | undefined = root.children[0];
  while (node && found.length < limit) {
    if (isTag(node)) {
      if (matches(node) && (!accepts || accepts(node))) found.push(node);
      if (node.children.length > 0) {
        node = node.children[0];
        continue;
      }
    }
    while (!node.next && node.parent !== root) node = node.parent!;
    node = node.next;
  }
  return found;
}

/** Whether the selector matches this element itself, which is also its `:scope`. */
export function isMatch(selector: Selector, element: Element): boolean {
  return testFor(selector, element)(element);
}

function testFor(selector: Selector, root: ParentNode): Test {
  stepsLeft = MAX_STEPS;
  if (isDocument(root)) forgetPlaces();
  let top = root;
  while (top.parent) top = top.parent;
  scope = isDocument(root) ? root.children.find(isTag) : root;
  return isDocument(top) && top['x-mode'] === 'quirks' ? selector.quirks : selector.standard;
}

const text = new TextBuilder();

/**
 * A node's text as a browser shows it: white space folded, a line for each block, nothing of what is hidden
 * inside it. The node itself is read even if it is hidden, so that `title` and `script` can be selected.
 */
export function textOf(node: AnyNode): string {
  text.clear();
  const keepsSpaces = (element: AnyNode | null): boolean =>
    element !== null && ((isTag(element) && isVerbatim(element)) || keepsSpaces(element.parent));
  addText(node, keepsSpaces(node));
  return text.finish();
}

function isVerbatim({ name }: Element): boolean {
  return name === 'script' || name === 'style' || tagNamed(name).keepsSpaces;
}

/** It recurses no deeper than `parseDom` allows. */
function addText(node: AnyNode, keepsSpaces: boolean): void {
  if (isText(node)) return text.addText(node.data, keepsSpaces);
  for (const child of 'children' in node ? node.children : []) {
    if (!isTag(child)) {
      addText(child, keepsSpaces);
      continue;
    }
    const tag = tagNamed(child.name);
    const { hidden, style } = child.attribs;
    const isHidden = tag.isUnseen || hidden !== undefined || (style !== undefined && isHidingStyle(style));
    text.separate(tag);
    if (!isHidden || tag.name === 'body') addText(child, keepsSpaces || tag.keepsSpaces);
    text.separate(tag);
  }
}
