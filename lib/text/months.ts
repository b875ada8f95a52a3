/** The names of months, as `Intl` has them. */

/** Tried when a name is not of the text's language, since templates often keep a language of their own. */
const LANGUAGES = 'de de-AT fr es it pt nl ca cs da el fi hr hu id nb pl ro ru sv tr uk'.split(' ');
/** Spellings that are in use, but not in `Intl`. */
const OTHER_NAMES = new Map(Object.entries({ mrz: 3, maerz: 3, setiembre: 9 }));
const MIN_ABBREVIATION = 3;

/** From 1 to 12 for a name or its start. It is 0 where languages disagree: `listopada` is 10 or 11. */
export function monthNamed(written: string, language: string): number {
  const name = plain(written);
  const numbers =
    [language, 'en']
      .values()
      .map((one) => monthsIn(one).get(name))
      .find(Boolean) ?? new Set(LANGUAGES.flatMap((one) => [...(monthsIn(one).get(name) ?? [])]));
  return numbers.size === 1 ? [...numbers][0]! : (OTHER_NAMES.get(name) ?? 0);
}

const monthsByLanguage = new Map<string, Map<string, Set<number>>>();

/** The months that each name, or start of a name, can stand for. Many languages bend the name after a day. */
function monthsIn(language: string): Map<string, Set<number>> {
  return monthsByLanguage.getOrInsertComputed(language, () => {
    const months = new Map<string, Set<number>>();
    for (const day of ['numeric', undefined] as const) {
      const options = { day, month: 'long', calendar: 'gregory', timeZone: 'UTC' } as const;
      const format = new Intl.DateTimeFormat([language, 'en'], options);
      for (let month = 1; month <= 12; month++) {
        const { value } = format
          .formatToParts(Date.UTC(2000, month - 1))
          .find(({ type }) => type === 'month')!;
        const name = plain(/[\p{L}\p{M}]*$/u.exec(value)![0]);
        for (let length = Math.min(MIN_ABBREVIATION, name.length); length <= name.length; length++)
          months.getOrInsert(name.slice(0, length), new Set()).add(month);
      }
    }
    return months;
  });
}

/** Accents are often left off. */
function plain(name: string): string {
  return name
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '');
}
