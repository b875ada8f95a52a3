/** The tree that a browser builds from a page. Its libraries are slow to load: reach it by `await import`. */
import type { Document, Element, ParentNode } from 'domhandler';
import { Parser, serializeOuter } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { InputError } from '../../base/errors.ts';
import { appendChild, createElement, insertText } from './tree-nodes.ts';
import { isFormatting, type TreeParser } from './tree-tidy.ts';
import { QuickTokenizer } from './tree-tokenizer.ts';

/** The parser searches the open elements at most tags, so its time grows with the square of the depth. */
export const MAX_DEPTH = 1024;

/** A page whose tree would take unreasonable time or memory. */
export class TooComplexError extends InputError {}

/**
 * Whether the tree so far is all that is needed. `isSettled` tells that the rest of the page cannot change an
 * element, nor what is in it or begins before it, except by adding to the elements around it.
 */
export type Sufficiency = (tree: Document, isSettled: (element: Element) => boolean) => boolean;

export function parseDom(page: string, isEnough?: Sufficiency): Document {
  // The standard reads every line break as a line feed.
  const html = page.includes('\r') ? page.replace(/\r\n?/g, '\n') : page;
  // Unclosed formatting elements are copied into each later block, so a small page can ask for a huge tree.
  let elementsLeft = 100_000 + html.length / 3;
  const treeAdapter: typeof adapter = {
    ...adapter,
    createElement(name, namespace, attributes) {
      if (--elementsLeft < 0) throw new TooComplexError('too many formatting elements are left unclosed');
      return createElement(name, namespace, attributes);
    },
    appendChild,
    insertText,
    adoptAttributes({ attribs }, attributes) {
      for (const { name, value } of attributes) attribs[name] ??= value;
    },
    onItemPush() {
      if (parser.openElements.stackTop >= MAX_DEPTH)
        throw new TooComplexError(`elements are nested more than ${MAX_DEPTH} deep`);
    },
  };
  const parser: TreeParser = new Parser({ treeAdapter });
  // A later start tag of these would add its attributes to the element that is already there.
  const mayStop = (position: number): boolean =>
    isEnough!(parser.document, (element) => isSettled(parser, element)) &&
    !/<(?:body|html)/i.test(html.slice(position));
  if (!html.includes('\0')) parser.tokenizer = new QuickTokenizer(parser, isEnough && mayStop);
  parser.tokenizer.write(html, true);
  return parser.document;
}

function isSettled({ openElements }: TreeParser, element: Element): boolean {
  const isIn = (node: ParentNode | null, outer: ParentNode): boolean =>
    node !== null && (node === outer || isIn(node.parent, outer));
  if (isIn(openElements.current!, element) || openElements.contains(element)) return false;
  // Stray content is moved to before its table, and a misplaced end tag moves blocks out of a formatting element.
  for (let outer = element.parent; outer && 'name' in outer; outer = outer.parent) {
    if ((outer.name === 'table' || isFormatting(outer.name)) && openElements.contains(outer)) return false;
  }
  return true;
}

/** An element's `outerHTML`. */
export function htmlOf(element: Element): string {
  return serializeOuter(element, { treeAdapter: adapter });
}
