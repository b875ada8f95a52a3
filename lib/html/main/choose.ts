/** Chooses the paragraphs that are a page's main text. */
import { pathFrom, type Box } from '../blocks/box.ts';
import { dropBoilerplate, dropHidden } from './boilerplate.ts';
import { claimsOf, genreOf, type Genre } from './genre.ts';
import { COMMENTS, BYLINE } from './hints.ts';
import { withoutCommands, withoutLabelled, withoutOthers } from './labels.ts';
import { findCore, findRegion } from './region.ts';
import { isHeadline, isLink, isSentence, PageStats, type Measured } from './features.ts';
import type { Tree } from '../blocks/tree.ts';
import { dropAsides, fromHeadline, withoutClosingByline, withoutRepeats, withoutTail } from './trim.ts';

const MIN_LEAD_PROSE = 60;

/** A page's paragraphs at each step of the choice. */
export interface Choice {
  tree: Tree;
  stats: PageStats;
  layout: Genre;
  /** Without controls and hidden text. */
  shown: Measured[];
  /** Also without what surrounds every page of a site. */
  content: Measured[];
  /** The main text. It is empty where nothing stands out. */
  main: Measured[];
}

export function chooseMain(tree: Tree, url: string): Choice {
  const stats = new PageStats(tree.boxes, tree.paragraphs);
  dropHidden(stats);
  const shown = stats.paragraphs;
  const claims = claimsOf(stats, tree.types, url);
  const core = findCore(stats, claims);
  const path = pathFrom(core);
  claims.isThread ||= !claims.isProduct && stats.isIn(core, COMMENTS);
  dropBoilerplate(stats, path, claims);
  const content = stats.paragraphs;
  const genre = genreOf(stats, core, claims);
  const region = findRegion(stats, path, genre, claims);
  dropAsides(stats, path, region, genre);

  const continuations = genre === 'article' ? continuationsOf(region, stats.holders) : [];
  const isInRegion = stats.within([region, ...continuations]);
  let paragraphs = stats.paragraphs.filter(({ box }) => isInRegion(box));
  if (genre === 'article' || genre === 'thread')
    paragraphs = [...openingBefore(stats, paragraphs), ...paragraphs];
  paragraphs = fromHeadline(withoutRepeats(paragraphs, genre));
  paragraphs =
    genre === 'article' ? withoutLabelled(paragraphs) : withoutCommands(paragraphs, genre === 'thread');
  if (genre === 'product') paragraphs = withoutOthers(paragraphs, core);
  paragraphs = withoutTail(paragraphs, genre);
  if (genre === 'overview') paragraphs = withoutClosingByline(stats, paragraphs);
  if (genre === 'article' && claims.isArticle) paragraphs = withoutTitleAndTeasers(paragraphs);
  return { tree, stats, layout: genre, shown, content, main: paragraphs };
}

/** Advertisements cut a story into boxes that look alike, and the last may be too short to count by itself. */
function continuationsOf(region: Box, boxes: Box[]): Box[] {
  if (region.classes === '') return [];
  const path = pathFrom(region).reverse();
  const alike = new Set([path[0]!]);
  for (const box of boxes.filter(({ depth }) => depth <= region.depth)) {
    const { tag, classes, id } = path[box.depth]!;
    if (tag.name === box.tag.name && alike.has(box.parent) && classes === box.classes && id === box.id)
      alike.add(box);
  }
  return [...alike].filter(({ depth, index }) => depth === region.depth && index > region.index);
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

/** A story's headline is the document's title, and a link that is no sentence advertises another story. */
function withoutTitleAndTeasers(paragraphs: Measured[]): Measured[] {
  const isTeaser = (paragraph: Measured): boolean =>
    paragraph.box.tag.name === 'p' && isLink(paragraph) && !isSentence(paragraph);
  return paragraphs.filter((paragraph, at) => !(at === 0 && isHeadline(paragraph)) && !isTeaser(paragraph));
}
