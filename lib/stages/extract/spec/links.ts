/** The links that a spec's `follow` or `next` picks. */
import { isElement, type Element } from '../../../html/dom/nodes.ts';
import { compileSelector, isMatch, selectAll } from '../../../html/dom/select.ts';
import { VALUE } from '../../../html/dom/xpath.ts';
import type { ValueSelector } from '../../../html/values/value.ts';
import type { Page } from '../../../page/page.ts';
import { scalarText } from '../../../records/exact-json.ts';
import type { Layer } from './parse.ts';
import type { Submission } from '../../forms/submit.ts';

export interface Link {
  element: Element;
  href: string;
  /** What a button or a postback link sends, in the place of `href`. */
  submission?: Submission;
}

const LINK = compileSelector('a[href], area[href], link[href]');

/** The element of the page that a match is, or that has it if it is an attribute or a text. */
export const ownerOf = (match: Element): Element =>
  match.tagName === VALUE && isElement(match.parentNode) ? match.parentNode : match;

/** What the selector's endings give. Without any, the links on or in its matches, or else around them. */
export function linksOf(matches: Element[], { kind, valuesOf }: ValueSelector, page: Page): Link[] {
  const seen = new Set<Element>();
  return matches.flatMap((match) => {
    if (kind !== 'text' || match.tagName === VALUE) {
      const hrefs = valuesOf(match, page)
        .flat()
        .flatMap((value) => scalarText(value) ?? []);
      return hrefs.map((href) => ({ element: ownerOf(match), href }));
    }
    const found = isMatch(LINK, match) ? [match] : selectAll(LINK, match);
    for (let node = match.parentNode; isElement(node) && found.length === 0; node = node.parentNode) {
      if (isMatch(LINK, node)) found.push(node);
    }
    return found
      .filter((element) => !seen.has(element) && seen.add(element))
      .map((element) => ({ element, href: element.attribute('href')! }));
  });
}

/** A site's origin before an address that has its own would make no URL. */
export function wrapped(href: string, { prefix, postfix }: Layer): string {
  const isWhole = /^(?:[a-z]+:|\/\/)/i.test(href) && /^https?:\/\/[^/]+\/?$/i.test(prefix);
  if (isWhole) return href + postfix;
  return (href[0] === '/' ? prefix.replace(/(?<=\/\/[^/]+)\/$/, '') : prefix) + href + postfix;
}
