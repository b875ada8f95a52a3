/** Splits a scientific name into its canonical form, authorship and year. */
import { tidy } from '../../text/tidy.ts';
import { endsCitation, hasYear, joinCitation, publicationIn } from './citation.ts';
import {
  bare,
  beginsRemark,
  capitalised,
  isAbbreviation,
  isAlsoEpithet,
  isAuthorWord,
  isEpithet,
  isHybridSign,
  isOpenNomenclature,
  isRankWord,
  isUninomial,
  latin,
  LIST_MARKS,
  nameWords,
} from './name-words.ts';
import { levelOf, rankOfEnding, rankOfWord, SPECIES, SUBGENUS } from './ranks.ts';
import { afterVernacular, isVernacularGroup, vernacularIn } from './vernacular.ts';

export interface Name {
  /** The text as it was given. */
  verbatim: string;
  /** Without authors, subgenus or rank words. Text that is no name stays whole. */
  canonical: string;
  /** The canonical name with its rank words, where it has any: `Poa annua var. crispa`. */
  ranked?: string;
  /** The authors of the last epithet with their year, as written. */
  citation?: string;
  subgenus?: string;
  /** The common name that stands before or after it. */
  vernacular?: string;
  /** The rank that a word in the text gives it. */
  statedRank?: string;
  isExtinct: boolean;
}

/** What the place of a name says about it. */
export interface NameContext {
  rank?: string;
  /** The canonical names above it, from which `B. aurota` and a bare epithet are completed. */
  genus?: string;
  species?: string;
}

/** A longer text is a paragraph. */
const MAX_NAME_LENGTH = 500;
/** A colon after a name's word, and not after a label such as `Familia:` or `Type species:`. */
const AFTER_NAME =
  /:(?<= \p{Lu}\p{Ll}+:|^\p{Lu}\p{Ll}+(?:idae|inae|aceae):|^\p{Lu}\p{Ll}*\.?(?<!Type) \p{Ll}+(?<!name):)(?= )/u;
/** Latin nouns end so, and few surnames do. */
const LATIN_NOUN = /^[A-Z][a-z]*(?:us|um|a|is|es|ops|[aeiy]x|odon)$/;
/** Old works and spreadsheets give epithets a capital: `Pinus Strobus`. */
const CAPITALISED_EPITHET = /^[A-Z](?:[a-z]{2,}(?:a|ae|i|is|ns|um|us)|[A-Z]{2,})$/;

export function parseName(verbatim: string, context: NameContext = {}): Name {
  const text = tidy(verbatim);
  const name: Name = { verbatim, canonical: text, isExtinct: /[†✝]/.test(verbatim) };
  if (text.length > MAX_NAME_LENGTH) return name;
  const both = afterVernacular(text, context);
  const whole = both?.scientific ?? text;
  const cut = whole.search(AFTER_NAME);
  const rest = new NameReader(nameWords(cut < 0 ? whole : whole.slice(0, cut)), context, name).read();
  let vernacular = both?.vernacular;
  if (rest) {
    if (rest.length > 0 || cut >= 0)
      vernacular ??= vernacularIn(rest.join(' ') + (cut < 0 ? '' : whole.slice(cut)));
  } else if (isOpenName(whole.replace(LIST_MARKS, ''))) {
    const [, open = whole, after] = /^(.*?) (\([^()]*\)|"[^"]*")$/.exec(whole) ?? [];
    vernacular ??= after && vernacularIn(after);
    name.canonical = (vernacular && !both ? open : whole).replace(LIST_MARKS, '');
  }
  if (vernacular) name.vernacular = vernacular;
  return name;
}

/** `Aus sp. 1`, `Aus cf. bus`. */
export const isOpenName = (text: string): boolean => isOpenNomenclature(text.split(' ', 2)[1]);

/** None for a uninomial, a hybrid formula, or text that is no name. */
export function epithetsOf({ canonical }: Name): string[] {
  return /^×?\p{Lu}\S*(?: ×?[a-z\d-]+)+$/u.test(canonical) ? canonical.split(' ').slice(1) : [];
}

/** The rank of a binomial or a trinomial. */
export function rankByForm(name: Name): string | undefined {
  const { length } = epithetsOf(name);
  if (length < 2) return length === 1 ? 'species' : undefined;
  if (levelOf(name.statedRank ?? '') > SPECIES) return name.statedRank;
  return length === 2 && !name.ranked ? 'subspecies' : undefined;
}

class NameReader {
  private at = 0;
  /** The genus or other uninomial, then the epithets. */
  private parts: string[] = [];
  private rankWords: string[] = [];
  private authors: string[] = [];
  /** Where the common name of `Aus bus, common name` begins. */
  private afterComma?: number;
  private readonly level: number;

  constructor(
    private readonly words: string[],
    private readonly context: NameContext,
    private readonly name: Name,
  ) {
    this.level = levelOf(context.rank ?? '');
  }

  private get mayHaveEpithets(): boolean {
    return this.level < 0 || this.level >= SPECIES;
  }

  /** Returns the words that follow the name and its authors; nothing if the text is no name. */
  read(): string[] | undefined {
    const { words, name } = this;
    this.readLabel();
    if (!this.readGenus()) return undefined;
    let otherParent = '';
    let publication: ReturnType<typeof publicationIn>;
    for (; this.at < words.length; this.at++) {
      const word = words[this.at]!;
      if (isOpenNomenclature(word) && (this.parts.length === 1 || isEpithet(words[this.at + 1])))
        return undefined;
      if (this.parts.length > 1 && (word === '×' || word === 'x') && this.at + 1 < words.length) {
        const context = { rank: 'species', genus: this.parts[0] };
        otherParent = ` × ${parseName(words.slice(this.at + 1).join(' '), context).canonical}`;
        break;
      }
      if (this.readRankedPart() || this.readEpithet()) continue;
      if (beginsRemark(word) || isOpenNomenclature(word) || this.isVernacular(word)) break;
      if (this.authors.length > 0 && endsCitation(this.authors.at(-1)!, words, this.at)) break;
      this.authors.push(word);
      publication = word.endsWith(',') ? publicationIn(words.slice(this.at + 1)) : undefined;
      if (publication) {
        this.authors.push(publication.year);
        break;
      }
    }
    // A species is never its genus alone: this is a common name, or a cultivar.
    if (this.level >= SPECIES && this.parts.length === 1 && this.authors.length > 0 && !name.statedRank)
      return undefined;
    name.canonical = this.parts.join(' ') + otherParent;
    if (otherParent) return [];
    if (this.rankWords.length > 0) {
      name.ranked = this.parts.flatMap((part, index) => [this.rankWords[index] ?? [], part].flat()).join(' ');
    }
    name.citation = joinCitation(this.authors);
    return publication?.rest ?? words.slice(this.afterComma ?? this.at);
  }

  /** Authors in parentheses come first, and only after the name of a genus or below. */
  private isVernacular(word: string): boolean {
    if (word[0] !== '(' || this.at + 1 < this.words.length) return false;
    const isPastAuthors =
      this.authors.length > 0 || (this.parts.length === 1 && !!rankOfEnding(this.parts[0]!));
    return isVernacularGroup(word) || (isPastAuthors && /^\([\p{L}' -]{5,}\)$/u.test(word));
  }

  /** `Family Pieridae`, `Familia: Pieridae`, `subgen. Aporia`. */
  private readLabel(): void {
    const [first = ''] = this.words;
    if (/^subg/i.test(first)) this.words[1] &&= this.words[1].replace(/^\((\p{L}+)\)$/u, '$1');
    const second = this.words[1];
    const rank = first.length > 2 && second ? rankOfWord(first.replace(/:$/, '')) : undefined;
    if (!rank || !(first.endsWith(':') || /^[\p{Lu}×]/u.test(second!))) return;
    this.name.statedRank = rank;
    this.at = 1;
  }

  private readGenus(): boolean {
    const { genus, species } = this.context;
    const sign = isHybridSign(this.words[this.at]) ? '×' : '';
    const word = this.words[this.at + sign.length] ?? '';
    if (/^\p{Lu}/u.test(word) && (isUninomial(word.replace(/,$/, '')) || isAbbreviation(word))) {
      this.parts = [isAbbreviation(word) ? expanded(word, genus) : sign + capitalised(bare(word))];
      this.at = word.endsWith(',') ? this.skipCommonName() : this.at + sign.length + 1;
      this.readSubgenus();
      return !this.words[this.at]?.match(/^\p{Ll}+:$/u);
    }
    const above = this.level > SPECIES ? species : this.level === SPECIES ? genus : undefined;
    if (!above || !(isEpithet(word) || isRankWord(word) || isAbbreviation(word))) return false;
    this.parts = above.split(' ').slice(0, isAbbreviation(word) && !isRankWord(word) ? 1 : 2);
    return true;
  }

  /** After a comma come authors, or words that are no part of the name. */
  private skipCommonName(): number {
    if (!isEpithet(this.words[this.at + 1])) return this.at + 1;
    this.afterComma = this.at + 1;
    return this.words.length;
  }

  /** One word in parentheses after a genus is its subgenus, or else its first author. */
  private readSubgenus(): void {
    const word = this.words[this.at];
    const inner = word?.[0] === '(' && /^\((?:subg(?:en)?\. )?(\p{L}+\.?|s\. ?str\.)\)$/u.exec(word)?.[1];
    if (!inner) return;
    const subgenus = capitalised(inner);
    const next = this.words[this.at + 1] ?? '';
    if (isEpithet(bare(next)) || isHybridSign(next) || /^[a-z]\.$/.test(next)) {
      if (isUninomial(inner)) this.name.subgenus = subgenus;
    } else if (
      isUninomial(inner) &&
      (this.level === SUBGENUS || (this.mayHaveEpithets && LATIN_NOUN.test(inner)))
    ) {
      this.parts = [subgenus];
    } else return;
    this.at++;
  }

  /** `var. alba`, `sect. Malus`. An `f.` that no epithet follows is an author's son. */
  private readRankedPart(): boolean {
    const { words, parts } = this;
    const word = words[this.at]!;
    if (!isRankWord(word)) return false;
    const hasSign = isHybridSign(words[this.at + 1]);
    const nextAt = this.at + (hasSign || words[this.at + 1] === 'sp.' ? 2 : 1);
    const next = words[nextAt];
    const rank = rankOfWord(word);
    if (parts.length > 1 && isEpithet(bare(next))) {
      this.rankWords[parts.length] = word;
      parts.push((hasSign ? '×' : '') + latin(bare(next)));
    } else if (parts.length === 1 && isUninomial(next) && levelOf(rank ?? '') < SPECIES) {
      // In `Serina ser Gredler, 1898` the year shows that Gredler is an author.
      if (!word.endsWith('.') && /^[\d&]|^(?:et|and)$/.test(words[nextAt + 1] ?? '')) return false;
      this.parts = [capitalised(next!)];
    } else return false;
    this.name.statedRank = rank;
    this.authors = [];
    this.at = nextAt;
    return true;
  }

  private readEpithet(): boolean {
    const { words, parts, authors } = this;
    const sign = parts.length === 1 && isHybridSign(words[this.at]) ? '×' : '';
    const word = words[this.at + sign.length] ?? '';
    const next = words[this.at + sign.length + 1];
    const isFirst = parts.length === 1 && authors.length === 0;
    const hasCapital =
      isFirst &&
      this.level >= SPECIES &&
      CAPITALISED_EPITHET.test(word) &&
      !/^(?:[\d&]|et$)/.test(next ?? '');
    if (!(hasCapital || /^[\p{Ll}\d]/u.test(word)) || authors.at(-1)?.endsWith(',')) return false;
    // A full stop may end a name, but after a short word it marks an abbreviation.
    const stem = word.endsWith('.') && (word.length < 6 || authors.length > 0) ? word : bare(word);
    if (isFirst && isAbbreviation(word) && (isEpithet(next) || isRankWord(next))) {
      parts.push(expanded(word, this.context.species?.split(' ')[1]));
    } else if (
      hasCapital ||
      isEpithet(stem) ||
      (isFirst && this.mayHaveEpithets && isAlsoEpithet(word) && !isAuthorWord(next))
    ) {
      // After a year, words that no author follows are a common name.
      if (hasYear(authors.at(-1)) && !/^[\p{Lu}(]/u.test(next ?? '')) return false;
      parts.push(sign + latin(stem));
    } else return false;
    this.authors = [];
    this.at = word.endsWith(',') ? this.skipCommonName() - 1 : this.at + sign.length;
    return true;
  }
}

/** The name that `B.` stands for, if it fits. */
function expanded(abbreviation: string, full: string | undefined): string {
  return full?.replace('×', '').startsWith(abbreviation.slice(0, -1)) ? full : abbreviation;
}
