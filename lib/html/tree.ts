/** The tree that a browser builds from a page. Its libraries are slow to load: reach it by `await import`. */
import { Element, type Document } from 'domhandler';
import { parse } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { InputError } from '../errors.ts';

/** The parser searches the open elements at most tags, so its time grows with the square of the depth. */
export const MAX_DEPTH = 1024;

/** A page whose tree would take unreasonable time or memory. */
export class TooComplexError extends InputError {}

export function parseTree(html: string): Document {
  let depth = 0;
  // Unclosed formatting elements are copied into each later block, so a small page can ask for a huge tree.
  let elementsLeft = 100_000 + html.length / 3;
  const treeAdapter: typeof adapter = {
    ...adapter,
    // The stock adapter keeps two more tables for each element, of its attributes' namespaces and prefixes.
    createElement(name, namespace, attributes) {
      if (--elementsLeft < 0) throw new TooComplexError('too many formatting elements are left unclosed');
      const element = new Element(name, Object.create(NO_ATTRIBUTES) as Element['attribs'], []);
      element.namespace = namespace;
      for (const { name, value } of attributes) element.attribs[name] = value;
      return element;
    },
    adoptAttributes({ attribs }, attributes) {
      for (const { name, value } of attributes) attribs[name] ??= value;
    },
    onItemPush() {
      if (++depth > MAX_DEPTH) throw new TooComplexError(`elements are nested more than ${MAX_DEPTH} deep`);
    },
    onItemPop() {
      depth--;
    },
  };
  return parse(html, { treeAdapter });
}

/** Objects made from this inherit no names, and are faster than those with no prototype at all. */
const NO_ATTRIBUTES = Object.create(null) as object;
