/** The dates of feeds and sitemaps, which follow RFC 822 or ISO 8601 only roughly. */

const ISO = /^\d{4}(?:-\d\d(?:-\d\d(?:T[\d:.]+(?:Z|[+-]\d\d:?\d\d)?)?)?)?$/;
const YEAR_FIRST = /^(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)(?!\d)[日.]?[T ]*/;
const NAMED_MONTH = /\d[ -][a-z]{3,9}[ -]\d\d|[a-z]{3,9} \d\d?,? .*\d{4}/i;
const OFFSET = /(?<=:\d\d(?:\.\d+)? ?(?:[AP]M )?)(?:GMT|UTC?)? ?([+-])(\d\d?):?(\d\d)?\b.*/;
const ZONE_NAME = /(?<=\d|[AP]M) ?\(?(?![AP]M)([A-Z]{1,5})\)?(?= \d{4}$|$)/;
/** Hours east of Greenwich. A name with several meanings has that of RFC 822, or else its commonest. */
const ZONES: Record<string, number> = {
  ...{ BST: 1, WEST: 1, CET: 1, MEZ: 1, WAT: 1, CEST: 2, MESZ: 2, EET: 2, SAST: 2, EEST: 3, MSK: 3, EAT: 3 },
  ...{ PKT: 5, IST: 5.5, ICT: 7, WIB: 7, HKT: 8, SGT: 8, AWST: 8, JST: 9, KST: 9, ACST: 9.5, AEST: 10 },
  ...{ ACDT: 10.5, AEDT: 11, NZST: 12, NZDT: 13, BRT: -3, ART: -3, ADT: -3, AST: -4, EDT: -4, EST: -5 },
  ...{ CDT: -5, CST: -6, MDT: -6, MST: -7, PDT: -7, PST: -8, AKDT: -8, AKST: -9, HST: -10 },
};

/** A time with no zone, or an unknown one, is taken as UTC: this machine's zone must not matter. */
export function isoDate(given: string): string | undefined {
  const date = given.slice(0, 80).replace(/\s+/g, ' ');
  if (ISO.test(date)) return date;
  const [, year, month, day] = YEAR_FIRST.exec(date) ?? [];
  if (!year && !NAMED_MONTH.test(date)) return undefined;
  const [, sign, hours, minutes = 0] = OFFSET.exec(date) ?? [];
  const hoursEast = sign
    ? Number(`${sign}1`) * (Number(hours) + Number(minutes) / 60)
    : (ZONES[ZONE_NAME.exec(date)?.[1] ?? ''] ?? 0);
  const local = date.replace(sign ? OFFSET : ZONE_NAME, '').replace(YEAR_FIRST, `${year}/${month}/${day} `);
  const time = Date.parse(`${local} GMT`) - hoursEast * 3_600_000;
  if (Number.isNaN(time)) return undefined;
  const iso = new Date(time).toISOString().replace('.000', '');
  return year && !date.includes(':') ? iso.slice(0, 10) : iso;
}
