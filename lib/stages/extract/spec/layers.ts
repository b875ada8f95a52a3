/** A page read with its layer of a spec: the rows on it, and the links to follow from it. */
import { Readable } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import { quote, UsageError } from '../../../base/errors.ts';
import type { Page } from '../../../page/page.ts';
import { compileSelector, isMatch, selectAll, textOf, type Selector } from '../../../html/dom/select.ts';
import { isElement, type Element } from '../../../html/dom/nodes.ts';
import { parseDom } from '../../../html/dom/parse.ts';
import { failure } from '../../../records/failures.ts';
import { asUtf8 } from '../../../records/read/input.ts';
import { scalarText } from '../../../records/exact-json.ts';
import type { JsonRecord, LinkRecord } from '../../../records/types.ts';
import { layerRows } from './rows.ts';
import { valuesOf } from './values.ts';
import { findLayer, parseSpec, type Field, type Layer } from './parse.ts';
import { withoutFragment } from '../../../url/resolve.ts';
import { createScope } from '../../../url/scope.ts';
import { pageLinker, resolverFor, tidyAnchor } from '../../links/find.ts';

export interface SpecOptions {
  /** YAML or JSON, and the name by which messages call it. */
  spec?: { name?: string; content: string | Uint8Array };
  /** For pages that name no layer. Default: the first. */
  layer?: string;
  /** The result is for the spec's writer, who also wants to see the links of a last layer. */
  try?: boolean;
}

/** Picks fields from a page, and notes which selectors were tried and which matched. */
export interface Picker {
  names: string[];
  pick: (page: Page, notes: Set<string>) => JsonRecord;
}

const LINK = compileSelector('a[href], area[href], link[href]');

export async function createLayerPicker({ spec, layer: asked, try: isTrial }: SpecOptions): Promise<Picker> {
  const layers = parseSpec(await readText(asUtf8(Readable.from([Buffer.from(spec!.content)]))), spec!.name);
  const noSuchLayer = (sought: unknown): string => `the spec has no layer ${quote(String(sought))}`;
  if (asked && !findLayer(layers, asked)) throw new UsageError(noSuchLayer(asked));
  const scope = await createScope({});
  const resolver = resolverFor(scope);

  function read(page: Page, layer: Layer, notes: Set<string>): JsonRecord {
    const tree = parseDom(page.html);
    function select(key: string, selector: Selector | undefined): Element[] {
      if (!selector) return [];
      const found = selectAll(selector, tree);
      const label = `${quote(selector.css, 200)} (${key} of layer ${layer.number})`;
      // A list that fits on one page has no next.
      if (key !== 'next' || isTrial) notes.add(`tried ${label}`);
      if (found.length > 0) notes.add(`matched ${label}`);
      return found;
    }

    const { urlOf, linkTo } = pageLinker(page, scope, resolver);
    const links = new Map<string, LinkRecord>();
    function urlsOf(elements: Element[], target: number | undefined, rel: string): string[] {
      const urls = new Set<string>();
      for (const element of elements) {
        const href = withoutFragment(element.attribute('href')!.trim());
        const url = href && urlOf(rel === 'next' ? href : wrapped(href, layer));
        if (!url) continue;
        urls.add(url);
        const key = `${target} ${url}`;
        if (!links.has(key))
          links.set(key, { ...linkTo(url, tidyAnchor(textOf(element)), rel), layer: target });
      }
      return [...urls];
    }

    const { number, childLayer } = layer;
    const { values, strays } = valuesOf(tree, page, {
      fields: fieldsOfElements(layer.fields, ({ name, selector }) => select(name, selector)),
      labelled: new Set(select('labelled', layer.labelled)),
      links: linksOf(childLayer || isTrial ? select('follow', layer.follow) : []),
    });
    const rows = layerRows(values, strays, (elements) => urlsOf(elements, childLayer, ''));
    const next = urlsOf([...linksOf(select('next', layer.next))], number, 'next');
    return {
      layer: number,
      child_layer: childLayer === number + 1 ? undefined : childLayer,
      rows,
      next: next.length > 0 ? next : undefined,
      links: [...links.values()],
    };
  }

  function pick(page: Page, notes: Set<string>): JsonRecord {
    const sought = scalarText(page.record.layer || undefined) ?? (asked || 1);
    const layer = findLayer(layers, sought);
    return layer ? read(page, layer, notes) : { error: failure('unknown_layer', noSuchLayer(sought)) };
  }
  return { names: isTrial ? ['text'] : [], pick };
}

/** `fields` are highest first. An element's text counts once, as the lowest field that selects it. */
function fieldsOfElements(fields: Field[], select: (field: Field) => Element[]): Map<Element, Field[]> {
  const found = new Map<Element, Field[]>();
  for (const field of fields) {
    for (const element of select(field)) {
      const others = found
        .get(element)
        ?.filter(({ value }) => value.kind !== 'text' || field.value.kind !== 'text');
      found.set(element, [...(others ?? []), field]);
    }
  }
  return found;
}

/** The links on or in these elements, or else around them. */
function linksOf(elements: Element[]): Set<Element> {
  const links = new Set<Element>();
  for (const element of elements) {
    const found = isMatch(LINK, element) ? [element] : selectAll(LINK, element);
    for (let node = element.parentNode; isElement(node) && found.length === 0; node = node.parentNode) {
      if (isMatch(LINK, node)) found.push(node);
    }
    for (const link of found) links.add(link);
  }
  return links;
}

/** A site's origin before an address that has its own would make no URL. */
function wrapped(href: string, { prefix, postfix }: Layer): string {
  const isWhole = /^(?:[a-z]+:|\/\/)/i.test(href) && /^https?:\/\/[^/]+\/?$/i.test(prefix);
  if (isWhole) return href + postfix;
  return (href[0] === '/' ? prefix.replace(/(?<=\/\/[^/]+)\/$/, '') : prefix) + href + postfix;
}
