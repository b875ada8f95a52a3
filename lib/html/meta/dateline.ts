/** The dates of publication and of the last change that a page shows to its reader. */
import { dateIn, daysIn, LETTERS, mayHoldDay } from '../../text/dates.ts';
import type { Box } from '../blocks/box.ts';
import type { Run } from '../blocks/tree.ts';
import { hasInlineName, isHeadline, neighbourOf, type Line } from './surroundings.ts';

export interface ShownDate {
  date: string;
  /** What its words or its markup call it. */
  kind?: 'published' | 'modified';
  line: Line;
  /** It opens the text, as the day of the report, which may have been published later. */
  opens: boolean;
}

const PUBLISHED =
  /publi[sceéqk]|posted|written|created|released|ver(?:ö|oe)ffentl|erstellt|geschrieben|verfasst|gepostet|erschienen|publiziert|erscheinungsdatum|eingestellt|posté|écrit|mis en ligne|pubblic|scritto|postado|escrito|gepubliceerd|geplaatst|dodano|julkaistu|yayın|опублік|опублик|公開|投稿|发布|發布|發表|发表|입력|등록|نشر/gi;
const MODIFIED =
  /updat|modifi|edited|revis(?:ed|ion)|reviewed|last change|aktualis|aktualiz|geändert|änderung|bearbeitet|überarbeitet|nachtrag|\bstand\b|mise? à jour|\bmàj|a[ct]+ualiza|aggiorna|bijgewerkt|gewijzigd|uppdater|oppdater|opdater|päivitetty|güncelle|обновл|оновл|更新|수정|تحديث/gi;
/** What stands before the date of something else. */
const OTHER =
  /(?:joined|since|registered|born|founded|deadline|until|expires?|effective|received|accepted|eingereicht|accessed|retrieved|deliver\w*|registriert|seit|bis|wann|beginn|quelle:.* vom|abgerufen|termin|inscrit|jusqu.au)\W{0,3}(?:\w{1,4}\W{1,2})?$/i;
/** The sentence with which many blogs close a post. */
export const COLOPHON = /^\s*(?:This entry was|(?:Dieser|Der) (?:Eintrag|Beitrag|Artikel) wurde)/;
/** German puts the verb after the date. */
const VERB_AFTER = /^ (?:um \S+ (?:Uhr )?)?[a-zäöü]+(?=\s*$|[,.)]| und)/;
const DAY_ARCHIVE = /\/\d{4}\/\d\d\/\d\d\/?$/;
const DATE_NAME = /date|datum|time|publish|posted|byline|meta|fecha/i;
/** A report opens with `Bonn, 4 March 2020 –` or `(04.03.2020)`. A sentence has other words around its date. */
const OPENING = {
  before: new RegExp(
    String.raw`^\s*(?:(?:\p{Lu}[${LETTERS}./-]*(?: [${LETTERS}./-]+){0,3} ?(?:,(?: den| le)?|[–—-]|(?=\())|Presse[${LETTERS}]+ vom) ?)?[([]?$`,
    'u',
  ),
  after: /^(?:[)\]:]|\.? ?[–—|(/]|\.? - |\.? \p{Lu}|\s*\n)/u,
};
/** Or its first paragraph closes with the day, after the last sentence. */
const CLOSING = { before: /[.!?] [([]$/, after: /^[)\]]\s*$/ };
/** A line that begins with a date whose year has two digits: `4.3.20`, or `Mi, 4. Mär 20`. */
const SHORT_YEAR = new RegExp(
  String.raw`^(?:\s*[${LETTERS}]{2,10}\.?,)?\s*(\d\d?)(?:\. ?(\d\d?)\. ?|\.? +([${LETTERS}]{3,9})\.? +)(\d\d)(?=\s*$|,? (?:[-–|] |um )?\d\d?:\d\d)`,
);
const MAX_HREF_LENGTH = 200;
const MAX_OPENING = 4;
const LABEL_LENGTH = 40;
/** How much else a line may hold: if nothing marks it as a dateline, and if something does. */
const [MAX_REST, MAX_MARKED_REST] = [60, 250];
/** How far from its place a date may stand if nothing marks it. */
const NEAR = { above: 3, below: 12, end: 3 };

const WITHOUT_YEAR = new RegExp(
  String.raw`(?<![\d:.])\d\d?\.?\s*[${LETTERS}]{3,16}\.?|[${LETTERS}]{3,16}\.?\s*\d\d?(?:st|nd|rd|th)?(?![\d:]|\.\d|\.? [${LETTERS}]{3})|\b\d\d?\.\d\d?\.(?!\d)`,
);
/** The longest part of a date that is drawn as a calendar leaf, with a line for each part. */
const MAX_PART = 10;

/** `month` is that of the page's address, as `2020-03`. It gives its year to a day that is shown without one. */
export function datesIn(line: Line, lines: Line[], language: () => string, month: string): ShownDate[] {
  const text = wholeText(line, lines);
  if (mayHoldDay(text) || line.runs.some(stampOf)) {
    // A label may have a line of its own.
    const label = neighbourOf(line, -1, lines)?.text ?? '';
    const isLabel = label.length < LABEL_LENGTH / 2 && !/\d/.test(label);
    const dates = datesOf({ ...line, text }, isLabel ? label : '', language);
    if (dates.length > 0) return dates;
  }
  const whole = text.length <= MAX_REST && /\d/.test(text) ? spelledOut(line, text, month) : text;
  if (whole === text || !mayHoldDay(whole)) return [];
  return datesOf({ ...line, text: whole }, '', language).filter(({ date }) => date.startsWith(month));
}

/** A calendar leaf may have no spaces between its parts, and half a year or none. */
function spelledOut(line: Line, text: string, month: string): string {
  const spaced =
    text === line.text && line.runs.length > 1 ? line.runs.map((run) => run.text.trim()).join(' ') : text;
  if (/\d{4}/.test(spaced)) return spaced;
  if (month) return spaced.replace(WITHOUT_YEAR, `$& ${month.slice(0, 4)} `);
  if (
    !SHORT_YEAR.test(spaced) ||
    !(DATE_NAME.test(line.names) || hasInlineName(line.runs[0]!.box, DATE_NAME))
  )
    return spaced;
  return spaced.replace(SHORT_YEAR, (_, day: string, number: string, name: string, year: string) =>
    name ? `${day} ${name} '${year}` : [day, number, year].map((part) => part.padStart(2, '0')).join('.'),
  );
}

function wholeText(line: Line, lines: Line[]): string {
  let text = line.text;
  if (text.length > MAX_PART || /\d{4}/.test(text)) return text;
  for (const step of [1, 2]) {
    const part = neighbourOf(line, step, lines)?.text.trim();
    if (!part || part.length > MAX_PART) break;
    text += ` ${part}`;
  }
  return text;
}

function stampOf({ box }: Run): string | undefined {
  const href = box.link?.href;
  const inLink = href && href.length < MAX_HREF_LENGTH ? DAY_ARCHIVE.exec(href)?.[0] : undefined;
  return box.datetime ?? box.parent.datetime ?? inLink;
}

function datesOf(line: Line, label: string, language: () => string): ShownDate[] {
  const { text, runs, place, distance } = line;
  const days = mayHoldDay(text) ? daysIn(text, language()) : [];
  const starts: number[] = [];
  let offset = 0;
  for (const run of runs) {
    const stamp = stampOf(run);
    const date = stamp && dateIn(stamp.slice(0, 2 * LABEL_LENGTH));
    const [start, end] = [offset, (offset += run.text.length)];
    starts.push(start);
    if (date?.length === 10 && !days.some((day) => day.start < end && day.end > start))
      days.push({ date, start, end });
  }
  days.sort((a, b) => a.start - b.start);
  const rest = days.reduce((length, day) => length - (day.end - day.start), text.length);
  return days.flatMap(({ date, start, end }, at): ShownDate[] => {
    const before =
      text.slice(Math.max(days[at - 1]?.end ?? 0, start - LABEL_LENGTH), start).trim() || (at ? '' : label);
    if (OTHER.test(before)) return [];
    const { box } = runs[starts.findLastIndex((one) => one <= start + 1)]!;
    const kind =
      kindOf((/\bam$/i.test(before) && VERB_AFTER.exec(text.slice(end))?.[0]) || '') ??
      kindOf(before) ??
      kindOfNames(box, days.length > 1) ??
      (/veröffentlicht|geschrieben|erstellt|abgelegt|publié|posted/i.test(text) ? 'published' : undefined);
    const isMarked =
      kind !== undefined || DATE_NAME.test(box.tag.name + line.names) || hasInlineName(box, DATE_NAME);
    const fits = isMarked
      ? (rest <= MAX_MARKED_REST ||
          (box.tag.name === 'time' && DATE_NAME.test(line.names)) ||
          (kind !== undefined && (DATE_NAME.test(line.names) || COLOPHON.test(text)))) &&
        (place === 'below' || kind !== undefined || distance <= 2 * NEAR[place])
      : rest <= MAX_REST && distance <= NEAR[place] && !isHeadline(line);
    const opens =
      place === 'below' &&
      distance <= MAX_OPENING &&
      !isHeadline(line) &&
      [OPENING, CLOSING].some(
        (form) => form.before.test(text.slice(0, start)) && form.after.test(text.slice(end)),
      );
    return fits || opens ? [{ date, kind, line, opens: !fits }] : [];
  });
}

/** The word nearest to the date decides. */
function kindOf(before: string): ShownDate['kind'] {
  const lastOf = (words: RegExp): number => [...before.matchAll(words)].at(-1)?.index ?? -1;
  const [published, modified] = [lastOf(PUBLISHED), lastOf(MODIFIED)];
  return published === modified ? undefined : published > modified ? 'published' : 'modified';
}

/** Blogs give a post's only date the class `updated`, for feed readers, beside another such as `entry-date`. */
function kindOfNames(box: Box, hasOthers: boolean): ShownDate['kind'] {
  if (hasInlineName(box, /publish|pubdate|created|entry-date/i)) return 'published';
  return hasInlineName(box, hasOthers ? /modified|updat/i : /modified|last-?_?updat/i)
    ? 'modified'
    : undefined;
}
