/** The lines around a page's headline and at the end of its text, where a reader looks for its date and author. */
import { headingLevel, type Box } from '../blocks/box.ts';
import type { Paragraph } from '../blocks/tree.ts';
import type { Choice } from '../main/choose.ts';

export interface Line extends Paragraph {
  text: string;
  /** Its place among the page's paragraphs. */
  index: number;
  place: 'above' | 'below' | 'end';
  /** How many lines lie between it and the headline, or the end of the text. */
  distance: number;
  /** The classes, ids and `itemprop` of the boxes that hold it but not the headline. */
  names: string;
}

/** How many lines are read on each side. */
const [ABOVE, BELOW, BEFORE_END, AFTER_END] = [8, 40, 4, 20];
const MAX_LINE_LENGTH = 400;
const MAX_RUNS = 60;
const MAX_DEPTH = 12;
const MAX_NAME_LENGTH = 200;

/** Boxes that speak of other pages, or of the site. */
const FOREIGN =
  /recent|latest|teaser|sidebar|navbar|navigation|\bnav\b|menu|topbar|site-?footer|cookie|newsletter/i;
/** The same, even straight under the headline. */
const ASIDE =
  /related|similar|recommend|popular|trending|breadcrumb|caption|credit|copyright|tweet|blockquote/i;
const COMMENT = /comment(?!ary|s?[-_]?(?:link|count|open|closed))|kommentar|\breview(?:s|\b)/i;
/** Classes that name a post's topics or state. */
const INCIDENTAL = /(?<![\w-])(?:tag|category|has|no|with|is)-\S*/g;

/** In the order in which they are to be believed. `anchor` is the headline, or else the first paragraph. */
export function linesAround({ tree, main, layout }: Choice, anchor: Paragraph): Line[] {
  const { paragraphs } = tree;
  const placeOf = ({ box, runs }: Paragraph): number =>
    paragraphs.findIndex(
      (one) => one.box === box && (one.runs.includes(runs[0]!) || one.runs.includes(runs.at(-1)!)),
    );
  const top = placeOf(anchor);
  if (top < 0) return [];
  const end = main.length > 0 ? placeOf(main.at(-1)!) : -1;
  const shared = new Set<Box>();
  for (const own of [anchor, main[main.length >> 1] ?? anchor])
    for (let { box } = own; box.depth > 0; box = box.parent) shared.add(box);

  const lines: Line[] = [];
  const add = (at: number, place: Line['place'], distance: number): void => {
    const paragraph = paragraphs[at];
    if (!paragraph || paragraph.box.pre) return;
    let names = '';
    for (
      let { box } = paragraph, steps = 0;
      !shared.has(box) && box.depth > 0 && steps++ < MAX_DEPTH;
      box = box.parent
    )
      names += ` ${box.tag.name} ${namesOf(box)}`;
    const isNext = place === 'below' && distance <= 2 && !ASIDE.test(names);
    if (
      (!isNext && (ASIDE.test(names) || FOREIGN.test(names))) ||
      (layout !== 'thread' && COMMENT.test(names))
    )
      return;
    const runs = paragraph.runs.slice(0, MAX_RUNS);
    const text = runs.reduce(
      (all, run) => all + run.text.slice(0, Math.max(0, MAX_LINE_LENGTH - all.length)),
      '',
    );
    lines.push({ box: paragraph.box, runs, text, index: at, place, distance, names });
  };
  for (let step = 0; step <= BELOW; step++) {
    if (end <= top || top + step < end - BEFORE_END || step < ABOVE) add(top + step, 'below', step);
    if (step > 0 && step <= ABOVE) add(top - step, 'above', step);
  }
  if (end > top && layout !== 'thread')
    for (let at = Math.max(top + ABOVE, end - BEFORE_END); at <= end + AFTER_END; at++)
      add(at, 'end', Math.max(0, at - end));
  return lines;
}

export function neighbourOf(line: Line, step: number, lines: Line[]): Line | undefined {
  return lines.find(({ index }) => index === line.index + step);
}

export function isHeadline({ place, distance, box }: Line): boolean {
  return place === 'below' && distance === 0 && headingLevel(box.tag) > 0;
}

export function namesOf({ classes, id, role }: Box): string {
  const own = classes.slice(0, MAX_NAME_LENGTH).replace(INCIDENTAL, '');
  return `${own} ${id.slice(0, MAX_NAME_LENGTH)} ${role.slice(0, MAX_NAME_LENGTH)}`;
}

/** The names of a box and of the nearest around it, as far as its block. */
export function inlineNames(inner: Box): string {
  let names = namesOf(inner);
  for (let box = inner, steps = 0; box !== box.block && steps < 4; steps++)
    names += ` ${namesOf((box = box.parent))}`;
  return names;
}
