/** Finds where the text is densest, and how far around that the content reaches. */
import { headingLevel, isCell, isOn, pathFrom, type Box } from '../blocks/box.ts';
import { BOILERPLATE_TRUST } from './boilerplate.ts';
import { MIN_PROSE_DENSITY, type Claims, type Genre } from './genre.ts';
import { ARTICLE, BODY, COMMENTS, BOILERPLATE, MAIN, WIDGET } from './hints.ts';
import { shapesOf } from './shapes.ts';
import { isHeadline, type Measured, type PageStats, type TextCounts } from './features.ts';

const WIDGET_TRUST = 0.5;
const MAIN_BONUS = 2;
const BODY_BONUS = 1.5;
/** The part of a box's score that counts for its parent, so the smallest box with most of the text wins. */
const PARENT_SHARE = 0.72;
const MIN_SECTION_PROSE = 80;
const PARTS_OF_TEXT = new Set('p li ul ol dd dl blockquote pre tr tbody'.split(' '));

interface RegionWeights {
  /** What a character in a link is worth, where any other is worth 1. */
  linkWorth: number;
  paragraphCost: number;
  /** How much more a wider box must be worth, to be taken. */
  minGain: number;
}

const WEIGHTS: Record<Genre, RegionWeights> = {
  article: { linkWorth: -0.5, paragraphCost: 15, minGain: 0.2 },
  thread: { linkWorth: -1.5, paragraphCost: 0, minGain: 0.02 },
  product: { linkWorth: -0.5, paragraphCost: 5, minGain: 0.05 },
  overview: { linkWorth: 0.2, paragraphCost: 0, minGain: 0.02 },
};

/** The box with the most running text close to it. Class names only adjust the score, as they are often wrong. */
export function findCore(stats: PageStats, { isThread, hasPost }: Claims): Box {
  const { boxes, root, size } = stats;
  const sizeInMain = stats.sum((paragraph) => (stats.isIn(paragraph.box, MAIN | BODY) ? paragraph.size : 0));
  const trustIn = (box: Box): number => {
    if (stats.is(box, COMMENTS) && !isThread) return hasPost ? 0 : BOILERPLATE_TRUST;
    const wrapsMain = !stats.isIn(box.parent, MAIN | BODY) && sizeInMain(box) > 0.3 * size(box);
    if (wrapsMain || stats.is(box, BODY)) return 1;
    return stats.is(box, BOILERPLATE) ? BOILERPLATE_TRUST : stats.is(box, WIDGET) ? WIDGET_TRUST : 1;
  };
  const trust = new Float64Array(boxes.length).fill(1);
  for (const box of boxes) trust[box.index] = trust[box.parent.index]! * trustIn(box);

  const weightOf = ({ box, prose, size }: Measured): number =>
    (prose + 0.1 * size) *
    trust[box.index]! *
    (stats.isIn(box, MAIN) ? MAIN_BONUS : 1) *
    (stats.isIn(box, BODY) ? BODY_BONUS : 1);
  const isOnlyChild = (box: Box): boolean => size(box) === size(box.parent);
  const isPartOfText = (box: Box): boolean =>
    PARTS_OF_TEXT.has(box.tag.name) || (isCell(box.tag) && stats.count(box) < 3);
  const score = stats.sum(weightOf, (box) => (isOnlyChild(box) || isPartOfText(box) ? 1 : PARENT_SHARE));
  return boxes.reduce((best, box) => (score(box) > 0 && score(box) >= score(best) ? box : best), root);
}

/** The box on the path outward from the core that holds the content. */
export function findRegion(stats: PageStats, path: Box[], genre: Genre, claims: Claims): Box {
  const { linkWorth, paragraphCost, minGain } = WEIGHTS[genre];
  const { isGrid } = shapesOf(stats);
  const isTeaser = stats.within((box) => genre === 'article' && isGrid(box) && !isOn(path, box));
  const worth = stats.sum(({ box, size, linked }) =>
    isTeaser(box) ? 0 : size - linked + linked * linkWorth - paragraphCost,
  );
  const headings = stats.sum(({ box }) => Number(headingLevel(box.tag) > 0));
  /** In a manual, a heading with sentences is another section. Beside a news story it is a teaser. */
  const addsSection = (outer: Box, inner: Box): boolean => {
    const added = (tally: TextCounts): number => tally(outer) - tally(inner);
    const minProse = Math.max(MIN_SECTION_PROSE, MIN_PROSE_DENSITY * added(stats.size));
    const isStory = claims.isArticle || stats.isIn(inner, ARTICLE | BODY);
    return !isStory && added(headings) > 0 && added(stats.prose) > minProse;
  };
  const main = path.find((box) => stats.is(box, MAIN));
  let region = path[0]!;
  for (const box of path) {
    const gain = worth(box) - worth(region);
    if (gain > minGain * Math.abs(worth(region)) || (gain > 0 && addsSection(box, region))) region = box;
    if (box === main) break;
  }
  if (genre === 'article' || genre === 'thread') return region;
  if (genre === 'overview') region = main ?? region;
  const headlines = stats.sum((paragraph) => Number(isHeadline(paragraph)));
  return pathFrom(region).find((box) => headlines(box) > 0) ?? region;
}
