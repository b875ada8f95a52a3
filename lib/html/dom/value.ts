/** The endings of a selector, such as `::attr(href)`, which say what to take from each match. */
import { defaultTreeAdapter, serializeOuter } from 'parse5';
import { counted, spend } from './budget.ts';
import type { Element } from './nodes.ts';
import { textOf } from './select.ts';

interface Resolver {
  resolve(href: string): string;
}

export interface ValueSelector {
  css: string;
  kind: string;
  valueOf: (element: Element, page: Resolver) => string | undefined;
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
  const ending = /::(?:(text|html|url)|(attr|url)\(\s*["']?([^\s"'()]+)["']?\s*\))\s*$/.exec(text);
  const css = text.slice(0, ending?.index).trim();
  const attribute = ending?.[3]?.toLowerCase();
  const kind = ending?.[1] ?? ending?.[2] ?? 'text';

  function valueOf(element: Element, page: Resolver): string | undefined {
    if (kind === 'text') return textOf(element);
    if (kind === 'html') return serializeOuter(element, { treeAdapter: COUNTING });
    const value = attribute
      ? element.attribute(attribute)
      : (element.attribute('href') ?? element.attribute('src'));
    return value === undefined ? value : counted(kind === 'url' ? page.resolve(value) : value);
  }
  return { css, kind, valueOf };
}
