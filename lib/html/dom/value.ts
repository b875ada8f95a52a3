/** The endings of a selector, such as `::attr(href)`, which say what to take from each match. */
import { serializeOuter } from 'parse5';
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

export function parseValueSelector(text: string): ValueSelector {
  const ending = /::(?:(text|html|url)|(attr|url)\(\s*["']?([^\s"'()]+)["']?\s*\))\s*$/.exec(text);
  const css = text.slice(0, ending?.index).trim();
  const attribute = ending?.[3]?.toLowerCase();
  const kind = ending?.[1] ?? ending?.[2] ?? 'text';

  function valueOf(element: Element, page: Resolver): string | undefined {
    if (kind === 'text') return textOf(element);
    if (kind === 'html') return serializeOuter(element);
    const value = attribute
      ? element.attribute(attribute)
      : (element.attribute('href') ?? element.attribute('src'));
    return kind === 'url' && value !== undefined ? page.resolve(value) : value;
  }
  return { css, kind, valueOf };
}
