/** Chooses the paragraphs that are a page's main text. */
import { pathFrom, type Box } from '../blocks/box.ts';
import { dropBoilerplate, dropHidden } from './boilerplate.ts';
import { claimsOf, genreOf } from './genre.ts';
import { COMMENTS, BYLINE } from './hints.ts';
import { findCore, findRegion } from './region.ts';
import { isHeadline, isLink, PageStats, type Measured } from './features.ts';
import { visibleParagraphs, type Paragraph, type Tree } from '../blocks/tree.ts';
import { dropAsides, fromHeadline, withoutRepeats, withoutTail } from './trim.ts';

const MIN_LEAD_PROSE = 60;

export function mainParagraphs(tree: Tree, url: string): Paragraph[] {
  const stats = new PageStats(tree.boxes, tree.paragraphs);
  dropHidden(stats);
  const claims = claimsOf(stats, tree.types, url);
  const core = findCore(stats, claims);
  const path = pathFrom(core);
  claims.isThread ||= !claims.isProduct && stats.isIn(core, COMMENTS);
  dropBoilerplate(stats, path, claims);
  const genre = genreOf(stats, core, claims);
  const region = findRegion(stats, path, genre, claims);
  dropAsides(stats, path, region, genre);

  const isInRegion = stats.within(
    (box) => box === region || (genre === 'article' && isContinuation(box, region)),
  );
  let paragraphs = stats.paragraphs.filter(({ box }) => isInRegion(box));
  if (genre === 'article' || genre === 'thread')
    paragraphs = [...openingBefore(stats, paragraphs), ...paragraphs];
  paragraphs = withoutTail(fromHeadline(withoutRepeats(paragraphs, genre)), genre);
  if (genre === 'article' && claims.isArticle) paragraphs = withoutTitleAndTeasers(paragraphs);
  return paragraphs.length > 0 ? paragraphs : visibleParagraphs(tree);
}

/** Advertisements cut a story into boxes that look alike, and the last may be too short to count by itself. */
function isContinuation(box: Box, region: Box): boolean {
  if (box.depth !== region.depth || box.index < region.index || region.classes === '') return false;
  let [one, other] = [box, region];
  while (one !== other && one.tag === other.tag && one.classes === other.classes && one.id === other.id)
    [one, other] = [one.parent, other.parent];
  return one === other;
}

/** The headline and the first paragraphs often have a box of their own, before that of the body. */
function openingBefore(stats: PageStats, body: Measured[]): Measured[] {
  if (body.some(isHeadline)) return [];
  const before = stats.paragraphs.slice(0, Math.max(0, stats.paragraphs.indexOf(body[0]!)));
  const at = before.findLastIndex(isHeadline);
  if (at < 0 || isLink(before[at]!)) return [];
  const isLead = ({ box, prose }: Measured): boolean =>
    box.tag.name === 'p' && prose > MIN_LEAD_PROSE && !stats.isIn(box, BYLINE);
  return [before[at]!, ...before.slice(at + 1).filter(isLead)];
}

/** A story's headline is the document's title, and a paragraph that is one link advertises another story. */
function withoutTitleAndTeasers(paragraphs: Measured[]): Measured[] {
  const isTeaser = (paragraph: Measured): boolean => paragraph.box.tag.name === 'p' && isLink(paragraph);
  return paragraphs.filter((paragraph, at) => !(at === 0 && isHeadline(paragraph)) && !isTeaser(paragraph));
}
