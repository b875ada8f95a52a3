/** Flags the taxa that cannot be right, whatever the site says. */
import { quote } from '../../base/errors.ts';
import { GENUS, rankOfWord, SPECIES, SUBGENUS } from './ranks.ts';
import type { Taxon } from './taxon.ts';

/** What a table's header or a box's label says, where a selector has caught that in place of a name. */
const LABEL =
  /^\(?(?:clade|cladus|unranked|taxon|taxa|synonyms?|(?:scientific |latin |common )?name|see text)\)?$/i;

export function flagImpossible(root: Taxon): void {
  for (const taxon of root.walk()) {
    const problem = taxon.rank && problemOf(taxon);
    if (problem) taxon.flag(`${taxon.rank} ${quote(taxon.name.canonical)} ${problem}`);
  }
}

function problemOf({ level, name: { canonical, subgenus }, parent }: Taxon): string | undefined {
  const word = canonical.replace(/:$/, '');
  if ((word.length > 3 && rankOfWord(word)) || LABEL.test(word)) return 'is a label, not a name';
  if (level >= GENUS && /^[A-Z][a-z]+(?:idae|aceae|inae|oideae)$/.test(canonical))
    return 'has the ending of a higher rank';
  if (level < SPECIES || !/^×?\p{Lu}\p{Ll}*\.? ×?\p{Ll}/u.test(canonical)) return undefined;
  for (let above = parent; above && above.level >= GENUS; above = above.parent) {
    if (above.level === SUBGENUS && subgenus && subgenus !== above.name.canonical)
      return `names the subgenus ${quote(subgenus)}`;
    if (above.level !== GENUS && above.level !== SPECIES) continue;
    const expected = above.name.canonical;
    const isInside = canonical.replaceAll('×', '').startsWith(`${expected.replaceAll('×', '')} `);
    return isInside ? undefined : `is outside its ${above.rank} ${quote(expected)}`;
  }
  return /^\p{L}+\. /u.test(canonical) ? 'has no genus to complete its name' : undefined;
}
