/** A selector with its endings, such as `a::attr(href)::re(\d+)`, which say what to take from each match. */
import { defaultTreeAdapter, serializeOuter } from 'parse5';
import { counted, spend } from '../dom/budget.ts';
import type { Element } from '../dom/nodes.ts';
import { textOf } from '../dom/select.ts';
import { isXPath, VALUE } from '../dom/xpath.ts';
import { imageSource } from '../scan/assets.ts';
import { numberTextOf } from './number-text.ts';
import { conversionFor, splitEndings, type Ending, type ValueContext } from './endings.ts';

export interface ValueSelector {
  /** The CSS or XPath before the endings. */
  css: string;
  /** Its endings, or `text` if it has none. */
  kind: string;
  /** Whether a match can be without a value. */
  mayPassOver: boolean;
  valuesOf: (element: Element, page: ValueContext) => unknown[];
}

/** Copies of one unclosed element share its attributes, so even one element's HTML can be far longer than its page. */
const COUNTING: typeof defaultTreeAdapter = {
  ...defaultTreeAdapter,
  getTagName: ({ tagName }) => counted(tagName),
  getTextNodeContent: ({ value }) => counted(value),
  getCommentNodeContent: ({ data }) => counted(data),
  getAttrList({ attrs }) {
    for (const { name, value } of attrs) spend(name.length + value.length + 20);
    return attrs;
  },
};

export function parseValueSelector(text: string): ValueSelector {
  const [css, endings] = splitEndings(text.trim(), isXPath(text.trim()));
  const [first = { name: 'text' }] = endings;
  const read = readerFor(first);
  const isOnlySource = /^(?:text|html)$/.test(first.name) || (first.name === 'attr' && first.argument);
  const rest =
    first.name === 'url' ? [{ name: 'url' }, ...endings.slice(1)] : endings.slice(isOnlySource ? 1 : 0);
  const conversions = rest.map(conversionFor);

  function valuesOf(element: Element, page: ValueContext): unknown[] {
    const source = element.tagName === VALUE ? textOf(element) : read(element);
    let values: unknown[] = source === undefined ? [] : [source];
    for (const convert of conversions) values = values.flatMap((value) => convert(value, page));
    return values;
  }
  const kind = endings.map(({ name }) => name).join('::') || 'text';
  return { css, kind, mayPassOver: /attr|url|re|json/.test(kind), valuesOf };
}

/** What the first ending takes from an element. */
function readerFor({ name, argument }: Ending): (element: Element) => string | undefined {
  const attribute = (element: Element, wanted: string): string | undefined => {
    const value = element.attribute(wanted);
    return value && counted(value);
  };
  if (name === 'html') return (element) => serializeOuter(element, { treeAdapter: COUNTING });
  if (name === 'attr' || name === 'url') {
    const wanted = argument?.replace(/["'\s]/g, '').toLowerCase();
    if (wanted) return (element) => attribute(element, wanted);
    return (element) =>
      attribute(element, 'href') ??
      imageSource((source) => attribute(element, source)) ??
      attribute(element, 'src');
  }
  // These are written for programs, and so are surer than the text.
  if (name === 'date')
    return (element) => attribute(element, 'datetime') || attribute(element, 'content') || textOf(element);
  if (name === 'number') return (element) => numberTextOf(element) || (attribute(element, 'content') ?? '');
  return textOf;
}
