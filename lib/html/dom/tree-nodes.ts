/**
 * domhandler's nodes without its constructors, which all its kinds of node share and which take a fifth of the
 * time of a parse.
 */
import { Element, Text, type ChildNode, type ParentNode } from 'domhandler';
import type { Token } from 'parse5';
import { readAttributes } from './tree-markup.ts';

/** Inherits no names, and is faster than an object with no prototype at all. */
class Attributes {
  [name: string]: string;
}
Object.setPrototypeOf(Attributes.prototype, null);
Reflect.deleteProperty(Attributes.prototype, 'constructor');

class LeanElement {
  parent = null;
  prev = null;
  next = null;
  children = [];
  private table: Attributes | undefined = undefined;

  constructor(
    public name: string,
    public namespace: string,
    private readonly source: string | Token.Attribute[],
    private readonly nameEnd: number,
  ) {}

  /** Few elements are ever asked for their attributes. */
  get attribs(): Attributes {
    if (this.table) return this.table;
    const table = new Attributes();
    for (const { prefix, name, value } of this.list()) table[prefix ? `${prefix}:${name}` : name] = value;
    return (this.table = table);
  }

  private list(): Token.Attribute[] {
    if (typeof this.source !== 'string') return this.source;
    const list: Token.Attribute[] = [];
    readAttributes(this.source, this.nameEnd, list);
    return list;
  }
}
Object.setPrototypeOf(LeanElement.prototype, Element.prototype);
Object.assign(LeanElement.prototype, { type: 'tag' });

class LeanText {
  parent = null;
  prev = null;
  next = null;
  constructor(public data: string) {}
}
Object.setPrototypeOf(LeanText.prototype, Text.prototype);
Object.assign(LeanText.prototype, { type: 'text' });

/** `source` is its attributes, or else the page in which they stand from `nameEnd` on. */
export function createElement(
  name: string,
  namespace: string,
  source: string | Token.Attribute[],
  nameEnd = 0,
): Element {
  return new LeanElement(name, namespace, source, nameEnd) as unknown as Element;
}

export function appendChild(parent: ParentNode, node: ChildNode): void {
  const { children } = parent;
  node.parent = parent;
  // Most elements have one child, and a push would make room for 17.
  if (children.length === 0) parent.children = [node];
  else {
    const last = children[children.length - 1]!;
    last.next = node;
    node.prev = last;
    children.push(node);
  }
}

export function insertText(parent: ParentNode, data: string): void {
  const { children } = parent;
  const last = children.length > 0 ? children[children.length - 1] : undefined;
  if (last?.nodeType === 3) last.data += data;
  else appendChild(parent, new LeanText(data) as unknown as Text);
}
