/** Finds where the text is densest, and how far around that the content reaches. */
import { headingLevel, isOn, pathFrom, type Box } from '../blocks/box.ts';
import { BOILERPLATE_TRUST } from './boilerplate.ts';
import { MIN_PROSE_DENSITY, type Claims, type Genre } from './genre.ts';
import { ARTICLE, BODY, COMMENTS, BOILERPLATE, MAIN, WIDGET } from './hints.ts';
import { gridsOf, sumInGrids } from './shapes.ts';
import { isHeadline, type PageStats } from './features.ts';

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
  const { boxes, holders, paragraphs } = stats;
  const sizeInMain = stats.sum((paragraph) => (stats.isIn(paragraph.box, MAIN | BODY) ? paragraph.size : 0));
  const trustIn = (box: Box): number => {
    if (stats.is(box, COMMENTS) && !isThread) return hasPost ? 0 : BOILERPLATE_TRUST;
    if (!stats.is(box, BOILERPLATE | WIDGET)) return 1;
    const wrapsMain = !stats.isIn(box.parent, MAIN | BODY) && sizeInMain(box) > 0.3 * box.size;
    if (wrapsMain || stats.is(box, BODY)) return 1;
    return stats.is(box, BOILERPLATE) ? BOILERPLATE_TRUST : WIDGET_TRUST;
  };
  const trust = new Float64Array(boxes.length).fill(1);
  for (let at = 1; at < holders.length; at++) {
    const box = holders[at]!;
    trust[box.index] = trust[box.parent.index]! * (box.kinds === 0 ? 1 : trustIn(box));
  }

  const scores = new Float64Array(boxes.length);
  for (let at = 0; at < paragraphs.length; at++) {
    const { box, prose, size } = paragraphs[at]!;
    const bonus = (stats.isIn(box, MAIN) ? MAIN_BONUS : 1) * (stats.isIn(box, BODY) ? BODY_BONUS : 1);
    scores[box.index]! += (prose + 0.1 * size) * trust[box.index]! * bonus;
  }
  return bestScored(holders, scores);
}

/** Each box hands a share of its score on to its parent. Of those with the best score, the last one wins. */
function bestScored(holders: Box[], scores: Float64Array): Box {
  let best = holders[0]!;
  let bestScore = 0;
  for (let at = holders.length - 1; at >= 0; at--) {
    const box = holders[at]!;
    const score = scores[box.index]!;
    if (score > bestScore) {
      best = box;
      bestScore = score;
    }
    const isOnlyChild = box.size === box.parent.size;
    const isPartOfText = PARTS_OF_TEXT.has(box.tag.name) || (box.tag.isCell && box.count < 3);
    scores[box.parent.index]! += score * (isOnlyChild || isPartOfText ? 1 : PARENT_SHARE);
  }
  return best;
}

/** The box on the path outward from the core that holds the content. */
export function findRegion(stats: PageStats, path: Box[], genre: Genre, claims: Claims): Box {
  const { linkWorth, paragraphCost, minGain } = WEIGHTS[genre];
  const worthOf = ({ size, linked }: Pick<Box, 'size' | 'linked'>, count = 1): number =>
    size - linked + linked * linkWorth - count * paragraphCost;
  const teasers = genre === 'article' ? gridsOf(stats).filter((box) => !isOn(path, box)) : [];
  const inTeasers = sumInGrids(stats, teasers, worthOf);
  const worth = (box: Box): number => worthOf(box, box.count) - inTeasers(box);
  const headings = stats.sum(({ box }) => Number(headingLevel(box.tag) > 0));
  /** In a manual, a heading with sentences is another section. Beside a news story it is a teaser. */
  const addsSection = (outer: Box, inner: Box): boolean => {
    const minProse = Math.max(MIN_SECTION_PROSE, MIN_PROSE_DENSITY * (outer.size - inner.size));
    const isStory = claims.isArticle || stats.isIn(inner, ARTICLE | BODY);
    return !isStory && outer.prose - inner.prose > minProse && headings(outer) > headings(inner);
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
