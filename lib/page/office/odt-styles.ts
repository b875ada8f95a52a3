/** The little of an OpenDocument text's styles that bears on its meaning, and the numbers of its lists. */

export type Attributes = Record<string, string | undefined>;

const PARAGRAPH_TAGS = new Map([
  ['Title', 'h1'],
  ['Quotations', 'blockquote'],
  ['Preformatted_20_Text', 'pre'],
]);

function numberIn(value: string | undefined): number | undefined {
  return /^\d{1,8}$/.test(value ?? '') ? Number(value) : undefined;
}

export class Styles {
  private current = '';
  private readonly parents = new Map<string | undefined, string | undefined>();
  private readonly inline = new Map<string | undefined, string[]>();
  private readonly hidden = new Set<string | undefined>();
  private readonly starts = new Map<string, number>();

  read(name: string, attributes: Attributes): void {
    if (name === 'style:style' || name === 'text:list-style' || name === 'style:default-style') {
      this.current = attributes['style:name'] ?? '';
      this.parents.set(this.current, attributes['style:parent-style-name']);
    } else if (name === 'text:list-level-style-number') {
      const start = numberIn(attributes['text:start-value']) ?? 1;
      this.starts.set(`${this.current} ${attributes['text:level']}`, start);
    } else if (name === 'style:text-properties') {
      const position = attributes['style:text-position'] ?? '';
      const tags = {
        sup: /^(?:super|[1-9])/.test(position),
        sub: /^(?:sub|-)/.test(position),
        strong: attributes['fo:font-weight'] === 'bold',
        em: attributes['fo:font-style'] === 'italic',
        s: (attributes['style:text-line-through-style'] ?? 'none') !== 'none',
      };
      this.inline.set(
        this.current,
        Object.entries(tags).flatMap(([tag, isSet]) => (isSet ? tag : [])),
      );
      if (attributes['text:display'] === 'none') this.hidden.add(this.current);
    }
  }

  paragraphTag(style = ''): string {
    return PARAGRAPH_TAGS.get(style) ?? PARAGRAPH_TAGS.get(this.parents.get(style) ?? '') ?? 'p';
  }

  inlineTags(style: string | undefined): string[] {
    return this.inline.get(style) ?? [];
  }

  hides(name: string, attributes: Attributes): boolean {
    if (name === 'text:section') return attributes['text:display'] === 'none';
    return name === 'text:span' && this.hidden.has(attributes['text:style-name']);
  }

  /** The first number of a list at this level. A bulleted one has none. */
  startOf({ style, level }: List): number | undefined {
    return this.starts.get(`${style} ${level}`);
  }
}

export interface List {
  style: string | undefined;
  level: number;
  /** The last number at each level, shared with the lists in it and those that carry it on. */
  counts: number[];
}

export class Lists {
  private readonly byId = new Map<string | undefined, List>();
  private readonly lastOfStyle = new Map<string | undefined, List>();

  constructor(private readonly styles: Styles) {}

  open(attributes: Attributes, outer: List | undefined): List {
    const style = attributes['text:style-name'] ?? outer?.style;
    if (outer) return { style, level: outer.level + 1, counts: outer.counts };
    const goesOn = attributes['text:continue-numbering'] === 'true';
    const earlier =
      this.byId.get(attributes['text:continue-list']) ?? (goesOn ? this.lastOfStyle.get(style) : undefined);
    const list = { style, level: 1, counts: earlier?.counts ?? [] };
    this.byId.set(attributes['xml:id'] ?? '', list);
    this.lastOfStyle.set(style, list);
    return list;
  }

  /** The number of a list's next item. One that only holds a deeper list is not to be counted. */
  count(list: List, item: Attributes): number | undefined {
    const { counts, level } = list;
    const start = this.styles.startOf(list);
    const last = counts[level];
    counts.length = level;
    counts.push(numberIn(item['text:start-value']) ?? (last === undefined ? (start ?? 1) : last + 1));
    return start === undefined ? undefined : counts[level];
  }
}
