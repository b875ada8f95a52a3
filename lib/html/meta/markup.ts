/** What a page states in its `<meta>` elements, its JSON-LD and its links. */
import { decodeHTML } from 'entities/decode';
import type { Scan, Span } from '../scan/collect.ts';
import { lettersOf } from './headline.ts';
import { linkedDataOf, type LinkedData } from './linked-data.ts';

const MAX_ANCHOR_LENGTH = 500;
const SITE_NAMES = ['og:site_name', 'application-name'];
const MAX_SITE_NAMES = 10;
const NO_DATA = linkedDataOf([]);

export interface Scannable {
  url: string;
  html: string;
  scan(): Scan;
  resolve(href: string): string;
}

export class Markup {
  private parsedData?: LinkedData;
  private foundHost?: string;
  private foundSiteNames?: string[];

  constructor(readonly page: Scannable) {}

  /** The language that the page claims, which is often only that of its template. */
  get declaredLanguage(): string | undefined {
    return this.all(['html:lang', 'content-language', 'citation_language', 'dc.language', 'og:locale'])[0];
  }

  get host(): string {
    return (this.foundHost ??= (URL.parse(this.page.url)?.hostname ?? '').replace(/^www\./, ''));
  }

  private get siteNames(): string[] {
    if (this.foundSiteNames) return this.foundSiteNames;
    const { host } = this;
    // A title alone should not cost the parsing of JSON-LD that names no site.
    const linked = this.scan.linkedData.some((script) => script.includes('WebSite'))
      ? this.linkedData.sites
      : [];
    const stated = [...this.all(SITE_NAMES), ...linked.map(tidy)];
    const names = [host, ...host.split('.').slice(-3, -1), ...stated.slice(0, MAX_SITE_NAMES)];
    return (this.foundSiteNames = names.map(lettersOf));
  }

  readonly isSite = (name: string): boolean => this.siteNames.includes(lettersOf(name));

  /** A name after the last bar or dash of `<title>` is the site's, if nothing else gives that. */
  endsTitle(name: string): boolean {
    const { title } = this.scan;
    const isLast = title.endsWith(name) && /\S [|–—-] $/.test(title.slice(0, -name.length).slice(-4));
    return isLast && this.all(SITE_NAMES).length === 0;
  }

  /** As `Moths Forum` does at moths.example. */
  readonly mentionsSite = (name: string): boolean => {
    const letters = lettersOf(name);
    return this.siteNames.some((site) => site.length > 4 && letters.includes(site));
  };

  get scan(): Scan {
    return this.page.scan();
  }

  get linkedData(): LinkedData {
    const scripts = this.scan.linkedData;
    return (this.parsedData ??= scripts.length > 0 ? linkedDataOf(scripts) : NO_DATA);
  }

  all(names: string[]): string[] {
    const { meta } = this.scan;
    const values: string[] = [];
    for (const name of names) for (const value of meta.get(name) ?? []) values.push(fold(value));
    return values;
  }

  /** Without microdata, which on a listing describes its items. */
  inHead(names: string[]): string[] {
    const ofItems = new Set(this.all(names.map((name) => `item:${name}`)));
    return this.all(names).filter((value) => !ofItems.has(value));
  }

  anchorsOf(rel: RegExp): string[] {
    return this.scan.links.filter((link) => link.rel && rel.test(link.rel)).map((link) => this.textAt(link));
  }

  textAt({ start, end }: Span): string {
    return end - start > MAX_ANCHOR_LENGTH ? '' : fold(this.scan.text.slice(start, end));
  }

  webUrl(name: string): string | undefined {
    const [href] = this.all([name]);
    const url = href && this.page.resolve(href);
    return url && /^https?:/.test(url) ? url : undefined;
  }
}

function fold(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** Publishing systems escape JSON-LD as if it were HTML. */
export function tidy(text: string): string {
  return fold(decodeHTML(text));
}

/** Without empty values, and without those that differ from an earlier one only in case. */
export function distinct(values: string[]): string[] {
  const seen = new Set(['']);
  return values.filter((value) => seen.size < seen.add(value.toLowerCase()).size);
}
