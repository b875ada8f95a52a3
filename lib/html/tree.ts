/** The tree that a browser builds from a page. Its libraries are slow to load: reach it by `await import`. */
import { Element, isText, Text, type Document } from 'domhandler';
import { Parser, serializeOuter } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { InputError } from '../errors.ts';
import { QuickTokenizer } from './tree-tokenizer.ts';

/** The parser searches the open elements at most tags, so its time grows with the square of the depth. */
export const MAX_DEPTH = 1024;

/** A page whose tree would take unreasonable time or memory. */
export class TooComplexError extends InputError {}

export function parseTree(html: string): Document {
  // Unclosed formatting elements are copied into each later block, so a small page can ask for a huge tree.
  let elementsLeft = 100_000 + html.length / 3;
  const treeAdapter: typeof adapter = {
    ...adapter,
    // The stock adapter keeps two more tables for each element, of its attributes' namespaces and prefixes.
    createElement(name, namespace, attributes) {
      if (--elementsLeft < 0) throw new TooComplexError('too many formatting elements are left unclosed');
      const element = new LeanElement(name, namespace) as unknown as Element;
      for (const { prefix, name, value } of attributes)
        element.attribs[prefix ? `${prefix}:${name}` : name] = value;
      return element;
    },
    insertText(parent, data) {
      const last = parent.children.at(-1);
      if (last && isText(last)) last.data += data;
      else adapter.appendChild(parent, new LeanText(data) as unknown as Text);
    },
    adoptAttributes({ attribs }, attributes) {
      for (const { name, value } of attributes) attribs[name] ??= value;
    },
    onItemPush() {
      if (parser.openElements.stackTop >= MAX_DEPTH)
        throw new TooComplexError(`elements are nested more than ${MAX_DEPTH} deep`);
    },
  };
  const parser = new Parser({ treeAdapter });
  if (!html.includes('\0')) parser.tokenizer = new QuickTokenizer(parser);
  // The standard reads every line break as a line feed.
  parser.tokenizer.write(html.replace(/\r\n?/g, '\n'), true);
  return parser.document;
}

/** An element's `outerHTML`. */
export function htmlOf(element: Element): string {
  return serializeOuter(element, { treeAdapter: adapter });
}

/** Inherits no names, and is faster than an object with no prototype at all. */
class Attributes {}
Object.setPrototypeOf(Attributes.prototype, null);
Reflect.deleteProperty(Attributes.prototype, 'constructor');

// domhandler's constructors, which all its kinds of node share, take a fifth of the time of a parse.
// These make the same nodes without them.
class LeanElement {
  type = 'tag';
  parent = null;
  prev = null;
  next = null;
  children = [];
  attribs = new Attributes();
  constructor(
    public name: string,
    public namespace: string,
  ) {}
}
Object.setPrototypeOf(LeanElement.prototype, Element.prototype);

class LeanText {
  type = 'text';
  parent = null;
  prev = null;
  next = null;
  constructor(public data: string) {}
}
Object.setPrototypeOf(LeanText.prototype, Text.prototype);
