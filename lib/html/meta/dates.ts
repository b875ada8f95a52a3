/** The languages whose names of months are read. */
const LANGUAGES = 'en ca cs da de el es fi fr hr hu id it nb nl pl pt ro ru sv tr uk'.split(' ');
/** Earlier and later years are those of other calendars, such as the Persian and the Thai, or stand for no date. */
const [FIRST_YEAR, LAST_YEAR] = [1500, 2200];

/** `03/04/2020` is not among these: it is a different day on each side of the Atlantic. With dots, the day is first. */
const FORMS = [
  /^(?<year>\d{4})(?:[-/.年년] ?(?<month>\d\d?)(?:[-/.月월] ?(?<day>\d\d?))?(?!\d)|$)/,
  /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)(?!\d)/,
  /^(?<day>\d\d?)\. ?(?<month>\d\d?)\. ?(?<year>\d{4})(?!\d)/,
  /^(?<day>1[3-9]|[23]\d)[-/](?<month>\d\d?)[-/](?<year>\d{4})(?!\d)/,
  /^(?<month>\d\d?)[-/](?<day>1[3-9]|[23]\d)[-/](?<year>\d{4})(?!\d)/,
  /^(?<year>\d{4})\.? (?<month>\p{L}{3,})\.?(?: (?<day>\d\d?)\b)?/u,
  /(?<![\d:])(?<day>\d\d?)(?:st|nd|rd|th|er|\.)?[ -](?:de |of )?(?<month>\p{L}{3,})[.,]?[ -](?:de )?(?<year>\d{4})/u,
  /(?<month>\p{L}{3,})\.? (?:(?<day>\d\d?)(?:st|nd|rd|th)?,? (?:\d\d:[\d:]+ (?:[a-z]+ )?)?)?(?<year>\d{4})/u,
];

/** `2020-03-04`, `2020-03` or `2020`: the date as it is written, whatever time and zone follow it. */
export function isoDateIn(text: string): string | undefined {
  const start = text.trim().slice(0, 60).normalize('NFKC').toLowerCase();
  const { year, month, day } = FORMS.map((form) => form.exec(start)?.groups).find(Boolean) ?? {};
  const monthNumber = month && (Number(month) || monthNamed(month));
  const parts = [year, monthNumber, day].filter((part) => part !== undefined);
  const date = parts.map((part) => String(part).padStart(2, '0')).join('-');
  const isOurYear = Number(year) >= FIRST_YEAR && Number(year) <= LAST_YEAR;
  // The first day of 1970 is what programs write for no date.
  const isReal = isOurYear && date !== '1970-01-01' && new Date(date).toJSON()?.startsWith(date);
  return isReal ? date : undefined;
}

const namesByLanguage = new Map<string, string[]>();

/** From January on, as they are written after a day. */
function monthsIn(language: string): string[] {
  if (!namesByLanguage.has(language)) {
    const format = new Intl.DateTimeFormat(language, { day: 'numeric', month: 'long', timeZone: 'UTC' });
    const nameOf = (month: number): string =>
      format.formatToParts(Date.UTC(2000, month)).find(({ type }) => type === 'month')!.value;
    const names = Array.from({ length: 12 }, (_, month) => /\p{L}*$/u.exec(nameOf(month).toLowerCase())![0]);
    namesByLanguage.set(language, names);
  }
  return namesByLanguage.get(language)!;
}

/** The month that a name or its start stands for, or 0 if languages disagree: `listopada` is 10 or 11. */
function monthNamed(name: string): number {
  const numbersIn = (language: string): number[] =>
    monthsIn(language).flatMap((month, index) => (month.startsWith(name) ? index + 1 : []));
  const [english] = numbersIn('en');
  if (english) return english;
  const numbers = new Set(LANGUAGES.flatMap(numbersIn));
  return numbers.size === 1 ? [...numbers][0]! : 0;
}
