/** The authors and year that follow a scientific name. */
import { isEpithet, isRankWord } from './name-words.ts';

const YEAR = /(?:, ?| )?([([])?\b(1[5-9]\d[\d?]|20\d[\d?])(?!\d)[a-z?]?/;

export const hasYear = (text = ''): boolean => YEAR.test(text);

/** The words of a citation as one text, without a page number or closing punctuation. */
export function joinCitation(words: string[]): string | undefined {
  return words.join(' ').replace(/^[ ,]+|(?<=\d[a-z]?) ?:.*|(?<=[\d)])\.$|[,;]$/g, '') || undefined;
}

const PUBLICATION =
  /^\p{Lu}[\p{L}.' -]*(?:,? ed\. ?\d+,?)?,? \d{1,3}(?!\d)[^;=]{0,40}?[ (](1[7-9]\d\d|20\d\d)\)?\.?(?= |$)/u;

/** The year of a place of publication such as `Sp. Pl. 1: 554 (1753).` at the start, and the words after it. */
export function publicationIn(words: string[]): { year: string; rest: string[] } | undefined {
  const text = words.join(' ');
  const [place, year] = PUBLICATION.exec(text) ?? [];
  return year ? { year, rest: text.slice(place!.length).split(' ').filter(Boolean) } : undefined;
}

/** The year is that of the first description: `(L.) Sw. 1788` has none, since 1788 dates the combination. */
export function splitCitation(citation = ''): { authorship?: string; year?: string } {
  const found = YEAR.exec(citation);
  const before = citation.slice(0, found?.index);
  if (!found || /^\([^)]*\).*\p{L}/u.test(before)) return { authorship: citation || undefined };
  const after = citation.slice(found.index + found[0].length + (found[1] ? 1 : 0));
  return { authorship: (before + after).trim() || undefined, year: found[2] };
}

/** One page may write `Bergh 1891` in its box and `R. Bergh, 1891` in its list. */
export function areSameAuthors(one: string, other: string): boolean {
  if (one === other) return true;
  const [first, second] = [splitCitation(one), splitCitation(other)];
  if (first.year && second.year && first.year !== second.year) return false;
  const surnames = ({ authorship = '' }): Set<string> => new Set(authorship.match(/\p{Lu}\p{L}+/gu));
  return !surnames(first).isDisjointFrom(surnames(second));
}

/** Whether a citation whose latest word is `last` ends before `words[at]`, as at a common name. */
export function endsCitation(last: string, words: string[], at: number): boolean {
  const word = words[at]!;
  const isClosed = last[0] === '(' ? word[0] === '(' || hasYear(last) : /\d{4}[a-z.,;:]?$/.test(last);
  if (!isClosed) return isEpithet(word);
  const rest = words.slice(at);
  // A later author may have moved the species, emended it, or named a variety of it.
  const hasLaterAuthor =
    last[0] === '(' && rest.some((later) => hasYear(later) || /^\p{Lu}.*\./u.test(later));
  return !hasLaterAuthor && !/^(?:emend|ex|in)\b/.test(word) && !rest.some(isRankWord);
}
