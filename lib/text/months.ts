/** The names of months, as `Intl` has them. */

const ENGLISH = 'january february march april may june july august september october november december';
const FOREIGN_LANGUAGES = new Set(
  'de fr es it pt nl ca cs da el fi hr hu id nb pl ro ru sv tr uk'.split(' '),
);
/**
 * The names in those languages, written out because `Intl` is slow to load. They are tried on any text, since templates
 * often keep a language of their own. A name that is the start of another is left out.
 */
const FOREIGN = [
  `enero gener gennaio ianuarie janeiro janner januari janvier leden ledna ocak sijecanj sijecnja styczen
  stycznia tammikuuta ιανουαριου січень січня январь января`,
  `febbraio febrero februarie fevereiro fevrier helmikuuta lutego luty subat unora veljaca veljace
  φεβρουαριου лютии лютого февраль февраля`,
  `brezen brezna maaliskuuta maart marca marcius marco maret mars martie marts marzec marzo ozujak ozujka
  μαρτιου березень березня марта`,
  `abril aprile aprilie aprilis avril duben dubna huhtikuuta kwiecien kwietnia nisan travanj travnja
  απριλιου апрель апреля квітень квітня`,
  `kveten kvetna maggio maig maio maja majus mayo mayıs mei svibanj svibnja toukokuuta μαιου маи мая
  травень травня`,
  `cerven cervna czerwca czerwiec giugno haziran iunie juin junho junio junius juny kesakuuta lipanj lipnja
  ιουνιου июнь июня червень червня`,
  `cervence cervenec heinakuuta iulie juillet julho juliol julius lipca lipiec luglio srpanj srpnja temmuz
  ιουλιου июль июля липень липня`,
  `agosto agustos agustus aout augusti augustus augusztus elokuuta kolovoza sierpien sierpnia srpen srpna
  αυγουστου августа серпень серпня`,
  `eylul rujan rujna september septembre septembrie septiembre setembre setembro settembre syyskuuta
  szeptember wrzesien wrzesnia zari σεπτεμβριου вересень вересня сентябрь сентября`,
  `ekim listopada lokakuuta octobre octombrie octubre oktober ottobre outubro pazdziernika rijen rijna
  οκτωβριου жовтень жовтня октябрь октября`,
  `kasım listopada listopadu marraskuuta noiembrie november novembre novembro noviembre studeni studenoga
  νοεμβριου листопада ноябрь ноября`,
  `aralık december decembre decembrie desember desembre dezember dezembro dicembre diciembre grudnia
  grudzien joulukuuta prosinac prosinca prosince prosinec δεκεμβριου грудень грудня декабрь декабря`,
];
/** Spellings that are in use, but not in `Intl`. */
const OTHER_NAMES = new Map(Object.entries({ mrz: 3, maerz: 3, setiembre: 9 }));
const MIN_ABBREVIATION = 3;

/** The months that each name, or start of a name, can stand for. */
type Months = Map<string, Set<number>>;
const monthsByLanguage = new Map<string, Months>();
let foreignMonths: Months | undefined;

/** From 1 to 12 for a name or its start. It is 0 where languages disagree: `listopada` is 10 or 11. */
export function monthNamed(written: string, language: string): number {
  const name = plain(written);
  const foreign = (): Set<number> | undefined => (foreignMonths ??= monthsOf(FOREIGN)).get(name);
  const needsOwn = !FOREIGN_LANGUAGES.has(language) || (foreign()?.size ?? 0) > 1;
  const numbers =
    (needsOwn ? monthsIn(language).get(name) : undefined) ?? monthsIn('en').get(name) ?? foreign();
  return numbers?.size === 1 ? [...numbers][0]! : (OTHER_NAMES.get(name) ?? 0);
}

function monthsIn(language: string): Months {
  return monthsByLanguage.getOrInsertComputed(language, () =>
    monthsOf(language === 'en' ? ENGLISH.split(' ') : namesIn(language)),
  );
}

/** Each month's names, with spaces between them. Many languages bend the name after a day. */
function namesIn(language: string): string[] {
  const options = { month: 'long', calendar: 'gregory', timeZone: 'UTC' } as const;
  const formats = (['numeric', undefined] as const).map(
    (day) => new Intl.DateTimeFormat([language, 'en'], { ...options, day }),
  );
  return Array.from({ length: 12 }, (_, month) =>
    formats
      .map((format) => format.formatToParts(Date.UTC(2000, month)).find(({ type }) => type === 'month')!)
      .map(({ value }) => plain(/[\p{L}\p{M}]*$/u.exec(value)![0]))
      .join(' '),
  );
}

function monthsOf(namesByMonth: string[]): Months {
  const months: Months = new Map();
  for (const [at, names] of namesByMonth.entries())
    for (const name of names.split(/\s+/))
      for (let length = Math.min(MIN_ABBREVIATION, name.length); length <= name.length; length++)
        months.getOrInsert(name.slice(0, length), new Set()).add(at + 1);
  return months;
}

/** Accents are often left off. */
function plain(name: string): string {
  return name
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '');
}
