/** Chooses the paragraphs that are a page's main text. */
import { pathFrom, type Box } from '../blocks/box.ts';
import { dropFurniture, dropUnshown } from './boilerplate.ts';
import { claimsOf, genreOf } from './genre.ts';
import { COMMENTS, TRIMMING } from './hints.ts';
import { findCore, findRegion } from './region.ts';
import { isHeadline, isLink, Survey, type Measured } from './features.ts';
import { visibleParagraphs, type Paragraph, type Tree } from '../blocks/tree.ts';
import { dropAsides, fromHeadline, withoutRepeats, withoutTail } from './trim.ts';

const MIN_LEAD_PROSE = 60;

export function mainParagraphs(tree: Tree, url: string): Paragraph[] {
  const survey = new Survey(tree.boxes, tree.paragraphs);
  dropUnshown(survey);
  const claims = claimsOf(survey, tree.types, url);
  const core = findCore(survey, claims);
  const path = pathFrom(core);
  claims.isThread ||= !claims.isProduct && survey.isIn(core, COMMENTS);
  dropFurniture(survey, path, claims);
  const genre = genreOf(survey, core, claims);
  const region = findRegion(survey, path, genre, claims);
  dropAsides(survey, path, region, genre);

  const isInRegion = survey.within((box) => box === region || (genre === 'article' && isSequel(box, region)));
  let paragraphs = survey.paragraphs.filter(({ box }) => isInRegion(box));
  if (genre === 'article' || genre === 'thread')
    paragraphs = [...openingBefore(survey, paragraphs), ...paragraphs];
  paragraphs = withoutTail(fromHeadline(withoutRepeats(paragraphs, genre)), genre);
  if (genre === 'article' && claims.isArticle) paragraphs = storyAlone(paragraphs);
  return paragraphs.length > 0 ? paragraphs : visibleParagraphs(tree);
}

/** Advertisements cut a story into boxes that look alike, and the last may be too short to count by itself. */
function isSequel(box: Box, region: Box): boolean {
  if (box.depth !== region.depth || box.index < region.index || region.classes === '') return false;
  let [one, other] = [box, region];
  while (one !== other && one.tag === other.tag && one.classes === other.classes && one.id === other.id)
    [one, other] = [one.parent, other.parent];
  return one === other;
}

/** The headline and the first paragraphs often have a box of their own, before that of the body. */
function openingBefore(survey: Survey, body: Measured[]): Measured[] {
  if (body.some(isHeadline)) return [];
  const before = survey.paragraphs.slice(0, Math.max(0, survey.paragraphs.indexOf(body[0]!)));
  const at = before.findLastIndex(isHeadline);
  if (at < 0 || isLink(before[at]!)) return [];
  const isLead = ({ box, prose }: Measured): boolean =>
    box.tag.name === 'p' && prose > MIN_LEAD_PROSE && !survey.isIn(box, TRIMMING);
  return [before[at]!, ...before.slice(at + 1).filter(isLead)];
}

/** A story's headline is the document's title, and a paragraph that is one link advertises another story. */
function storyAlone(paragraphs: Measured[]): Measured[] {
  const isTeaser = (paragraph: Measured): boolean => paragraph.box.tag.name === 'p' && isLink(paragraph);
  return paragraphs.filter((paragraph, at) => !(at === 0 && isHeadline(paragraph)) && !isTeaser(paragraph));
}
