/** What a reader sees of a page: its headline, the lines around that, and the dates in them and in its address. */
import { dateIn } from '../../text/dates.ts';
import type { Choice } from '../main/choose.ts';
import { datesIn, type ShownDate } from './dateline.ts';
import { headlineOf, paragraphOf, type Headline } from './headline.ts';
import type { Markup } from './markup.ts';
import {
  isBesideHeadline,
  linesAround,
  NO_SURROUNDINGS,
  YEAR,
  type Line,
  type Surroundings,
} from './surroundings.ts';

/** Either name may have brackets of its own. */
const NODE_AND_MANUAL = /^(.{1,300}) \(((?:[^()]|\([^()]*\)){1,300})\)$/;
/** The most trustworthy first. */
const TITLES = ['og:title', 'twitter:title', 'dc.title', 'dcterms.title'];
const DAY_IN_URL =
  /(?<![\da-z])((?:19|20)\d\d)([-/_]?)(\d\d|[a-z]{3,9}|\d(?=\/))\2(\d\d|(?<=\/)\d(?=\/))(?![\da-z])/i;
const MONTH_IN_URL = /\/((?:19|20)\d\d)\/(0[1-9]|1[0-2])\//;

/** What takes a reading of the whole page, and so is asked only where the answer matters. */
export interface Reading {
  choice(): Choice | undefined;
  isListing(): boolean;
  language(): string;
}

/** For a page that is too large to have its main text chosen. Its markup can still be read. */
export const NO_READING: Reading = { choice: () => undefined, isListing: () => false, language: () => '' };

/** Each part is worked out once, when it is first read. */
export class Appearance {
  private foundPath?: string;
  private foundLocale?: string;
  private foundHeadline?: Headline;
  private foundSurroundings?: Surroundings;
  private foundLines?: Line[];
  private foundDatesBeside?: ShownDate[];
  private foundDates?: ShownDate[];

  constructor(
    private readonly markup: Markup,
    readonly reading: Reading,
  ) {}

  get headline(): Headline {
    return (this.foundHeadline ??= headlineOf(
      [this.ownTitle, ...this.markup.all(TITLES).slice(0, TITLES.length)].filter(Boolean),
      this.markup.scan,
      { url: this.markup.page.url, isSite: this.markup.isSite, mentionsSite: this.markup.mentionsSite },
    ));
  }

  /** Texinfo writes the manual's name in brackets after that of each page. */
  private get ownTitle(): string {
    const { title, meta } = this.markup.scan;
    const isTexinfo = /^(?:makeinfo|texi2any)/.test(meta.get('generator')?.[0] ?? '');
    const [, node, manual] = (isTexinfo && NODE_AND_MANUAL.exec(title)) || [];
    return (node === 'Top' ? manual : node) ?? title;
  }

  private get surroundings(): Surroundings {
    if (this.foundSurroundings) return this.foundSurroundings;
    const choice = this.reading.choice();
    const anchor = choice && (paragraphOf(this.headline, choice) ?? choice.main[0]);
    return (this.foundSurroundings = choice && anchor ? linesAround(choice, anchor) : NO_SURROUNDINGS);
  }

  get linesBeside(): Line[] {
    return this.surroundings.near.filter(isBesideHeadline);
  }

  get lines(): Line[] {
    return (this.foundLines ??= [...this.surroundings.near, ...this.surroundings.far()]);
  }

  get datesBeside(): ShownDate[] {
    return (this.foundDatesBeside ??= this.datesAmong(this.linesBeside, this.surroundings.near));
  }

  /** Those beside the headline come first. */
  get dates(): ShownDate[] {
    return (this.foundDates ??= [
      ...this.datesBeside,
      ...this.datesAmong(
        this.lines.filter((line) => !isBesideHeadline(line)),
        this.lines,
      ),
    ]);
  }

  private datesAmong(lines: Line[], neighbours: Line[]): ShownDate[] {
    const [locale, month] = [(): string => this.locale, this.monthInUrl];
    return lines.flatMap((line) => datesIn(line, neighbours, locale, month));
  }

  /** The path that holds a date. A page that was reached by a short link names its full address. */
  get path(): string {
    if (this.foundPath !== undefined) return this.foundPath;
    const paths = [this.markup.page.url, ...this.markup.all(['link:canonical', 'og:url']).slice(0, 2)]
      .filter((url) => YEAR.test(url))
      .map((url) => URL.parse(url)?.pathname ?? '');
    return (this.foundPath = paths.find((path) => DAY_IN_URL.test(path) || MONTH_IN_URL.test(path)) ?? '');
  }

  get monthInUrl(): string {
    return MONTH_IN_URL.exec(this.path)?.slice(1).join('-') ?? '';
  }

  get dayInUrl(): string | undefined {
    const [, year, , month, day] = DAY_IN_URL.exec(this.path) ?? [];
    const date = year && dateIn(`${year}-${month}-${day}`);
    return date?.length === 10 ? date : undefined;
  }

  /** The language of the text, by which its dates are read. */
  get locale(): string {
    return (this.foundLocale ??= withCountry(this.reading.language(), this.markup));
  }
}

/** English takes its country from the host, since templates say `en-US` everywhere. */
function withCountry(language: string, { host, declaredLanguage }: Markup): string {
  if (language !== 'en') return language;
  const country = /\.(uk|ie|au|nz|za|in|sg|ca|us)$/.exec(host)?.[1];
  if (country) return `en-${country}`;
  return declaredLanguage?.startsWith('en') ? declaredLanguage : language;
}
