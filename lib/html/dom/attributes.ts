import { decodeHTMLAttribute } from 'entities/decode';
import type { Token } from 'parse5';
import { AttributeSpans, type PlainTags } from '../tokens/plain-tag.ts';

/** Each is compared with those before it, so a tag with more is left to parse5. */
const MAX_ATTRIBUTES = 32;

/** The attributes of a page's plain tags. */
export class PageAttributes extends AttributeSpans {
  constructor(private readonly html: string) {
    super();
  }

  /** Adds those of the tag whose name ends at `nameEnd`. Returns where it ends, or -1 if it is for parse5 to read. */
  read(page: PlainTags, nameEnd: number): number {
    const first = this.length;
    const end = page.readAttributes(nameEnd, this);
    return this.length - first > 4 * MAX_ATTRIBUTES ? -1 : end;
  }

  has(name: string, first: number, last: number): boolean {
    return this.indexOf(this.html, name, first, last) >= 0;
  }

  /** Those of one tag, as parse5 has them. */
  between(first: number, last: number): Token.Attribute[] {
    const { html, spans } = this;
    const attrs: Token.Attribute[] = [];
    for (let at = first; at < last; at += 4) {
      const name = html.slice(spans[at], spans[at + 1]).toLowerCase();
      const value = html.slice(spans[at + 2], spans[at + 3]);
      if (attrs.some((other) => other.name === name)) continue;
      attrs.push({ name, value: value.includes('&') ? decodeHTMLAttribute(value) : value });
    }
    return attrs;
  }
}
