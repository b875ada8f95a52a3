/** Chooses among the dates that a page's markup, its lines and its address give. */
import { dateIn } from '../../text/dates.ts';
import { POST_PATH } from '../main/genre.ts';
import { BOILERPLATE, COMMENTS, WIDGET } from '../main/hints.ts';
import type { Appearance } from './appearance.ts';
import { datesIn } from './dateline.ts';
import type { Markup } from './markup.ts';
import { isBesideHeadline, linesWithYear } from './surroundings.ts';

/** Each list of `<meta>` names has the most trustworthy first. */
const PUBLICATION_DATES = `citation_publication_date citation_date citation_online_date article:published_time
  og:published_time datepublished time:datepublished dc.date.issued dcterms.issued`.split(/\s+/);
const OTHER_DATES = `dc.date dcterms.date dcterms.created date pubdate publishdate publish_date publish-date
  parsely-pub-date sailthru.date article:published article.published article_date_original published_time published_date
  published-date publication_date publish_time og:pubdate og:article:published_time cxenseparse:recs:publishtime
  dc.date.created date.created creation_date dcterms.available datecreated created uploaddate published datum erstellt`.split(
  /\s+/,
);
const CHANGE_DATES = `article:modified_time og:updated_time datemodified time:datemodified dcterms.modified
  dc.date.modified`.split(/\s+/);
const DATE_NAME = /pub(?:lish(?:ed)?|lication)?[-_.]?(?:date|time|at)$/;
const IN_SCRIPT =
  /ubli(?:shed|(?:sh(?:ed)?|cation)_?(?:[Dd]ate|[Aa]t|[Tt]ime))(?:\\?["']|&quot;)? ?: ?(?:\\?["']|&quot;)(\d{4}-\d\d-\d\d)/g;
const ORIGINALLY = /originally|first publ|ursprünglich|erstmals|zuerst|erstver/i;
const UNIVERSAL_TIME = /(?:Z|\+00:?00)$/;
const DAY_MS = 86_400_000;

const MAX_DATES = 20;
const MAX_DATE_LENGTH = 80;

export class DateChoice {
  constructor(
    private readonly markup: Markup,
    private readonly appearance: Appearance,
  ) {}

  /** The day of publication, or its month or year if no more is given. */
  get published(): string | undefined {
    const stamps = [...this.markup.all(PUBLICATION_DATES), ...this.markup.linkedData.dates];
    const stated = this.firstDate(stamps);
    const date = stated ? this.corrected(stated, UNIVERSAL_TIME.test(stamps[0]!)) : this.unstatedDate;
    return date && !POST_PATH.test(this.appearance.path) && this.appearance.reading.isListing()
      ? undefined
      : date;
  }

  /** The day of the last change. */
  get modified(): string | undefined {
    const stated = this.firstDate([...this.markup.all(CHANGE_DATES), ...this.markup.linkedData.changes]);
    const dates = stated ? this.appearance.datesBeside : this.appearance.dates;
    const shown = dates.find(({ kind }) => kind === 'modified')?.date;
    // Some systems never renew the markup's date.
    const isStale = stated?.length === 10 && shown && Date.parse(shown) - Date.parse(stated) > DAY_MS;
    const date = isStale ? shown : (stated ?? shown);
    return date && this.appearance.reading.isListing() ? undefined : date;
  }

  /** A time in UTC may fall on another day than the page shows, and some systems give each rebuild as a publication. */
  private corrected(stated: string, isUniversal: boolean): string {
    if (stated.length < 10) return stated;
    const dates = this.appearance.datesBeside.filter(({ kind, opens }) => kind !== 'modified' && !opens);
    const [shown] = dates;
    if (!shown || dates.some(({ date }) => date === stated)) return stated;
    if (Math.abs(Date.parse(shown.date) - Date.parse(stated)) <= DAY_MS)
      return isUniversal ? shown.date : stated;
    const isPlain = shown.kind === 'published' || (shown.line.distance <= 2 && this.modified === stated);
    return isPlain && shown.date < stated ? shown.date : stated;
  }

  /** From the data of the page's scripts, if they know of one date only. */
  private get scriptedDate(): string | undefined {
    const values = this.markup.page.html
      .matchAll(IN_SCRIPT)
      .take(MAX_DATES)
      .map((match) => match[1]);
    const days = new Set(values);
    return days.size === 1 ? dateIn([...days][0]!) : undefined;
  }

  /** For a page whose markup has no plain date of publication. */
  private get unstatedDate(): string | undefined {
    const { dayInUrl, monthInUrl } = this.appearance;
    const shown = this.appearance.dates.filter(
      ({ kind, date }) => kind !== 'modified' && date.startsWith(monthInUrl),
    );
    // Further down, a product has the dates of its reviews.
    if (
      this.appearance.reading.choice()?.layout === 'product' &&
      !shown.some(({ line }) => isBesideHeadline(line))
    )
      return dayInUrl ?? this.firstDate(this.markup.inHead(OTHER_DATES));
    return (
      shown.find(({ kind, line }) => kind === 'published' && isBesideHeadline(line))?.date ??
      dayInUrl ??
      shown.find(({ kind, line }) => kind === 'published' && ORIGINALLY.test(line.text))?.date ??
      shown.find(({ line, opens }) => !opens && isBesideHeadline(line))?.date ??
      this.firstDate(this.markup.all(OTHER_DATES)) ??
      (shown.find(({ kind }) => kind === 'published') ?? shown[0])?.date ??
      this.firstTime ??
      this.firstDate(
        this.markup.all([...this.markup.scan.meta.keys()].filter((name) => DATE_NAME.test(name))),
      ) ??
      this.scriptedDate ??
      this.loneDate
    );
  }

  /** Where the headline or the end of the text was missed, a page's only dateline is still its own. */
  private get loneDate(): string | undefined {
    const choice = this.appearance.reading.choice();
    if (choice?.layout !== 'article') return undefined;
    const dates = linesWithYear(choice).flatMap((line, _, lines) =>
      datesIn(line, lines, () => this.appearance.locale, ''),
    );
    const days = new Set(dates.filter(({ kind }) => kind !== 'modified').map(({ date }) => date));
    const [day] = days;
    return days.size === 1 && day !== this.modified && day!.startsWith(this.appearance.monthInUrl)
      ? day
      : undefined;
  }

  /** Replies come later than what they answer. A first `<time>` that is not the earliest may be that of a teaser. */
  private get firstTime(): string | undefined {
    const days = this.markup
      .all(['time:'])
      .slice(0, MAX_DATES)
      .flatMap((time) => this.firstDate([time]) ?? []);
    const isOwn = days.length > 0 && this.isFirstTimeOwn && this.modified !== days[0];
    return isOwn && days.every((day) => day >= days[0]!) ? days[0] : undefined;
  }

  private get isFirstTimeOwn(): boolean {
    const choice = this.appearance.reading.choice();
    const box = choice?.tree.boxes.find(({ tag, datetime }) => tag.name === 'time' && datetime);
    return (
      !box || !choice!.stats.isIn(box, BOILERPLATE | WIDGET | (choice!.layout === 'thread' ? 0 : COMMENTS))
    );
  }

  private firstDate(values: string[]): string | undefined {
    for (const value of values.slice(0, MAX_DATES)) {
      const text = value.slice(0, MAX_DATE_LENGTH);
      const date = dateIn(text) ?? dateIn(text, this.appearance.locale);
      if (date) return date;
    }
    return undefined;
  }
}
