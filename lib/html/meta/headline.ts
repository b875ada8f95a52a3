/** A page's own headline, without the name of its site. */
import { headingLevel } from '../blocks/box.ts';
import type { Choice } from '../main/choose.ts';
import type { Measured } from '../main/features.ts';

export interface Headline {
  text: string;
  /** Where the page shows it. */
  paragraph?: Measured;
}

/** What stands between the parts of a title. */
const SEPARATOR = /( [-–—·•»«›‹>:/~]{1,2} | ?[|｜] ?)/;
const MAX_PARTS = 12;
const MAX_LENGTH = 300;
const MAX_HEADINGS = 40;
const HOME = /^(?:(?:https?:)?\/\/[^/]+)?\/?(?:index\.\w+)?$/;
const LOGO = /logo|brand|(?:site|blog)[-_]?(?:title|name)/i;

/**
 * A heading that one of the page's `titles` repeats, or else the `h1` of its content, or else the first title. `isSite`
 * knows the names of the site.
 */
export function headlineOf(
  titles: string[],
  choice: Choice | undefined,
  isSite: (name: string) => boolean,
): Headline {
  const bare = titles.map((title) => withoutSite(title, isSite));
  const shown = choice?.shown ?? [];
  const parts = new Set([...new Set(bare)].flatMap(likelyParts).map(lettersOf));
  const isTop = ({ box }: Measured): boolean => box.tag.name === 'h1';
  const headings = shown
    .values()
    .filter(({ box, text }) => headingLevel(box.tag) > 0 && text.length <= MAX_LENGTH)
    .take(MAX_HEADINGS)
    .filter((one) => isTop(one) || parts.has(lettersOf(one.text)))
    .filter((one) => lettersOf(one.text) !== '' && !isSite(one.text) && !isLogo(one, shown))
    .toArray();
  const repeated = headings.filter(({ text }) => parts.has(lettersOf(text)));
  const lastPart = lettersOf(bare[0]?.split(SEPARATOR).slice(1).at(-1) ?? '');
  const tops = headings.filter((one) => isTop(one) && lettersOf(one.text) !== lastPart);
  const titleWords = new Set(bare.filter((title) => !isSite(title)).flatMap(wordsOf));
  const isStory = [...(choice?.tree.types ?? [])].some((type) => /(?:Article|Posting)$/.test(type));
  // Pages that sell something often have a slogan for their `h1`.
  const isOnTopic = ({ text }: Measured): boolean =>
    isStory || titleWords.size === 0 || wordsOf(text).some((word) => titleWords.has(word));
  const own = tops.filter((one) => (tops.length === 1 || choice!.content.includes(one)) && isOnTopic(one));
  const inContent = (one: Measured): boolean => choice!.content.includes(one);
  const repeatedTops = repeated.filter(isTop);
  const heading =
    repeatedTops.find(inContent) ?? repeatedTops[0] ?? own.find(inContent) ?? repeated[0] ?? own[0];
  if (heading) {
    // A heading may also hold a label, a date or a button.
    const part = repeated.includes(heading)
      ? undefined
      : heading.runs.find(({ text }) => 2 * text.length > heading.text.length && parts.has(lettersOf(text)));
    const text = (part ?? heading).text.replace(/\s+/g, ' ').replace(/ ?[¶§]$| #$|^# /, '');
    return { text: withoutSite(text.trim(), isSite), paragraph: heading };
  }
  const [first = '', ...others] = bare;
  const shorter = others.find(
    (title) => title !== first && !isSite(title) && parts.has(lettersOf(title)) && first.includes(title),
  );
  const text = shorter ?? beforeBar(bare.find((title) => !isSite(title)) ?? first);
  const isSame = (one: Measured): boolean =>
    one.text.length <= MAX_LENGTH &&
    one.text.length > 10 &&
    text.includes(one.text) &&
    parts.has(lettersOf(one.text));
  return { text, paragraph: choice?.content.find(isSame) ?? tops[0] };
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
  return words.map((word) => word.slice(0, 4));
}

function withoutSite(title: string, isSite: (name: string) => boolean): string {
  // Separators are at the odd places.
  const pieces = title.split(SEPARATOR);
  if (pieces.length > 2 * MAX_PARTS) return title;
  for (let at = 2; at < pieces.length; at += 2)
    if (isSite(pieces[at]!) || isSite(pieces.slice(at).join('')))
      return pieces.slice(0, at - 1).join('') || title;
  return (isSite(pieces[0]!) && pieces.slice(2).join('')) || title;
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

/** A heading that links to the home page, or that stands above the site's menu, is mostly its logo. */
function isLogo(heading: Measured, shown: Measured[]): boolean {
  const { box, runs } = heading;
  const href = runs[0]!.box.link?.href;
  if (href && href.length < MAX_LENGTH && HOME.test(href)) return true;
  if (
    [box, box.parent].some(({ classes, id }) =>
      LOGO.test(`${classes.slice(0, MAX_LENGTH)} ${id.slice(0, MAX_LENGTH)}`),
    )
  )
    return true;
  const at = shown.indexOf(heading);
  if (at > 0) return false;
  const next = shown
    .slice(1, 5)
    .flatMap((one) => one.runs.slice(0, 5))
    .filter((run) => run.text.trim())
    .slice(0, 4);
  return next.filter((run) => run.box.link).length >= 3;
}

export function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
}
