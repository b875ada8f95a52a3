/** Nests the values of a page, and gives a row for each lowest one. */
import { spend } from '../../../html/dom/budget.ts';
import { reachAmong } from './items.ts';
import type { Link } from './links.ts';
import type { Value } from './values.ts';
import type { LayerRow } from '../../taxa/types.ts';

interface Branch {
  value: Value;
  children: Branch[];
}

interface Row {
  values: Value[];
  links: Link[];
}

/** `urlsOf` is called in the order of the rows. */
export function layerRows(
  values: Value[],
  strays: Link[],
  urlsOf: (links: Link[]) => string[],
  listNames: string[] = [],
): LayerRow[] {
  const rows = nested(values).flatMap((branch) => rowsBelow(branch, []));
  // On a page about one taxon, every link is that taxon's.
  if (rows.length === 1) rows[0]!.links = [...strays, ...rows[0]!.links];
  else rows.unshift({ values: [], links: strays });
  return rows.flatMap(({ values, links }) => {
    // Each row repeats the values above it.
    for (const { text } of values) spend(text.length);
    const row: LayerRow = {};
    for (const { field, text, data, isRank } of values)
      row[field] = isRank ? text.replaceAll('\n', ' ') : (data ?? text);
    const listed = values.flatMap(({ listed }) => listed ?? []).sort((a, b) => a.index - b.index);
    for (const { text } of listed) spend(text.length);
    for (const name of values.length > 0 ? listNames : []) {
      row[name] = listed.filter(({ field }) => field === name).map(({ text, data }) => data ?? text);
    }
    const synonyms = values.findLast(({ isRank }) => isRank)?.synonyms;
    if (synonyms) row.synonym ??= synonyms.join('; ');
    for (const { field, label } of values) if (label) (row.labels ??= {})[field] = label;
    const urls = urlsOf(links);
    if (urls.length > 0) row.urls = urls;
    return values.length + urls.length > 0 ? [row] : [];
  });
}

/** A value belongs under the latest value of each higher field, and ends those of the lower ones. A value that is no
 * rank also ends with its row, item or card. */
function nested(values: Value[]): Branch[] {
  const tops: Branch[] = [];
  const open: Branch[] = [];
  const reaches = reachAmong(values);
  const originals = new Map<Value, Value>();
  function add(value: Value): void {
    const branch = { value, children: [] };
    (open.at(-1)?.children ?? tops).push(branch);
    open.push(branch);
  }
  for (const value of values) {
    while (open.length > 0 && open.at(-1)!.value.level >= Math.min(value.level, value.endedLevel ?? Infinity))
      open.pop();
    const holds = ({ value: higher }: Branch): boolean =>
      higher.isRank || reaches(originals.get(higher) ?? higher, value);
    const ended = open.findIndex((branch) => !holds(branch));
    // Those below the one that has ended begin again without it.
    for (const { value: kept } of ended < 0 ? [] : open.splice(ended).filter(holds)) {
      const copy = { ...kept, links: [] };
      originals.set(copy, originals.get(kept) ?? kept);
      add(copy);
    }
    add(value);
  }
  return tops;
}

function rowsBelow({ value, children }: Branch, above: Value[]): Row[] {
  const own: Row = { values: [...above, value], links: value.links };
  const rows = children.flatMap((child) => rowsBelow(child, own.values));
  if (rows.length === 0) return [own];
  if (own.links.length === 0 && !value.synonyms) return rows;
  // A title and its date are one row with one link. A genus and its only species are two taxa.
  const [only] = rows;
  if (rows.length > 1 || only!.values.slice(own.values.length).some(({ isRank }) => isRank))
    return [own, ...rows];
  return [{ values: only!.values, links: [...own.links, ...only!.links] }];
}
