/** An OpenDocument text as HTML. Its elements have close matches there, so it is rewritten tag by tag. */
import { escapeUTF8 } from 'entities';
import { Parser } from 'htmlparser2';
import { FailureError } from '../../records/failures.ts';
import { tagsOf } from '../file-content.ts';
import { commonFacts, textsOf, type Converted } from './facts.ts';
import { markupOf, type Zip } from './zip.ts';

type Attributes = Record<string, string | undefined>;

const TAGS = new Map([
  ['text:list-item', 'li'],
  ['table:table', 'table'],
  ['table:table-row', 'tr'],
  ['text:note-citation', 'sup'],
]);
const PARAGRAPH_TAGS = new Map([
  ['Title', 'h1'],
  ['Quotations', 'blockquote'],
  ['Preformatted_20_Text', 'pre'],
]);
/** Comments, deleted text, and what describes or stands in for a picture. */
const UNSEEN =
  /^(?:office:(?:annotation|binary-data|forms|scripts)|text:(?:tracked-changes|number|ruby-text|[\w-]+-source)|svg:(?:title|desc))$/;
const FORMULA = /^(.+)\/content\.xml$/;

export function convertOdt(zip: Zip): Converted {
  if (zip.elementsIn('META-INF/manifest.xml')('encryption-data').length > 0)
    throw new FailureError('office_encrypted', 'the file needs a password');
  const formulas = new Map<string, string>();
  for (const [name, bytes] of zip.unpack((name) => FORMULA.test(name))) {
    const xml = markupOf(name, bytes);
    const start = xml.indexOf('<math');
    if (start >= 0) formulas.set(FORMULA.exec(name)![1]!, xml.slice(start));
  }
  const find = zip.elementsIn('meta.xml');
  const facts = commonFacts(find);
  // Here `creator` is whoever saved the file last.
  const author = textsOf(find('initial-creator'))[0] ?? facts.author;
  const styles = zip.names.has('styles.xml') ? zip.markup('styles.xml') : '';
  return {
    parts: [toHtml(styles + zip.markup('content.xml'), formulas)],
    facts: { ...facts, author, tags: tagsOf(textsOf(find('keyword'))) },
  };
}

function toHtml(xml: string, formulas: Map<string, string>): string {
  const styles = new Styles();
  const body: string[] = [];
  const notes: string[] = [];
  /** For each open element: what ends it, where its content goes, and the style of the list that it is in. */
  const open: { name: string; end: string; out?: string[]; list?: string; depth: number }[] = [
    { name: '', end: '', depth: 0 },
  ];
  let mark = '';

  function tagsFor(name: string, attributes: Attributes, list: string | undefined, depth: number): string[] {
    const style = attributes['text:style-name'];
    const count = (attribute: string): number => parseInt(attributes[attribute] ?? '') || 1;
    if (name === 'text:h') return [`h${Math.min(6, Math.max(1, count('text:outline-level')))}`];
    if (name === 'text:p') return [styles.paragraphTag(style)];
    if (name === 'text:span') return styles.inlineTags(style);
    if (name === 'text:list') return [styles.isNumbered(list, depth) ? 'ol' : 'ul'];
    if (name === 'text:a') return [`a href="${escapeUTF8(attributes['xlink:href'] ?? '')}"`];
    if (name === 'table:table-cell')
      return [
        `td colspan=${count('table:number-columns-spanned')} rowspan=${count('table:number-rows-spanned')}`,
      ];
    return TAGS.has(name) ? [TAGS.get(name)!] : [];
  }

  function emptyElement(name: string, attributes: Attributes): string {
    if (name === 'text:s')
      return ' '.repeat(Math.min(80, Math.abs(parseInt(attributes['text:c'] ?? '') || 1)));
    if (name === 'text:tab') return '\t';
    if (name === 'text:line-break') return '<br>';
    if (name !== 'draw:object') return '';
    const folder = (attributes['xlink:href'] ?? '').replace(/^\.\/|\/$/g, '');
    const formula = formulas.get(folder) ?? '';
    // Were one formula used over and over, the HTML could outgrow the limit on the zip.
    formulas.delete(folder);
    return formula;
  }

  new Parser(
    {
      onopentag(name, attributes) {
        let { out, list, depth } = open.at(-1)!;
        if (!out) styles.read(name, attributes);
        if (name === 'office:text') out = body;
        else if (UNSEEN.test(name)) out = undefined;
        else if (name === 'text:note-citation') mark = '';
        else if (name === 'text:list') [list, depth] = [attributes['text:style-name'] ?? list, depth + 1];
        else if (name === 'text:note-body' && out) out = notes;
        const tags = tagsFor(name, attributes, list, depth);
        out?.push(tags.map((tag) => `<${tag}>`).join(''), emptyElement(name, attributes));
        if (out === notes && name === 'text:p' && mark !== '') {
          out.push(`<sup>${mark}</sup> `);
          mark = '';
        }
        const end = tags
          .map((tag) => `</${tag.split(' ')[0]}>`)
          .reverse()
          .join('');
        open.push({ name, end, out, list, depth });
      },
      ontext(text) {
        const { name, out } = open.at(-1)!;
        if (name === 'text:note-citation') mark += escapeUTF8(text);
        out?.push(escapeUTF8(text));
      },
      onclosetag() {
        const { out, end } = open.pop()!;
        out?.push(end);
      },
    },
    { xmlMode: true },
  ).end(xml);
  return body.join('') + notes.join('');
}

/** The little of a document's styles that bears on its meaning. */
class Styles {
  private current = '';
  private readonly parents = new Map<string | undefined, string | undefined>();
  private readonly inline = new Map<string | undefined, string[]>();
  private readonly numbered = new Set<string>();

  read(name: string, attributes: Attributes): void {
    if (name === 'style:style' || name === 'text:list-style' || name === 'style:default-style') {
      this.current = attributes['style:name'] ?? '';
      this.parents.set(this.current, attributes['style:parent-style-name']);
    } else if (name === 'text:list-level-style-number') {
      this.numbered.add(`${this.current} ${attributes['text:level']}`);
    } else if (name === 'style:text-properties') {
      const position = attributes['style:text-position'] ?? '';
      const tags = {
        sup: /^(?:super|[1-9])/.test(position),
        sub: /^(?:sub|-)/.test(position),
        strong: attributes['fo:font-weight'] === 'bold',
        em: attributes['fo:font-style'] === 'italic',
      };
      this.inline.set(
        this.current,
        Object.entries(tags).flatMap(([tag, isSet]) => (isSet ? tag : [])),
      );
    }
  }

  paragraphTag(style = ''): string {
    return PARAGRAPH_TAGS.get(style) ?? PARAGRAPH_TAGS.get(this.parents.get(style) ?? '') ?? 'p';
  }

  inlineTags(style: string | undefined): string[] {
    return this.inline.get(style) ?? [];
  }

  isNumbered(style: string | undefined, level: number): boolean {
    return this.numbered.has(`${style} ${level}`);
  }
}
