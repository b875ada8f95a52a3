/** Chooses among the names that a page's markup and its byline give. */
import type { Appearance } from './appearance.ts';
import {
  AUTHOR_PAGE,
  bylineNames,
  givenNamesBeside,
  isOfHelper,
  loneNames,
  namesBesideDate,
  staffNames,
} from './byline.ts';
import { distinct, tidy, type Markup } from './markup.ts';
import { bareNames, isPerson, looksPersonal } from './names.ts';
import { isBesideHeadline, type Line } from './surroundings.ts';

/** Each list of `<meta>` names has the most trustworthy first. */
const SCHOLARLY_AUTHORS = ['citation_author', 'citation_authors', 'dc.creator', 'dcterms.creator'];
const AUTHORS = [
  'author',
  'article:author',
  'og:article:author',
  'parsely-author',
  'sailthru.author',
  'byl',
  'autor',
  'shareaholic:article_author_name',
];

/** Several are joined by semicolons, since a name may hold a comma. */
export function authorOf(markup: Markup, shown: Appearance): string | undefined {
  const namesIn = (
    values: string[],
    mayBeSite = (name: string) => markup.linkedData.people.has(name) || isPerson(name),
  ): string[] =>
    values
      .flatMap((value) => bareNames(tidy(value)))
      .filter(
        (name) =>
          !(markup.isSite(name) || markup.endsTitle(name)) || (looksPersonal(name) && mayBeSite(name)),
      );
  const shownIn = (lines: Line[]): string[] =>
    namesIn(bylineNames(lines, shown.reading.choice()?.layout === 'thread'), () => true);
  const datelines = (): number[] => shown.dates.map(({ line }) => line.index);
  const unmarked = (lines: Line[]): string[] => namesIn(namesBesideDate(lines, datelines()));
  let beside: string[] | undefined;
  const byline = (): string[] => (beside ??= shownIn(shown.linesBeside));
  const stated = namesIn(markup.linkedData.authors);
  // A byline says more than the name of an account or a company.
  const isSure = stated.every(looksPersonal);
  const [label, data] = [markup.all(['twitter:label1']), markup.all(['twitter:data1'])];
  const isWriter = (name: string): boolean =>
    isPerson(name) || (looksPersonal(name) && shown.linesBeside.some(({ text }) => text.includes(name)));
  const sources = [
    ...SCHOLARLY_AUTHORS.map((name) => () => markup.all([name]).filter((value) => !markup.isSite(value))),
    () => (isSure && !(stated.length > 0 && outdoes(byline(), stated, shown)) ? stated : []),
    () => (byline().some((name) => looksPersonal(name) && !markup.mentionsSite(name)) ? byline() : []),
    () => (byline().length > 0 ? namesIn(markup.all(['author'])).filter(looksPersonal) : []),
    byline,
    () => (stated.some(markup.mentionsSite) ? unmarked(shown.linesBeside) : []),
    () => stated,
    // One element may name the publisher, and another the writer.
    () => AUTHORS.map((name) => namesIn(markup.all([name]))).find((names) => names.some(isWriter)) ?? [],
    ...AUTHORS.map((name) => () => namesIn(markup.all([name]))),
    () => namesIn(/\b(?:by|von|par|por|da|door)$/.test(label[0] ?? '') ? data : []),
    () => shownIn(shown.lines.filter((line) => !isBesideHeadline(line))),
  ];
  const isArticle = (): boolean => shown.reading.choice()?.layout === 'article';
  const guesses = [
    () => markup.anchorsOf(/(?:^|\s)author(?:\s|$)/i).slice(0, 1),
    () => namesBesideDate(isArticle() ? shown.lines : shown.linesBeside, datelines()),
    () => givenNamesBeside(shown.lines, datelines()),
    () => (isArticle() ? loneNames(shown.lines) : []),
    () => (isArticle() ? staffNames(shown.linesBeside) : []),
    () => onlyAuthorLinked(markup),
  ];
  const isHelper = (name: string): boolean =>
    shown.lines.some((line) => line.text.includes(name) && isOfHelper(line, shown.lines));
  const names =
    firstFound(sources) ??
    firstFound(guesses.map((guess) => () => namesIn(guess()).filter((name) => !isHelper(name)))) ??
    [];
  // The names that a listing or a product shows are those of its items and its reviews.
  const isOfOthers =
    names.length > 0 &&
    (shown.reading.isListing() || (stated.length === 0 && shown.reading.choice()?.layout === 'product'));
  const own = isOfOthers ? namesIn(markup.inHead(['author'])) : names;
  return distinct(own).join('; ') || undefined;
}

function firstFound(sources: (() => string[])[]): string[] | undefined {
  for (const read of sources) {
    const names = read();
    if (names.length > 0) return names;
  }
  return undefined;
}

/** Markup may have room for one author only, or name whoever put a guest's text online. */
function outdoes(byline: string[], stated: string[], shown: Appearance): boolean {
  if (byline.length > stated.length && stated.every((name) => byline.includes(name)))
    return byline.every(looksPersonal);
  const words = new Set(stated.flatMap((name) => name.toLowerCase().split(' ')));
  const isOther = (name: string): boolean =>
    isPerson(name) && words.isDisjointFrom(new Set(name.toLowerCase().split(' ')));
  // Where the page shows both, the other may have written what it reviews.
  return (
    byline.length > 0 && byline.every(isOther) && !shown.lines.some(({ text }) => text.includes(stated[0]!))
  );
}

/** A page that links to the archive of one author only is that author's, wherever the link stands. */
function onlyAuthorLinked(markup: Markup): string[] {
  const links = markup.scan.links.filter(({ href }) => href.includes('/author') && AUTHOR_PAGE.test(href));
  if (new Set(links.map(({ href }) => href)).size !== 1) return [];
  return links
    .map((link) => markup.textAt(link))
    .filter(looksPersonal)
    .slice(0, 1);
}
