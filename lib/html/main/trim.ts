/** Takes out of the content's region what does not belong to a page of its genre. */
import { headingLevel, isOn, type Box } from '../blocks/box.ts';
import type { Genre } from './genre.ts';
import { BODY, MAIN, BYLINE, NOTICE, SALES, STANDING } from './hints.ts';
import { isCard, isGrid, phraseTest, PRICE } from './shapes.ts';
import { isHeadline, isLink, isSentence, type Measured, type PageStats } from './features.ts';

/** Links in these are the author's own, as in a list of references. */
const PROSE_TAGS = /^(?:p|li|h\d|ul|ol|dt|dd|dl|pre)$/;
const MAX_LABEL_SIZE = 35;
/** Anything shorter may be a value, such as "Yes", that is rightly there twice. */
const MIN_NAME_SIZE = 10;
const MAX_BYLINE_SIZE = 200;

export function dropAsides(stats: PageStats, path: Box[], region: Box, genre: Genre): void {
  const isPhrase = phraseTest(stats);
  const core = path[0]!;
  const isMinor = (box: Box): boolean => box.size < 0.3 * region.size;
  const sentences = stats.sum((one) => Number(one.box.tag.name === 'p' && isSentence(one)));
  const isOneSentence = (box: Box): boolean => box.count === 1 && sentences(box) === 1;
  const isLinks = (box: Box, share: number): boolean =>
    box.block === box && !box.table && box.linked > share * box.size && !isOneSentence(box);
  /** A forum's statistics about a post's author. */
  const isProfile = (box: Box): boolean =>
    (box.tag.name === 'dl' || stats.is(box, STANDING)) && box.prose === 0;
  const prices = stats.sum(({ text }) => Number(PRICE.test(text)));
  const isSales = (box: Box): boolean =>
    stats.is(box, SALES) &&
    prices(stats.root) > 0 &&
    prices(box) === 0 &&
    box.prose < 100 &&
    box.size < 0.1 * region.size;
  const isBesideCore = (box: Box): boolean =>
    isOn(path, box.parent) && !core.holds(box) && !stats.isIn(box, MAIN);
  const isIntroducedList = (box: Box): boolean => box.index > core.index && box.size > core.size;
  /** For pages that do not name their parts. */
  const isMenu = (box: Box): boolean =>
    box.linked > 0.7 * box.size &&
    (box.count === 1 ? headingLevel(box.tag) === 0 : box.size < MAX_LABEL_SIZE * box.count) &&
    isBesideCore(box) &&
    !isIntroducedList(box);

  const isAside: Record<Genre, (box: Box) => boolean> = {
    article: (box) =>
      isGrid(stats, box) ||
      (stats.is(box, BYLINE) && isMinor(box)) ||
      (isCard(box) && isLinks(box, 0.3)) ||
      (isLinks(box, 0.7) && !PROSE_TAGS.test(box.tag.name)),
    thread: (box) =>
      isMinor(box) &&
      (isProfile(box) ||
        stats.is(box, NOTICE) ||
        (box.count > 3 && isLinks(box, 0.6) && !PROSE_TAGS.test(box.tag.name))),
    product: (box) =>
      isSales(box) ||
      (box.size < region.size / 2 && isGrid(stats, box, prices)) ||
      (box.count > 3 && isLinks(box, 0.8) && isMinor(box)),
    overview: isSales,
  };
  const isAsideHere = isAside[genre];
  const inline = stats.named.filter((box) => box.count === 0);
  stats.drop(
    stats.holders.concat(inline),
    (box) => (isMenu(box) || isAsideHere(box)) && !isOn(path, box) && !isPhrase(box),
  );
}

/** The paragraphs that have one text. */
interface Copies {
  first: Measured;
  last: Measured;
  count: number;
  /** The page's sums up to the first. */
  linked: number;
  prose: number;
  /** Labels with sentences between them, and no link, are speakers' names. */
  isDialogue: boolean;
}

/** Pages repeat their sections for each size of screen, and the same label on every card. */
export function withoutRepeats(paragraphs: Measured[], genre: Genre): Measured[] {
  // Manuals repeat themselves on purpose.
  if (genre === 'article' || paragraphs.some(({ box }) => box.pre && genre !== 'thread')) return paragraphs;
  const copies = new Map<string, Copies>();
  let linked = 0;
  let prose = 0;
  const copiesAt = paragraphs.map((one) => {
    linked += one.linked;
    prose += one.prose;
    const same = copies.getOrInsert(one.text, {
      first: one,
      last: one,
      count: 0,
      linked,
      prose,
      isDialogue: false,
    });
    same.last = one;
    same.count++;
    same.isDialogue = genre === 'overview' && linked === same.linked && prose > same.prose;
    return same;
  });
  return paragraphs.filter((paragraph, at) => {
    const { box, text, size } = paragraph;
    const { first, last, count, isDialogue } = copiesAt[at]!;
    if (box.table || box.pre || first.box.parent === last.box.parent) return true;
    if (size > MAX_LABEL_SIZE) return first === paragraph;
    if (size >= MIN_NAME_SIZE && genre !== 'thread') {
      // A card names its item for the picture, and again under it.
      if (box.tag.name !== 'li' && paragraphs[at - 1]?.text === text) return false;
      if (genre === 'product' && !/\d/.test(text)) return first === paragraph;
    }
    // In a thread, a play or a transcript, a label that repeats may be the name of who is speaking.
    return genre === 'thread' || count < 3 || isDialogue || /\d/.test(text);
  });
}

/** Drops the banners and breadcrumbs before the headline. */
export function fromHeadline(paragraphs: Measured[]): Measured[] {
  const at = paragraphs.findIndex(isHeadline);
  if (at <= 0) return paragraphs;
  const sizeOf = (some: Measured[]): number => some.reduce((sum, { size, linked }) => sum + size - linked, 0);
  const before = paragraphs.slice(0, at);
  const isBanner = sizeOf(before) < sizeOf(paragraphs) / 4 && before.every(({ prose }) => prose < 100);
  return isBanner ? paragraphs.slice(before.length) : paragraphs;
}

/** Drops the labels after a post that tell who filed it, when and where. They are much of a short post. */
export function withoutClosingByline(stats: PageStats, paragraphs: Measured[]): Measured[] {
  const end = paragraphs.findLastIndex(({ box }) => stats.isIn(box, BODY)) + 1;
  const rest = end > 0 ? paragraphs.slice(end) : [];
  const isByline =
    rest.some(({ box }) => stats.isIn(box, BYLINE)) &&
    rest.every(({ prose }) => prose === 0) &&
    rest.reduce((sum, { size }) => sum + size, 0) < MAX_BYLINE_SIZE;
  return isByline ? paragraphs.slice(0, end) : paragraphs;
}

/** Drops copyright lines and bars of links at the end; after an article, also links and headings with no text. */
export function withoutTail(paragraphs: Measured[], genre: Genre): Measured[] {
  const hasProse = paragraphs.some(({ prose }) => prose > 0);
  const isLinkBar = (paragraph: Measured): boolean =>
    isLink(paragraph) &&
    !paragraph.text.includes('\n') &&
    new Set(paragraph.runs.map(({ box }) => box.link)).size > 3;
  const isTail = (paragraph: Measured): boolean =>
    (paragraph.size < 200 && /^(?:copyright )?©/i.test(paragraph.text)) ||
    (hasProse && isLinkBar(paragraph)) ||
    (genre === 'article' && (headingLevel(paragraph.box.tag) > 0 || isLink(paragraph)));
  return paragraphs.slice(0, paragraphs.findLastIndex((paragraph) => !isTail(paragraph)) + 1);
}
