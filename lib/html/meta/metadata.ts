/** What a page says about itself, as the fields of a document. */
import { bareDoi } from '../../url/doi.ts';
import { Appearance, type Reading } from './appearance.ts';
import { authorOf } from './choose-author.ts';
import { DateChoice } from './choose-date.ts';
import { distinct, Markup, tidy, type Scannable } from './markup.ts';

/** Each list of `<meta>` names has the most trustworthy first. */
const KEYWORDS = ['keywords', 'news_keywords', 'article:tag', 'citation_keywords', 'dc.subject'];
const DESCRIPTIONS = ['description', 'og:description', 'twitter:description', 'dc.description'];
const DOIS = ['citation_doi', 'prism.doi', 'dc.identifier.doi', 'dc.identifier', 'dcterms.identifier'];
const TAG_SEPARATOR = /[,;，；、،؛]/;

/** Each field is worked out when it is read. */
export class Metadata {
  private readonly markup: Markup;
  private readonly appearance: Appearance;

  constructor(
    page: Scannable,
    private readonly reading: Reading,
  ) {
    this.markup = new Markup(page);
    this.appearance = new Appearance(this.markup, reading);
  }

  get title(): string {
    return this.markup.all(['citation_title'])[0] ?? this.appearance.headline.text.replaceAll('\xad', '');
  }

  get tags(): string[] {
    const lists = [...this.markup.all(KEYWORDS), ...this.markup.linkedData.keywords];
    const tags = [
      ...lists.flatMap((list) => list.split(TAG_SEPARATOR)),
      ...this.markup.anchorsOf(/(?:^|\s)tag(?:\s|$)/i),
    ];
    const own = (): string[] =>
      this.markup.inHead(['keywords', 'dc.subject']).flatMap((list) => list.split(TAG_SEPARATOR));
    return distinct((tags.length > 0 && this.reading.isListing() ? own() : tags).map(tidy));
  }

  get author(): string | undefined {
    return authorOf(this.markup, this.appearance);
  }

  get date(): string | undefined {
    return new DateChoice(this.markup, this.appearance).published;
  }

  get modified(): string | undefined {
    return new DateChoice(this.markup, this.appearance).modified;
  }

  get description(): string | undefined {
    return (
      this.markup.all(DESCRIPTIONS)[0] ?? (tidy(this.markup.linkedData.descriptions[0] ?? '') || undefined)
    );
  }

  get canonical(): string | undefined {
    return this.markup.webUrl('link:canonical');
  }

  get doi(): string | undefined {
    return this.markup.all(DOIS).map(bareDoi).find(Boolean);
  }

  get pdf_url(): string | undefined {
    return this.markup.webUrl('citation_pdf_url');
  }

  /** Every `citation_*` element but the references, without the prefix. One that can repeat is always a list. */
  get citation(): Record<string, string | string[]> | undefined {
    const names = [...this.markup.scan.meta.keys()].filter((name) => /^citation_(?!reference)/.test(name));
    const entries = names.map((name): [string, string | string[]] => {
      const values = this.markup.all([name]);
      return [
        name.slice('citation_'.length),
        /author|editor|keyword|is[sb]n/.test(name) ? values : values[0]!,
      ];
    });
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  get declaredLanguage(): string | undefined {
    return this.markup.declaredLanguage;
  }
}
