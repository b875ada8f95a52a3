const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');

/** `03/04/2020` is not among these: it is a different day on each side of the Atlantic. With dots, the day is first. */
const FORMS = [
  /^(?<year>\d{4})(?:[-/.年년] ?(?<month>\d\d?)(?:[-/.月월] ?(?<day>\d\d?))?(?!\d)|$)/,
  /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)(?!\d)/,
  /^(?<day>\d\d?)\. ?(?<month>\d\d?)\. ?(?<year>\d{4})(?!\d)/,
  /^(?<day>1[3-9]|[23]\d)[-/](?<month>\d\d?)[-/](?<year>\d{4})(?!\d)/,
  /^(?<month>\d\d?)[-/](?<day>1[3-9]|[23]\d)[-/](?<year>\d{4})(?!\d)/,
  /^(?<year>\d{4}) (?<month>[a-z]{3})[a-z]*(?: (?<day>\d\d?)\b)?/,
  /\b(?<day>\d\d?)(?:st|nd|rd|th|\.)?[ -](?<month>[a-z]{3})[a-z]*[.,]?[ -](?<year>\d{4})/,
  /\b(?<month>[a-z]{3})[a-z]*\.? (?:(?<day>\d\d?)(?:st|nd|rd|th)?,? )?(?<year>\d{4})/,
];

/** `2020-03-04`, `2020-03` or `2020`: the date as it is written, whatever time and zone follow it. */
export function isoDateIn(text: string): string | undefined {
  const start = text.trim().slice(0, 60).toLowerCase();
  const { year, month, day } = FORMS.map((form) => form.exec(start)?.groups).find(Boolean) ?? {};
  const monthNumber = month && (Number(month) || MONTHS.indexOf(month) + 1);
  const parts = [year, monthNumber, day].filter((part) => part !== undefined);
  const date = parts.map((part) => String(part).padStart(2, '0')).join('-');
  // Year 1 and the first day of 1970 are what programs write for no date.
  const isReal = Number(year) >= 1000 && date !== '1970-01-01' && new Date(date).toJSON()?.startsWith(date);
  return isReal ? date : undefined;
}
