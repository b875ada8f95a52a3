/** The names in a taxon's field `synonym`. */
import { epithetsOf, parseName, type Name } from './name.ts';
import { SPECIES } from './ranks.ts';
import type { Taxon } from './taxon.ts';

export const isSynonymField = (field: string): boolean => /^synonyms?$/i.test(field);

/** What may stand before a synonym. */
export const SYNONYM_MARK = /^(?:[=≡] ?|syn(?:onyms?|onymy|s)?(?:[.:]+ ?| (?=\p{Lu})))/iu;
/** A comma parts two names, unless authors or a year follow it. */
const BETWEEN_NAMES = /[;\n|=≡]|,(?= \p{Lu}(?:\p{Ll}+|\.) (?!(?:and|von|van|de[lnr])\b)\p{Ll}{3})/u;

export function synonymsOf({ fields, name, level }: Taxon): Name[] {
  if (!fields) return [];
  const [genus, epithet] = name.canonical.split(' ');
  const context = level >= SPECIES ? { rank: 'species', genus, species: `${genus} ${epithet}` } : {};
  const texts = [...fields].flatMap(([field, values]) => (isSynonymField(field) ? [...values].flat() : []));
  const synonyms = texts
    .flatMap((text) => (typeof text === 'string' ? text.split(BETWEEN_NAMES) : []))
    .map((text) =>
      text
        .trim()
        .replace(/^[([](.*)[)\]]$/, '$1')
        .replace(SYNONYM_MARK, ''),
    )
    .filter((text) => !/^(?:none|n\/?a|unknown)$/i.test(text))
    .map((text) => parseName(text, context))
    .filter(({ canonical }) => /^×?\p{Lu}[\p{L}.]/u.test(canonical) && canonical !== name.canonical)
    .filter((found) => level < SPECIES || epithetsOf(found).length > 0);
  return [...new Map(synonyms.map((found) => [`${found.canonical} ${found.citation}`, found])).values()];
}
