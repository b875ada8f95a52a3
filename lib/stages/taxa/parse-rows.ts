/** Reads the names in the rows of one page and its `next` pages. */
import type { JsonRecord } from '../../records/types.ts';
import { parseName, rankByForm } from './name.ts';
import type { LayerPage } from './page-index.ts';
import { GENUS, levelOf, RANKS, SPECIES } from './ranks.ts';
import { UNRANKED, type RankedName, type Taxon } from './taxon.ts';
import { ROW_KEYS, type LayerRow } from './types.ts';

export interface ParsedRow {
  /** Highest first. */
  names: RankedName[];
  /** The values that are not names. */
  fields?: JsonRecord;
  source: LayerRow;
  url: string;
}

/** `anchor` is the taxon that led to the pages. */
export function parseRows(pages: LayerPage[], anchor: Taxon, hasRanks: boolean): ParsedRow[] {
  const lineage = anchor.lineage.map(({ name }) => name);
  let previous: RankedName[] = [];

  function nameOf(verbatim: string, level: number, above: RankedName[], url: string): RankedName {
    const canonicalAt = (sought: number): string | undefined =>
      (nameAt(above, sought) ?? nameAt(lineage, sought))?.canonical;
    const parent = level > SPECIES ? canonicalAt(SPECIES) : undefined;
    // `C. p. harcyniae` is short for the species before it.
    const species = parent ?? nameAt(previous, SPECIES)?.canonical ?? canonicalAt(SPECIES);
    const genus = parent?.split(' ', 1)[0] ?? canonicalAt(GENUS) ?? species?.split(' ', 1)[0];
    return { level, url, ...parseName(verbatim, { rank: RANKS[level], genus, species }) };
  }

  function parse(source: LayerRow, url: string): ParsedRow {
    const levels: number[] = [];
    let fields: JsonRecord | undefined;
    for (const field in source) {
      const value = source[field];
      if (ROW_KEYS.includes(field) || value === null || value === '') continue;
      if (hasRanks && levelOf(field) >= 0 && typeof value === 'string') levels.push(levelOf(field));
      else (fields ??= {})[field] = value;
    }
    const names: RankedName[] = [];
    // A `next` page may begin in the middle of a list, so a row stays under the names before it.
    let carried = previous;
    for (const level of levels.sort((a, b) => a - b)) {
      const verbatim = source[RANKS[level]!] as string;
      const last = names.at(-1)?.level ?? UNRANKED;
      for (const name of carried) {
        // A rank that a row skips on the same page has ended there.
        const holds = name.url !== url || level === levels[0];
        if (holds && name.level > last && name.level < level) names.push(name);
      }
      const repeated = carried.find((name) => name.level === level && name.verbatim === verbatim);
      if (!repeated) carried = [];
      const name = repeated ?? nameOf(verbatim, level, names, url);
      const isLowest = level === SPECIES && level === levels.at(-1);
      names.push(...(isLowest ? withOwnRank(name) : [name]));
    }
    if (names.length > 0) previous = names;
    return { names, fields, source, url };
  }

  return pages.flatMap(({ rows, url }) => rows.map((row) => parse(row, url)));
}

/** A trinomial in a list of species is a lower taxon of one. */
function withOwnRank(name: RankedName): RankedName[] {
  const level = levelOf(rankByForm(name) ?? '');
  if (level <= SPECIES) return [name];
  const canonical = name.canonical.split(' ', 2).join(' ');
  return [
    { level: SPECIES, verbatim: canonical, canonical, isExtinct: false, url: name.url },
    { ...name, level },
  ];
}

export function nameAt(names: RankedName[], level: number): RankedName | undefined {
  return names.find((name) => name.level === level);
}
