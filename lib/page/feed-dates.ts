/** The times of feeds and sitemaps, which follow RFC 822 or ISO 8601 only roughly. */
import { daysIn } from '../text/dates.ts';

const ISO = /^\d{4}(?:-\d\d(?:-\d\d(?:T[\d:.]+(?:Z|[+-]\d\d:?\d\d)?)?)?)?$/;
/** RFC 822 has years of two digits, which in other texts are years only after an apostrophe. */
const SHORT_YEAR = /(?<=\d)[ -]([a-z]{3,9})[ -](?=\d\d(?: |$))/i;
const TIME = /(?<![\d:+-])\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M\b)?/i;
const OFFSET = /^ ?(?:GMT|UTC?)? ?([+-])(\d\d?):?(\d\d)?\b/;
const ZONE_NAME = /^ ?\(?([A-Z]{1,5})\b/;
/** Hours east of Greenwich. A name with several meanings has that of RFC 822, or else its commonest. */
const ZONES: Record<string, number> = {
  ...{ BST: 1, WEST: 1, CET: 1, MEZ: 1, WAT: 1, CEST: 2, MESZ: 2, EET: 2, SAST: 2, EEST: 3, MSK: 3, EAT: 3 },
  ...{ PKT: 5, IST: 5.5, ICT: 7, WIB: 7, HKT: 8, SGT: 8, AWST: 8, JST: 9, KST: 9, ACST: 9.5, AEST: 10 },
  ...{ ACDT: 10.5, AEDT: 11, NZST: 12, NZDT: 13, BRT: -3, ART: -3, ADT: -3, AST: -4, EDT: -4, EST: -5 },
  ...{ CDT: -5, CST: -6, MDT: -6, MST: -7, PDT: -7, PST: -8, AKDT: -8, AKST: -9, HST: -10 },
};

/** A time with no zone, or an unknown one, is taken as UTC: this machine's zone must not matter. */
export function isoDate(given: string): string | undefined {
  const text = given.slice(0, 80).replace(/\s+/g, ' ');
  if (ISO.test(text)) return text;
  const day = (daysIn(text)[0] ?? daysIn(text.replace(SHORT_YEAR, " $1 '"))[0])?.date;
  const time = TIME.exec(text);
  if (!day || !time) return day;
  const local = Date.parse(`${day} ${time[0].replace(/ ?(?=[AP]M)/i, ' ')} GMT`);
  return new Date(local - hoursEast(text.slice(time.index + time[0].length)) * 3_600_000)
    .toJSON()
    ?.replace('.000', '');
}

function hoursEast(zone: string): number {
  const [, sign, hours, minutes = 0] = OFFSET.exec(zone) ?? [];
  return sign
    ? Number(`${sign}1`) * (Number(hours) + Number(minutes) / 60)
    : (ZONES[ZONE_NAME.exec(zone)?.[1] ?? ''] ?? 0);
}
