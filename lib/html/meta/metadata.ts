/** What a page says about itself, in its `<meta>` elements, its JSON-LD, its links and its byline. */
import { decodeHTML } from 'entities/decode';
import { bareDoi } from '../../url/doi.ts';
import { dateIn } from '../../text/dates.ts';
import type { Choice } from '../main/choose.ts';
import { BOILERPLATE, COMMENTS, WIDGET } from '../main/hints.ts';
import { bareNames, bylineNames, looksPersonal, namesBesideDate } from './authors.ts';
import { shownDates, type ShownDate } from './dateline.ts';
import { headlineOf, lettersOf, paragraphOf, type Headline } from './headline.ts';
import { linesAround, linesWithYear, type Line } from './surroundings.ts';
import { linkedDataOf, type LinkedData } from './linked-data.ts';
import type { Scan, Span } from '../scan/collect.ts';

/** Each list of `<meta>` names has the most trustworthy first. */
const TITLES = ['og:title', 'twitter:title', 'dc.title', 'dcterms.title'];
const KEYWORDS = ['keywords', 'news_keywords', 'article:tag', 'citation_keywords', 'dc.subject'];
const SCHOLARLY_AUTHORS = ['citation_author', 'citation_authors', 'dc.creator', 'dcterms.creator'];
const AUTHORS = ['author', 'article:author', 'parsely-author', 'sailthru.author', 'byl'];
const DESCRIPTIONS = ['description', 'og:description', 'twitter:description', 'dc.description'];
const DOIS = ['citation_doi', 'prism.doi', 'dc.identifier.doi', 'dc.identifier', 'dcterms.identifier'];
const PUBLICATION_DATES = `citation_publication_date citation_date citation_online_date article:published_time
  og:published_time datepublished time:datepublished dc.date.issued dcterms.issued`.split(/\s+/);
const OTHER_DATES = `dc.date dcterms.date dcterms.created date pubdate publishdate publish_date publish-date
  parsely-pub-date sailthru.date article:published article.published article_date_original published_time published_date
  published-date publication_date publish_time og:pubdate og:article:published_time cxenseparse:recs:publishtime
  dc.date.created datecreated created uploaddate published datum erstellt`.split(/\s+/);
const CHANGE_DATES = `article:modified_time og:updated_time datemodified time:datemodified dcterms.modified
  dc.date.modified`.split(/\s+/);
const DATE_NAME = /pub(?:lish(?:ed)?|lication)?[-_.]?(?:date|time|at)$/;
const IN_SCRIPT =
  /ubli(?:shed|(?:sh(?:ed)?|cation)_?(?:[Dd]ate|[Aa]t|[Tt]ime))(?:\\?["']|&quot;)? ?: ?(?:\\?["']|&quot;)(\d{4}-\d\d-\d\d)/g;
const UNIVERSAL_TIME = /(?:Z|\+00:?00)$/;
const DAY_MS = 86_400_000;
const DAY_IN_URL = /(?<![\da-z])((?:19|20)\d\d)([-/_]?)(\d\d|[a-z]{3})\2(\d\d)(?![\da-z])/i;
const MONTH_IN_URL = /\/((?:19|20)\d\d)\/(0[1-9]|1[0-2])\//;

/** A blog's post has its month and its name in its address, whatever it looks like. Its archives have no name. */
const POST_PATH = /\/(?:19|20)\d\d\/\d\d\/(?:\d\d\/)?(?!page|index|feed|archiv)[^/\d][^/]{3}/;

const TAG_SEPARATOR = /[,;，；、،؛]/;
const MAX_HEADLINE_LENGTH = 500;
const MAX_SITE_NAMES = 10;
const MAX_DATES = 20;
const MAX_DATE_LENGTH = 80;

interface Scannable {
  url: string;
  html: string;
  scan(): Scan;
  resolve(href: string): string;
}

/** What takes a reading of the whole page, and so is asked only where the answer matters. */
export interface Reading {
  choice(): Choice | undefined;
  isListing(): boolean;
  language(): string;
}

/** For a page that is too large to have its main text chosen. Its markup can still be read. */
export const NO_READING: Reading = { choice: () => undefined, isListing: () => false, language: () => '' };

/** Each field is worked out when it is read. */
export class Metadata {
  private parsedData?: LinkedData;
  private foundSiteNames?: string[];
  private foundPath?: string;
  private foundHeadline?: Headline;
  private foundLines?: Line[];
  private foundDates?: ShownDate[];

  constructor(
    private readonly page: Scannable,
    private readonly reading: Reading,
  ) {}

  get title(): string {
    return this.all(['citation_title'])[0] ?? this.headline.text;
  }

  get tags(): string[] {
    const lists = [...this.all(KEYWORDS), ...this.linkedData.keywords];
    const tags = [
      ...lists.flatMap((list) => list.split(TAG_SEPARATOR)),
      ...this.anchorsOf(/(?:^|\s)tag(?:\s|$)/i),
    ];
    const own = (): string[] =>
      this.inHead(['keywords', 'dc.subject']).flatMap((list) => list.split(TAG_SEPARATOR));
    return distinct((tags.length > 0 && this.reading.isListing() ? own() : tags).map(tidy));
  }

  /** Several are joined by semicolons, since a name may hold a comma. */
  get author(): string | undefined {
    const namesIn = (
      values: string[],
      mayBeSite = (name: string) => this.linkedData.people.has(name),
    ): string[] =>
      values
        .flatMap((value) => bareNames(tidy(value)))
        .filter((name) => !this.isSite(name) || (looksPersonal(name) && mayBeSite(name)));
    const shownIn = (lines: Line[]): string[] =>
      namesIn(bylineNames(lines, this.reading.choice()?.layout === 'thread'), () => true);
    const unmarked = (lines: Line[]): string[] =>
      namesIn(
        namesBesideDate(
          lines,
          this.shownDates.map(({ line }) => line.index),
        ),
      );
    let beside: string[] | undefined;
    const byline = (): string[] => (beside ??= shownIn(this.lines.filter(isBesideHeadline)));
    const stated = namesIn(this.linkedData.authors);
    // A byline says more than the name of an account or a company.
    const isSure = stated.every(looksPersonal);
    const [label, data] = [this.all(['twitter:label1']), this.all(['twitter:data1'])];
    const sources = [
      ...SCHOLARLY_AUTHORS.map((name) => () => this.all([name]).filter((value) => !this.isSite(value))),
      () => (isSure ? stated : []),
      () => (byline().some((name) => looksPersonal(name) && !this.mentionsSite(name)) ? byline() : []),
      () => (byline().length > 0 ? namesIn(this.all(['author'])).filter(looksPersonal) : []),
      byline,
      () => (stated.some(this.mentionsSite) ? unmarked(this.lines.filter(isBesideHeadline)) : []),
      () => stated,
      ...AUTHORS.map((name) => () => namesIn(this.all([name]))),
      () => namesIn(/\b(?:by|von|par|por|da|door)$/.test(label[0] ?? '') ? data : []),
      () => shownIn(this.lines.filter((line) => !isBesideHeadline(line))),
      () => namesIn(this.anchorsOf(/(?:^|\s)author(?:\s|$)/i).slice(0, 1)),
      () =>
        unmarked(
          this.reading.choice()?.layout === 'article' ? this.lines : this.lines.filter(isBesideHeadline),
        ),
    ];
    const names =
      sources
        .values()
        .map((read) => read())
        .find((found) => found.length > 0) ?? [];
    const own = names.length > 0 && this.reading.isListing() ? namesIn(this.inHead(['author'])) : names;
    return distinct(own).join('; ') || undefined;
  }

  /** The day of publication, or its month or year if no more is given. */
  get date(): string | undefined {
    const stamps = [...this.all(PUBLICATION_DATES), ...this.linkedData.dates];
    const stated = this.firstDate(stamps);
    const date = stated ? this.corrected(stated, UNIVERSAL_TIME.test(stamps[0]!)) : this.unstatedDate;
    return date && !POST_PATH.test(this.path) && this.reading.isListing() ? undefined : date;
  }

  /** The day of the last change. */
  get modified(): string | undefined {
    const date =
      this.firstDate([...this.all(CHANGE_DATES), ...this.linkedData.changes]) ??
      this.shownDates.find(({ kind }) => kind === 'modified')?.date;
    return date && this.reading.isListing() ? undefined : date;
  }

  get description(): string | undefined {
    return this.all(DESCRIPTIONS)[0] ?? (tidy(this.linkedData.descriptions[0] ?? '') || undefined);
  }

  get canonical(): string | undefined {
    return this.webUrl('link:canonical');
  }

  get doi(): string | undefined {
    return this.all(DOIS).map(bareDoi).find(Boolean);
  }

  get pdf_url(): string | undefined {
    return this.webUrl('citation_pdf_url');
  }

  /** Every `citation_*` element but the references, without the prefix. One that can repeat is always a list. */
  get citation(): Record<string, string | string[]> | undefined {
    const names = [...this.scan.meta.keys()].filter((name) => /^citation_(?!reference)/.test(name));
    const entries = names.map((name): [string, string | string[]] => {
      const values = this.all([name]);
      return [
        name.slice('citation_'.length),
        /author|editor|keyword|is[sb]n/.test(name) ? values : values[0]!,
      ];
    });
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  /** The language that the page claims, which is often only that of its template. */
  get declaredLanguage(): string | undefined {
    return this.all(['html:lang', 'content-language', 'citation_language', 'dc.language', 'og:locale'])[0];
  }

  /** A time in UTC may fall on another day than the page shows, and some systems give each rebuild as a publication. */
  private corrected(stated: string, isUniversal: boolean): string {
    if (stated.length < 10) return stated;
    const dates = this.shownDates.filter(
      ({ kind, line, opens }) => kind !== 'modified' && !opens && isBesideHeadline(line),
    );
    const [shown] = dates;
    if (!shown || dates.some(({ date }) => date === stated)) return stated;
    if (Math.abs(Date.parse(shown.date) - Date.parse(stated)) <= DAY_MS)
      return isUniversal ? shown.date : stated;
    const isPlain = shown.kind === 'published' || (shown.line.distance <= 2 && this.modified === stated);
    return isPlain && shown.date < stated ? shown.date : stated;
  }

  /** From the data of the page's scripts, if they know of one date only. */
  private get scriptedDate(): string | undefined {
    const values = this.page.html
      .matchAll(IN_SCRIPT)
      .take(MAX_DATES)
      .map((match) => match[1]);
    const days = new Set(values);
    return days.size === 1 ? dateIn([...days][0]!) : undefined;
  }

  /** For a page whose markup has no plain date of publication. */
  private get unstatedDate(): string | undefined {
    const { path, monthInUrl } = this;
    const [, year, , month, day] = DAY_IN_URL.exec(path) ?? [];
    const inUrl = year && dateIn(`${year}-${month}-${day}`);
    const shown = this.shownDates.filter(
      ({ kind, date }) => kind !== 'modified' && date.startsWith(monthInUrl),
    );
    return (
      shown.find(({ kind, line }) => kind === 'published' && isBesideHeadline(line))?.date ??
      (inUrl?.length === 10 ? inUrl : undefined) ??
      shown.find(({ line, opens }) => !opens && isBesideHeadline(line))?.date ??
      this.firstDate(this.all(OTHER_DATES)) ??
      (shown.find(({ kind }) => kind === 'published') ?? shown[0])?.date ??
      this.firstTime ??
      this.firstDate(this.all([...this.scan.meta.keys()].filter((name) => DATE_NAME.test(name)))) ??
      this.scriptedDate ??
      this.loneDate
    );
  }

  /** Where the headline or the end of the text was missed, a page's only dateline is still its own. */
  private get loneDate(): string | undefined {
    const choice = this.reading.choice();
    if (choice?.layout !== 'article') return undefined;
    let locale: string | undefined;
    const dates = shownDates(linesWithYear(choice), () => (locale ??= this.locale), '');
    const days = new Set(dates.filter(({ kind }) => kind !== 'modified').map(({ date }) => date));
    const [day] = days;
    return days.size === 1 && day !== this.modified && day!.startsWith(this.monthInUrl) ? day : undefined;
  }

  /** Replies come later than what they answer. A first `<time>` that is not the earliest may be that of a teaser. */
  private get firstTime(): string | undefined {
    const days = this.all(['time:'])
      .slice(0, MAX_DATES)
      .flatMap((time) => this.firstDate([time]) ?? []);
    const isOwn = days.length > 0 && this.isFirstTimeOwn && this.modified !== days[0];
    return isOwn && days.every((day) => day >= days[0]!) ? days[0] : undefined;
  }

  private get isFirstTimeOwn(): boolean {
    const choice = this.reading.choice();
    const box = choice?.tree.boxes.find(({ tag, datetime }) => tag.name === 'time' && datetime);
    return (
      !box || !choice!.stats.isIn(box, BOILERPLATE | WIDGET | (choice!.layout === 'thread' ? 0 : COMMENTS))
    );
  }

  private firstDate(values: string[]): string | undefined {
    return values
      .values()
      .take(MAX_DATES)
      .map((value) => value.slice(0, MAX_DATE_LENGTH))
      .map((value) => dateIn(value) ?? dateIn(value, this.locale))
      .find(Boolean);
  }

  /** The language of the text. English takes its country from the host, since templates say `en-US` everywhere. */
  private get locale(): string {
    const language = this.reading.language();
    if (language !== 'en') return language;
    const country = /\.(uk|ie|au|nz|za|in|sg|ca|us)$/.exec(this.host)?.[1];
    return country
      ? `en-${country}`
      : this.declaredLanguage?.startsWith('en')
        ? this.declaredLanguage
        : language;
  }

  private get headline(): Headline {
    return (this.foundHeadline ??= headlineOf(
      [this.scan.title, ...this.all(TITLES).slice(0, TITLES.length)].filter(Boolean),
      this.scan,
      { url: this.page.url, isSite: this.isSite, mentionsSite: this.mentionsSite },
    ));
  }

  private get lines(): Line[] {
    if (this.foundLines) return this.foundLines;
    const choice = this.reading.choice();
    const anchor = choice && (paragraphOf(this.headline, choice) ?? choice.main[0]);
    return (this.foundLines = choice && anchor ? linesAround(choice, anchor) : []);
  }

  private get shownDates(): ShownDate[] {
    let locale: string | undefined;
    return (this.foundDates ??= shownDates(this.lines, () => (locale ??= this.locale), this.monthInUrl));
  }

  /** The path that holds a date. A page that was reached by a short link names its full address. */
  private get path(): string {
    if (this.foundPath !== undefined) return this.foundPath;
    const paths = [this.page.url, ...this.all(['link:canonical', 'og:url']).slice(0, 2)].map(
      (url) => URL.parse(url)?.pathname ?? '',
    );
    return (this.foundPath = paths.find((path) => DAY_IN_URL.test(path) || MONTH_IN_URL.test(path)) ?? '');
  }

  private get monthInUrl(): string {
    return MONTH_IN_URL.exec(this.path)?.slice(1).join('-') ?? '';
  }

  private get host(): string {
    return (URL.parse(this.page.url)?.hostname ?? '').replace(/^www\./, '');
  }

  private get siteNames(): string[] {
    if (this.foundSiteNames) return this.foundSiteNames;
    const { host } = this;
    // A title alone should not cost the parsing of JSON-LD that names no site.
    const linked = this.scan.linkedData.some((script) => script.includes('WebSite'))
      ? this.linkedData.sites
      : [];
    const stated = [...this.all(['og:site_name', 'application-name']), ...linked.map(tidy)];
    const names = [host, ...host.split('.').slice(-3, -1), ...stated.slice(0, MAX_SITE_NAMES)];
    return (this.foundSiteNames = names.map(lettersOf));
  }

  private readonly isSite = (name: string): boolean => this.siteNames.includes(lettersOf(name));

  /** As `Moths Forum` does at moths.example. */
  private readonly mentionsSite = (name: string): boolean => {
    const letters = lettersOf(name);
    return this.siteNames.some((site) => site.length > 4 && letters.includes(site));
  };

  private get scan(): Scan {
    return this.page.scan();
  }

  private get linkedData(): LinkedData {
    return (this.parsedData ??= linkedDataOf(this.scan.linkedData));
  }

  private all(names: string[]): string[] {
    const { meta } = this.scan;
    const values: string[] = [];
    for (const name of names) for (const value of meta.get(name) ?? []) values.push(fold(value));
    return values;
  }

  /** Without microdata, which on a listing describes its items. */
  private inHead(names: string[]): string[] {
    const ofItems = new Set(this.all(names.map((name) => `item:${name}`)));
    return this.all(names).filter((value) => !ofItems.has(value));
  }

  private anchorsOf(rel: RegExp): string[] {
    return this.scan.links.filter((link) => link.rel && rel.test(link.rel)).map((link) => this.textAt(link));
  }

  private textAt({ start, end }: Span): string {
    return end - start > MAX_HEADLINE_LENGTH ? '' : fold(this.scan.text.slice(start, end));
  }

  private webUrl(name: string): string | undefined {
    const [href] = this.all([name]);
    const url = href && this.page.resolve(href);
    return url && /^https?:/.test(url) ? url : undefined;
  }
}

function isBesideHeadline({ place, distance }: Line): boolean {
  return place !== 'end' && distance <= (place === 'above' ? 3 : 10);
}

function fold(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** Publishing systems escape JSON-LD as if it were HTML. */
function tidy(text: string): string {
  return fold(decodeHTML(text));
}

/** Without empty values, and without those that differ from an earlier one only in case. */
function distinct(values: string[]): string[] {
  const seen = new Set(['']);
  return values.filter((value) => seen.size < seen.add(value.toLowerCase()).size);
}
