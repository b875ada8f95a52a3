/** What an element's tag, role, classes and id say of it. Most names are English, in any country. */
import type { Box } from '../blocks/box.ts';
import { unionOverNames } from './class-names.ts';

/** Surrounds the content on every page: menus, footers, dialogs. */
export const BOILERPLATE = 1;
/** Mostly a small tool or an aside, though the same names are given to wrappers of the content. */
export const WIDGET = 2;
/** Comes with an article but is not its text: bylines, captions, tags. */
export const BYLINE = 4;
export const COMMENTS = 8;
/** Never content, however much it holds. */
export const CONTROL = 16;
export const HEADER = 32;
/** Says that it holds the page's content. */
export const MAIN = 64;
/** Says that it holds the text of an article or a post. */
export const BODY = 128;
/** A tab or a fold, whose hidden text is one click away. */
export const PANEL = 256;
export const ARTICLE = 512;
/** In a thread, what is told of a member or counted of a post. */
export const STANDING = 1024;
/** In a shop, what comes with every product: ratings, colours to pick, terms of delivery. */
export const SALES = 2048;
/** Hidden as the page loads, by an attribute or a class. */
export const HIDDEN = 4096;
/** A class for some screens or states, such as `md:block`, which may undo one that hides. */
const CONDITIONAL = 8192;
/** A widget beside an article, but on a page of many sections one of them. */
export const PITCH = 16384;
/** In a thread, what a member or the forum says under or over every post. */
export const NOTICE = 32768;

function table(lists: Record<number, string>): Map<string, number> {
  const entries = Object.entries(lists);
  return new Map(entries.flatMap(([kind, list]) => list.split(/\s+/).map((word) => [word, Number(kind)])));
}

const TAGS = table({
  [BOILERPLATE]: 'nav footer aside dialog menu search',
  [WIDGET]: 'form',
  [CONTROL]: 'select textarea svg button label',
  [BYLINE]: 'figcaption',
  [HEADER]: 'header',
  [MAIN]: 'main',
  [ARTICLE]: 'article',
});

const ROLES = table({
  [BOILERPLATE]:
    'navigation banner contentinfo complementary dialog alertdialog menu menubar search toolbar tooltip',
  [BYLINE]: 'author datePublished dateModified keywords',
  [MAIN]: 'main',
  [BODY]: 'articleBody',
  [PANEL]: 'tabpanel region until-found',
});

const WORDS = table({
  [BOILERPLATE]: `navbar breadcrumb breadcrumbs crumbs footer masthead topbar
    copyright cookie cookies consent gdpr modal popup popover dialog offcanvas minicart
    fusszeile fussbereich fuss kopfzeile brotkrumen brotkrume brotkruemel ariane migas rodape voettekst stopka`,
  [WIDGET]: `nav navigation menu menus sidebar toolbar pagination pager paging toc skip jump overlay drawer dropdown tooltip
    share sharing sharedaddy social newsletter subscribe subscription signup login signin optin
    ad ads advert advertisement advertising adsense sponsor sponsored
    related relatedposts similar recommended recommendations popular trending recent upsell prev previous
    filter filters facet facets sort cart wishlist search feedback actions controls
    btn button buttons disclaimer disclosure announcement bio respond postprofile userinfo reactions
    notices noprint catlinks shariff sociable addtoany addthis yarpp nocomments
    navi seitenleiste randspalte marginalspalte werbung teilen weiterlesen verwandte aehnliche suche blaettern
    publicite partage partager publicidad publicidade compartir compartilhar relacionados relacionadas
    pubblicita condividi correlati reklama reklam gerelateerd`,
  [BYLINE]: `byline author meta metadata date dateline timestamp caption credit credits tags tag gallery slideshow print
    postmeta postmetadata postinfo entrymeta autor autorin datum bildunterschrift bildquelle schlagworte schlagwoerter
    auteur legende fecha etiquetas autore didascalia`,
  [COMMENTS]: `comment comments commentlist commentform commentbox disqus reviews
    kommentare kommentarliste kommentarbereich kommentarer commentaires comentarios commenti reacties komentarze`,
  [STANDING]: `rank usertitle badge badges stats karma reputation flair likes vote votes voting joined status online offline
    extras banner group`,
  [SALES]: 'stars rating swatch swatches delivery shipping pickup alert versand',
  [WIDGET | PITCH]: 'promo cta',
  [WIDGET | NOTICE]: 'signature',
  [NOTICE]: 'notice rules',
  [HEADER]: 'header',
  [PANEL]: 'accordion faq faqs answer collapse collapsible expander toggle tabpanel',
});

/** Classes that hide text from the eye, or that mark the link beside a heading. `ttc` is a tooltip of Doxygen's. */
const HIDING_CLASS =
  /^(?:sr-only|visually-?hidden|screen-reader-text|screen-reader-only|assistive-text|unsichtbar|headerlink|mw-editsection|linenos?|ttc)$/i;
/** Classes that tell of a state, a topic or a style, and not of what the element is. */
const INCIDENTAL =
  /^(?:has|is|no|not|with|without|show|hide|tag|category|author)-|(?:^|[-_])(?:has|with|no)[-_]|[:[(/]/;
/** Page builders name elements with hashes, in which `ad` or `nav` is no word. `ad300x250` is no hash. */
const HASH = /\d(?!x\d)[a-z]/i;
/** The hash that ends a class of a CSS module, as in `Table_root__adKqa`. */
const MODULE_HASH = /(?<=[^_]_[a-zA-Z]+)__(?![a-z]{5})\w{5}$/;
const MIN_WORD_IN_HASH = 5;
/** DocBook marks the name of a program's menu as `guimenu`. */
const COMPOUND = /(?:nav|(?<!^gui|^guisub)menue?|footer|navi|navigation)$|^nav(?:head|link|list|box)/;
const WIDGET_COMPOUND =
  /^(?:share|social|related|sidebar|newsletter)(?:bar|box|links?|media|icons?|buttons?|left|right)/;
const BODY_NAME =
  /(?:article|entry|post|story|blog|artikel|beitrags?)[-_]{0,2}(?:body|content|text|inhalt)$/i;
/** A line about the site, which some themes put under every headline, or a hint that shows under the pointer. */
const HINT_NAME = /^site[-_]?(?:sub|subtitle|tagline|slogan|notice)$|^tool[-_]tip[-_]/i;
/** What a search found is a shop's content, and so are a product's details, though they open in a dialog. So is a wrapper named for both its columns. */
const CONTENT_NAME =
  /search[-_]*(?:results?|grid)|(?:details|description)[-_]*(?:modal|drawer)|^content[-_]sidebar[-_]wrap/i;
const STANDING_NAME = /(?:user|member)[-_]?title/i;
const MAIN_NAME = /^(?:main|main[-_]?content|content[-_]?main|hauptinhalt)$/i;

/** One test spares most names all those above. */
const SPECIAL_NAME = new RegExp(
  [HIDING_CLASS, HINT_NAME, MAIN_NAME, CONTENT_NAME, STANDING_NAME].map(({ source }) => source).join('|'),
  'i',
);

const kindsOfNames = unionOverNames((name) => {
  if (/^(?:hidden|d-none|hide)$/.test(name)) return HIDDEN;
  return kindsOfName(name) | (/[:@]|d-\w\w-/.test(name) ? CONDITIONAL : 0);
});

/** The kinds above that a box claims to be, as bits. The id of a section says nothing of its kind. */
export function kindsOf(box: Box, isSection: boolean): number {
  const { tag, role, classes, id } = box;
  let kinds = classes === '' ? 0 : kindsOfNames(classes);
  if (kinds & CONDITIONAL) kinds &= ~(HIDDEN | CONDITIONAL);
  kinds |= (TAGS.get(tag.name) ?? 0) | (role === '' ? 0 : (ROLES.get(role) ?? 0)) | (box.hides ? HIDDEN : 0);
  // Highlighters call parts of code `comment`.
  if (box.pre) return kinds & (CONTROL | HIDDEN);
  if (id === '' || ((isSection || isAnchor(box)) && id !== 'comments')) return kinds;
  return kinds | (kindsOfNames(id) & ~(HIDDEN | CONDITIONAL));
}

/** Whether a box's tag or role, which are seldom wrong, says that it is no content. */
export function isMarkedAside({ tag, role }: Box): boolean {
  return (((TAGS.get(tag.name) ?? 0) | (ROLES.get(role) ?? 0)) & (BOILERPLATE | WIDGET)) !== 0;
}

/** The id of a section repeats its heading, which may well be about cookies or menus. */
function isAnchor({ tag, classes }: Box): boolean {
  return (
    /^(?:section|d[lt]|h\d|a)$/.test(tag.name) || /^(?:ref)?sect(?:ion|\d)(?: level\d.*)?$/.test(classes)
  );
}

function kindsOfName(name: string): number {
  if (INCIDENTAL.test(name)) return 0;
  if (SPECIAL_NAME.test(name)) {
    if (HIDING_CLASS.test(name)) return CONTROL;
    if (HINT_NAME.test(name)) return WIDGET;
    if (MAIN_NAME.test(name)) return MAIN;
    return CONTENT_NAME.test(name) ? 0 : STANDING;
  }
  // What follows `--` is a variant, as in `card--social`.
  const variant = name.indexOf('--');
  let kinds = BODY_NAME.test(name) ? BODY : 0;
  for (const part of (variant < 0 ? name : name.slice(0, variant)).replace(MODULE_HASH, '').split(/[\W_]/)) {
    const least = HASH.test(part) ? MIN_WORD_IN_HASH : 0;
    for (const word of part.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? [])
      if (word.length >= least) kinds |= kindsOfWord(word);
  }
  // An `accordion-drawer` is a part of its accordion.
  return kinds & PANEL && /accordion|faq/i.test(name) ? kinds & ~WIDGET : kinds;
}

const kindsOfWord = unionOverNames((written) => {
  const word = written.toLowerCase();
  return WORDS.get(word) ?? (COMPOUND.test(word) ? BOILERPLATE : WIDGET_COMPOUND.test(word) ? WIDGET : 0);
});
