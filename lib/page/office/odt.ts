/** An OpenDocument text as HTML. Its elements have close matches there, so it is rewritten tag by tag. */
import { escapeUTF8 } from 'entities';
import { Parser } from 'htmlparser2';
import { FailureError } from '../../records/failures.ts';
import { tagsOf } from '../file-content.ts';
import { commonFacts, textsOf, type Converted } from './facts.ts';
import { Lists, Styles, type Attributes, type List } from './odt-styles.ts';
import { markupOf, type Zip } from './zip.ts';

const TAGS = new Map([
  ['table:table', 'table'],
  ['table:table-row', 'tr'],
]);
/** Comments, deleted text, and what describes or stands in for a picture. */
const UNSEEN =
  /^(?:office:(?:annotation|binary-data|forms|scripts)|text:(?:tracked-changes|number|ruby-text|[\w-]+-source)|svg:(?:title|desc))$/;
/** White space in these only lays out the XML. */
const HAS_NO_TEXT = /^(?:office:text|text:(?:section|note)|draw:(?:frame|object|image))$/;
const FORMULA = /^(.+)\/content\.xml$/;

export function convertOdt(zip: Zip): Converted {
  if (zip.elementsIn('META-INF/manifest.xml')('encryption-data').length > 0)
    throw new FailureError('office_encrypted', 'the file needs a password');
  const formulas = new Map<string, string>();
  for (const [name, bytes] of zip.unpack((name) => FORMULA.test(name))) {
    const xml = markupOf(name, bytes);
    const start = xml.indexOf('<math');
    if (start >= 0) formulas.set(FORMULA.exec(name)![1]!, xml.slice(start).trimEnd());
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
  /** For each open element: what ends it, where its content goes, and the list that it is in. */
  const open: { name: string; end: string; out?: string[]; list?: List; item?: Attributes }[] = [
    { name: '', end: '' },
  ];
  const lists = new Lists(styles);
  /** The content of text boxes, which waits for the end of the paragraph that they hang on. */
  const boxes: string[] = [];
  let mark = '';
  let noteCount = 0;

  function tagsFor(name: string, attributes: Attributes): string[] {
    const style = attributes['text:style-name'];
    const count = (attribute: string): number => parseInt(attributes[attribute] ?? '') || 1;
    if (name === 'text:h') return [`h${Math.min(6, Math.max(1, count('text:outline-level')))}`];
    if (name === 'text:p') return [styles.paragraphTag(style)];
    if (name === 'text:span') return styles.inlineTags(style);
    if (name === 'text:note-citation') return ['sup', `a href="#note-${++noteCount}"`];
    if (name === 'text:note-body') return [`div id="note-${noteCount}"`];
    if (name === 'text:a') return [`a href="${escapeUTF8(attributes['xlink:href'] ?? '')}"`];
    if (name === 'table:table-cell')
      return [
        `td colspan=${count('table:number-columns-spanned') * count('table:number-columns-repeated')} rowspan=${count('table:number-rows-spanned')}`,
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

  /** Only its first child tells whether an item has a number. Each becomes a list, since any can set its number. */
  function beginItem(child: string): void {
    const parent = open.at(-1)!;
    const { item, list, out } = parent;
    if (!item || !list || child === 'text:soft-page-break') return;
    const number = child === 'text:list' ? undefined : lists.count(list, item);
    out?.push(number === undefined ? '<ul><li>' : `<ol start=${number}><li>`);
    parent.end = number === undefined ? '</li></ul>' : '</li></ol>';
    parent.item = undefined;
  }

  const endBoxes = (): unknown => body.push(boxes.splice(0).join(''));

  new Parser(
    {
      onopentag(name, attributes) {
        beginItem(name);
        let { out, list } = open.at(-1)!;
        if (!out) styles.read(name, attributes);
        // A box that is tied to the page hangs on no paragraph.
        if (boxes.length > 0 && open.at(-1)!.name === 'office:text') endBoxes();
        if (name === 'office:text') out = body;
        else if (UNSEEN.test(name) || styles.hides(name, attributes)) out = undefined;
        else if (name === 'text:note-citation') mark = '';
        else if (name === 'text:list') list = lists.open(attributes, list);
        else if (name === 'text:note-body' && out) [out, list] = [notes, undefined];
        else if (name === 'draw:text-box' && out === body) [out, list] = [boxes, undefined];
        const tags = tagsFor(name, attributes);
        const start = tags.map((tag) => `<${tag}>`).join('');
        // Each line of a listing is a paragraph.
        if (start === '<pre>' && out?.at(-1) === '</pre>') out[out.length - 1] = '\n';
        else out?.push(start, emptyElement(name, attributes));
        if (out === notes && name === 'text:p' && mark !== '') {
          out.push(`<sup><a href="#mark">${mark}</a></sup> `);
          mark = '';
        }
        const end = tags
          .map((tag) => `</${tag.split(' ')[0]}>`)
          .reverse()
          .join('');
        open.push({ name, end, out, list, item: name === 'text:list-item' ? attributes : undefined });
      },
      ontext(text) {
        const { name, out } = open.at(-1)!;
        if (name === 'text:note-citation') mark += escapeUTF8(text);
        if (!HAS_NO_TEXT.test(name)) out?.push(escapeUTF8(text));
      },
      onclosetag() {
        const { name, out, end } = open.pop()!;
        out?.push(end);
        if (out === body && boxes.length > 0 && /^(?:text:[ph]|office:text)$/.test(name)) endBoxes();
      },
    },
    { xmlMode: true },
  ).end(xml);
  return body.join('') + notes.join('');
}
