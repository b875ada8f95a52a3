/** A page's microdata, in the shape of JSON-LD: `@type`, `@id`, and a list only for a name with several values. */
import type { JsonRecord } from '../../records/types.ts';
import { spend } from '../dom/budget.ts';
import { isElement, type Document, type Element } from '../dom/nodes.ts';
import { compileSelector, selectAll, textOf } from '../dom/select.ts';
import type { ValueContext } from './endings.ts';

const [ITEMS, WITH_ID] = [compileSelector('[itemscope]:not([itemprop])'), compileSelector('[id]')];
const MAX_DEPTH = 50;
const URL_ATTRIBUTES = new Map([
  ...['a', 'area', 'link'].map((name) => [name, 'href'] as const),
  ...['audio', 'embed', 'iframe', 'img', 'source', 'track', 'video'].map((name) => [name, 'src'] as const),
  ['object', 'data'],
]);
const VALUE_ATTRIBUTES = new Map(Object.entries({ data: 'value', meter: 'value', time: 'datetime' }));

const wordsIn = (element: Element, name: string): string[] => element.attribute(name)?.match(/\S+/g) ?? [];
const oneOrAll = (values: unknown[]): unknown => (values.length === 1 ? values[0] : values);

export function microdataOf(tree: Document, page: ValueContext): JsonRecord[] {
  let ids: Map<string | undefined, Element> | undefined;
  const withId = (id: string): Element | [] =>
    (ids ??= new Map(
      selectAll(WITH_ID, tree)
        .map((element) => [element.attribute('id'), element] as const)
        .reverse(),
    )).get(id) ?? [];

  function valueOf(element: Element, around: Element[]): unknown {
    // Through `itemref`, an item can be a property of itself.
    if (element.attribute('itemscope') !== undefined)
      return around.includes(element) || around.length > MAX_DEPTH ? null : itemOf(element, around);
    const address = element.attribute(URL_ATTRIBUTES.get(element.tagName) ?? '');
    if (address !== undefined) return page.resolve(address);
    // The standard has `content` on `meta` alone, but schema.org's examples put it on any element.
    return (
      element.attribute('content') ??
      element.attribute(VALUE_ATTRIBUTES.get(element.tagName) ?? '') ??
      textOf(element)
    );
  }

  function itemOf(item: Element, around: Element[]): JsonRecord {
    const properties = new Map<string, unknown[]>([
      ['@type', wordsIn(item, 'itemtype')],
      ['@id', wordsIn(item, 'itemid')],
    ]);
    const seen = new Set([item]);
    const pending = [...item.childNodes, ...wordsIn(item, 'itemref').flatMap(withId)].reverse();
    for (let node; (node = pending.pop());) {
      spend(50);
      if (!isElement(node) || seen.has(node)) continue;
      seen.add(node);
      for (const name of wordsIn(node, 'itemprop'))
        properties.getOrInsert(name, []).push(valueOf(node, [...around, item]));
      if (node.attribute('itemscope') === undefined)
        for (const child of node.childNodes.toReversed()) pending.push(child);
    }
    return Object.fromEntries(
      [...properties].flatMap(([name, values]) => (values.length > 0 ? [[name, oneOrAll(values)]] : [])),
    );
  }
  return selectAll(ITEMS, tree).map((item) => itemOf(item, []));
}
