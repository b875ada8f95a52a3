/** Rewrites what Mammoth would drop or misread in a Word file into markup that it reads rightly. */
import { randomUUID } from 'node:crypto';
import { DomUtils, parseDocument } from 'htmlparser2';
import { mathMlOf } from './equations.ts';
import type { WordStyles } from './word-styles.ts';
import { childAt, elementsOf, isOn, settingAt } from './xml.ts';
import type { XmlElement } from './zip.ts';

/** Mammoth passes over the first of each pair with all that is in it. It reads a smart tag as just its content. */
const RENAMED = new Map([
  ...['w:fldSimple', 'w:dir', 'w:bdo', 'w:ruby', 'w:rubyBase', 'm:oMathPara'].map(
    (name) => [name, 'w:smartTag'] as const,
  ),
  ['w:cr', 'w:br'],
  ['w:ptab', 'w:tab'],
]);
/** The names of styles, and the ids by which `STYLE_MAP` and Mammoth know what they mean. */
const KINDS: [RegExp, string][] = [
  [/^heading ([1-6])$/i, 'Heading$1'],
  [/^heading [7-9]$/i, 'Heading6'],
  [/^title$/i, 'Heading1'],
  [/^subtitle$/i, 'Subtitle'],
  [/^(?:(?:intense )?quote|block text|quotations)$/i, 'AnyQuote'],
  [/^(?:source code|html preformatted|preformatted text)$/i, 'AnyCode'],
];
export const STYLE_MAP = ['p.AnyQuote => blockquote > p:fresh', "p.AnyCode => pre:separator('\\n')"];

/** Mammoth takes most of the time, for each element and attribute, so it is given none that make no difference. */
const SHOWN_SETTINGS = new Set(['w:b', 'w:i', 'w:strike', 'w:vertAlign', 'w:rStyle']);
const UNSHOWN = new Set(['w:proofErr', 'w:lastRenderedPageBreak']);
const WITHOUT_ATTRIBUTES = new Set(['w:p', 'w:r', 'w:t']);

const XML_NAME = /^[\p{L}_][\p{L}\p{M}\d_.:-]*$/u;

const parse = (xml: string): ReturnType<typeof parseDocument> => parseDocument(xml, { xmlMode: true });
const BLANK = elementsOf(parse('<blank/>'))[0]!;

const create = (name: string, attribs = {}, children: XmlElement['children'] = []): XmlElement =>
  Object.assign(BLANK.cloneNode(), { name, attribs, children });
const setting = (name: string, value: string | number): XmlElement =>
  create(name, { 'w:val': String(value) });
const textElement = (xml: string): XmlElement => create('w:t', {}, parse(xml).children);

export class WordMarkup {
  /** What Mammoth cannot carry goes through it as this mark and a number. No file can hold the mark by design. */
  private readonly mark = randomUUID();
  private readonly held: string[] = [];
  private readonly soundNames = new Set<string>();

  constructor(private readonly styles: WordStyles) {}

  rewrite(xml: string): string {
    const root = parse(xml);
    for (const element of elementsOf(root)) this.visit(element);
    return DomUtils.getOuterHTML(root, { xmlMode: true });
  }

  /** Puts equations and the numbers of items into Mammoth's HTML. */
  restore(html: string): string {
    const marks = new RegExp(`(<li>)?${this.mark}([#=])(\\d+);`, 'g');
    return html.replace(marks, (_, item: string | undefined, kind: string, number: string) => {
      if (kind === '=') return (item ?? '') + this.held[Number(number)]!;
      return item ? `</ol><ol start=${number}><li>` : '';
    });
  }

  private markRun(text: string): XmlElement {
    return create('w:r', {}, [textElement(`${this.mark}${text};`)]);
  }

  /** Mammoth's parser would refuse it too, but only after a time that grows with the square of the damage. */
  private checkName(name: string): void {
    if (this.soundNames.has(name)) return;
    if (!XML_NAME.test(name)) throw new Error('its XML is malformed');
    this.soundNames.add(name);
  }

  private visit(element: XmlElement): void {
    const { name, attribs } = element;
    this.checkName(name);
    const isBare = WITHOUT_ATTRIBUTES.has(name);
    if (isBare) element.attribs = {};
    for (const attribute in attribs) {
      // What is inside may need the namespaces that are declared here.
      if (isBare && !attribute.startsWith('xmlns')) continue;
      this.checkName(attribute);
      element.attribs[attribute] = attribs[attribute]!;
    }
    if (name === 'm:oMath') {
      // The equations of one display stand on lines of their own.
      const gap = DomUtils.prevElementSibling(element)?.name === name ? '<br>' : '';
      element.children = [this.markRun(`=${this.held.push(gap + mathMlOf(element)) - 1}`)];
      return;
    }
    if (name === 'w:p') this.visitParagraph(element);
    else if (name === 'w:r') this.visitRun(element);
    // The end of a page or a column also ends a word.
    else if (name === 'w:br') delete attribs['w:type'];
    else if (name === 'mc:AlternateContent') {
      const shown = childAt(element, 'mc:Fallback') ?? childAt(element, 'mc:Choice');
      [element.name, element.children] = ['w:smartTag', shown?.children ?? []];
    } else if (name === 'w:drawing' || name === 'w:pict')
      [element.name, element.children] = ['w:pict', textBoxesIn(element)];
    const children = elementsOf(element);
    for (const child of children) this.visit(child);
    for (const child of children) if (child.name === 'm:oMath') child.name = 'w:smartTag';
    if (name === 'w:p') element.children = withRunsJoined(children);
    element.name = RENAMED.get(name) ?? element.name;
  }

  private visitParagraph(paragraph: XmlElement): void {
    const own = childAt(paragraph, 'w:pPr');
    // Its text joins the next paragraph.
    if (childAt(own, 'w:rPr', 'w:del')) return;
    const item = this.styles.count(paragraph);
    const styles = this.styles.stylesOf(paragraph);
    const [kind] = styles.flatMap((style) => {
      const name = settingAt(style, 'w:name') ?? '';
      return KINDS.flatMap(([pattern, id]) => (pattern.test(name) ? name.replace(pattern, id) : []));
    });
    // Of the other styles, only headings are more to Mammoth than a plain paragraph.
    const id = settingAt(own, 'w:pStyle') ?? '';
    const isHeading = /^heading/i.test(id) || /^heading/i.test(settingAt(styles[0], 'w:name') ?? '');
    const style = kind ?? (isHeading ? id : undefined);
    const settings = style === undefined ? [] : [setting('w:pStyle', style)];
    // List 0 is none, which Mammoth must be told where it would go by the style.
    if (item || style)
      settings.push(
        create('w:numPr', {}, [setting('w:ilvl', item?.level ?? 0), setting('w:numId', item?.list ?? 0)]),
      );
    const number = Number.isSafeInteger(item?.number) ? [this.markRun(`#${Math.abs(item!.number!)}`)] : [];
    paragraph.children = [
      ...(settings.length > 0 ? [create('w:pPr', {}, settings)] : []),
      ...number,
      ...without(paragraph, own),
    ];
  }

  private visitRun(run: XmlElement): void {
    const isText = (node: XmlElement['children'][0]): boolean => 'attribs' in node && node.name === 'w:t';
    const own = childAt(run, 'w:rPr');
    if (!own || !run.children.some(isText)) return;
    if (isOn(this.styles.setting(run, 'w:vanish')))
      run.children = run.children.filter((node) => !isText(node));
    const position = this.styles.setting(run, 'w:vertAlign') ?? '';
    if (/^su(?:per|b)script$/.test(position)) own.children.push(setting('w:vertAlign', position));
    if (isOn(settingAt(own, 'w:dstrike'))) own.children.unshift(create('w:strike'));
    // In this font an "m" is a mu, so that "mg" would be wrong by a thousand times.
    if (childAt(own, 'w:rFonts')?.attribs['w:ascii'] === 'Symbol')
      run.children = run.children.flatMap((node) =>
        isText(node) ? symbolsOf(DomUtils.textContent(node)) : node,
      );
    own.children = elementsOf(own).filter(({ name }) => SHOWN_SETTINGS.has(name));
    if (own.children.length === 0) run.children = without(run, own);
  }
}

const without = (parent: XmlElement, settings?: XmlElement): XmlElement[] =>
  elementsOf(parent).filter((child) => child !== settings && !UNSHOWN.has(child.name));

/** The text of a run that has nothing else. */
function plainTextOf({ name, children }: XmlElement): XmlElement | undefined {
  const [only] = children;
  return name === 'w:r' && children.length === 1 && 'attribs' in only! && only.name === 'w:t'
    ? only
    : undefined;
}

/** Word begins a new run wherever the text was once edited. */
function withRunsJoined(elements: XmlElement[]): XmlElement[] {
  let open: XmlElement | undefined;
  return elements.filter((element) => {
    const text = plainTextOf(element);
    if (open && text) for (const node of text.children) open.children.push(node);
    else open = text;
    return open === text;
  });
}

function symbolsOf(text: string): XmlElement[] {
  return Array.from(text, (character) => {
    const code = character.codePointAt(0)!;
    return /[!-~\uf021-\uf0fe]/.test(character)
      ? create('w:sym', { 'w:font': 'Symbol', 'w:char': (code & 0xff).toString(16) })
      : textElement(`&#${code};`);
  });
}

const textBoxesIn = (shape: XmlElement): XmlElement[] =>
  elementsOf(shape).flatMap((child) => (child.name === 'w:txbxContent' ? child : textBoxesIn(child)));
