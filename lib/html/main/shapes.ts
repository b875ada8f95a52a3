/** What a box looks like, whatever it is named. */
import { isCell, type Box } from '../blocks/box.ts';
import { isLink, type Measured, type PageStats } from './features.ts';

interface Shapes {
  /** A picture, a link and a few words, which lead to another page. */
  isCard: (box: Box) => boolean;
  /** Mostly cards. */
  isGrid: (box: Box) => boolean;
  /** A few words amid a sentence, or a value in a table. It is kept, whatever its name. */
  isPhrase: (box: Box) => boolean;
}

const MAX_CARD_SIZE = 400;
const MIN_CARDS_IN_GRID = 3;
const MIN_SENTENCE_LENGTH = 30;

const EMPHASIS = /^(?:i|em|cite)$/;
export const PRICE = /\p{Sc}\s?\d|\d\s?(?:\p{Sc}|[円元원]|zł|kr\b|Kč)/u;

/** The shapes that were found last, which hold until paragraphs are dropped. */
const known = new WeakMap<Measured[], Shapes>();

/** With `byPrice`, a price marks a card as well as a link does: shops often leave the link to a script. */
export function shapesOf(stats: PageStats, { byPrice = false } = {}): Shapes {
  return byPrice
    ? findShapes(stats, true)
    : known.getOrInsertComputed(stats.paragraphs, () => findShapes(stats, false));
}

function findShapes(stats: PageStats, byPrice: boolean): Shapes {
  const { boxes, size, count } = stats;
  const images = stats.sumBoxes((box) => box.images);
  const links = stats.sum((paragraph) => Number(isLink(paragraph)));
  const prices = byPrice ? stats.sum(({ text }) => Number(PRICE.test(text))) : () => 0;
  const isCard = (box: Box): boolean =>
    images(box) > 0 &&
    links(box) + prices(box) > 0 &&
    size(box) < MAX_CARD_SIZE &&
    box.tag.name !== 'tr' &&
    box.tag.name !== 'p';

  const cards = new Uint32Array(boxes.length);
  const sizeInCards = new Float64Array(boxes.length);
  for (const card of images(stats.root) > 0 ? boxes : []) {
    if (card.depth === 0 || !isCard(card)) continue;
    cards[card.parent.index]!++;
    sizeInCards[card.parent.index]! += size(card);
  }
  const bareLength = new Uint32Array(boxes.length);
  for (const { box, runs } of stats.paragraphs) {
    for (const run of runs) {
      const isBare = run.box === box || (run.box.parent === box && EMPHASIS.test(run.box.tag.name));
      if (isBare) bareLength[box.index]! += run.text.length;
    }
  }

  return {
    isCard,
    isGrid: (box) => cards[box.index]! >= MIN_CARDS_IN_GRID && sizeInCards[box.index]! > 0.6 * size(box),
    isPhrase: (box) =>
      box.block === box
        ? isCell(box.tag) && count(box) === 1 && links(box) === 0
        : size(box) === 0 && bareLength[box.block.index]! > MIN_SENTENCE_LENGTH,
  };
}
