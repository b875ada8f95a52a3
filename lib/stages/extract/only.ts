/** The options that choose which pages are written. */
import { quote, UsageError } from '../../base/errors.ts';
import { paragraphsOf, withoutParagraphs } from '../../html/blocks/drop-lines.ts';
import { withFields } from '../../records/fields.ts';
import type { DocumentRecord } from '../../records/types.ts';
import { detectLanguage, languageOfParagraph, languageOfTag, UNDETERMINED } from '../../text/language.ts';

export interface OnlyOptions {
  /** Leave out the genres `listing` and `utility`. */
  onlyContent?: boolean;
  /** Leave out the pages whose URL, after redirects, matches none of these. */
  onlyUrl?: RegExp[];
  /** Leave out the pages and the paragraphs in other languages. */
  onlyLang?: string[];
}

export const ONLY_REASONS = ['only-url', 'only-content', 'only-lang'] as const;
type Reason = (typeof ONLY_REASONS)[number];

/** Each is asked for only if an option needs it. A page of unknown genre or language is written. */
interface Traits {
  genre: () => unknown;
  lang: () => unknown;
}

/** A page in another language is written for a part of so many characters, in paragraphs of at least so many. */
const [MIN_PART, MIN_PARAGRAPH] = [150, 60];

/** What is wanted of a text that is mostly in another language. */
interface Part {
  lang: string;
  isDropped: boolean[];
}

export interface Only {
  isActive: boolean;
  byUrl(url: string): Reason | undefined;
  byTraits(traits: Traits): Reason | undefined;
  /** Undefined unless the whole is in another language, and enough of it is plainly in one that is wanted. */
  partOf(text: () => unknown, lang: () => unknown): Part | undefined;
  /** A text, in any of its forms, without its paragraphs in other languages. `lang` is that of the whole. */
  inLanguage<Forms extends { text?: unknown }>(forms: Forms, lang: () => unknown, part?: Part): Forms;
}

/** What selectors pick cannot be cut to a language, so with `takesWhole` a page is taken or left as a whole. */
export function createOnly(
  { onlyContent = false, onlyUrl = [], onlyLang = [] }: OnlyOptions,
  takesWhole = false,
): Only {
  const languages = new Set(onlyLang.flatMap(languagesNamed));
  const isOtherLanguage = (lang: unknown): boolean => typeof lang === 'string' && !languages.has(lang);
  return {
    isActive: onlyContent || onlyUrl.length > 0 || languages.size > 0,
    // Unlike `test`, `search` keeps no place in a pattern that has the flag `g`.
    byUrl: (url) =>
      onlyUrl.length > 0 && onlyUrl.every((one) => url.search(one) < 0) ? 'only-url' : undefined,
    partOf(textOf, lang) {
      if (languages.size === 0 || takesWhole || !isOtherLanguage(lang())) return undefined;
      const [text, whole] = [textOf(), lang() as string];
      // A user's `lang` may be no code, and must not be written over.
      if (typeof text !== 'string' || !/^[a-z]{2,3}$/.test(whole)) return undefined;
      const lengths = new Map<string, number>();
      const isDropped = paragraphsOf(text).map((paragraph) => {
        const language = detectLanguage(paragraph, whole);
        if (isOtherLanguage(language)) return true;
        if (paragraph.length >= MIN_PARAGRAPH)
          lengths.set(language, (lengths.get(language) ?? 0) + paragraph.length);
        return false;
      });
      const [most] = [...lengths].sort((a, b) => b[1] - a[1]);
      return most && most[1] >= MIN_PART ? { lang: most[0], isDropped } : undefined;
    },
    inLanguage(forms, lang, part) {
      if (part) return withoutParagraphs(forms, part.isDropped);
      if (languages.size === 0 || typeof forms.text !== 'string') return forms;
      const whole = (lang() as string | undefined) ?? detectLanguage(forms.text);
      const isDropped = paragraphsOf(forms.text).map((part) =>
        isOtherLanguage(languageOfParagraph(part, whole)),
      );
      return isDropped.includes(true) && !isOtherLanguage(whole)
        ? withoutParagraphs(forms, isDropped)
        : forms;
    },
    byTraits({ genre, lang }) {
      if (onlyContent && ['listing', 'utility'].includes(genre() as string)) return 'only-content';
      return languages.size > 0 && isOtherLanguage(lang()) ? 'only-lang' : undefined;
    },
  };
}

export function leftOut(record: DocumentRecord, reason: Reason): DocumentRecord {
  return withFields(record, { skip: true, skip_reason: reason });
}

function languagesNamed(tag: string): string[] {
  const language = tag === UNDETERMINED ? tag : languageOfTag(tag, []);
  if (language === undefined)
    throw new UsageError(`--only-lang takes codes such as en or de, not ${quote(tag)}`);
  // Norwegian is `no` unless the page says which of its two forms it is in.
  return language === 'no'
    ? ['no', 'nb', 'nn']
    : language === 'nb'
      ? ['no', 'nb']
      : [language, tag.toLowerCase()];
}
