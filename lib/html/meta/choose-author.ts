/** Chooses among the names that a page's markup and its byline give. */
import type { Appearance } from './appearance.ts';
import { bylineNames, givenNamesBeside, namesBesideDate } from './byline.ts';
import { distinct, tidy, type Markup } from './markup.ts';
import { bareNames, isPerson, looksPersonal } from './names.ts';
import { isBesideHeadline, type Line } from './surroundings.ts';

/** Each list of `<meta>` names has the most trustworthy first. */
const SCHOLARLY_AUTHORS = ['citation_author', 'citation_authors', 'dc.creator', 'dcterms.creator'];
const AUTHORS = [
  'author',
  'article:author',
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
      .filter((name) => !markup.isSite(name) || (looksPersonal(name) && mayBeSite(name)));
  const shownIn = (lines: Line[]): string[] =>
    namesIn(bylineNames(lines, shown.reading.choice()?.layout === 'thread'), () => true);
  const datelines = (): number[] => shown.dates.map(({ line }) => line.index);
  const unmarked = (lines: Line[]): string[] => namesIn(namesBesideDate(lines, datelines()));
  let beside: string[] | undefined;
  const byline = (): string[] => (beside ??= shownIn(shown.lines.filter(isBesideHeadline)));
  const stated = namesIn(markup.linkedData.authors);
  // A byline says more than the name of an account or a company.
  const isSure = stated.every(looksPersonal);
  const [label, data] = [markup.all(['twitter:label1']), markup.all(['twitter:data1'])];
  const sources = [
    ...SCHOLARLY_AUTHORS.map((name) => () => markup.all([name]).filter((value) => !markup.isSite(value))),
    () => (isSure ? stated : []),
    () => (byline().some((name) => looksPersonal(name) && !markup.mentionsSite(name)) ? byline() : []),
    () => (byline().length > 0 ? namesIn(markup.all(['author'])).filter(looksPersonal) : []),
    byline,
    () => (stated.some(markup.mentionsSite) ? unmarked(shown.lines.filter(isBesideHeadline)) : []),
    () => stated,
    ...AUTHORS.map((name) => () => namesIn(markup.all([name]))),
    () => namesIn(/\b(?:by|von|par|por|da|door)$/.test(label[0] ?? '') ? data : []),
    () => shownIn(shown.lines.filter((line) => !isBesideHeadline(line))),
    () => namesIn(markup.anchorsOf(/(?:^|\s)author(?:\s|$)/i).slice(0, 1)),
    () =>
      unmarked(
        shown.reading.choice()?.layout === 'article' ? shown.lines : shown.lines.filter(isBesideHeadline),
      ),
    () => namesIn(givenNamesBeside(shown.lines, datelines())),
    () => namesIn(onlyAuthorLinked(markup)),
  ];
  const names =
    sources
      .values()
      .map((read) => read())
      .find((found) => found.length > 0) ?? [];
  const own = names.length > 0 && shown.reading.isListing() ? namesIn(markup.inHead(['author'])) : names;
  return distinct(own).join('; ') || undefined;
}

/** A page that links to the archive of one author only is that author's, wherever the link stands. */
function onlyAuthorLinked(markup: Markup): string[] {
  const links = markup.scan.links.filter(({ href }) => href.includes('/author/'));
  if (new Set(links.map(({ href }) => href)).size !== 1) return [];
  return links
    .map((link) => markup.textAt(link))
    .filter(looksPersonal)
    .slice(0, 1);
}
