/** What the model cannot have learned from large sites: the small pages of blogs, wikis, forums and manuals. */
import { headingLevel, pathFrom, type Box } from '../blocks/box.ts';
import type { Measured } from '../main/features.ts';
import { ARTICLE, BODY } from '../main/hints.ts';
import type { Class } from './model.ts';
import {
  BOARD_ADDRESS,
  GROUP_TEMPLATE,
  MANUAL_ADDRESS,
  PRODUCT_TEMPLATE,
  SINGLE_TEMPLATE,
  THREAD_ADDRESS,
  WRITER_OR_POST,
} from './names.ts';
import { hrefOf, total, type Outline } from './outline.ts';
import { hasPriceUnderHeadline, passagesBeside, purchaseButtons, type Signals } from './signals.ts';

/** As much prose as the description of a category may have. */
const MAX_INTRODUCTION = 300;
/** As much as a motto has, or the line that describes a board. */
const MAX_CAPTION = 60;
const ITEM_NAME = /price|product|avatar|reply|comment|card/i;
const POST_NAME = /(?:^|[\s_-])(?:post|h?-?entry|article|node|story)(?:$|[\s_-])/i;

/** Looks only a few boxes outward. */
function nearest(box: Box, matches: (box: Box) => boolean): Box | undefined {
  for (let steps = 0; steps < 4; steps++, box = box.parent) if (matches(box)) return box;
  return undefined;
}

/** A post of one sentence may stand above a long list of other posts, and is an article still. */
export function isSinglePost(page: Outline): boolean {
  const { tree, scan, stats, own, headline } = page;
  if (SINGLE_TEMPLATE.test(tree.bodyNames)) return true;
  if (page.isHome || GROUP_TEMPLATE.test(tree.bodyNames)) return false;
  const isPublished = scan.meta.has('article:published_time') || tree.types.has('NewsArticle');
  if (!page.isGroup && tree.types.has('article') && isPublished && page.entryCount !== 1) return true;
  if (!headline) return false;
  const text = own.filter((one) => headingLevel(one.box.tag) === 0 && one.linked < one.size / 2);
  const hasProse = total(text, 'prose') > 0;
  if (page.isGroup && (page.entryCount > 0 || !hasProse)) return false;
  const article = pathFrom(headline.box).find((box) => stats.is(box, ARTICLE));
  if (!article) {
    const isDated = scan.meta.has('article:published_time') || tree.types.has('BlogPosting');
    const hasBody = page.entryCount === 0 && text.some(({ box }) => stats.isIn(box, BODY));
    return !page.isGroup && hasProse && (isDated || hasBody);
  }
  const sizeInside = (some: Measured[]): number =>
    total(
      some.filter(({ box }) => article.holds(box)),
      'size',
    );
  return sizeInside([...page.inEntries, ...page.pointers]) < sizeInside(text) / 2;
}

function isThread({ address, tree, layout }: Outline): boolean {
  const isClaimed = tree.types.has('DiscussionForumPosting') || tree.types.has('QAPage');
  return layout === 'thread' && (isClaimed || THREAD_ADDRESS.test(address.path + address.query));
}

/** One thing to buy, with its price under its name. */
export function isPlainProduct(page: Outline): boolean {
  return (
    !page.isGroup && hasPriceUnderHeadline(page) && purchaseButtons(page) === 1 && page.content.length < 40
  );
}

/** Running text with no sign of a shop or a forum. The pages of a manual are spared the model's signals. */
export function isPlainArticle({ layout, tree, own, content, address }: Outline): boolean {
  if (layout === 'thread' || layout === 'product' || /product|forum/.test(address.host + address.path))
    return false;
  if ([...tree.types].some((type) => /product|Collection|Offer/i.test(type))) return false;
  const size = total(content, 'size');
  const code = total(
    own.filter(({ box }) => box.pre),
    'size',
  );
  const hasText = total(own, 'prose') > size / 2 || (code > 0 && total(own, 'prose') + code > size / 4);
  return hasText && (code > 0 || tree.boxes.every(({ classes }) => !ITEM_NAME.test(classes)));
}

export function isPlainListing(page: Outline): boolean {
  const { tree, own, inEntries, entryCount, pointers, content } = page;
  if (PRODUCT_TEMPLATE.test(tree.bodyNames) || page.layout === 'product' || isThread(page)) return false;
  const [prose, listed, pointed] = [total(own, 'prose'), total(inEntries, 'size'), total(pointers, 'size')];
  const isGroupTemplate = GROUP_TEMPLATE.test(tree.bodyNames);
  if (page.isGroup && isGroupTemplate) return true;
  if (
    (page.isGroup || isGroupTemplate) &&
    pointers.length > 0 &&
    prose < Math.max(MAX_INTRODUCTION, listed, pointed)
  )
    return true;
  if (mayHaveWriting(page)) return false;
  if (entryCount > 1 && prose < Math.min(MAX_INTRODUCTION, listed / 5) && listed > total(own, 'size'))
    return true;
  if (pointers.length >= 3 && prose === 0 && pointed > 0.7 * total(content, 'size')) return true;
  return (entryCount === 1 && repeatsOnePost(page, prose)) || isBoard(page, prose) || isStream(page);
}

/** The chapter of a manual that opens with a sentence, or a page whose text may lie outside what was found. */
function mayHaveWriting(page: Outline): boolean {
  const { address, own, entryCount, isGroup, isHome } = page;
  if (isGroup) return false;
  if (MANUAL_ADDRESS.test(`/${address.host}${address.path}`) && total(own, 'prose') > 0) return true;
  return !isHome && entryCount < 10 && passagesBeside(page) >= 3;
}

/** The page has next to nothing to say, and all the rest stands under the title of another. */
function repeatsOnePost({ own, inEntries, headline, content, isHome }: Outline, prose: number): boolean {
  const title = inEntries[0]!;
  const [listed, size] = [total(inEntries, 'size'), total(own, 'size')];
  const isPost =
    nearest(title.box.parent, ({ tag, classes }) => tag.name === 'article' || POST_NAME.test(classes)) !==
    undefined;
  const isAfterHeadline = !headline || content.indexOf(headline) < content.indexOf(title);
  if (prose > 0) return isPost && isAfterHeadline && prose < MAX_INTRODUCTION && listed > 3 * size;
  return isAfterHeadline && (isPost || isHome || headline !== undefined) && listed > size / 2;
}

/** A forum's list of threads, or of boards. */
function isBoard({ pointers, layout }: Outline, prose: number): boolean {
  const leadsOn = (href: string): boolean =>
    (THREAD_ADDRESS.test(href) || BOARD_ADDRESS.test(href)) && !WRITER_OR_POST.test(href);
  const { size } = new Set(pointers.map((one) => hrefOf(one)!).filter(leadsOn));
  return layout === 'thread' ? size >= 3 && prose < size * MAX_CAPTION : size >= 5 && prose < MAX_CAPTION;
}

/** Posts without titles, each with a link to its own page. */
function isStream({ stats, content, pointers, headline, isGroup, isHome }: Outline): boolean {
  if (!isGroup && !isHome) return false;
  const posts = new Set(
    pointers.flatMap(({ box }) => nearest(box, ({ tag }) => tag.name === 'article') ?? []),
  );
  if (posts.size < 2) return false;
  const isInPost = stats.within(posts);
  return (
    !(headline && isInPost(headline.box)) &&
    total(
      content.filter(({ box }) => !isInPost(box)),
      'prose',
    ) < MAX_CAPTION
  );
}

/** What the model may choose from. A page with sentences of its own needs many items to be a listing. */
export function possibleClasses(page: Outline, signals: Signals): Class[] {
  const { tree, own, content, entryCount, pointers } = page;
  const isSingle = isSinglePost(page);
  const [prose, size] = [total(own, 'prose'), total(content, 'size')];
  const isMostlyLinks = prose < MAX_CAPTION && total(pointers, 'size') > 0.6 * size;
  const pictures = tree.boxes.reduce((count, box) => count + Number(box.images > 0), 0);
  const hasCards = (entryCount >= 5 || (pictures >= 10 && pointers.length >= 8)) && prose < size / 2;
  // A script may fill a shelf, which then has only its controls.
  const isShelf = ['many prices', 'label sort', 'label count', 'type collection'].some(
    (name) => signals[name]! > 0,
  );
  const hasItems = isShelf || ((isMostlyLinks || hasCards) && !mayHaveWriting(page));
  const classes: Class[] = ['article', 'product'];
  if (
    !isSingle ||
    isThread(page) ||
    BOARD_ADDRESS.test(page.address.path) ||
    page.address.host.includes('forum')
  )
    classes.push('thread');
  if (!isSingle && !isThread(page) && hasItems && content.length >= 10) classes.push('listing');
  return classes;
}
