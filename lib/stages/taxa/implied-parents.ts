/** On a page that several genera lead to, the name of each species tells its genus. The same goes for subspecies. */
import { isAbbreviation } from './name-words.ts';
import { parseName } from './name.ts';
import type { LayerPage } from './page-index.ts';
import { RANKS, SPECIES } from './ranks.ts';
import type { Taxon } from './taxon.ts';
import type { LayerRow } from './types.ts';

/** The pages with each row's parent written out, unless they name the parents themselves. */
export function withImpliedParents(pages: LayerPage[], parents: Taxon[], rank: string): LayerPage[] {
  const names = new Set(parents.filter((taxon) => taxon.rank === rank).map(({ name }) => name.canonical));
  if (names.size < 2 || pages.some(({ rows }) => rows.some((row) => rank in row))) return pages;
  const candidates = [...names].map((name) => name.split(' '));
  const lowerRanks = RANKS.slice(SPECIES);
  let latest: string[] | undefined;

  function withParent(row: LayerRow): LayerRow {
    const text = lowerRanks.map((lower) => row[lower]).find((value) => typeof value === 'string');
    if (text === undefined) return row;
    const words = parseName(text).canonical.split(' ');
    // `G. natator` and a bare epithet go on with the list that they stand in.
    if (!latest || !beginsWith(words, latest)) {
      latest = candidates.find((parent) => beginsWith(words, parent)) ?? latest;
    }
    return latest ? { [rank]: latest.join(' '), ...row } : row;
  }
  return pages.map((page) => ({ ...page, rows: page.rows.map(withParent) }));
}

function beginsWith(words: string[], parent: string[]): boolean {
  return parent.every((full, at) => {
    const word = words[at];
    return word === full || (isAbbreviation(word) && full.startsWith(word!.slice(0, -1)));
  });
}
