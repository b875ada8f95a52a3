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

export interface Only {
  isActive: boolean;
  byUrl(url: string): Reason | undefined;
  byTraits(traits: Traits): Reason | undefined;
  /** A text, in any of its forms, without its paragraphs in other languages. `lang` is that of the whole. */
  inLanguage<Forms extends { text?: unknown }>(forms: Forms, lang: () => unknown): Forms;
}

export function createOnly({ onlyContent = false, onlyUrl = [], onlyLang = [] }: OnlyOptions): Only {
  const languages = new Set(onlyLang.flatMap(languagesNamed));
  const isOtherLanguage = (lang: unknown): boolean => typeof lang === 'string' && !languages.has(lang);
  return {
    isActive: onlyContent || onlyUrl.length > 0 || languages.size > 0,
    // Unlike `test`, `search` keeps no place in a pattern that has the flag `g`.
    byUrl: (url) =>
      onlyUrl.length > 0 && onlyUrl.every((one) => url.search(one) < 0) ? 'only-url' : undefined,
    inLanguage(forms, lang) {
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
