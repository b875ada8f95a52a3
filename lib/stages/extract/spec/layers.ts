/** A page read with its layer of a spec: the rows on it, and the links to follow from it. */
import { Readable } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import { quote, UsageError } from '../../../base/errors.ts';
import type { Page } from '../../../page/page.ts';
import { selectAll, textOf } from '../../../html/dom/select.ts';
import type { Element, ParentNode } from '../../../html/dom/nodes.ts';
import type { SelectedField } from '../../../html/values/field.ts';
import type { LayerRow } from '../../taxa/types.ts';
import { linksOf, ownerOf, wrapped, type Link } from './links.ts';
import { parseDom } from '../../../html/dom/parse.ts';
import { failure } from '../../../records/failures.ts';
import { asUtf8 } from '../../../records/read/input.ts';
import { scalarText } from '../../../records/exact-json.ts';
import type { JsonRecord, LinkRecord } from '../../../records/types.ts';
import { layerRows } from './rows.ts';
import { valuesOf, type Matches } from './values.ts';
import { findLayer, parseSpec, type Field, type Layer } from './parse.ts';
import { withoutFragment } from '../../../url/resolve.ts';
import { createScope } from '../../../url/scope.ts';
import { requestKey } from '../../../records/request.ts';
import { labelOf, PageForms, rowAround } from '../../forms/in-spec.ts';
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

export async function createLayerPicker({ spec, layer: asked, try: isTrial }: SpecOptions): Promise<Picker> {
  const layers = parseSpec(await readText(asUtf8(Readable.from([Buffer.from(spec!.content)]))), spec!.name);
  const noSuchLayer = (sought: unknown): string => `the spec has no layer ${quote(String(sought))}`;
  if (asked && !findLayer(layers, asked)) throw new UsageError(noSuchLayer(asked));
  const scope = await createScope({});
  const resolver = resolverFor(scope);

  function read(page: Page, layer: Layer, notes: Set<string>): JsonRecord {
    const tree = parseDom(page.html);
    function noted<Found>(key: string, css: string, found: Found[]): Found[] {
      const label = `${quote(css, 200)} (${key} of layer ${layer.number})`;
      // A list that fits on one page has no next.
      if (key !== 'next' || isTrial) notes.add(`tried ${label}`);
      if (found.length > 0) notes.add(`matched ${label}`);
      return found;
    }
    const select = (key: string, selector = layer[key as 'each']): Element[] =>
      selector ? noted(key, selector.css, selectAll(selector, tree)) : [];
    const forms = new PageForms(page, tree, () => contentsOf(tree, page, layer));
    if (forms.isPastEnd()) return { layer: layer.number, rows: [], links: [] };
    function linksIn(root: ParentNode, key: 'follow' | 'next', field: SelectedField | undefined): Link[] {
      if (!field) return [];
      const elements = field.elementsIn(root, page);
      const plain = field.kind === 'text' ? elements.filter((element) => !forms.press(element)) : elements;
      const named = field.kind === 'text' ? elements : [];
      const sent = key === 'next' ? forms.next(named) : forms.follow(named, layer.set);
      const buttons = sent.map(([element, submission]) => ({ element, href: '', submission }));
      return noted(key, field.css, [...linksOf(plain, field, page), ...buttons]);
    }

    const { urlOf, linkTo } = pageLinker(page, scope, resolver);
    const links = new Map<string, LinkRecord>();
    function urlsOf(found: Link[], target: number | undefined, rel: string): string[] {
      const names = new Set<string>();
      for (const { element, href: given, submission } of found) {
        const href = withoutFragment(given.trim());
        const { url, request } = submission ?? {
          url: href && urlOf(rel === 'next' ? href : wrapped(href, layer)),
        };
        if (!url || (submission && !urlOf(url.split('?', 1)[0]!))) continue;
        const name = url + requestKey({ request });
        names.add(name);
        links.getOrInsertComputed(`${target} ${name}`, () => ({
          ...linkTo(url, tidyAnchor(submission ? labelOf(element) : textOf(element)), rel),
          layer: target,
          ...(request && { request }),
        }));
      }
      return [...names];
    }

    const { number, childLayer } = layer;
    const follow = childLayer || isTrial ? layer.follow : undefined;
    const followed = (found: Link[]): string[] => urlsOf(found, childLayer, '');

    function rowOfItem(item: Element): LayerRow {
      const entries = layer.fields.map(({ name, css, isList, valuesIn }) => {
        const values = noted(name, css, valuesIn(item, page));
        return [name, isList ? values : values[0] === '' ? null : (values[0] ?? null)];
      });
      const urls = followed(linksIn(item, 'follow', follow));
      return { ...Object.fromEntries(entries), ...(urls.length > 0 && { urls }) } as LayerRow;
    }

    function rowsOfPage(): LayerRow[] {
      const { values, strays } = valuesOf(tree, page, {
        fields: fieldsOfElements(layer.fields, ({ name, selector }) => select(name, selector)),
        labelled: new Set(select('labelled')),
        names: layer.names && new Set(select('names')),
        links: Map.groupBy(linksIn(tree, 'follow', follow), ({ element }) => element),
      });
      return layerRows(
        values,
        strays,
        followed,
        layer.fields.flatMap(({ name, isList }) => (isList ? name : [])),
      );
    }

    const rows = layer.each ? select('each').map(rowOfItem) : rowsOfPage();
    const next = urlsOf(linksIn(tree, 'next', layer.next), number, 'next');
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

/** What a layer takes from a page, by which one page of a list is told from another. */
function contentsOf(tree: ParentNode, page: Page, { each, fields, labelled, follow }: Layer): unknown {
  return (each ? selectAll(each, tree) : [tree]).map((root) => [
    fields.map(({ valuesIn }) => valuesIn(root, page)),
    labelled && selectAll(labelled, root).map(textOf),
    follow?.elementsIn(root, page).map((element) => [element.attribute('href'), textOf(rowAround(element))]),
  ]);
}

/** `fields` are highest first. An element's text counts once, as the lowest field that selects it. */
function fieldsOfElements(fields: Field[], select: (field: Field) => Element[]): Matches['fields'] {
  const found: Matches['fields'] = new Map();
  const isOwnText = (field: Field, match: Element): boolean =>
    field.kind === 'text' && !field.isList && ownerOf(match) === match;
  for (const field of fields) {
    for (const match of select(field)) {
      const others = found
        .get(ownerOf(match))
        ?.filter((other) => !isOwnText(...other) || !isOwnText(field, match));
      found.set(ownerOf(match), [...(others ?? []), [field, match]]);
    }
  }
  return found;
}
