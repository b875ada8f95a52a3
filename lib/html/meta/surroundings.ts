/** The lines around a page's headline and at the end of its text, where a reader looks for its date and author. */
import { Recent } from '../../base/lru.ts';
import { headingLevel, pathFrom, type Box } from '../blocks/box.ts';
import type { Paragraph, Run } from '../blocks/tree.ts';
import type { Choice } from '../main/choose.ts';
import { headsOthers, headsReplies } from '../main/labels.ts';

export interface Line extends Paragraph {
  text: string;
  /** Its place among the page's paragraphs. */
  index: number;
  place: 'above' | 'below' | 'end';
  /** How many lines lie between it and the headline, or the end of the text. */
  distance: number;
  /** The classes, ids and `itemprop` of the boxes that hold it but not the headline. */
  names: string;
  /** One of those names speaks of an author. */
  isByline: boolean;
}

interface Setting {
  names: string;
  isAside: boolean;
  isForeign: boolean;
  isComment: boolean;
  isByline: boolean;
}
const PLAIN: Setting = { names: '', isAside: false, isForeign: false, isComment: false, isByline: false };

/** These say nothing of a line, and most boxes are one of them. */
const PLAIN_TAGS = new Set('p div span ul ol li dl dt dd table tbody tr td th'.split(' '));

/** How many lines are read on each side. */
const [ABOVE, BELOW, BEFORE_END, AFTER_END] = [8, 40, 8, 20];
/** So many lines are the headline's, however short the text is. */
const FIRST_BELOW = 8;
const NEAR_BELOW = 12;
const MAX_LINE_LENGTH = 400;
const GLUED = /\d\d|[a-z][A-Z]/;
export const YEAR = /(?:19|20)\d\d/;
/** Further down, a line needs a year, an age, or the first word of a byline or of a date's label. */
const SIGN_OF_BYLINE =
  /(?:19|20)\d\d|\d\d[./]\d\d[./]\d|^\s*(?:by|von|par|por|aut|text|written|posted|publi|veröff|(?:last|zuletzt) |updat|aktuali)| ago\b/i;
const MAX_DATELINE_RUNS = 20;
const MAX_RUNS = 60;
const MIN_RUNNING_TEXT = 120;
const MAX_ASIDES = 10;
const MAX_SIGNATURE_LENGTH = 80;
const MAX_DEPTH = 12;
const MAX_NAME_LENGTH = 200;

export const AUTHOR_NAME =
  /author(?!i[stz])|byline|autor(?!ang|un|e(?:si|[flpv]))|auteur|(?<![a-z.])writer|user-?name|\bfn\b/i;
/** Boxes that speak of other pages, or of the site. */
const FOREIGN =
  /recent|latest|teaser|sidebar|navbar|navigation|\bnav\b|(?<!post)menu|caption|topbar|site-?footer|cookie|newsletter|\b(?:prev(?:ious)?|next)[-_](?:post|article|entry)|\b(?:nav|post)[-_](?:prev|next)/i;
/** The same, even straight under the headline. */
const ASIDE =
  /related|similar|recommend|popular|trending|breadcrumb|(?:fig(?:ure)?|wp|photo|image|img|media)[\W_]{0,2}(?:caption|credit)|copyright|tweet|blockquote|bookmark-card/i;
const COMMENT = /comment(?!ary|s?[-_]?(?:link|count|open|closed))|kommentar|\breview(?:s|\b)/i;
/** A review lists the facts of its book in a few lines. Their author and date are not the page's. */
const BOOK_FACT = /^\s*(?:titel|title|auth?or\S*|ersch\S+|pub\w+ date|published) ?:|^\s*(?:von|by) \D*$/i;
const BOOK = /\bISBN|(?:Verlag|Publisher|Seiten|Seitenzahl|Pages) ?:|\d\d Seiten/;
const BOOK_LINES = 3;
/** Classes that name a post's topics or state. */
const INCIDENTAL = /(?<![\w-])(?:tag|category|has|no|with|is)-\S*/g;

/** Each list is in the order in which its lines are to be believed. */
export interface Surroundings {
  /** The lines beside the headline, and their neighbours. They are all that a page with good markup needs. */
  near: Line[];
  /** Reads the others. */
  far(): Line[];
}

export const NO_SURROUNDINGS: Surroundings = { near: [], far: () => [] };

/** `anchor` is the headline, or else the first paragraph. */
export function linesAround({ tree, main, layout }: Choice, anchor: Paragraph): Surroundings {
  const { paragraphs } = tree;
  const placeOf = ({ box, runs }: Paragraph): number =>
    paragraphs.findIndex(
      (one) => one.box === box && (one.runs.includes(runs[0]!) || one.runs.includes(runs.at(-1)!)),
    );
  const top = placeOf(anchor);
  if (top < 0) return NO_SURROUNDINGS;
  const end = main.length > 0 ? placeOf(main.at(-1)!) : -1;
  const settingOf = settingsOutside([anchor, main[main.length >> 1] ?? anchor]);
  // Before the text, "2 comments" is a part of the byline.
  const lead = paragraphs.slice(top, top + FIRST_BELOW / 2).findIndex(isRunningText);
  const start = top + (lead < 0 ? FIRST_BELOW / 2 : lead);
  const last = Math.max(top + BELOW, end + AFTER_END);
  const first = paragraphs.findIndex((one, at) => at > last || (at > start && isRepliesHeading(one)));
  const replies = first < 0 || layout === 'thread' ? paragraphs.length : first;
  const isOfOthers = othersTest(paragraphs.slice(top + 1, last), anchor, layout);
  const add = (lines: Line[], index: number, place: Line['place'], distance: number): void => {
    const one = index < replies && paragraphs[index];
    const line =
      one && !isOfOthers(one.box) && lineOf(one, settingOf(one.box), { index, place, distance }, layout);
    if (line && !isOfBook(line, paragraphs)) lines.push(line);
  };
  const around = (from: number, to: number): Line[] => {
    const lines: Line[] = [];
    for (let step = from; step <= to; step++) {
      if (end <= top || top + step < end - BEFORE_END || step < FIRST_BELOW)
        add(lines, top + step, 'below', step);
      if (step > 0 && step <= ABOVE) add(lines, top - step, 'above', step);
    }
    return lines;
  };
  const far = (): Line[] => {
    const lines = around(NEAR_BELOW + 1, BELOW);
    if (end > top && layout !== 'thread')
      for (let at = Math.max(top + FIRST_BELOW, end - BEFORE_END); at <= end + AFTER_END; at++)
        add(lines, at, 'end', Math.max(0, at - end));
    return lines;
  };
  return { near: around(0, NEAR_BELOW), far };
}

/** Short lines anywhere in the page that may hold a date. They count as far from its end. */
export function linesWithYear({ tree, main, layout }: Choice): Line[] {
  const settingOf = settingsOutside(main.slice(main.length >> 1, (main.length >> 1) + 1));
  const { paragraphs } = tree;
  const lines: Line[] = [];
  let isOfOthers: ((box: Box) => boolean) | undefined;
  for (let index = 0; index < paragraphs.length && lines.length < BELOW; index++) {
    const one = paragraphs[index]!;
    if (isRepliesHeading(one)) break;
    if (one.runs.length > MAX_DATELINE_RUNS || one.box.pre || !one.runs.some(mayBeDate)) continue;
    if (main[0] && (isOfOthers ??= othersTest(paragraphs, main[0], layout))(one.box)) continue;
    const line = lineOf(one, settingOf(one.box), { index, place: 'end', distance: 6 }, layout);
    if (line && !isOfBook(line, paragraphs)) lines.push(line);
  }
  return lines;
}

/** A test for what stands under a heading such as "Related posts", as far as the box that the heading opens. */
function othersTest(
  paragraphs: Paragraph[],
  own: Paragraph,
  layout: Choice['layout'],
): (box: Box) => boolean {
  if (layout === 'thread') return () => false;
  const headings = paragraphs
    .filter(
      ({ box, runs }) =>
        headingLevel(box.tag) > 1 && !box.parent.holds(own.box) && headsOthers(runs[0]!.text),
    )
    .slice(0, MAX_ASIDES);
  return (box) => headings.some((heading) => box.index >= heading.box.index && heading.box.parent.holds(box));
}

function isOfBook({ text, index, isByline }: Line, paragraphs: Paragraph[]): boolean {
  if (isByline || !BOOK_FACT.test(text)) return false;
  // Under a bare "by", only the next line counts: a blogger's byline may stand just before the list.
  const isBare = !text.includes(':');
  const others = isBare
    ? paragraphs.slice(index + 1, index + 2).filter((one) => !BOOK_FACT.test(one.text))
    : paragraphs.slice(Math.max(0, index - BOOK_LINES), index + BOOK_LINES + 1);
  return others.some((one) => one.text.length < MAX_LINE_LENGTH && BOOK.test(one.text));
}

function mayBeDate({ text }: Run): boolean {
  return text.length < MAX_NAME_LENGTH / 2 && YEAR.test(text);
}

/** The boxes of comments may have no telling names. */
function isRepliesHeading({ box, runs, text }: Paragraph): boolean {
  return headingLevel(box.tag) > 0 && !runs[0]!.box.link && headsReplies(text.slice(0, MAX_SIGNATURE_LENGTH));
}

/** What the boxes around a line say of it, short of those that also hold `own`. Lines share most of them. */
function settingsOutside(own: Paragraph[]): (box: Box) => Setting {
  const known = new Map(own.flatMap(({ box }) => pathFrom(box)).map((box) => [box, PLAIN]));
  const settingOf = (box: Box, steps = 0): Setting => {
    if (box.depth === 0 || steps === MAX_DEPTH) return PLAIN;
    let setting = known.get(box);
    if (!setting) known.set(box, (setting = settingIn(settingOf(box.parent, steps + 1), box)));
    return setting;
  };
  return settingOf;
}

function settingIn(outer: Setting, box: Box): Setting {
  if (!box.classes && !box.id && !box.role && PLAIN_TAGS.has(box.tag.name)) return outer;
  const names = ` ${box.tag.name} ${namesOf(box)}`;
  const own = settings.get(names) ?? noteSetting(names);
  return {
    names: names + outer.names.slice(0, MAX_DEPTH * MAX_NAME_LENGTH),
    isAside: outer.isAside || own.isAside,
    isForeign: outer.isForeign || own.isForeign,
    isComment: outer.isComment || own.isComment,
    isByline: outer.isByline || own.isByline,
  };
}

/** A site's pages have the same few names. */
const settings = new Recent<Setting>(2000);

function noteSetting(given: string): Setting {
  // A slice would keep its whole page in memory.
  const names = Buffer.from(given).toString();
  const [isAside, isForeign, isComment] = [ASIDE.test(names), FOREIGN.test(names), COMMENT.test(names)];
  return settings.set(names, { names, isAside, isForeign, isComment, isByline: AUTHOR_NAME.test(names) });
}

/** Undefined for a paragraph that does not speak of this page. */
function lineOf(
  paragraph: Paragraph,
  { names, isAside, isForeign, isComment, isByline }: Setting,
  { index, place, distance }: Pick<Line, 'index' | 'place' | 'distance'>,
  layout: Choice['layout'],
): Line | undefined {
  const { box } = paragraph;
  // So far down, running text holds no byline, and it is most of what there is to read.
  if (place === 'below' && distance >= FIRST_BELOW && !isByline && isRunningText(paragraph)) return undefined;
  const isDeep = place === 'below' && distance > NEAR_BELOW && layout !== 'thread';
  if (isDeep && !isByline && !SIGN_OF_BYLINE.test(paragraph.text.slice(0, MAX_LINE_LENGTH))) return undefined;
  const isNext = place === 'below' && distance <= 3;
  if (box.pre || isAside || (isComment && layout !== 'thread') || (isForeign && !isNext)) return undefined;
  const runs: Run[] = [];
  let text = '';
  for (const run of (place === 'end' && signatureOf(paragraph)) || paragraph.runs) {
    if (runs.length === MAX_RUNS || text.length >= MAX_LINE_LENGTH) break;
    let own = run.text.slice(0, MAX_LINE_LENGTH - text.length);
    // Styles may be all that parts a year from the time after it, or a category from the month.
    if (runs.length > 0 && GLUED.test(runs.at(-1)!.text.slice(-1) + own.slice(0, 1))) own = `\n${own}`;
    runs.push(own === run.text ? run : { ...run, text: own });
    text += own;
  }
  return { box, runs, text, index, place, distance, names, isByline };
}

function isRunningText({ box, text }: Paragraph): boolean {
  return box.tag.name === 'p' && text.length > MIN_RUNNING_TEXT && !YEAR.test(text);
}

/** The short lines with which a long paragraph ends. */
function signatureOf({ runs, text }: Paragraph): Run[] | undefined {
  if (text.length <= MAX_LINE_LENGTH) return undefined;
  let [start, length] = [0, 0];
  for (let at = runs.length - 1; at > 0 && (length += runs[at]!.text.length) < MAX_SIGNATURE_LENGTH; at--)
    if (runs[at]!.text.startsWith('\n')) start = at;
  return start > 0 ? runs.slice(start) : undefined;
}

export function neighbourOf(line: Line, step: number, lines: Line[]): Line | undefined {
  const wanted = line.index + step;
  for (const one of lines) if (one.index === wanted) return one;
  return undefined;
}

export function isHeadline({ place, distance, box }: Line): boolean {
  return place === 'below' && distance === 0 && headingLevel(box.tag) > 0;
}

export function namesOf({ classes, id, role }: Box): string {
  if (!classes && !id && !role) return '';
  let own = classes.slice(0, MAX_NAME_LENGTH);
  if (own.includes('-')) own = own.replace(INCIDENTAL, '');
  return `${own} ${id.slice(0, MAX_NAME_LENGTH)} ${role.slice(0, MAX_NAME_LENGTH)}`;
}

/** Whether a box, or one of the nearest around it as far as its block, has such a name. */
export function hasInlineName(inner: Box, name: RegExp): boolean {
  for (let box = inner, steps = 0; steps <= 4; steps++, box = box.parent) {
    const { classes, id, role } = box;
    // Few boxes pass the first test, which spares the others the joining of their names.
    const mayHave =
      (classes && name.test(classes.slice(0, MAX_NAME_LENGTH))) ||
      (id && name.test(id.slice(0, MAX_NAME_LENGTH))) ||
      (role && name.test(role.slice(0, MAX_NAME_LENGTH)));
    if (mayHave && name.test(namesOf(box))) return true;
    if (box === box.block) break;
  }
  return false;
}

export function isBesideHeadline({ place, distance }: Line): boolean {
  return place !== 'end' && distance <= (place === 'above' ? 3 : 10);
}
