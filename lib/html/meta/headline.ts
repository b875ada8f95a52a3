/** A page's own headline, without the name of its site. It needs only the scan, so a title costs no main text. */
import { headingLevel } from '../blocks/box.ts';
import type { Choice } from '../main/choose.ts';
import type { Measured } from '../main/features.ts';
import type { Scan, ScannedHeading } from '../scan/collect.ts';
import { Slug } from './slug.ts';

export interface Headline {
  text: string;
  /** The letters of the heading that shows it, or else of the likeliest. */
  shown: string[];
}

/** What the rest of a page's markup knows. */
export interface Context {
  url: string;
  isSite: (name: string) => boolean;
  mentionsSite: (name: string) => boolean;
}

interface Heading extends Pick<ScannedHeading, 'level' | 'names' | 'href'> {
  text: string;
  letters: string;
}

/** What stands between the parts of a title. */
const SEPARATOR = /( [-–—·•»«›‹>:/~⋆★♥←→]{1,2} | ?[|｜] ?)/;
const MAX_PARTS = 12;
const MAX_LENGTH = 300;
/** With more `h1`s than this, they head the page's sections. */
const MAX_TOPS = 4;
const POST_TITLE = /(?:entry|post|article|story)[-_]?title/i;
const VARIANT = /^(?:[^/]|\/?$|\/(?:index\.\w+|\d{1,3}|amp|print|(?:comment-)?page\W\d+)\/?$)/;
/** What is no lower-case letter or digit in ASCII, and the no-break space. */
const ASCII_GAPS = /[^a-z\d\xa1-\uffff]+/g;
/** What a template puts in the title of every post. */
const GENERIC =
  /^(?:(?:news ?-?)?details?(?:ansicht|seite)?|einzelansicht|(?:presse)?m(?:eld|itteil)ung|nachricht|artikel|beitrag|article|untitled(?: document)?)$/i;
/** Of the items in a list. `(18+)` is an age. */
const COUNT = / ?\((?:\d{3,}\+|\d+ (?:items|products|results|artikel|produkte))\)$/i;
/** Long enough to pass for words on a topic. */
const FUNCTION_WORDS = new Set('your with that this from what eine nich sich'.split(' '));
const LOGO = /logo|brand|(?:site|blog)[-_]?(?:title|name)/i;

/** A heading that one of the page's `titles` repeats, or else an `h1` on their topic, or else the first title. */
export function headlineOf(titles: string[], scan: Scan, context: Context): Headline {
  const slug = new Slug(context.url);
  const { headings, logos } = headingsOf(scan, context.url, slug);
  const isSite = (name: string): boolean =>
    context.isSite(name) || (logos.size > 0 && logos.has(lettersOf(name)));
  const bare = [...new Set(titles)].map((title) => withoutSite(title, isSite, context.mentionsSite));
  const parts = new Set(bare.flatMap(likelyParts).map(lettersOf));
  const lastPart = lettersOf(bare[0]?.split(SEPARATOR).slice(1).at(-1) ?? '');
  const repeated = headings.filter(({ text, letters }) => parts.has(letters) && !isSite(text));
  const tops = headings.filter((one) => one.level === 1 && one.letters !== lastPart && !isSite(one.text));
  // After a template's word comes the site's name. If that has been taken off, what is left is the page's own.
  const isGeneric = (title: string): boolean =>
    GENERIC.test(titles.includes(title) ? title.split(SEPARATOR, 1)[0]! : title);
  const named = bare.filter((title) => !isSite(title) && !isGeneric(title));
  const permalink = permalinkOf(headings, titles, context.url);
  if (permalink && !isSite(permalink.text)) {
    const holders = headings.filter(({ letters }) => letters.includes(permalink.letters));
    if (!holders.some((one) => one.level === 1 && repeated.includes(one)))
      return { text: permalink.text.replace(/\s+/g, ' '), shown: holders.map(({ letters }) => letters) };
  }
  const top = ownHeading(repeated, headings, lastPart);
  if (top?.level === 1 && lastPart && !top.letters.includes(lastPart)) {
    // Where the site's name comes first, a longer heading or the address repeats the last part.
    const text = bare[0]!.split(SEPARATOR).at(-1)!;
    const inPath = lettersOf(URL.parse(context.url)?.pathname ?? '');
    const isShown =
      text.length > 1.5 * top.text.length && headings.some(({ letters }) => letters === lastPart);
    if (!isSite(text) && (isShown || (inPath.endsWith(lastPart) && !inPath.includes(top.letters))))
      return { text, shown: [lastPart] };
  }
  const likely =
    top ??
    likeliest(tops, named, context.url, slug, repeated[0]) ??
    (named.length === 0 ? onlyPost(headings, slug) : undefined);
  const heading = likely && (postUnder(likely, headings, titles[0] ?? '', slug) ?? likely);
  if (heading) {
    const text = (
      repeated.includes(heading) ? withSeparator(heading, bare) : withoutLabel(heading.text, named)
    )
      .replace(/\s+/g, ' ')
      .replace(/ ?[¶§]$| #$|^# /, '')
      .replace(COUNT, '');
    return {
      text: beforeBar(SEPARATOR.test(text) ? withoutSite(text.trim(), isSite) : text.trim()),
      shown: [heading.letters, lettersOf(text)],
    };
  }
  const [first = '', ...others] = bare;
  const shorter = others.find(
    (title) => title !== first && !isSite(title) && parts.has(lettersOf(title)) && first.includes(title),
  );
  const whole = shorter ?? named[0] ?? first;
  const text = partInAddress(whole, slug) ?? shorter ?? beforeBar(whole);
  const own = likelyParts(text).filter((part) => part.length > 10);
  return { text, shown: [...own.map(lettersOf), ...tops.slice(0, 1).map(({ letters }) => letters)] };
}

/** A blog links a post's headline to the post, however its title joins that with the blog's name. */
function permalinkOf(headings: Heading[], titles: string[], url: string): Heading | undefined {
  const linked = headings.filter(({ href }) => href && !href.includes('#'));
  if (linked.length === 0) return undefined;
  const title = lettersOf(titles[0]?.slice(0, MAX_LENGTH) ?? '');
  return linked.find(
    ({ href, letters }) =>
      4 * letters.length > title.length &&
      title.includes(letters) &&
      URL.parse(href!, url)?.href === url &&
      !leadsUp(href!, url),
  );
}

/** Many a blog has its name as the `h1` and as the title's last part, and the headline as the next heading. */
function ownHeading(repeated: Heading[], headings: Heading[], lastPart: string): Heading | undefined {
  const top = repeated.find(({ level }) => level === 1);
  const next = top?.letters === lastPart ? headings[headings.indexOf(top) + 1] : undefined;
  return next?.level === 2 && next.letters !== lastPart && repeated.includes(next) ? next : top;
}

/** A heading that the title holds may be the name of the blog or of a section. The address tells the post's own. */
function postUnder(top: Heading, headings: Heading[], title: string, slug: Slug): Heading | undefined {
  const letters = lettersOf(title.slice(0, MAX_LENGTH));
  if (!letters.includes(top.letters)) return undefined;
  const post = headings.find(
    (one) =>
      one !== top &&
      (letters.includes(one.letters) || (letters === top.letters && POST_TITLE.test(one.names))) &&
      slug.isMadeFrom(one.text),
  );
  return post && !slug.hasWordOf(top.text) ? post : undefined;
}

/** Only its style parts a kicker from the headline. The title has a colon or a dash between them. */
function withSeparator({ text, letters }: Heading, titles: string[]): string {
  const title = titles.find((one) => /: | [-–—] /.test(one) && lettersOf(one) === letters);
  return title && !/[:.?!–—|-]\s/.test(text) ? title : text;
}

/** A title without the parts at its ends that have left no trace in the address. */
function partInAddress(title: string, slug: Slug): string | undefined {
  const pieces = title.split(SEPARATOR);
  if (pieces.length === 1 || pieces.length > 2 * MAX_PARTS) return undefined;
  const isOwn = (piece: string): boolean => slug.hasWordOf(piece) || /^[\d. ]+$/.test(piece);
  const part = pieces.slice(pieces.findIndex(isOwn), pieces.findLastIndex(isOwn) + 1).join('');
  return [part, ...pieces].some((text) => slug.isMadeFrom(text)) ? beforeBar(part) : undefined;
}

/** An `h1` that no title repeats may be a slogan, a logo or the heading of a dialog. Its words tell. */
function likeliest(
  tops: Heading[],
  titles: string[],
  url: string,
  slug: Slug,
  repeated: Heading | undefined,
): Heading | undefined {
  if (tops.length === 0) return repeated;
  const known = new Set(repeated ? wordsOf(repeated.text) : titles.flatMap(wordsOf));
  if (known.size === 0) return repeated ?? tops[0];
  if (tops.length > MAX_TOPS) return repeated;
  const path = URL.parse(url)?.pathname ?? '';
  const inPath = new Set(wordsOf(path));
  const least = repeated ? 0.5 : tops.length > 1 ? 0.3 : 0.01;
  const isOnTopic = ({ text, href }: Heading): boolean => {
    if (withoutLabel(text, titles) !== text) return true;
    if (href && !href.startsWith('#') && URL.parse(href, url)?.pathname !== path) return false;
    const words = wordsOf(text);
    const count = (among: Set<string>): number => words.filter((word) => among.has(word)).length;
    return count(known) / words.length >= least || count(inPath) >= 3 || slug.isMadeFrom(text);
  };
  return tops.find(isOnTopic) ?? repeated;
}

/** For a blog whose every page has the blog's name for its title. */
function onlyPost(headings: Heading[], slug: Slug): Heading | undefined {
  const posts = headings.filter(({ names }) => POST_TITLE.test(names));
  return posts.length === 1 ? posts[0] : headings.find(({ text }) => slug.isMadeFrom(text));
}

/** A heading may also hold a label, a date or a button. */
function withoutLabel(heading: string, titles: string[]): string {
  const isCore = (title: string): boolean => {
    const at = 2 * title.length > heading.length ? heading.indexOf(title) : -1;
    return (
      at >= 0 &&
      /^$|[\d!\n] ?$/.test(heading.slice(0, at)) &&
      /^(?:$|\n| \(\S+\.\S+\)|\p{Lu})/u.test(heading.slice(at + title.length))
    );
  };
  return titles.find(isCore) ?? heading;
}

/** The paragraph that shows the headline. Breadcrumbs and lists of recent posts repeat it. */
export function paragraphOf({ shown: wanted }: Headline, { content, shown }: Choice): Measured | undefined {
  const longest = Math.max(0, ...wanted.map(({ length }) => length));
  const isSame = ({ text }: Measured): boolean =>
    text.length < 2 * longest + 10 && wanted.includes(lettersOf(text));
  const isTop = (one: Measured): boolean => one.box.tag.name === 'h1' && isSame(one);
  const isHeading = (one: Measured): boolean => headingLevel(one.box.tag) > 0 && isSame(one);
  return (
    content.find(isTop) ??
    shown.find(isTop) ??
    content.find(isHeading) ??
    shown.find(isHeading) ??
    content.slice(0, MAX_LENGTH).find(isSame) ??
    content.find(({ box }) => box.tag.name === 'h1')
  );
}

/** A logo has a class that says so, or links to a folder above the page. */
function headingsOf(scan: Scan, url: string, slug: Slug): { headings: Heading[]; logos: Set<string> } {
  const headings: Heading[] = [];
  const logos = new Set<string>();
  for (const { start, end, level, names, href } of scan.headings) {
    if (end - start > MAX_LENGTH) continue;
    const text = scan.text.slice(start, end).trim();
    const letters = lettersOf(text);
    if (letters === '' || GENERIC.test(text)) continue;
    // `blog-title` is as often the class of a post's headline.
    const isLogo =
      level === 1 &&
      ((LOGO.test(names.slice(0, MAX_LENGTH)) && !slug.isMadeFrom(text)) || (href && leadsUp(href, url)));
    if (isLogo) logos.add(letters);
    else headings.push({ text, letters, level, names, href });
  }
  return { headings, logos };
}

const siteOf = ({ hostname }: URL): string => hostname.replace(/^www\./, '');

function leadsUp(href: string, url: string): boolean {
  const [target, page] = [URL.parse(href.slice(0, MAX_LENGTH), url), URL.parse(url)];
  if (!page || !target || siteOf(target) !== siteOf(page) || target.search || href.startsWith('#'))
    return false;
  const folder = target.pathname.replace(/\/(?:index\.\w+)?$/, '');
  // A post's further pages and other forms lie below it.
  const isBelow = page.pathname.startsWith(folder) && !VARIANT.test(page.pathname.slice(folder.length));
  return folder === '' || isBelow;
}

/** Headlines have dashes and colons, but what follows a bar is nearly always the site or one of its sections. */
function beforeBar(title: string): string {
  const [first = '', second = ''] = title.split(/[|｜]/, 2);
  return 2 * first.length > second.length ? first.trim() : title;
}

/** The starts of words, so that a plural matches its singular. Scripts without spaces give single characters. */
function wordsOf(text: string): string[] {
  const words =
    text
      .slice(0, MAX_LENGTH)
      .toLowerCase()
      .match(/[\u3040-\u9fff]|[\p{L}\p{M}\p{N}]{4,}/gu) ?? [];
  return words.map((word) => word.slice(0, 4)).filter((word) => !FUNCTION_WORDS.has(word));
}

function withoutSite(title: string, isSite: (name: string) => boolean, mentionsSite = isSite): string {
  // Separators are at the odd places.
  const pieces = title.split(SEPARATOR);
  if (pieces.length > 2 * MAX_PARTS || (pieces.length === 1 && !title.includes(': '))) return title;
  for (let at = 2; at < pieces.length; at += 2)
    if (isSite(pieces[at]!) || (at + 1 < pieces.length && isSite(pieces.slice(at).join(''))))
      return pieces.slice(0, at - 1).join('') || title;
  if (isSite(pieces[0]!)) return pieces.slice(2).join('') || title;
  const colon = title.indexOf(': ');
  if (colon > 0 && isSite(title.slice(0, colon))) return title.slice(colon + 2);
  const last = pieces.at(-1)!;
  return (2 * last.length < title.length && mentionsSite(last) && pieces.slice(0, -2).join('')) || title;
}

/** A site's name, which comes last more often than first, may be a heading too. It is seldom the longer part. */
function likelyParts(title: string): string[] {
  const pieces = title.slice(0, 2 * MAX_LENGTH).split(SEPARATOR, 2 * MAX_PARTS);
  const parts = [];
  for (let end = pieces.length; end > 0; end -= 2) {
    for (let start = 0; start < end; start += 2) {
      const part = pieces.slice(start, end).join('');
      if (start === 0 || 2 * part.length > title.length) parts.push(part);
    }
  }
  return parts;
}

export function lettersOf(text: string): string {
  const letters = text.toLowerCase().replace(ASCII_GAPS, '');
  // A pattern with Unicode classes is slow to compile, and most texts need none.
  return /[^a-z\d]/.test(letters) ? letters.replace(/[^\p{L}\p{N}]+/gu, '') : letters;
}
