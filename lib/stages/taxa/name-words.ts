/** The words of a scientific name: how its text is split, and what each word can be. */
import { rankOfWord } from './ranks.ts';

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

/** Lower-case words in an author citation. */
const AUTHOR_WORDS = setOf(`ab af al and anon apud auct bis da dal dalla das de degli dei del dela della delle
  dem den der des di do dos du el emend et ex fil filius hort im in in't jun la las le les lo los ms op ten ter van
  vanden vander ver vom von zu zum zur`);

/** Those of them that have also been published as the epithet of a species. */
const ALSO_EPITHETS = setOf('ab bis da dela den des do dos du la van zu');

/** Words that begin a remark on a name. */
const REMARK_WORDS =
  setOf(`agg comb complex fide for from group incertae ined is nec nom nomen non nov of or sec
  sensu species stat syn teste the vide was with`);

/** Marks of a specimen or population that has not been given a name. */
const OPEN_NOMENCLATURE = /^(?:spp?\.?|spec\.|cf\.?|aff\.?|nr\.|indet\.?)$/;

/** Rank words that have no column of their own. */
const OTHER_INFRASPECIFIC = setOf(`ab aberration agamosp agamossp agamovar biovar convar f.sp lusus mod morph
  morpha mut nat natio nothof pathovar prol proles pv race serovar st subf subfo subforma`);
const OTHER_INFRAGENERIC = setOf('div unr unranked');

const EPITHET = /^(?:\d{1,2}-?(?=\p{Ll}{3})|\p{Ll}['-]?)\p{Ll}+(?:-\p{Ll}+)*$|^\p{Ll}{2,}'\p{Ll}+$/u;
/** `(12)` or `(1800 species)` after a higher taxon, but no year. */
const COUNT = /^\((?:\d{1,3}|\d[\d,.]* \p{Ll}[^)]*)\)/u;
const UNINOMIAL = /^\p{Lu}\p{L}+(?:-\p{L}+)*$/u;

/** As the codes of nomenclature spell them. Other letters lose their marks. */
const SPELLINGS: Record<string, string> = {
  ä: 'ae',
  æ: 'ae',
  å: 'ao',
  ö: 'oe',
  ø: 'oe',
  œ: 'oe',
  ü: 'ue',
  ß: 'ss',
  ſ: 's',
  ł: 'l',
  "'": '',
};

/** A list's own number or bullet, and the word that marks a bacterium as not yet cultured. */
export const LIST_MARKS = /^(?:\d+(?:\.\d+)*[a-z]?[.)] ?|[•·*?–—-] ?|Candidatus )+/;
/**
 * What parts two words as a space does: the Greek letter by which old floras number a variety, a mark on an epithet,
 * and the capital of an author whose element follows that of the name without a space.
 */
const GAPS = /([ .])[α-ω][ .]+(?=\p{Ll})|(?:[*?]+(?= |$)|(?=[A-Z]))(?<= [a-z]{4,}[*?]*)/gu;

/** A group in parentheses is one word, and so are a hybrid sign and the `var.` of `var.alba`. */
export function nameWords(text: string): string[] {
  const plain = text.replace(LIST_MARKS, '').replace(GAPS, '$1 ');
  return (
    plain.match(
      /\((?:[^()]|\([^()]*\))*\)[,.;]?|×|\p{L}+\.(?=(?:\p{Ll}\.)?\p{Ll}{4,}(?: |$))|[^ (×]+|\(/gu,
    ) ?? []
  );
}

export const isHybridSign = (word = ''): boolean => word === '×' || word === 'x' || word === 'X';
export const isUninomial = (word = ''): boolean => UNINOMIAL.test(word);
export const isAbbreviation = (word = ''): boolean => /^\p{L}\p{Ll}{0,3}\.$/u.test(word);
export const isAuthorWord = (word = ''): boolean => AUTHOR_WORDS.has(word);
export const isAlsoEpithet = (word = ''): boolean => ALSO_EPITHETS.has(word);
export const isOpenNomenclature = (word = ''): boolean => OPEN_NOMENCLATURE.test(word);
export const bare = (word = ''): string => (',.;'.includes(word.at(-1)!) ? word.slice(0, -1) : word);

export function isEpithet(word = ''): boolean {
  return EPITHET.test(word) && !AUTHOR_WORDS.has(word) && !REMARK_WORDS.has(word);
}

/** Whether the name and its authors end before this word. */
export function beginsRemark(word: string): boolean {
  if (word[0] !== '(')
    return REMARK_WORDS.has(bare(word)) || /^(?:[-–—=:"“]|s\. ?(?:l|s|str|lat)\.)/.test(word);
  if (COUNT.test(word)) return true;
  // A common name, or the parents of a hybrid.
  return !/\d{3}/.test(word) && word.split(/[ ()]/).some((inner) => inner === '×' || isEpithet(inner));
}

/** Whether a word inside a name, such as `var.` or `sect.`, gives the rank of the next. */
export function isRankWord(word = ''): boolean {
  if (!/^[a-z]/.test(word)) return false;
  return (
    rankOfWord(word) !== undefined ||
    OTHER_INFRASPECIFIC.has(bare(word)) ||
    OTHER_INFRAGENERIC.has(bare(word))
  );
}

/** In lower case and plain Latin letters. */
export function latin(word: string): string {
  const lower = word.toLowerCase();
  if (/^[a-z-]*$/.test(lower)) return lower;
  return lower
    .replace(/[^a-z]/g, (letter) => SPELLINGS[letter] ?? letter)
    .normalize('NFD')
    .replace(/\p{M}/gu, '');
}

export function capitalised(word: string): string {
  const plain = latin(word);
  return plain.charAt(0).toUpperCase() + plain.slice(1);
}
