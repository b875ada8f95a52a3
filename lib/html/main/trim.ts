/** Takes out of the content's region what does not belong to a page of its genre. */
import { headingLevel, isOn, type Box } from '../blocks/box.ts';
import type { Genre } from './genre.ts';
import { MAIN, TRIMMING } from './hints.ts';
import { shapesOf } from './shapes.ts';
import { isHeadline, isLink, type Measured, type Survey } from './features.ts';

/** Links in these are the author's own, as in a list of references. */
const WRITTEN = /^(?:p|li|h\d|ul|ol|dt|dd|dl|pre)$/;
const MAX_LABEL_SIZE = 35;

export function dropAsides(survey: Survey, path: Box[], region: Box, genre: Genre): void {
  const { size, linked, count } = survey;
  const { isCard, isGrid, isPhrase } = shapesOf(survey, { byPrice: genre === 'product' });
  const core = path[0]!;
  const isInCore = survey.within((box) => box === core);
  const isMinor = (box: Box): boolean => size(box) < 0.3 * size(region);
  const isLinks = (box: Box, share: number): boolean =>
    box.block === box && !box.table && linked(box) > share * size(box);
  /** Figures about a post's author. */
  const isProfile = (box: Box): boolean => box.tag.name === 'dl' && survey.prose(box) === 0;
  const isBesideCore = (box: Box): boolean =>
    isOn(path, box.parent) && !isInCore(box) && !survey.isIn(box, MAIN);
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
      (survey.is(box, TRIMMING) && isMinor(box)) ||
      (isCard(box) && isLinks(box, 0.3)) ||
      (isLinks(box, 0.7) && !WRITTEN.test(box.tag.name)),
    thread: (box) =>
      isMinor(box) &&
      (isProfile(box) || (count(box) > 3 && isLinks(box, 0.6) && !WRITTEN.test(box.tag.name))),
    product: (box) =>
      (isGrid(box) && size(box) < size(region) / 2) || (count(box) > 3 && isLinks(box, 0.8) && isMinor(box)),
    overview: () => false,
  };
  survey.drop((box) => (isMenu(box) || isAside[genre](box)) && !isOn(path, box) && !isPhrase(box));
}

/** Pages repeat their sections for each size of screen, and the same label on every card. */
export function withoutRepeats(paragraphs: Measured[], genre: Genre): Measured[] {
  // Manuals repeat themselves on purpose.
  if (genre === 'article' || paragraphs.some(({ box }) => box.pre && genre !== 'thread')) return paragraphs;
  let [linked, prose] = [0, 0];
  const soFar = new Map(
    paragraphs.map((one) => [one, { linked: (linked += one.linked), prose: (prose += one.prose) }]),
  );
  /** Sentences with no link among them are no cards. */
  const isTalk = (same: Measured[]): boolean => {
    const [first, last] = [soFar.get(same[0]!)!, soFar.get(same.at(-1)!)!];
    return genre === 'overview' && last.linked === first.linked && last.prose > first.prose;
  };
  const copies = new Map<string, Measured[]>();
  for (const paragraph of paragraphs) {
    if (copies.has(paragraph.text)) copies.get(paragraph.text)!.push(paragraph);
    else copies.set(paragraph.text, [paragraph]);
  }
  return paragraphs.filter((paragraph) => {
    const { box, text, size } = paragraph;
    const same = copies.get(text)!;
    const isRefrain = same[0]!.box.parent === same.at(-1)!.box.parent;
    if (box.table || box.pre || isRefrain) return true;
    if (size > MAX_LABEL_SIZE) return same[0] === paragraph;
    // In a thread, a play or a transcript, a label that repeats may be the name of who is speaking.
    return genre === 'thread' || same.length < 3 || /\d/.test(text) || isTalk(same);
  });
}

/** Banners and crumbs come before the headline. */
export function fromHeadline(paragraphs: Measured[]): Measured[] {
  const at = paragraphs.findIndex(isHeadline);
  const sizeOf = (some: Measured[]): number => some.reduce((sum, { size, linked }) => sum + size - linked, 0);
  const before = paragraphs.slice(0, Math.max(at, 0));
  const isBanner = sizeOf(before) < sizeOf(paragraphs) / 4 && before.every(({ prose }) => prose < 100);
  return isBanner ? paragraphs.slice(before.length) : paragraphs;
}

/** Copyright lines and bars of links end any page. Links onward, and headings of what was left out, end an article. */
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
