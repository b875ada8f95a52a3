/** Takes out of the content's region what does not belong to a page of its genre. */
import { headingLevel, isOn, type Box } from '../blocks/box.ts';
import type { Genre } from './genre.ts';
import { BODY, MAIN, BYLINE, SALES, STANDING } from './hints.ts';
import { PRICE, shapesOf } from './shapes.ts';
import { isHeadline, isLink, isSentence, type Measured, type PageStats } from './features.ts';

/** Links in these are the author's own, as in a list of references. */
const PROSE_TAGS = /^(?:p|li|h\d|ul|ol|dt|dd|dl|pre)$/;
const MAX_LABEL_SIZE = 35;
const MAX_BYLINE_SIZE = 200;

export function dropAsides(stats: PageStats, path: Box[], region: Box, genre: Genre): void {
  const { size, linked, count } = stats;
  const { isCard, isGrid, isPhrase } = shapesOf(stats, { byPrice: genre === 'product' });
  const core = path[0]!;
  const isInCore = stats.within((box) => box === core);
  const isMinor = (box: Box): boolean => size(box) < 0.3 * size(region);
  const sentences = stats.sum((one) => Number(one.box.tag.name === 'p' && isSentence(one)));
  const isOneSentence = (box: Box): boolean => count(box) === 1 && sentences(box) === 1;
  const isLinks = (box: Box, share: number): boolean =>
    box.block === box && !box.table && !isOneSentence(box) && linked(box) > share * size(box);
  /** A forum's statistics about a post's author. */
  const isProfile = (box: Box): boolean =>
    (box.tag.name === 'dl' || stats.is(box, STANDING)) && stats.prose(box) === 0;
  const prices = stats.sum(({ text }) => Number(genre !== 'article' && PRICE.test(text)));
  const isSales = (box: Box): boolean =>
    stats.is(box, SALES) &&
    prices(stats.root) > 0 &&
    prices(box) === 0 &&
    stats.prose(box) < 100 &&
    size(box) < 0.1 * size(region);
  const isBesideCore = (box: Box): boolean =>
    isOn(path, box.parent) && !isInCore(box) && !stats.isIn(box, MAIN);
  const isIntroducedList = (box: Box): boolean => box.index > core.index && size(box) > size(core);
  /** For pages that do not name their parts. */
  const isMenu = (box: Box): boolean =>
    linked(box) > 0.7 * size(box) &&
    (count(box) === 1 ? headingLevel(box.tag) === 0 : size(box) < MAX_LABEL_SIZE * count(box)) &&
    isBesideCore(box) &&
    !isIntroducedList(box);

  const isAside: Record<Genre, (box: Box) => boolean> = {
    article: (box) =>
      isGrid(box) ||
      (stats.is(box, BYLINE) && isMinor(box)) ||
      (isCard(box) && isLinks(box, 0.3)) ||
      (isLinks(box, 0.7) && !PROSE_TAGS.test(box.tag.name)),
    thread: (box) =>
      isMinor(box) &&
      (isProfile(box) || (count(box) > 3 && isLinks(box, 0.6) && !PROSE_TAGS.test(box.tag.name))),
    product: (box) =>
      isSales(box) ||
      (isGrid(box) && size(box) < size(region) / 2) ||
      (count(box) > 3 && isLinks(box, 0.8) && isMinor(box)),
    overview: isSales,
  };
  stats.drop((box) => (isMenu(box) || isAside[genre](box)) && !isOn(path, box) && !isPhrase(box));
}

/** Pages repeat their sections for each size of screen, and the same label on every card. */
export function withoutRepeats(paragraphs: Measured[], genre: Genre): Measured[] {
  // Manuals repeat themselves on purpose.
  if (genre === 'article' || paragraphs.some(({ box }) => box.pre && genre !== 'thread')) return paragraphs;
  let [linked, prose] = [0, 0];
  const soFar = new Map(
    paragraphs.map((one) => [one, { linked: (linked += one.linked), prose: (prose += one.prose) }]),
  );
  /** Labels with sentences between them, and no link, are speakers' names. */
  const isDialogue = (same: Measured[]): boolean => {
    const [first, last] = [soFar.get(same[0]!)!, soFar.get(same.at(-1)!)!];
    return genre === 'overview' && last.linked === first.linked && last.prose > first.prose;
  };
  const copies = Map.groupBy(paragraphs, ({ text }) => text);
  return paragraphs.filter((paragraph) => {
    const { box, text, size } = paragraph;
    const same = copies.get(text)!;
    const isInOneParent = same[0]!.box.parent === same.at(-1)!.box.parent;
    if (box.table || box.pre || isInOneParent) return true;
    if (size > MAX_LABEL_SIZE) return same[0] === paragraph;
    // In a thread, a play or a transcript, a label that repeats may be the name of who is speaking.
    return genre === 'thread' || same.length < 3 || /\d/.test(text) || isDialogue(same);
  });
}

/** Drops the banners and breadcrumbs before the headline. */
export function fromHeadline(paragraphs: Measured[]): Measured[] {
  const at = paragraphs.findIndex(isHeadline);
  const sizeOf = (some: Measured[]): number => some.reduce((sum, { size, linked }) => sum + size - linked, 0);
  const before = paragraphs.slice(0, Math.max(at, 0));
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
