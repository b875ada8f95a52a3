/** Finds where the text is densest, and how far around that the content reaches. */
import { headingLevel, isCell, isOn, pathFrom, type Box } from '../blocks/box.ts';
import { FURNITURE_TRUST } from './boilerplate.ts';
import { MIN_PROSE_DENSITY, type Claims, type Genre } from './genre.ts';
import { ARTICLE, BODY, COMMENTS, FURNITURE, MAIN, WIDGET } from './hints.ts';
import { shapesOf } from './shapes.ts';
import { isHeadline, type Measured, type Survey, type TextCounts } from './features.ts';

const WIDGET_TRUST = 0.5;
const MAIN_BONUS = 2;
const BODY_BONUS = 1.5;
/** The part of a box's score that counts for its parent, so the smallest box with most of the text wins. */
const CARRIED = 0.72;
const MIN_SECTION_PROSE = 80;
const PARTS_OF_TEXT = new Set('p li ul ol dd dl blockquote pre tr tbody'.split(' '));

interface RegionWeights {
  /** What a character in a link is worth, where any other is worth 1. */
  linkWorth: number;
  paragraphCost: number;
  /** How much more a wider box must be worth, to be taken. */
  minGain: number;
}

const APPETITES: Record<Genre, RegionWeights> = {
  article: { linkWorth: -0.5, paragraphCost: 15, minGain: 0.2 },
  thread: { linkWorth: -1.5, paragraphCost: 0, minGain: 0.02 },
  product: { linkWorth: -0.5, paragraphCost: 5, minGain: 0.05 },
  overview: { linkWorth: 0.2, paragraphCost: 0, minGain: 0.02 },
};

/** The box with the most running text close to it. Names only weigh in, as they are often wrong. */
export function findCore(survey: Survey, { isThread }: Claims): Box {
  const { boxes, root, size } = survey;
  const sizeInMain = survey.sum((paragraph) =>
    survey.isIn(paragraph.box, MAIN | BODY) ? paragraph.size : 0,
  );
  const trustIn = (box: Box): number => {
    if (survey.is(box, COMMENTS) && !isThread) return FURNITURE_TRUST;
    const wrapsMain = !survey.isIn(box.parent, MAIN | BODY) && sizeInMain(box) > 0.3 * size(box);
    if (wrapsMain || survey.is(box, BODY)) return 1;
    return survey.is(box, FURNITURE) ? FURNITURE_TRUST : survey.is(box, WIDGET) ? WIDGET_TRUST : 1;
  };
  const trust = new Float64Array(boxes.length).fill(1);
  for (const box of boxes) trust[box.index] = trust[box.parent.index]! * trustIn(box);

  const weightOf = ({ box, prose, size }: Measured): number =>
    (prose + 0.1 * size) *
    trust[box.index]! *
    (survey.isIn(box, MAIN) ? MAIN_BONUS : 1) *
    (survey.isIn(box, BODY) ? BODY_BONUS : 1);
  const isOnlyChild = (box: Box): boolean => size(box) === size(box.parent);
  const isPartOfText = (box: Box): boolean =>
    PARTS_OF_TEXT.has(box.tag.name) || (isCell(box.tag) && survey.count(box) < 3);
  const score = survey.sum(weightOf, (box) => (isOnlyChild(box) || isPartOfText(box) ? 1 : CARRIED));
  return boxes.reduce((best, box) => (score(box) > 0 && score(box) >= score(best) ? box : best), root);
}

/** The box on the path outward from the core that holds the content. */
export function findRegion(survey: Survey, path: Box[], genre: Genre, claims: Claims): Box {
  const { linkWorth, paragraphCost, minGain } = APPETITES[genre];
  const { isGrid } = shapesOf(survey);
  const isTeaser = survey.within((box) => genre === 'article' && isGrid(box) && !isOn(path, box));
  const worth = survey.sum(({ box, size, linked }) =>
    isTeaser(box) ? 0 : size - linked + linked * linkWorth - paragraphCost,
  );
  const headings = survey.sum(({ box }) => Number(headingLevel(box.tag) > 0));
  /** However long a part of a manual is, a heading with sentences beside it is another. A story has teasers there. */
  const addsSection = (outer: Box, inner: Box): boolean => {
    const added = (tally: TextCounts): number => tally(outer) - tally(inner);
    const minProse = Math.max(MIN_SECTION_PROSE, MIN_PROSE_DENSITY * added(survey.size));
    const isStory = claims.isArticle || survey.isIn(inner, ARTICLE | BODY);
    return !isStory && added(headings) > 0 && added(survey.prose) > minProse;
  };
  const main = path.find((box) => survey.is(box, MAIN));
  let region = path[0]!;
  for (const box of path) {
    const gain = worth(box) - worth(region);
    if (gain > minGain * Math.abs(worth(region)) || (gain > 0 && addsSection(box, region))) region = box;
    if (box === main) break;
  }
  if (genre === 'article' || genre === 'thread') return region;
  if (genre === 'overview') region = main ?? region;
  const headlines = survey.sum((paragraph) => Number(isHeadline(paragraph)));
  return pathFrom(region).find((box) => headlines(box) > 0) ?? region;
}
