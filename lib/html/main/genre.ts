/** What kind of page this is. Links and short lines are noise around an article, and the substance of a listing. */
import type { Box } from '../blocks/box.ts';
import { BODY, COMMENTS, BOILERPLATE } from './hints.ts';
import { headsReplies } from './labels.ts';
import { gridsOf, sumInGrids } from './shapes.ts';
import { type PageStats } from './features.ts';

/** An `article` is one body of running text. An `overview` is a listing, or a page of many sections. */
export type Genre = 'article' | 'thread' | 'product' | 'overview';

/** What a page says of itself. Many sites call every page an article. */
export interface Claims {
  isArticle: boolean;
  isThread: boolean;
  isProduct: boolean;
  /** It names the body of a post, outside its comments. */
  hasPost: boolean;
  hasPostAddress: boolean;
}

/** The prose that makes a core an article, by itself and as a share of the page's. */
const CLAIMED_ARTICLE = { minProse: 200, minShare: 0.3 };
const UNCLAIMED_ARTICLE = { minProse: 2000, minShare: 0.6 };
export const MIN_PROSE_DENSITY = 0.3;
/** A blog's post has its month and its name in its address, whatever it looks like. Its archives have no name. */
export const POST_PATH = /\/(?:19|20)\d\d\/\d\d\/(?:\d\d\/)?(?!page|index|feed|archiv)[^/\d?#][^/]{3}/;
const THREAD_URL = /[/.](?:forums?|foros?|bbs|boards|threads?|viewtopic|showthread)[/.-]/;
/** Articles have such addresses too. */
const DISCUSSION_URL = /[/.](?:topic|discuss(?:ions?)?|questions|community|comments)[/.]/;

export function claimsOf(stats: PageStats, types: Set<string>, url: string): Claims {
  const list = [...types];
  const has = (pattern: RegExp): boolean => list.some((type) => pattern.test(type));
  const isArticle = has(/^article$|Article$|^BlogPosting$/);
  const isSurelyArticle = types.has('article') && has(/Article$|^BlogPosting$/);
  const isProduct =
    has(/^(?:og:)?product$|^Product(?:Group)?$/) &&
    !has(/^(?:ItemList|CollectionPage|product\.group)$/) &&
    !isSurelyArticle;
  const hasPost = stats.paragraphs.some(
    ({ box }) => stats.isIn(box, BODY) && !stats.isIn(box, COMMENTS | BOILERPLATE),
  );
  return {
    hasPost,
    hasPostAddress: POST_PATH.test(url),
    isArticle,
    isProduct,
    isThread:
      has(/^(?:DiscussionForumPosting|QAPage)$/) ||
      THREAD_URL.test(url) ||
      (DISCUSSION_URL.test(url) && !isSurelyArticle) ||
      (!isProduct && !hasPost && isAllComments(stats)),
  };
}

/** Comments are the content of a page that has no other text. */
function isAllComments(stats: PageStats): boolean {
  if (!stats.named.some((box) => stats.is(box, COMMENTS))) return false;
  let [inComments, elsewhere] = [0, 0];
  for (const { box, prose } of stats.paragraphs) {
    if (stats.isIn(box, BOILERPLATE)) continue;
    if (stats.isIn(box, COMMENTS)) inComments += prose;
    else elsewhere += prose;
  }
  return inComments > 2 * elsewhere && elsewhere < CLAIMED_ARTICLE.minProse;
}

export function genreOf(stats: PageStats, core: Box, claims: Claims): Genre {
  if (claims.isThread) return 'thread';
  const { root } = stats;
  const grids = gridsOf(stats);
  const inGrids = sumInGrids(stats, grids, ({ size }) => size);
  if (inGrids(root) > root.size / 2 && (claims.isProduct || !claims.isArticle)) return 'overview';
  if (claims.isProduct) return 'product';
  const ownProse = root.prose - sumInGrids(stats, grids, ({ prose }) => prose)(root);
  const isRunningText = core.prose > MIN_PROSE_DENSITY * core.size && inGrids(core) < core.size / 2;
  if (!isRunningText) return 'overview';
  const reaches = ({ minProse, minShare }: typeof CLAIMED_ARTICLE): boolean =>
    core.prose > Math.max(minProse, minShare * ownProse);
  const isPost = (): boolean =>
    claims.isArticle || claims.hasPostAddress || stats.isIn(core, BODY) || isAnswered(stats, core);
  return reaches(UNCLAIMED_ARTICLE) || (reaches(CLAIMED_ARTICLE) && isPost()) ? 'article' : 'overview';
}

/** A text that readers can comment on is a post, however short it is. */
function isAnswered({ paragraphs }: PageStats, core: Box): boolean {
  return paragraphs.some(
    ({ box, text }) => box.tag.headingLevel > 1 && box.index > core.index && headsReplies(text),
  );
}
