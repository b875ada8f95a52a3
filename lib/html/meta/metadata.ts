/** What a page says about itself, in its `<meta>` elements, its JSON-LD and its links. */
import { decodeHTML } from 'entities/decode';
import { bareDoi } from '../../url/doi.ts';
import { isoDateIn } from './dates.ts';
import { headlineOf } from './headline.ts';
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
  parsely-pub-date sailthru.date`.split(/\s+/);

const TAG_SEPARATOR = /[,;，；、،؛]/;
const MAX_HEADLINE_LENGTH = 500;
const MIN_MENU_LINKS = 3;
/** Room for a motto and the first links of a menu. */
const MAX_MASTHEAD_LENGTH = 120;

interface Scannable {
  url: string;
  scan(): Scan;
  resolve(href: string): string;
}

/** Each field is worked out when it is read. */
export class Metadata {
  private parsedData?: LinkedData;

  /** `isListing` is asked only where the answer matters, as it takes a reading of the whole page. */
  constructor(
    private readonly page: Scannable,
    private readonly isListing: () => boolean = () => false,
  ) {}

  get title(): string {
    const { title, headings, links } = this.scan;
    const [stated] = this.all(['citation_title']);
    if (stated || !title)
      return stated ?? this.all(TITLES)[0] ?? (headings[0] ? this.textAt(headings[0]) : '');
    // A heading that is all one link, or that stands above the site's menu, is mostly its logo.
    const isLogo = ({ start, end }: Span): boolean => {
      if (links.some((link) => link.start <= start && link.end >= end)) return true;
      const menu = links.filter((link) => link.end > link.start).slice(0, MIN_MENU_LINKS);
      return (
        menu.length === MIN_MENU_LINKS &&
        menu[0]!.start >= end &&
        menu.at(-1)!.end < end + MAX_MASTHEAD_LENGTH
      );
    };
    const repeats = (): string[] => [
      ...headings.slice(0, 5).flatMap((span) => (isLogo(span) ? [] : this.textAt(span))),
      ...this.all(TITLES).filter((other) => other !== title),
    ];
    return headlineOf(title, repeats, () => {
      const host = (URL.parse(this.page.url)?.hostname ?? '').replace(/^www\./, '');
      return [...this.all(['og:site_name', 'application-name']), host, ...host.split('.').slice(-3, -1)];
    });
  }

  get tags(): string[] {
    const lists = [...this.all(KEYWORDS), ...this.linkedData.keywords];
    const tags = [
      ...lists.flatMap((list) => list.split(TAG_SEPARATOR)),
      ...this.anchorsOf(/(?:^|\s)tag(?:\s|$)/i),
    ];
    const own = (): string[] =>
      this.inHead(['keywords', 'dc.subject']).flatMap((list) => list.split(TAG_SEPARATOR));
    return distinct((tags.length > 0 && this.isListing() ? own() : tags).map(tidy));
  }

  /** Several are joined by semicolons, since a name may hold a comma. */
  get author(): string | undefined {
    const sources = [
      ...SCHOLARLY_AUTHORS.map((name) => this.all([name])),
      this.linkedData.authors,
      ...AUTHORS.map((name) => this.all([name])),
      this.anchorsOf(/(?:^|\s)author(?:\s|$)/i).slice(0, 1),
    ];
    const namesIn = (values: string[]): string[] =>
      distinct(values.map((name) => tidy(name).replace(/^by:? /i, ''))).filter(
        (name) => !/^(?:https?:|www\.|[/@])|^\d+$/.test(name),
      );
    const names = sources.map(namesIn).find((found) => found.length > 0);
    return (names && this.isListing() ? namesIn(this.inHead(['author'])) : names)?.join('; ') || undefined;
  }

  /** The day of publication, or its month or year if no more is given. */
  get date(): string | undefined {
    const inUrl = /\/((?:19|20)\d\d\/\d\d\/\d\d)\//.exec(this.page.url)?.[1] ?? [];
    const dates = [this.all(PUBLICATION_DATES), this.linkedData.dates, inUrl, this.all(OTHER_DATES)].flat();
    const date = dates.slice(0, 20).map(isoDateIn).find(Boolean) ?? this.firstTime;
    return date && this.isListing() ? undefined : date;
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

  /** Replies come later than what they answer. A first `<time>` that is not the earliest may be that of a teaser. */
  private get firstTime(): string | undefined {
    const days = this.all(['time:'])
      .slice(0, 20)
      .flatMap((time) => isoDateIn(time) ?? []);
    return days.every((day) => day >= days[0]!) ? days[0] : undefined;
  }

  private get scan(): Scan {
    return this.page.scan();
  }

  private get linkedData(): LinkedData {
    return (this.parsedData ??= linkedDataOf(this.scan.linkedData));
  }

  private all(names: string[]): string[] {
    return names.flatMap((name) => this.scan.meta.get(name) ?? []).map(fold);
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
