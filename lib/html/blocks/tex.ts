/** A formula as TeX between dollar signs. */
import { escapeUTF8 } from 'entities/escape';
import { loadLibrary } from '../../base/load.ts';
import { ownTex, type Markup } from '../tokens/notation.ts';

/** The attributes that change what a formula means. */
const ATTRIBUTES = ['mathvariant', 'linethickness', 'open', 'close', 'separators', 'notation', 'accent'];

const DELIMITED = /^\s*\\(?:\(([^]*)\\\)|\[([^]*)\\\])\s*$/;
const FORMULA_CLASS = /(?:^| )(?:math|arithmatex|formulaDsp)(?: |$)/;

/** The formula that a manual's generator has left as text, for a script to typeset. */
export function untypeset(text: string, classes: string): Markup | undefined {
  const match = FORMULA_CLASS.test(classes) ? DELIMITED.exec(text) : null;
  const tex = match?.[1] ?? match?.[2];
  if (tex === undefined || /(?<!\\)\\[)\]]/.test(tex)) return undefined;
  return { name: 'script', attribute: () => undefined, children: [tex] };
}

/** The result is empty where the formula cannot be converted. */
export function formulaMarkdown(formula: Markup, isAlone: boolean): string {
  const given = (ownTex(formula) ?? converted(formula)).trim();
  // A reader that knows no TeX must find no tag, link or code in it.
  const tex = (/^\{\\(?:display|text)style\b([^]*)\}$/.exec(given)?.[1] ?? given)
    .replace(/\\[^]|%.*|[$`<>]/g, (sign) => SAFE[sign] ?? (sign[0] === '%' ? '' : sign))
    .replace(/\](?=[(:[])/g, '] ')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/(?<!\\)\\$/, '');
  const dollars = isAlone ? '$$' : '$';
  return tex && dollars + tex + dollars;
}

const SAFE: Record<string, string> = { $: '\\$', '`': "'", '<': '\\lt ', '>': '\\gt ' };

function converted(formula: Markup): string {
  const { MathMLToLaTeX } = loadLibrary<typeof import('mathml-to-latex')>('mathml-to-latex');
  try {
    // It writes a bar as a command with nothing to stand on, which TeX refuses.
    return MathMLToLaTeX.convert(xmlOf(formula)).replaceAll('\\overset{\\overline}', '\\overline');
  } catch {
    // It refuses an element with the wrong number of parts.
    return '';
  }
}

function xmlOf(node: Markup | string): string {
  if (typeof node === 'string') return escapeUTF8(node);
  if (node.name.startsWith('annotation')) return '';
  const name = /^[a-z]+$/.test(node.name) && node.name !== 'semantics' ? node.name : 'mrow';
  const attributes = ATTRIBUTES.map((key) => {
    const value = node.attribute(key);
    return value === undefined ? '' : ` ${key}="${escapeUTF8(value)}"`;
  });
  return `<${name}${attributes.join('')}>${node.children.map(xmlOf).join('')}</${name}>`;
}
