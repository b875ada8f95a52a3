/** Nests the values of a page, and gives a row for each lowest one. */
import { spend } from '../../../html/dom/budget.ts';
import type { Element } from '../../../html/dom/nodes.ts';
import type { Value } from './values.ts';
import type { LayerRow } from '../../taxa/types.ts';

interface Branch {
  value: Value;
  children: Branch[];
}

interface Row {
  values: Value[];
  links: Element[];
}

/** `urlsOf` is called in the order of the rows. */
export function layerRows(
  values: Value[],
  strays: Element[],
  urlsOf: (links: Element[]) => string[],
): LayerRow[] {
  const rows = nested(values).flatMap((branch) => rowsBelow(branch, []));
  // On a page about one taxon, every link is that taxon's.
  if (rows.length === 1) rows[0]!.links = [...strays, ...rows[0]!.links];
  else rows.unshift({ values: [], links: strays });
  return rows.flatMap(({ values, links }) => {
    // Each row repeats the values above it.
    for (const { text } of values) spend(text.length);
    const row: LayerRow = {};
    for (const { field, text, isRank } of values) row[field] = isRank ? text.replaceAll('\n', ' ') : text;
    for (const { field, label } of values) if (label) (row.labels ??= {})[field] = label;
    const urls = urlsOf(links);
    if (urls.length > 0) row.urls = urls;
    return values.length + urls.length > 0 ? [row] : [];
  });
}

/** A value belongs under the latest value of each higher field, and ends those of the lower ones. */
function nested(values: Value[]): Branch[] {
  const tops: Branch[] = [];
  const open: Branch[] = [];
  for (const value of values) {
    while (open.length > 0 && open.at(-1)!.value.level >= value.level) open.pop();
    const branch = { value, children: [] };
    (open.at(-1)?.children ?? tops).push(branch);
    open.push(branch);
  }
  return tops;
}

function rowsBelow({ value, children }: Branch, above: Value[]): Row[] {
  const own: Row = { values: [...above, value], links: value.links };
  const rows = children.flatMap((child) => rowsBelow(child, own.values));
  if (rows.length === 0) return [own];
  if (own.links.length === 0) return rows;
  // A title and its date are one row with one link. A genus and its only species are two taxa.
  const [only] = rows;
  if (rows.length > 1 || only!.values.slice(own.values.length).some(({ isRank }) => isRank))
    return [own, ...rows];
  return [{ values: only!.values, links: [...own.links, ...only!.links] }];
}
