/** Leaves out what no kind of page counts as content: controls, hidden text, and what surrounds every page of a site. */
import { headingLevel, isOn, type Box } from '../blocks/box.ts';
import type { Claims } from './genre.ts';
import {
  ARTICLE,
  BODY,
  COMMENTS,
  CONTROL,
  BOILERPLATE,
  HEADER,
  HIDDEN,
  isMarkedAside,
  MAIN,
  PANEL,
  PITCH,
  WIDGET,
} from './hints.ts';
import { phraseTest } from './shapes.ts';
import { isHeadline, type PageStats, type TextCounts } from './features.ts';

/** With this share of a page's content, a box is no widget, whatever its name. */
const CONTENT_SHARE = 0.4;
/** A header that is one of this many of its class heads an item, and not the site. */
const MIN_ITEM_HEADERS = 4;
const MIN_PITCH_PROSE = 40;
const MIN_MISNAMED_PROSE = 500;
/** These may well have more sentences than the page has. */
const DIALOG_NAME = /cookie|consent|gdpr|modal|dialog|popup/i;
/** Text in what is named as boilerplate or comments counts for this much. */
export const BOILERPLATE_TRUST = 0.15;

/** Sums over the boxes that have the same classes. */
type Alike = Record<'count' | 'content' | 'prose', number>;

const isFoldTitle = (stats: PageStats, box: Box): boolean =>
  box.tag.name === 'button' && (/^(?:h\d|dt)$/.test(box.block.tag.name) || stats.isIn(box, PANEL));

export function dropHidden(stats: PageStats): void {
  const offered = stats.sum(({ box, size }) => (stats.isIn(box, BOILERPLATE | CONTROL) ? 0 : size));
  const shown = stats.paragraphs.reduce(
    (sum, { box, size }) => (stats.isIn(box, HIDDEN | BOILERPLATE | CONTROL) ? sum : sum + size),
    0,
  );

  const isFoldedText = (box: Box): boolean =>
    (stats.is(box, PANEL) || stats.is(box.parent, PANEL)) && box.prose > 0;
  /** Some pages hide all their content until a script has run, or give it in `noscript`. */
  const isThePage = (box: Box): boolean =>
    box.size > 200 && offered(box) > Math.max(shown > 0 ? 500 : 200, (box.hides ? 5 : 30) * shown);

  /** The name of a glyph in an icon font. */
  const isDrawing = (box: Box): boolean => box.isDecoration && /icon|symbol/.test(box.classes);

  /** A list to tick off, as in a recipe, or the text after a `<label>` that was never closed. */
  const isLabelledText = (box: Box): boolean =>
    box.tag.name === 'label' &&
    (box.prose > shown ||
      (box.block.tag.name === 'li' && stats.isIn(box, ARTICLE | BODY) && !stats.isIn(box, WIDGET)));

  stats.drop(stats.named, (box) => {
    if (isDrawing(box)) return true;
    if (stats.is(box, CONTROL)) return !isFoldTitle(stats, box) && !isLabelledText(box);
    return stats.is(box, HIDDEN) && !isFoldedText(box) && !isThePage(box);
  });
}

/** `path` holds the core and the boxes around it, which stay whatever their names. */
export function dropBoilerplate(stats: PageStats, path: Box[], claims: Claims): void {
  const { root, named } = stats;
  const isPhrase = phraseTest(stats);
  const core = path[0]!;
  const headlines = stats.sum((paragraph) =>
    Number(isHeadline(paragraph) && paragraph.linked < paragraph.size / 2),
  );
  const distrusted = claims.isThread ? BOILERPLATE : BOILERPLATE | COMMENTS;
  const content = stats.sum(
    (paragraph) =>
      (paragraph.prose + 0.2 * paragraph.size) *
      (stats.isIn(paragraph.box, distrusted) ? BOILERPLATE_TRUST : 1),
  );
  let byClasses: Map<string, Alike> | undefined;
  const alikeOf = (box: Box): Alike =>
    (byClasses ??= sumsByClasses(named, content)).get(box.classes) ?? {
      count: 1,
      content: 0,
      prose: box.prose,
    };

  const isArticleFound = claims.isArticle && core.prose > 1500 && core.linked < 0.2 * core.size;
  const holdsContent = (box: Box): boolean =>
    headlines(box) > 0 || Math.max(content(box), alikeOf(box).content) > CONTENT_SHARE * content(root);
  const isSiteHeader = (box: Box): boolean =>
    stats.is(box, HEADER) &&
    !stats.isIn(box, MAIN | ARTICLE) &&
    headingLevel(box.tag) === 0 &&
    (box.tag.name === 'header' || box.linked > box.size / 2) &&
    (claims.isThread || alikeOf(box).count < MIN_ITEM_HEADERS);
  let amidText: Set<Box> | undefined;
  const isAmidText = ({ parent }: Box): boolean =>
    (amidText ??= new Set(
      stats.paragraphs.filter(({ prose }) => prose > 0).map(({ box }) => box.parent),
    )).has(parent);
  /** Books and manuals set notes, and the sources of quotations, apart in the flow of their text. */
  const isNote = (box: Box): boolean =>
    (box.tag.name === 'aside' && /^doc-(?:foot|end)note/.test(box.role)) ||
    (box.tag.name === 'aside' && /note|tip|warning|caution|admonition/.test(box.classes)) ||
    (box.tag.name === 'footer' && (box.parent.tag.name === 'blockquote' || /footnote/.test(box.classes))) ||
    (/\bsidebar\b/.test(box.classes) && box.parent !== root && box.linked < box.prose && isAmidText(box));
  const isEditablePost = (box: Box): boolean =>
    claims.isThread && box.tag.name === 'form' && box.prose > 0.3 * box.size;
  /** In a play or a lesson, `dialog` is what people say. */
  const speeches = named.filter(
    (box) =>
      box.linked === 0 && !box.role && !stats.isIn(box.parent, BOILERPLATE) && /^dialog$/i.test(box.classes),
  );
  const spoken = new Set(speeches.length > 2 ? speeches : []);

  const code = stats.sum((paragraph) => (paragraph.box.pre ? paragraph.size : 0));
  /** Highlighters name the box around code for the toolbar or the buttons that they add to it. */
  const isCodeFrame = (box: Box): boolean =>
    stats.is(box, WIDGET) && box.count > 0 && code(box) > 0 && box.size - code(box) < 40;

  const unnamedProse = stats.sum(({ box, prose }) =>
    stats.isIn(box, BOILERPLATE | WIDGET | COMMENTS) ? 0 : prose,
  );
  /** Running text whose class has a misleading word, as a `newsletter-post` or a `faq-search` has. */
  const isMisnamed = (box: Box): boolean => {
    if (claims.isThread || box.prose <= MIN_PITCH_PROSE || stats.isIn(box, COMMENTS) || isMarkedAside(box))
      return false;
    const isWidget = !stats.is(box, BOILERPLATE);
    if (isWidget && stats.is(box, PITCH) && !claims.isArticle && !claims.hasPost) return true;
    if (box.prose < 0.4 * box.size) return false;
    if (isWidget && stats.is(box, PANEL)) return true;
    // A product's own text is short, and its reviews or its shop's terms may well outweigh it.
    if (claims.isProduct) return false;
    const least = Math.max(MIN_MISNAMED_PROSE, unnamedProse(root), core.prose / 2);
    return alikeOf(box).prose > least && !DIALOG_NAME.test(`${box.classes} ${box.id}`);
  };

  const isBoilerplate = (box: Box): boolean => {
    if (spoken.has(box) || isFoldTitle(stats, box) || isCodeFrame(box)) return false;
    if (stats.is(box, BOILERPLATE)) return true;
    if (stats.is(box, COMMENTS) && !claims.isThread) return true;
    if (stats.is(box, WIDGET)) return !isEditablePost(box) && (isArticleFound || !holdsContent(box));
    return isSiteHeader(box) && !holdsContent(box);
  };
  stats.drop(
    named,
    (box) => isBoilerplate(box) && !isOn(path, box) && !isNote(box) && !isPhrase(box) && !isMisnamed(box),
  );
}

/** The items of a listing share their classes, and hold its content together. */
function sumsByClasses(named: Box[], content: TextCounts): Map<string, Alike> {
  const sums = new Map<string, Alike>();
  for (const box of named) {
    if (box.count === 0 || !(box.kinds & (BOILERPLATE | WIDGET | HEADER))) continue;
    if (box.classes === '' || box.classes === box.parent.classes) continue;
    const alike = sums.getOrInsert(box.classes, { count: 0, content: 0, prose: 0 });
    alike.count++;
    alike.content += content(box);
    alike.prose += box.prose;
  }
  return sums;
}
