/** What a box looks like, whatever it is named. */
import type { Box } from '../blocks/box.ts';
import type { Measured, PageStats, TextCounts } from './features.ts';
import { BOILERPLATE } from './hints.ts';

const MAX_CARD_SIZE = 400;
const MIN_CARDS_IN_GRID = 3;
const MIN_SENTENCE_LENGTH = 30;
const MIN_INLINE_TEXT = 400;

const EMPHASIS = new Set(['i', 'em', 'cite']);
export const PRICE = /\p{Sc}\s?\d|\d\s?(?:\p{Sc}|[円元원]|zł|kr\b|Kč)/u;

/**
 * A picture, a link and a few words, which lead to another page.
 * With `prices`, a price marks a card as well as a link does: shops often leave the link to a script.
 */
export function isCard(box: Box, prices?: TextCounts): boolean {
  return (
    box.allImages > 0 &&
    box.size < MAX_CARD_SIZE &&
    (box.links > 0 || (prices !== undefined && prices(box) > 0)) &&
    box.tag.name !== 'tr' &&
    box.tag.name !== 'p'
  );
}

/** Mostly cards. */
export function isGrid({ boxes }: PageStats, box: Box, prices?: TextCounts): boolean {
  if (box.allImages < MIN_CARDS_IN_GRID || box.count < MIN_CARDS_IN_GRID) return false;
  let cards = 0;
  let size = 0;
  for (let at = box.index + 1; at <= box.last; at = boxes[at]!.last + 1) {
    if (!isCard(boxes[at]!, prices)) continue;
    cards++;
    size += boxes[at]!.size;
  }
  return cards >= MIN_CARDS_IN_GRID && size > 0.6 * box.size;
}

export function gridsOf(stats: PageStats): Box[] {
  return stats.root.allImages < MIN_CARDS_IN_GRID ? [] : stats.holders.filter((box) => isGrid(stats, box));
}

/** For each box, the sum over those of its paragraphs that are in one of the grids. */
export function sumInGrids(
  stats: PageStats,
  grids: Box[],
  valueOf: (paragraph: Measured) => number,
): TextCounts {
  if (grids.length === 0) return () => 0;
  const isInGrid = stats.within(grids);
  return stats.sum((paragraph) => (isInGrid(paragraph.box) ? valueOf(paragraph) : 0));
}

/**
 * A test for what is kept whatever its name: a few words amid a sentence, a value in a table, and an inline box with
 * most of the page's text. That text counts for the block around it, so the box itself looks empty.
 */
export function phraseTest({ boxes, paragraphs, root }: PageStats): (box: Box) => boolean {
  let lengths: Uint32Array | undefined;
  const lengthIn = ({ index }: Box): number => (lengths ??= bareLengths(boxes, paragraphs))[index]!;
  const most = Math.max(MIN_INLINE_TEXT, root.prose / 2);
  return (box) => {
    const { block } = box;
    if (block === box) return box.tag.isCell && box.count === 1 && box.links === 0;
    if (block.size > most && !box.link && !(box.kinds & BOILERPLATE) && lengthIn(box) > most) return true;
    return box.size === 0 && block.size > MIN_SENTENCE_LENGTH && lengthIn(block) > MIN_SENTENCE_LENGTH;
  };
}

/** For each box, the length of the text that stands in it directly, or with emphasis alone. */
function bareLengths(boxes: Box[], paragraphs: Measured[]): Uint32Array {
  const lengths = new Uint32Array(boxes.length);
  for (let at = 0; at < paragraphs.length; at++) {
    const { runs } = paragraphs[at]!;
    for (let each = 0; each < runs.length; each++) {
      const { box, text } = runs[each]!;
      lengths[(EMPHASIS.has(box.tag.name) ? box.parent : box).index]! += text.length;
    }
  }
  return lengths;
}
