/** Tells whether a line is a scientific name, and which rank it gives itself. */
import { tidy } from '../../text/tidy.ts';
import { hasYear } from './citation.ts';
import { isAbbreviation, isRankWord, LIST_MARKS } from './name-words.ts';
import { epithetsOf, isOpenName, parseName, rankByForm, type Name, type NameContext } from './name.ts';
import { GENUS, levelOf, rankOfEnding, rankOfWord, SPECIES } from './ranks.ts';
import { isEnglish, looksLatin, vernacularIn } from './vernacular.ts';

export interface NameLine {
  text: string;
  /** Its runs of italics, in which pages set the names of genera and below. */
  italics?: string[];
  /** An item of a list or a cell, where a sentence may follow the name. */
  isItem?: boolean;
}

/** What the lines around it say. */
export interface Surroundings extends NameContext {
  /** The canonical names above it, by rank. */
  above: Map<string, string>;
  /** The rank of the name in whose list it stands. */
  parentRank?: string;
  nextText?: string;
  /** Whether other names of its list are in italics. */
  hasItalics: boolean;
}

export interface RankedText {
  rank: string;
  name: Name;
}

const SENTENCE =
  / (?:is|are|was|were|ha[sd]|have|the|of|to|from|with|by|which|that|this|its?|can|may|be|been|as|on|for|at|also|but|or|in(?= \p{Ll}|\D*$))\b|\.{4}|(?:\. ){3}/u;
const MAX_LINE_LENGTH = 500;

export const withoutMarks = (text: string): string => tidy(text).replace(LIST_MARKS, '');
export const isNumbered = (text: string): boolean => /^\d+[a-z]?[.)]/.test(text);

export function rankedText(line: NameLine, around: Surroundings): RankedText | undefined {
  if (line.text.length > MAX_LINE_LENGTH) return undefined;
  // Quotes mark a genus from which the species is likely to be moved.
  const verbatim = line.text.replace(/["“](\p{Lu}\p{Ll}+)["”](?= \p{Ll})/u, (quoted, genus: string) =>
    line.italics?.[0] === genus ? genus : quoted,
  );
  const text = withoutMarks(verbatim);
  if (/^(?:(?:\p{L}+:? )?incertae|nomen|nomina|sensu) /iu.test(text)) return undefined;
  const italics = (line.italics ?? [])
    .map(tidy)
    .filter((run) => /^[×\p{L}]/u.test(run) && !/^(?:et al|incertae|sensu|nom)/.test(run));
  const [first = '', second = ''] = text.split(' ', 2);
  const word = first.replace(/[:,]$/, '');
  const label =
    word.length > 3 && (/^[\p{Lu}×(]/u.test(second) || first.endsWith(':')) ? rankOfWord(word) : undefined;
  const beginsInItalics = !!italics[0] && unsigned(text).startsWith(unsigned(italics[0]));
  const isSentence = SENTENCE.test(text.replace(/\([^()]*\)/g, '').split(/: |[–—]| - |(?<=\d{4})\./, 1)[0]!);
  const hasEnding = !beginsInItalics && rankOfEnding(word) !== undefined;
  // An item may go on about its name, or have one such as `Bird of paradise` before it.
  if (isSentence && !(line.isItem && (label ?? (hasEnding || italics[0])))) return undefined;

  const context = { genus: around.genus, species: around.species };
  if (label) {
    const name = parseName(verbatim, { ...context, rank: label });
    return isNameAfterLabel(name, label, italics) ? { rank: label, name } : undefined;
  }
  if (/^\p{Ll}/u.test(text) && (beginsInItalics || !italics[0]))
    return lowerPart(verbatim, first, beginsInItalics, around);
  if (beginsInItalics && !line.isItem && goesOnAsSentence(text.slice(italics[0]!.length))) return undefined;

  // Old floras give some epithets a capital: `3. R. Flammula L.`
  const isInGenus =
    isNumbered(verbatim) && standsFor(first, around.genus) && /^\S+ \p{Lu}\p{Ll}+ /u.test(text);
  const asSpecies = isInGenus ? parseName(verbatim, { ...context, rank: 'species' }) : undefined;
  let name = asSpecies && epithetsOf(asSpecies).length > 0 ? asSpecies : parseName(verbatim, context);
  if (hasEnding && line.isItem && name.canonical !== word) name = named(word, undefined, name, context);
  const isHigher = !!rankOfEnding(name.canonical) && !italics.includes(name.canonical);
  if (italics[0] && !isHigher && !name.statedRank) name = inItalics(name, text, italics, context) ?? name;
  const [generic = ''] = unsigned(name.canonical).split(' ');
  if (!/^\p{Lu}\p{Ll}*\.?$/u.test(generic) || (generic.length > 3 && rankOfWord(generic))) return undefined;
  const isItalic =
    !isHigher && italics.some((run) => generic.startsWith(/\p{Lu}\p{Ll}*/u.exec(run)?.[0] ?? ' '));
  if (isSentence && !isItalic && !isHigher) return undefined;
  if (name.canonical.includes(' ')) return speciesOrBelow(name, isItalic, isNumbered(verbatim), around);
  const rank = name.statedRank ?? rankOfUninomial(name, isItalic, around);
  // `Pocock, 1897` is an author, and `Buthidae, Scorpionidae` a part of a sentence.
  const isInSeries = first.endsWith(',') && !isItalic && !name.vernacular && !(hasEnding && line.isItem);
  return rank && !isInSeries ? { rank, name } : undefined;
}

const unsigned = (text: string): string => text.replace(/^× ?/, '');

/** Whether a word is this genus, or its initial. */
export const standsFor = (word: string, genus: string | undefined): boolean =>
  word === genus || (isAbbreviation(word) && !!genus?.startsWith(word.slice(0, -1)));

/** A sentence about a genus begins with its name too. */
function goesOnAsSentence(rest: string): boolean {
  return /^ (?!sp\.|x |d[aeu'] ?|v[ao]n )\p{Ll}/u.test(rest) && !/^ \p{Ll}+\./u.test(rest);
}

/** `Order Now` and `Family Tree` are none. */
function isNameAfterLabel({ canonical, citation }: Name, rank: string, italics: string[]): boolean {
  if (levelOf(rank) >= SPECIES)
    return /^×?\p{Lu}\S* ×?\p{Ll}/u.test(canonical) && !rankOfWord(canonical.split(/:? /)[0]!);
  if (!/^×?\p{Lu}\p{Ll}+$/u.test(canonical) || /^(?:Name|Incertae|Unknown)$/.test(canonical)) return false;
  const isEveryday = /^(?:order|class|family|section|series|domain|phylum)$/.test(rank);
  return (
    !isEveryday || hasYear(citation) || italics.length > 0 || /(?:[aio]|ae|es|[iu]s|um)$/.test(canonical)
  );
}

/** `var. alba`, or an epithet alone under its genus. */
function lowerPart(
  text: string,
  first: string,
  isItalic: boolean,
  around: Surroundings,
): RankedText | undefined {
  const rank = isRankWord(first)
    ? rankOfWord(first)
    : around.parentRank === 'species'
      ? 'subspecies'
      : 'species';
  if (!rank || levelOf(rank) < SPECIES || !around.above.has('genus')) return undefined;
  const name = parseName(text, { ...around, rank });
  const isSure =
    isItalic || (isRankWord(first) && first.endsWith('.')) || (hasYear(name.citation) && looksLatin(first));
  return isSure && epithetsOf(name).length === (rank === 'species' ? 1 : 2) ? { rank, name } : undefined;
}

/** The name that the italics mark, where the spelling alone gave another. Its common name goes in quotes after it. */
function inItalics(read: Name, text: string, italics: string[], context: NameContext): Name | undefined {
  const run = italics[0]!;
  const at = text.indexOf(run);
  if (at < 0) return undefined;
  const before = text.slice(0, at).replace(/[-–—:,( ]+$/, '');
  const after = text.slice(at + run.length);
  const marked = parseName(run, context).canonical;
  const isAllItalic = italics.join(' ').includes(epithetsOf(read).at(-1)?.replace('×', '') ?? '');
  if (isOpenName(marked) && at === 0) return named(run, /\(([^()]*)\)$/.exec(after)?.[1], read, context);
  if (
    read.canonical.replace('×', '').startsWith(marked.replace('×', '')) &&
    (isAllItalic || isOpenName(read.canonical))
  )
    return undefined;
  if (at === 0) return named(run, vernacularIn(after), read, context);
  if (vernacularIn(before) !== before) return undefined;
  const isEnclosed = text[at - 1] === '(';
  const {
    canonical,
    ranked,
    citation = '',
  } = parseName(run + (isEnclosed ? after.replace(/\)(?=[^()]*$)/, '') : after), context);
  return named(`${ranked ?? canonical} ${citation}`.trim(), before, read, context);
}

function named(
  scientific: string,
  vernacular: string | undefined,
  { isExtinct }: Name,
  context: NameContext,
): Name {
  return parseName(`${isExtinct ? '†' : ''}${scientific}${vernacular ? ` "${vernacular}"` : ''}`, context);
}

function speciesOrBelow(
  name: Name,
  isItalic: boolean,
  hasNumber: boolean,
  around: Surroundings,
): RankedText | undefined {
  const [generic = '', ...words] = name.canonical.split(' ');
  const isKnown = isItalic || generic === around.genus;
  if (isOpenName(name.canonical) || words.includes('×'))
    return isKnown || looksLatin(generic) ? { rank: 'species', name } : undefined;
  const [epithet, ...lower] = epithetsOf(name);
  if (!epithet || /(?:idae|aceae|inae)$/.test(generic)) return undefined;
  const isCited = hasYear(name.citation) || /\p{Lu}\p{Ll}*\./u.test(name.citation ?? '');
  const isAlone =
    !around.hasItalics &&
    looksLatin(epithet) &&
    withoutMarks(name.verbatim) === `${generic} ${epithet}` &&
    !isEnglish(generic);
  const signs = [looksLatin(generic), looksLatin(epithet), isCited, isCited, hasNumber, isAlone].filter(
    Boolean,
  ).length;
  if (!isKnown && signs < (around.hasItalics ? 3 : 2) + Number(isCited)) return undefined;
  if (!isItalic && !name.ranked && !name.citation && !lower.every(looksLatin)) {
    return { rank: 'species', name: named(`${generic} ${epithet}`, lower.join(' '), name, around) };
  }
  return { rank: rankByForm(name) ?? 'form', name };
}

function rankOfUninomial(
  { canonical, citation, verbatim }: Name,
  isItalic: boolean,
  around: Surroundings,
): string | undefined {
  const { above, parentRank, hasItalics, nextText = '' } = around;
  const ending = rankOfEnding(canonical);
  if (isItalic && !/(?:ae|ini|ales|iformes)$/.test(ending ? canonical : '')) return 'genus';
  const [nextFirst = '', nextSecond = ''] = withoutMarks(nextText)
    .replace(/ \(\p{L}+\)/u, '')
    .split(' ', 2);
  if (nextFirst === canonical && /^\p{Ll}/u.test(nextSecond) && looksLatin(nextSecond)) return 'genus';
  const isBotanical = /aceae$/.test(above.get('family') ?? '') || /eae$/.test(above.get('tribe') ?? '');
  if (ending) return isBotanical && canonical.endsWith('inae') ? 'subtribe' : ending;
  const stem = above.get('tribe')?.slice(0, -1);
  if (canonical.endsWith('ina') && stem && (hasItalics || canonical.startsWith(stem))) return 'subtribe';
  if (hasItalics) return undefined;
  const isInFamily = above.keys().some((rank) => levelOf(rank) >= levelOf('family'));
  const isInList = parentRank !== undefined && levelOf(parentRank) < GENUS && !citation;
  // A flora gives no years. It numbers a genus or sets it in capitals, and its species have only the initial.
  const isSetOff = isNumbered(verbatim) || verbatim.includes(canonical.toUpperCase());
  const hasAuthor = /^[^\d]*\p{Lu}\p{Ll}*\.[^\d]*$/u.test(citation ?? '');
  const leadsSpecies =
    standsFor(nextFirst, canonical) && /^\p{Ll}/u.test(nextSecond) && looksLatin(nextSecond);
  if (leadsSpecies && (citation ? isInFamily || isSetOff : isSetOff) && (hasAuthor || looksLatin(canonical)))
    return 'genus';
  if (isInFamily && isSetOff && hasAuthor && looksLatin(canonical)) return 'genus';
  return isInFamily && looksLatin(canonical) && (hasYear(citation) || isInList) ? 'genus' : undefined;
}
