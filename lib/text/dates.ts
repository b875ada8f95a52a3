/** Dates in a text, in the forms and languages of the world. */
import { monthNamed } from './months.ts';

export interface FoundDay {
  /** As `2020-03-04`. */
  date: string;
  start: number;
  end: number;
}

/** Earlier and later years are those of other calendars, or stand for no date. */
const [FIRST_YEAR, LAST_YEAR] = [1500, 2200];
/** A year of two digits below this is of this century. */
const PIVOT_YEAR = 70;
const BUDDHIST_ERA = 543;

/** The alphabets in which months have names. `\p{L}` in its place takes longer to compile than a page takes to read. */
export const LETTERS = String.raw`a-zA-Z\xc0-\xd6\xd8-\xf6\xf8-\u1fff`;
const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th|er|º|°|-?го)?`;
const MONTH = String.raw`(?<month>[${LETTERS}]{2,16})`;
const YEAR = String.raw`(?<year>\d{4})`;
const TIME = String.raw`\d\d:[\d:]{2,5} (?:[a-z]{1,5} )?`;
/** A form that holds one of these is tried only on a text that does, since each is costly to compile. */
const SIGNS = [/[年년]/, /tháng/, / ['’‘]/, /(?:am|vom|den) /];
const DAY_FORMS = [
  String.raw`${YEAR}(?<mark>[-/.]| /) ?(?<month>\d\d?)\k<mark> ?(?<day>\d\d?)`,
  String.raw`${YEAR} ?[年년] ?(?<month>\d\d?) ?[月월] ?(?<day>\d\d?)`,
  String.raw`(?<!\d\.)(?<first>\d\d?) ?(?<mark>[-/.|·]) ?(?<second>\d\d?) ?\k<mark> ?${YEAR}`,
  // With so short a year, `1.2.10` would be a version.
  String.raw`(?<![${LETTERS}./-])(?<first>\d\d|\d(?=/))(?<mark>[/.])(?<second>\d\d|\d(?=/))\k<mark>(?<year>\d\d)(?![./]\d)`,
  String.raw`(?<=\b(?:am|vom|den) )(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>\d\d)(?![./]\d)`,
  String.raw`(?<![\d:.])${DAY}\.? ${MONTH}\.? ['’‘](?<year>\d\d)`,
  String.raw`(?<![${LETTERS}])${MONTH}\.? ${DAY},? ['’‘](?<year>\d\d)`,
  String.raw`${DAY} tháng (?<month>\d\d?),? (?:năm )?${YEAR}`,
  String.raw`(?<!\d:)${DAY}[.,]?[\s/-]?(?:de |of |d['’])?${MONTH}\.?,?[\s/-]?(?:del? )?${YEAR}`,
  String.raw`(?<![${LETTERS}])${MONTH}\.?[\s/-]?${DAY}(?:\.? ?, ?|\.?[\s/-])(?:${TIME})?${YEAR}`,
  String.raw`${YEAR}(?:\.| m\.| gada)?[ -]${MONTH}\.?[ -](?<day>\d\d?)(?!:)`,
].map((pattern) => ({ pattern, sign: SIGNS.find(({ source }) => pattern.includes(source)) }));
const compiledForms = new Map<string, RegExp>();
/** Every form has one of these. Most texts have none, and are spared the rest. */
const ANY_YEAR =
  /(?<!\d)(?:1[5-9]|2[0-7])\d\d(?!\d)|\d\/\d\d?\/\d\d|\d\d\.\d\d\.\d\d|(?:am|vom|den) \d\d?\.\d| ['’‘]\d\d/;
/** Forms that are dates only where a date is expected. */
const BARE_FORMS = [
  /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)(?:\d{4}|\d{6})?(?!\d)/,
  /^(?<year>\d{4})(?:[-/.年년] ?(?<month>\d\d?)(?![-/.月월]? ?\d)|$)/,
  new RegExp(String.raw`^${YEAR}\.? (?<month>[${LETTERS}]{3,16})\.?$`),
  new RegExp(String.raw`^\D*?(?<![${LETTERS}])(?<month>[${LETTERS}]{3,16})\.?,? (?:de )?${YEAR}(?!\d)`),
];
/** Arabic, Persian, Devanagari, Bengali, Thai and full-width digits. */
const OTHER_DIGITS = /[٠-٩۰-۹०-९০-৯๐-๙０-９]/g;
const OTHER_SPACES = /[\n\xa0\u2002-\u200a\u202f]/g;
const TWO_DIGITS = new RegExp(`${OTHER_DIGITS.source.replace('[', '[0-9')}{2}`);
/** What stands before the last day of a range, such as `3–5 May 2020`. */
const RANGE_START = /(?<![\d:./-])\d\d?\.?(?:[-–]| [-–] )$/;

/**
 * The first date in a text, as `2020-03-04`, `2020-03` or `2020`, whatever time and zone follow it. `language` is a tag
 * such as `de` or `en-GB`. It tells the day from the month in `03/04/2020`, which is otherwise no date.
 */
export function dateIn(text: string, language = ''): string | undefined {
  const [day] = daysIn(text, language);
  if (day) return RANGE_START.test(text.slice(Math.max(0, day.start - 8), day.start)) ? undefined : day.date;
  const bare = withPlainDigits(text.trim());
  const parts = BARE_FORMS.map((form) => form.exec(bare)?.groups).find(Boolean);
  return parts && dateOf(parts, localeOf(language));
}

/** A quick test that is true of every text in which `daysIn` finds a date. */
export function mayHoldDay(text: string): boolean {
  if (!TWO_DIGITS.test(text)) return false;
  const plain = withPlainDigits(text);
  return ANY_YEAR.test(plain) && /(?<!\d)\d\d?(?!\d)/.test(plain);
}

/** Each date that has a day, a month and a year, in the text's order. */
export function daysIn(text: string, language = ''): FoundDay[] {
  if (!mayHoldDay(text)) return [];
  // Forms that took either case would be far slower to compile. Only İ would change its length.
  const plain = withPlainDigits(text).replace(OTHER_SPACES, ' ').replaceAll('İ', 'i').toLowerCase();
  const locale = localeOf(language);
  const days: FoundDay[] = [];
  for (const { pattern, sign } of DAY_FORMS) {
    if (sign && !sign.test(plain)) continue;
    const form = compiledForms.getOrInsertComputed(
      pattern,
      () => new RegExp(String.raw`(?<!\d)${pattern}(?!\d)`, 'gu'),
    );
    for (let match; (match = form.exec(plain));) {
      const date = dateOf(match.groups!, locale);
      if (date) days.push({ date, start: match.index, end: form.lastIndex });
    }
  }
  let end = 0;
  return days.sort((a, b) => a.start - b.start).filter((day) => day.start >= end && (end = day.end));
}

interface Locale {
  language: string;
  region?: string;
}

function localeOf(tag: string): Locale {
  const [, language = 'en', region] =
    /^([a-z]{2,3})(?![a-z])(?:[-_]([a-z]{2})\b)?/.exec(tag.toLowerCase()) ?? [];
  return { language: language === 'und' ? 'en' : language, region };
}

function dateOf(parts: Record<string, string | undefined>, locale: Locale): string | undefined {
  const { first, second, mark } = parts;
  let { day, month } = parts;
  if (first && second) {
    const order = Number(first) > 12 ? 'day' : Number(second) > 12 ? 'month' : firstPart(mark!, locale);
    if (!order && Number(first) !== Number(second)) return undefined;
    [day, month] = order === 'day' ? [first, second] : [second, first];
  }
  let year = Number(parts.year);
  if (parts.year!.length === 2) {
    if (/^(?:ja|ko|zh|hu)$/.test(locale.language)) return undefined;
    year += year < PIVOT_YEAR ? 2000 : 1900;
  } else if (locale.language === 'th' && year > LAST_YEAR) year -= BUDDHIST_ERA;
  if (year < FIRST_YEAR || year > LAST_YEAR) return undefined;
  const monthNumber = month && (/^\d/.test(month) ? month : monthNamed(month, locale.language));
  const date = [year, monthNumber, day]
    .filter((part) => part !== undefined)
    .map((part) => String(part).padStart(2, '0'))
    .join('-');
  // The first day of 1970 is what programs write for no date.
  return date !== '1970-01-01' && new Date(date).toJSON()?.startsWith(date) ? date : undefined;
}

/** What comes first in `03/04/2020`. English has both orders, and so do languages that mostly begin with the year. */
function firstPart(mark: string, { language, region }: Locale): 'day' | 'month' | undefined {
  if (language === 'en' && (region === 'us' || region === 'ph')) return mark === '.' ? 'day' : 'month';
  const isOpen = language === 'en' ? !region || region === 'ca' : /^(?:ja|ko|zh|fil|tl)$/.test(language);
  return isOpen && mark !== '.' ? undefined : 'day';
}

function withPlainDigits(text: string): string {
  return text.replace(OTHER_DIGITS, (digit) => {
    const code = digit.charCodeAt(0);
    // The Indian scripts have their zero at 6 in a row of 16, the others at its start.
    return String((code & 15) - (code >> 8 === 9 ? 6 : 0));
  });
}
