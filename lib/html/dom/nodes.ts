/** The nodes of parse5's default tree, with elements that read their attributes only when asked. Few ever are. */
import type { DefaultTreeAdapterTypes as Tree, html, Token } from 'parse5';
import { FailureError } from '../../records/failures.ts';
import { tagNamed, type Tag } from '../tokens/tags.ts';
import type { PageAttributes } from './attributes.ts';
import { spend } from './budget.ts';

export type Node = Tree.Node;
export type ParentNode = Tree.ParentNode;
export type Document = Tree.Document;

export class Element implements Tree.Element {
  parentNode: ParentNode | null = null;
  childNodes: Tree.ChildNode[] = [];
  /** Its place among its parent's children, when they were last numbered. */
  private index = 0;

  /** `source` is its attributes, or else those of its page, among which they stand from `first` to `last`. */
  constructor(
    readonly tagName: string,
    readonly namespaceURI: html.NS,
    private source: PageAttributes | Token.Attribute[],
    private readonly first = 0,
    private readonly last = 0,
    readonly tag: Tag = tagNamed(tagName),
  ) {}

  get nodeName(): string {
    return this.tagName;
  }

  get attrs(): Token.Attribute[] {
    return Array.isArray(this.source)
      ? this.source
      : (this.source = this.source.between(this.first, this.last));
  }

  get previousElement(): Element | null {
    const siblings = this.parentNode!.childNodes;
    if (siblings[this.index] !== this)
      siblings.forEach((node, index) => isElement(node) && (node.index = index));
    let at = this.index - 1;
    while (at >= 0 && !isElement(siblings[at]!)) at--;
    return at < 0 ? null : (siblings[at] as Element);
  }

  /** `wanted` is in lower case, and also finds SVG's `viewBox` and `xlink:href`. */
  attribute(wanted: string): string | undefined {
    const { source, first, last } = this;
    if (!Array.isArray(source) && !source.has(wanted, first, last)) return void spend((last - first) >> 2);
    const { attrs } = this;
    const found = attrs.find(
      ({ prefix, name }) => (prefix ? `${prefix}:${name}` : name.toLowerCase()) === wanted,
    );
    spend(attrs.length + ((found?.value.length ?? 0) >> 3));
    return found?.value;
  }
}

export const isElement = (node: Node | null): node is Element => node instanceof Element;
export const isText = (node: Node | undefined): node is Tree.TextNode => node?.nodeName === '#text';
export const childrenOf = (node: Node): Node[] => ('childNodes' in node ? node.childNodes : []);

/** A node takes about 100 bytes. */
const MAX_NODES = 6_000_000;
let nodeCount = 0;

export const startTree = (): void => void (nodeCount = 0);

export function appendChild(parent: ParentNode, node: Tree.ChildNode): void {
  if (++nodeCount > MAX_NODES)
    throw new FailureError(
      'too_complex',
      `the page has more than ${MAX_NODES / 1e6} million elements and texts`,
    );
  node.parentNode = parent;
  // Most elements have one child, and a push would make room for 17.
  if (parent.childNodes.length === 0) parent.childNodes = [node];
  else parent.childNodes.push(node);
}

export function insertText(parent: ParentNode, value: string): void {
  const last = parent.childNodes.at(-1);
  if (isText(last)) last.value += value;
  else appendChild(parent, { nodeName: '#text', value, parentNode: null });
}
