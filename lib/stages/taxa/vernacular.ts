/** Tells a scientific name from the vernacular one beside it, by their spelling alone. */
import { GENUS, levelOf, rankOfEnding, rankOfWord, SPECIES } from './ranks.ts';

const LATIN_ENDING = /(?:[aeio]|[aeiouy]s|[nrp]s|um|[aeiynl]x|[aeou]r|[eo]n)$/;
const LATIN_SINGULAR = /(?:us|um|a|is|o|on|ops|x)$/;
/** Spellings that Latin has only in the names of people and places, which show by their endings. */
const UNLATIN =
  /[st]ions?$|^(?:status|data|areas?|notes|names|other|photos?|media|index|series|types)$|w|sh|ck|ee|oo[^cdp]|gh|ou[^s]|tch|'|(?:ake|ate|ace|age|ame|ere|ime|nce|ore|ine|ose|ite|ive|ure|dge|[bdgpt]le)s?$/i;
const HONORIFIC = /(?:i|ae|ensis|ense|orum|an(?:a|us|um))$/;
const ENGLISH_WORD = new RegExp(
  String.raw`\b(?:common|giant|great(?:er)?|lesser|little|small|large|dwarf|true|false|(?:north|south|east|west)ern|` +
    String.raw`red|blue|yellow|golden|spotted|striped|banded|river|water|tree)\b|` +
    String.raw`(?:fish|fishes|fl(?:y|ies)|(?:bird|moth|shark|beetle|snake|frog|worm|wort|weed|berry)s?|grass)\b|'s `,
  'i',
);

export const isEnglish = (text: string): boolean =>
  ENGLISH_WORD.test(text) || /(?:tion|ing|ed|al|an|ic|y)$/.test(text);

export function looksLatin(word: string): boolean {
  if (ENGLISH_WORD.test(word)) return false;
  return HONORIFIC.test(word) || (LATIN_ENDING.test(word) && !UNLATIN.test(word));
}

const BINOMIAL = /^(\p{Lu}\p{Ll}*\.?) (?:\(\p{Lu}\p{Ll}+\) )?(?:[x×] ?)?(\p{Ll}[\p{Ll}-]*)/u;
const SURELY = 3;

/** From 0 to `SURELY` for what the spelling shows, and more for a name in the genus that is expected. */
function likenessToName(text: string, genus?: string): number {
  const [first = '', second] = text.split(' ', 2);
  if (first === genus || (second && rankOfWord(first) && /^\p{Lu}/u.test(second))) return SURELY + 1;
  if (rankOfEnding(first)) return SURELY;
  const [, generic, epithet] = BINOMIAL.exec(text) ?? [];
  if (!generic) return Number(LATIN_SINGULAR.test(first) && looksLatin(first));
  return 1 + Number(generic.endsWith('.') || looksLatin(generic)) + Number(looksLatin(epithet!));
}

const TWO_NAMES =
  /^(\p{Lu}[\p{L}' /-]{1,60}?)(?: \((\p{Lu}(?:[^()]|\([^()]*\))*)\)(.*)|(?:[:,]| [–—-]) (\p{Lu}.*))$/u;

/** Both names, if the vernacular one comes first: `Metalmarks (Riodinidae)`, `Monarch, Danaus plexippus`. */
export function afterVernacular(
  text: string,
  { rank, genus }: { rank?: string; genus?: string },
): { scientific: string; vernacular: string } | undefined {
  // Most names have none of these, or only the comma before a year.
  if (!/[(:–—,-] ?\p{Lu}/u.test(text)) return undefined;
  const [, first, enclosed, tail = '', second = enclosed] = TWO_NAMES.exec(text) ?? [];
  if (!first || !second || rankOfWord(first) || /^ \p{Ll}/u.test(tail) || / [x×] .* /.test(second))
    return undefined;
  const level = levelOf(rank ?? '');
  const [own, other] = [likenessToName(first, genus), likenessToName(second, genus)];
  let isSecond: boolean;
  if (BINOMIAL.test(second)) {
    isSecond =
      (level < 0 || level >= SPECIES) && other > own && (other >= SURELY || (own === 0 && other > 1));
  } else if (other >= SURELY)
    isSecond = level < GENUS && own < (level < 0 && !first.includes(' ') ? 1 : SURELY);
  else
    isSecond =
      level < SPECIES && own <= other && other > 0 && /[^aeiouyp]s$/.test(first) && !/\d/.test(second);
  return isSecond ? { scientific: second + tail, vernacular: first } : undefined;
}

/** Whether capitalised words in parentheses are a vernacular name, and not authors without a year. */
export const isVernacularGroup = (word: string): boolean =>
  /^\([\p{L}' -]+\)$/u.test(word) && ENGLISH_WORD.test(word);

/** What else lists say after a name. */
const REMARK = new RegExp(
  String.raw`[\d=×[]|\p{L}\. |\.\)|\b(?:synonyms?|types?|figs?|plate|nov|nom(?:en|ina)|sensu|non|nec|fide|auct|not|see|near|` +
    String.raw`includ\w+|formerly|extinct|fossil|recent|endemic|introduced|disputed|monotypic|species|genus|genera|group|` +
    String.raw`complex|agg|incertae|is|are|was|has|in|on|at|as|with|for|from|to|by|\w+cene|cretaceous|jurassic|triassic|permian)\b`,
  'iu',
);

let countries: Set<string | undefined> | undefined;

/** Lists give a range in the same place as a common name. */
function isPlace(text: string): boolean {
  if (!/^(?:(?:north|south|east|west|central|tropical)\w* )?\p{Lu}[^ ]*(?: \p{Lu}[^ ]*)*$/u.test(text))
    return false;
  if (!countries) {
    const names = new Intl.DisplayNames('en', { type: 'region' });
    const letters = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];
    countries = new Set(letters.flatMap((first) => letters.map((second) => names.of(first + second))));
  }
  const isRegion =
    /\b(?:Africa|Americas?|Asia|Europe|Oceania|Atlantic|Pacific|Ocean|Islands|USA|Worldwide|Cosmopolitan)$/.test(
      text,
    );
  return isRegion || countries.has(text.replace(/^\p{Ll}+ /u, ''));
}

/** The vernacular name in what follows a scientific one and its authors. */
export function vernacularIn(rest: string): string | undefined {
  const text = rest.replace(/^(?:\[[^\]]*\]|[-–—:,.; ])+/, '');
  const found = /^\(([^()]*)\)|^["“]([^"”]*)["”]$|^([^()]*)/.exec(text)!;
  const name = (found[1] ?? found[2] ?? found[3]!).split(/ [-–—] |;/, 1)[0]!.replace(/[ ,.]+$/, '');
  if (found[2]) return name;
  const isName = /^["“']?\p{L}{2}/u.test(name) && name.split(' ').length <= 10 && !REMARK.test(name);
  return isName && !name.split(/, | and /).some(isPlace) && !name.split(/[ ,:]+/).some(rankOfEnding)
    ? name
    : undefined;
}
