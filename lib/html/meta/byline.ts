/** The authors that a page shows to its reader. */
import { daysIn, mayHoldDay } from '../../text/dates.ts';
import { headingLevel, type Box } from '../blocks/box.ts';
import type { Run } from '../blocks/tree.ts';
import { ABOUT, AFTER_SENTENCE, ANY_LEAD, BYLINE, HELPER, LEADING } from './byline-words.ts';
import { COLOPHON } from './dateline.ts';
import { hasGivenName } from './given-names.ts';
import { AND, isName, isPerson, looksPersonal, MAX_NAME_LENGTH, namesIn, ROLE } from './names.ts';
import { AUTHOR_NAME, hasInlineName, isHeadline, namesOf, neighbourOf, type Line } from './surroundings.ts';

const MAX_BYLINE_LENGTH = 250;
/** What stands in for a member's picture. */
const INITIALS = /^[A-Z]{1,2}$/;
const TWO_CAPITALS = /^\s*[^\sa-z\d]\S* (?:[a-z]{2,3} )?[^\sa-z\d]/;
export const AUTHOR_PAGE =
  /\/(?:author|autor|auteur|byline|contributor)(?:s|en|in)?\/.|\?author=\d|substack\.com\/@/;
const PEN_NAME = /^ ?[a-z\xdf-\xff]+(?: [a-z\xdf-\xff]+){1,2} ?$/;
/** What a sentence says was "created by" someone is seldom the page. */
const SENTENCE = /(?: [a-z]+){3}| (?:an?|the) [a-z]/;
const PROSE = /^.{0,100}?(?: [a-z]+){4}/s;
const OF_THIS_PAGE = /^(?:this|dieser?|der|cet?|posted|filed|publi|veröff)/i;
const STAFF_PAGE = /\/(?:team|staff\w*|people|person|profiles?|editors|writers?|redaktion)\/./;
const TEAM = /^[Tt]he (?:[A-Z]\S* ){1,3}(?:[Tt]eam|[Ee]ditors|[Ss]taff)(?=$|\s+[\d|•·])/;
const MEMBER_PAGE = /\/(?:u|users?|members?|profile)\/.|(?:member|profile)\w*\.php/;
const TOPIC = /categor|tag(?!line)|topic/i;
const TOPIC_PAGE = /\/(?:tags?|category|kategorie|topics?|label|thema)\//;
/** How many lines from the headline a name may stand if little marks it. */
const NEAR = 3;
/** A lead that comes later in a line is likely part of a sentence. */
const MAX_PREAMBLE = 30;

/** The names in the first line that is a byline, by its words or by its markup. */
export function bylineNames(lines: Line[], isThread: boolean): string[] {
  for (const line of lines) {
    const short = line.text.length <= MAX_BYLINE_LENGTH || COLOPHON.test(line.text) ? line : firstRowOf(line);
    const names =
      closingNames(line) ??
      (short &&
        (namesAfterLead(short, lines) ??
          namesInBox(short) ??
          penName(short) ??
          markedNames(short, isThread)));
    if (names?.length && !isOfHelper(line, lines)) return names;
  }
  return [];
}

/** `Reviewed by`, or `edited` and a time, may have a line of its own before the name. */
export function isOfHelper(line: Line, lines: Line[]): boolean {
  const label = neighbourOf(line, -1, lines)?.text.trim() ?? '';
  const isLabel = label.length < MAX_PREAMBLE && / (?:by|von):?$/i.test(label) && HELPER.test(label);
  return (isLabel || /^edited\s.{0,30}\d/.test(label)) && !LEADING.test(line.text.trim());
}

/** A byline may stand in the first paragraph, before a line break. */
function firstRowOf(line: Line): Line | undefined {
  if (line.place !== 'below' || line.distance > NEAR) return undefined;
  const end = line.runs.findIndex(({ text }, at) => at > 0 && text.startsWith('\n'));
  const runs = line.runs.slice(0, Math.max(0, end));
  const text = runs.map((run) => run.text).join('');
  return end > 0 && text.length < MAX_NAME_LENGTH / 2 ? { ...line, runs, text } : undefined;
}

function closingNames({ text, place, distance }: Line): string[] | undefined {
  const list = place === 'below' && distance <= NEAR && AFTER_SENTENCE.exec(text)?.[1];
  const names = list ? list.split(AND) : [];
  return names.length > 0 && names.every(isPerson) ? names : undefined;
}

/** A blogger's name may be in lower case. A link to the author's archive holds the whole of it. */
function penName({ runs }: Line): string[] | undefined {
  const name = runs
    .find(({ box, text }) => box.link && PEN_NAME.test(text) && AUTHOR_PAGE.test(box.link.href ?? ''))
    ?.text.trim();
  return name && isName(capitalized(name), false) ? [name] : undefined;
}

const capitalized = (text: string): string => text.replace(/(?<!\S)./g, (first) => first.toUpperCase());

function namesInBox({ runs, isByline }: Line): string[] | undefined {
  if (!isByline) return undefined;
  const texts = [runs.map(({ text }) => text).join(''), runs.at(-1)!.text];
  const name = texts.map((text) => ABOUT.exec(text.trim())?.[1]).find(Boolean);
  return name && (looksPersonal(name) || (hasGivenName(name) && isName(name, true))) ? [name] : undefined;
}

/** A person's name that is a whole part of a dateline, or opens a line beside one or in a box about the author. */
export function givenNamesBeside(lines: Line[], datelines: number[]): string[] {
  for (const line of lines) {
    const { text, runs, box, place, distance, index } = line;
    if (text.length > MAX_NAME_LENGTH || isMajorHeading(box) || isHeadline(line)) continue;
    const isDateline = datelines.includes(index);
    const isBeside = distance <= NEAR && (datelines.includes(index - 1) || datelines.includes(index + 1));
    if (!isDateline && !isBeside && !(place !== 'above' && line.isByline)) continue;
    const parts = runs
      .filter((run) => !isTopic(run))
      .flatMap((run) => run.text.split(/[|•·,\n–—]|\s[-/]+\s|\s(?:am|on|Uhr|schrieb|schreibt)\s/))
      .map((part) => part.trim());
    const names = (isDateline ? parts : parts.slice(0, 1))
      .flatMap((part) => part.split(AND))
      .filter(isPerson);
    if (names.length > 0 && !HELPER.test(text.slice(0, text.indexOf(names[0]!)))) return names;
  }
  return [];
}

/** A person's name that is all of the line under the headline, or that signs the text. */
export function loneNames(lines: Line[]): string[] {
  for (const line of lines) {
    const { text, runs, box, place, distance } = line;
    if (distance >= NEAR || text.length > MAX_NAME_LENGTH / 2 || isMajorHeading(box)) continue;
    if (!TWO_CAPITALS.test(text)) continue;
    const isUnder = place === 'below' && distance > 0;
    const before = neighbourOf(line, -1, lines)?.text.trim() ?? '';
    const isLast = place === 'end' && distance === 0 && neighbourOf(line, 1, lines)?.distance !== 0;
    if (!isUnder && !(isLast && before.length > MAX_NAME_LENGTH / 2 && !/[:"“”»«]$/.test(before))) continue;
    const names = text
      .trim()
      .replace(/^[([](.*)[)\]]$/, '$1')
      .split(AND);
    // The box about the author repeats a name.
    const isRepeated = (name: string): boolean =>
      isUnder &&
      looksPersonal(name) &&
      !runs[0]!.box.link &&
      lines.some((one) => one.place === 'end' && one.index > line.index + NEAR && one.text.trim() === name);
    if (names.every((name) => isPerson(name) || isRepeated(name)) && !runs.some(isTopic)) return names;
  }
  return [];
}

/** Names that open a line beside the headline, and link to pages about people. */
export function staffNames(lines: Line[]): string[] {
  const line = lines.find(({ runs, text }) => text.length < MAX_NAME_LENGTH / 2 && isStaffLink(runs[0]!));
  return (line?.runs ?? []).filter(isStaffLink).map(({ text }) => text.trim());
}

function isStaffLink({ box, text }: Run): boolean {
  return box.link !== undefined && STAFF_PAGE.test(box.link.href ?? '') && looksPersonal(text.trim());
}

function isTopic({ box }: Run): boolean {
  return hasInlineName(box, TOPIC) || TOPIC_PAGE.test(box.link?.href ?? '');
}

/** A name that nothing marks but the date or the role beside it. A link there may as well be a category. */
export function namesBesideDate(lines: Line[], datelines: number[]): string[] {
  for (const line of lines) {
    const { text, runs, box, distance, index } = line;
    if (distance > 4 || text.length > MAX_BYLINE_LENGTH || isMajorHeading(box)) continue;
    const isMarked = line.isByline;
    if (!isMarked && (runs[0]!.box.link || line.place === 'end' || !TWO_CAPITALS.test(text))) continue;
    const next = neighbourOf(line, 1, lines)?.text ?? '';
    const isBeside =
      (next.length < 50 && ROLE.test(next)) ||
      (line.place === 'below' && datelines.some((at) => Math.abs(at - index) === 1));
    // Most lines have no date or role in or beside them, and are spared the search for names.
    if (!isMarked && !isBeside && !mayHoldDay(text) && !ROLE.test(text)) continue;
    const names = namesIn(text.trim(), false);
    if (names.length === 0 || !names.every(looksPersonal) || hasInlineName(runs[0]!.box, TOPIC)) continue;
    const rest = text.slice(text.indexOf(names.at(-1)!) + names.at(-1)!.length);
    if (rest.trim() === '' && isMarked) return names;
    if (runs[0]!.box.link || line.place === 'end' || /categor|topic/i.test(line.names)) continue;
    if (ROLE.test(rest.slice(0, 30)) || (daysIn(rest)[0]?.start ?? Infinity) <= 3) return names;
    if (rest.trim() === '' && isBeside && names.every((name) => name.split(' ').length <= 3)) return names;
  }
  return [];
}

/** A quick test for running text, in which a later "by" leads to no author. */
function opensAsSentence(text: string): boolean {
  const start = PROSE.exec(text)?.[0];
  return start !== undefined && !ANY_LEAD.test(start) && !OF_THIS_PAGE.test(start.trim());
}

function namesAfterLead(line: Line, lines: Line[]): string[] | undefined {
  if (isHeadline(line) || opensAsSentence(line.text) || !line.runs.some(({ text }) => ANY_LEAD.test(text)))
    return undefined;
  // Styles, not spaces, often part the elements of a byline.
  const text = line.runs
    .map(({ text, box }, at) => {
      const last = line.runs[at - 1];
      // A link, or an element with several words, holds the whole of a name.
      const hasEnded =
        last &&
        !last.box.holds(box) &&
        (last.box.link ? last.box.link !== box.link : /\S \S/.test(last.text));
      return text.replace(
        hasEnded || box.tag.name === 'time' || box.parent.tag.name === 'time'
          ? /^ ?(?=\p{Lu})|^(?=[\p{L}\d])/u
          : /^(?=[\p{L}\d])/u,
        '\n',
      );
    })
    .join('')
    .trim();
  const lead = BYLINE.exec(text);
  if (!lead || HELPER.test(text.slice(0, lead.index + 1))) return undefined;
  if (SENTENCE.test(text.slice(0, lead.index + 1)) && !OF_THIS_PAGE.test(text)) return undefined;
  const below = (step: number): string => neighbourOf(line, step, lines)?.text.trim() ?? '';
  const rest = text.slice(lead.index + lead[0].length).trim() || below(INITIALS.test(below(1)) ? 2 : 1);
  const team = lead.index === 0 && TEAM.exec(rest)?.[0];
  if (team) return [team];
  const isMarked = line.runs.some(({ box }) => hasInlineName(box, AUTHOR_NAME));
  const names = namesIn(
    rest,
    isMarked ||
      /^\S+(?:\s(?:am|on|le|[|·•])\s.*|,\s\d.{3,14})\d{4}/s.test(rest) ||
      (lead.index === 0 && line.distance <= NEAR && hasGivenName(rest)) ||
      COLOPHON.test(text) ||
      /\d{4}/.test(text.slice(0, lead.index + 1)) ||
      (lead[0].trim().length > 5 && (lead.index < MAX_PREAMBLE || /\d{4}/.test(text))),
  );
  // `Von Null Auf Hundert` heads a section.
  const isTitle = isMajorHeading(line.box) && !isMarked && !/\d/.test(text) && /^von /i.test(text);
  return names.length > 0 && (!isTitle || hasGivenName(names[0]!)) ? names : undefined;
}

function markedNames({ box: block, runs, text, isByline }: Line, isThread: boolean): string[] {
  const marked = runs.filter(({ box }) => {
    if (box === block && !box.link && !isByline) return false;
    const href = box.link?.href?.slice(0, MAX_NAME_LENGTH);
    if (href && (AUTHOR_PAGE.test(href) || (isThread && MEMBER_PAGE.test(href)))) return true;
    const isMarked = hasInlineName(box, AUTHOR_NAME) || (isByline && hasInlineName(box, /name/i));
    return isMarked && !/(?<!up)date|time|title|role|job|bio|desc|label|position|avatar/i.test(namesOf(box));
  });
  if (marked.length === 0 || HELPER.test(text.split(/\s(?:by|von)\b/i, 1)[0]!.slice(-30))) return [];
  const found = marked
    .map((run) => ({ run, names: namesIn(withFamilyName(run, runs).replace(LEADING, ''), true) }))
    .filter(({ names }) => names.length > 0 && !INITIALS.test(names[0]!));
  return found
    .filter(({ run }, at) => at === 0 || (run.box.link && run.box.classes === found[0]!.run.box.classes))
    .flatMap((one) => one.names);
}

/** The two parts of a name may each have an element, as in DocBook and hCard. */
function withFamilyName(run: Run, runs: Run[]): string {
  const text = run.text.trim();
  if (!/(?:first|given)-?name/.test(run.box.classes)) return text;
  const family = runs.slice(runs.indexOf(run) + 1).find((one) => one.text.trim());
  return family && /(?:sur|last|family)-?name/.test(family.box.classes)
    ? `${text} ${family.text.trim()}`
    : text;
}

function isMajorHeading({ tag }: Box): boolean {
  const level = headingLevel(tag);
  return level > 0 && level <= 3;
}
