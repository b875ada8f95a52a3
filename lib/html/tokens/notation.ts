/** Raised text, lowered text and formulas on one line, so that `10<sup>3</sup>` never reads as 103. */
import { subscriptOf, superscriptOf } from '../../text/superscript.ts';

/** An element, as the tape and the DOM can both give it. */
export interface Markup {
  name: string;
  attribute(name: string): string | undefined;
  children: (Markup | string)[];
}

/** What stands in the text for a piece of notation. */
export interface Notation {
  text: string;
  formula?: Markup;
  isNoteMark?: boolean;
}

/** Anything longer is small print, and no exponent. */
const MAX_SCRIPT_LENGTH = 24;
/** The raised endings of ordinals and abbreviations, and marks of trade. */
const ENDING = /^(?:st|nd|rd|th|[eè]re?s?|i?[eè]mes?|[eoa]s|nde?|ste|[dt]e|mes?|lles?|gr|tm|sm|m[cd])\.?$/i;
const TAKES_SHORT_ENDING = /(?:\d\.?|\b[IVX]+|\b[nNMD]\.?)$/;

/** Whether an element is notation. MathJax keeps TeX in scripts, and blogs and wikis in the `alt` of a picture. */
export function isNotation(name: string, element: Pick<Markup, 'attribute'>): boolean {
  if (name === 'script') return element.attribute('type')?.startsWith('math/tex') === true;
  if (name === 'img') return /(?:^| )(?:latex|tex|math)(?: |$)/.test(element.attribute('class') ?? '');
  return name === 'sup' || name === 'sub' || name === 'math';
}

/** `before` is the end of the text that the element follows. */
export function notationOf(element: Markup, before: string): Notation {
  const { name, children } = element;
  if (name !== 'sup' && name !== 'sub') {
    const text = (name === 'math' ? linear(element) : ownTex(element)!).replace(/\s+/g, ' ').trim();
    return { text: apart(before, text), formula: element };
  }
  let inner = '';
  for (const child of children) inner += htmlText(child, inner.slice(-4));
  const core = inner.trim();
  if (core === '' || core.length > MAX_SCRIPT_LENGTH) return { text: inner };
  const spelled = name === 'sup' ? raised(core, before) : lowered(core, before);
  return { text: inner.replace(core, () => spelled) };
}

/** A raised `[1]` or `[citation needed]`, or a raised link to a note on the page. */
export function isNoteMark(sup: Markup, hrefAround: string | undefined): boolean {
  const hrefs = sup.children.map((child) => (typeof child === 'string' ? '' : child.attribute('href')));
  return /^\[[^]{1,40}\]$/.test(rawText(sup).trim()) || [hrefAround, ...hrefs].some((to) => to?.[0] === '#');
}

/** The TeX that a page gives for its formula. */
export function ownTex(formula: Markup): string | undefined {
  if (formula.name === 'img') return formula.attribute('alt') ?? '';
  if (formula.name === 'script') return rawText(formula);
  const annotation = partsOf(formula)
    .flatMap(partsOf)
    .find((part) => part.name === 'annotation' && /tex$/i.test(part.attribute('encoding') ?? ''));
  if (annotation) return rawText(annotation);
  // Some publishers put a description in words there.
  const alternative = formula.attribute('alttext');
  return alternative && /[\\^_]/.test(alternative) ? alternative : undefined;
}

const rawText = (node: Markup | string): string =>
  typeof node === 'string' ? node : node.children.map(rawText).join('');
const partsOf = ({ children }: Markup): Markup[] => children.filter((child) => typeof child !== 'string');
const apart = (before: string, text: string): string =>
  /\d/.test(before.slice(-1)) && /^\d/.test(text) ? ` ${text}` : text;
const grouped = (text: string): string =>
  /^(?:[\d.,]*|\p{L}+|.|\([^()]*\))$/u.test(text) ? text : `(${text})`;
const power = (text: string): string =>
  superscriptOf(text) ?? (/^[′″*∗†°]*$/.test(text) ? text : `^${grouped(text)}`);
const index = (text: string): string => subscriptOf(text) ?? (text && `_${grouped(text)}`);

function htmlText(node: Markup | string, before: string): string {
  if (typeof node === 'string') return node;
  if (isNotation(node.name, node)) return notationOf(node, before).text;
  return node.children.reduce<string>((text, child) => text + htmlText(child, text.slice(-4) || before), '');
}

function raised(text: string, before: string): string {
  const isEnding = ENDING.test(text) || (/^[eoar]$/.test(text) && TAKES_SHORT_ENDING.test(before));
  const standsApart = !/\S$/.test(before) || /^\[|^[^\p{L}\p{N}]+$|^[ºª]$/u.test(text);
  return superscriptOf(text) ?? (isEnding || standsApart ? text : power(text));
}

/** `CO2` is how people search for it, so an index is marked only where it would run into a number. */
function lowered(text: string, before: string): string {
  return /(?:[\d/⁄]|log)$/.test(before) ? index(text) : text;
}

/** MathML as one would type it. */
function linear(node: Markup | string): string {
  if (typeof node === 'string') return node.replace(/[\u2061-\u2064]/g, '').trim();
  if (/^(?:annotation|annotation-xml|mphantom)$/.test(node.name)) return '';
  if (node.name === 'mtext') return rawText(node);
  if (node.name === 'mspace') return ' ';
  const children = node.children.filter((child) => typeof child !== 'string' || child.trim() !== '');
  const parts = children.map(linear);
  const [first = '', second = '', third = ''] = parts;
  const base = /[/+−-]./.test(first) ? grouped(first) : first;
  switch (node.name) {
    case 'msup':
      return base + power(second);
    case 'mover':
      return /^[^\p{Lu}\p{Ll}\p{N}]$/u.test(second) ? base + second : base + power(second);
    case 'msub':
    case 'munder':
      return base + index(second);
    case 'msubsup':
    case 'munderover':
      return base + index(second) + power(third);
    case 'mmultiscripts': {
      const mark = children.findIndex((child) => typeof child !== 'string' && child.name === 'mprescripts');
      const scripts = (some: string[]): string =>
        some.map((part, at) => (at % 2 === 0 ? index(part) : power(part))).join('');
      const end = mark < 0 ? parts.length : mark;
      return scripts(parts.slice(end + 1)) + base + scripts(parts.slice(1, end));
    }
    case 'mfrac':
      // Without its line it is a binomial coefficient.
      return Number.parseFloat(node.attribute('linethickness') ?? '') === 0
        ? `${first}; ${second}`
        : `${grouped(first)}/${grouped(second)}`;
    case 'msqrt':
      return `√${grouped(row(children, parts))}`;
    case 'mroot':
      return `${grouped(first)}^(1/${grouped(second)})`;
    case 'mfenced':
      return (node.attribute('open') ?? '(') + parts.join(', ') + (node.attribute('close') ?? ')');
    case 'mtable':
      return parts.join('; ');
    case 'mtr':
    case 'mlabeledtr':
      return parts.join(' ');
    default:
      return row(children, parts);
  }
}

/** Parts side by side. A space keeps a factor out of the denominator, root or exponent before it. */
function row(children: Markup['children'], parts: string[]): string {
  let [text, last] = ['', ''];
  let wasNumber = false;
  parts.forEach((part, at) => {
    if (part === '') return void (wasNumber = false);
    const child = children[at]!;
    // Some editors write each digit of a number as an element of its own.
    const isNumber = typeof child !== 'string' && child.name === 'mn';
    const isOpen = /[/√^_][\p{L}\d.]+$|^[a-z]{2,}$/u.test(last.slice(-40)) && /^[\p{L}\d]/u.test(part);
    text += isOpen ? ` ${part}` : isNumber && wasNumber ? part : apart(last, part);
    [last, wasNumber] = [part, isNumber];
  });
  return text;
}
