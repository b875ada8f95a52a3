/** The dates of publication and of the last change that a page shows to its reader. */
import { dateIn, daysIn } from '../../text/dates.ts';
import type { Run } from '../blocks/tree.ts';
import { inlineNames, isHeadline, neighbourOf, type Line } from './surroundings.ts';

export interface ShownDate {
  date: string;
  /** What its words or its markup call it. */
  kind?: 'published' | 'modified';
  line: Line;
}

const PUBLISHED =
  /publi[sceéqk]|posted|written|created|released|ver(?:ö|oe)ffentl|erstellt|geschrieben|verfasst|gepostet|erschienen|eingestellt|posté|écrit|mis en ligne|pubblic|scritto|postado|escrito|gepubliceerd|geplaatst|dodano|julkaistu|yayın|опублік|опублик|公開|投稿|发布|發布|發表|发表|입력|등록|نشر/giu;
const MODIFIED =
  /updat|modifi|edited|revis(?:ed|ion)|reviewed|last change|aktualis|aktualiz|geändert|änderung|bearbeitet|überarbeitet|\bstand\b|mise? à jour|\bmàj|a[ct]+ualiza|aggiorna|bijgewerkt|gewijzigd|uppdater|oppdater|opdater|päivitetty|güncelle|обновл|оновл|更新|수정|تحديث/giu;
/** What stands before the date of something else. */
const OTHER =
  /(?:joined|since|registered|born|deadline|until|expires?|effective|accessed|retrieved|deliver\w*|registriert|seit|bis|abgerufen|termin|inscrit|jusqu.au)\W{0,3}(?:\w{1,4}\W{1,2})?$/i;
const DATE_NAME = /date|datum|time|publish|posted|byline|meta|fecha/i;
const LABEL_LENGTH = 40;
/** How much else a line may hold: if nothing marks it as a dateline, and if something does. */
const [MAX_REST, MAX_MARKED_REST] = [60, 250];
/** How far from its place a date may stand if nothing marks it. */
const NEAR = { above: 3, below: 12, end: 3 };

/** The longest part of a date that is drawn as a calendar leaf, with a line for each part. */
const MAX_PART = 10;

export function shownDates(lines: Line[], language: () => string): ShownDate[] {
  return lines.flatMap((line) => {
    if (line.text.length > MAX_PART && !/\p{Nd}/u.test(line.text) && !line.runs.some(stampOf)) return [];
    // A label may have a line of its own.
    const label = neighbourOf(line, -1, lines)?.text ?? '';
    const isLabel = label.length < LABEL_LENGTH / 2 && !/\d/.test(label);
    return datesOf({ ...line, text: wholeText(line, lines) }, isLabel ? label : '', language);
  });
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
  return box.datetime ?? box.parent.datetime;
}

function datesOf(line: Line, label: string, language: () => string): ShownDate[] {
  const { text, runs, place, distance } = line;
  const days = /\p{Nd}{2}/u.test(text) ? daysIn(text.replaceAll('\n', ' '), language()) : [];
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
  return days.flatMap(({ date, start }, at): ShownDate[] => {
    const before =
      text.slice(Math.max(days[at - 1]?.end ?? 0, start - LABEL_LENGTH), start).trim() || (at ? '' : label);
    if (OTHER.test(before)) return [];
    const { box } = runs[starts.findLastIndex((one) => one <= start + 1)]!;
    const names = `${box.tag.name} ${inlineNames(box)}`;
    const kind =
      kindOf(before) ??
      kindOfNames(names) ??
      (/veröffentlicht|publié|posted/i.test(text) ? 'published' : undefined);
    const isMarked = kind !== undefined || DATE_NAME.test(names + line.names);
    const fits = isMarked
      ? (rest <= MAX_MARKED_REST || (kind !== undefined && DATE_NAME.test(line.names))) &&
        (place === 'below' || kind !== undefined || distance <= 2 * NEAR[place])
      : rest <= MAX_REST && distance <= NEAR[place] && !isHeadline(line);
    return fits ? [{ date, kind, line }] : [];
  });
}

/** The word nearest to the date decides. */
function kindOf(before: string): ShownDate['kind'] {
  const lastOf = (words: RegExp): number => [...before.matchAll(words)].at(-1)?.index ?? -1;
  const [published, modified] = [lastOf(PUBLISHED), lastOf(MODIFIED)];
  return published === modified ? undefined : published > modified ? 'published' : 'modified';
}

/** Blogs give a post's only date the class `updated`, for feed readers, beside another such as `entry-date`. */
function kindOfNames(names: string): ShownDate['kind'] {
  if (/publish|pubdate|created|entry-date/i.test(names)) return 'published';
  return /modified|last-?_?updat/i.test(names) ? 'modified' : undefined;
}
