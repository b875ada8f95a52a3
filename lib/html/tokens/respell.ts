/** Rewrites a page's notation on its tape and takes the line numbers off its code, so that all readers agree. */
import { decodeHTML } from 'entities/decode';
import { isNotation, isNoteMark, notationOf, type Markup, type Notation } from './notation.ts';
import type { Tag } from './tags.ts';

/** The tape's tokens by their numbers. */
export interface Tokens {
  size: number;
  kindAt(at: number): 'text' | 'open' | 'empty' | 'close';
  tagAt(at: number): Tag;
  sourceAt(at: number): string;
  /** Whether a text has only digits and spaces. */
  isNumeralAt(at: number): boolean;
  attributeAt(at: number, name: string): string | undefined;
  /** Without a notation, readers skip the token. */
  replace(at: number, notation?: Notation): void;
}

const MAX_DEPTH = 100;
const LINE_NUMBER = /(?:^| )(?:ln|lnt|linenos?|line-?number|line-?num)(?: |$)/i;

/** `starts` are the start tags of the elements that may be notation or code. No token is read more than a few times. */
export function respell(tokens: Tokens, starts: number[]): void {
  let done = 0;
  for (const start of starts) {
    const { name } = tokens.tagAt(start);
    if (name === 'pre') dropLineNumbers(tokens, start);
    else if (start >= done && isNotation(name, markupAt(tokens, start))) done = respellElement(tokens, start);
  }
}

function markupAt(tokens: Tokens, at: number): Markup {
  const { name } = tokens.tagAt(at);
  return { name, attribute: (wanted) => tokens.attributeAt(at, wanted), children: [] };
}

/** Returns where the element ends. One that is still open at the next block is left as it is. */
function respellElement(tokens: Tokens, start: number): number {
  const element = markupAt(tokens, start);
  const open = tokens.kindAt(start) === 'open' ? [element] : [];
  const texts: number[] = [];
  let at = start + 1;
  for (; open.length > 0; at++) {
    if (at === tokens.size || tokens.tagAt(at).isBlock || open.length > MAX_DEPTH) return at;
    const kind = tokens.kindAt(at);
    const { children } = open.at(-1)!;
    if (kind === 'text') {
      texts.push(at);
      children.push(element.name === 'script' ? tokens.sourceAt(at) : decodeHTML(tokens.sourceAt(at)));
    } else if (kind === 'close') {
      const depth = open.findLastIndex(({ name }) => name === tokens.tagAt(at).name);
      if (depth >= 0) open.length = depth;
    } else {
      const child = markupAt(tokens, at);
      children.push(child);
      if (kind === 'open') open.push(child);
    }
  }
  const before = textBefore(tokens, start);
  const notation = notationOf(element, before);
  if (notation.formula) {
    if (notation.text === '') return at;
    for (let inner = start; inner < at; inner++)
      tokens.replace(inner, inner === start ? notation : undefined);
    return at;
  }
  const isMark = element.name === 'sup' && isNoteMark(element, tokens.attributeAt(start - 1, 'href'));
  const pieces = texts.map((text) => decodeHTML(tokens.sourceAt(text)));
  if (isMark) {
    // Each mark of a list stays in its own link.
    texts.forEach((text, index) => {
      const piece = { ...element, children: [pieces[index]!] };
      const isBracketed = notation.text.trim()[0] === '[';
      const spelled = isBracketed ? pieces[index]! : notationOf(piece, before).text;
      tokens.replace(text, { text: spelled, isNoteMark: true });
    });
  } else if (notation.text !== pieces.join(''))
    texts.forEach((text, index) => tokens.replace(text, index === 0 ? notation : undefined));
  return at;
}

function textBefore(tokens: Tokens, start: number): string {
  for (let at = start - 1; at >= Math.max(0, start - 8); at--) {
    if (tokens.kindAt(at) === 'text') return decodeHTML(tokens.sourceAt(at).slice(-12));
    if (tokens.tagAt(at).isBlock || tokens.tagAt(at).isSpaced) break;
  }
  return '';
}

/** Highlighters put the numbers in a `span` on each line, or in a `pre` of their own in the cell before the code. */
function dropLineNumbers(tokens: Tokens, start: number): void {
  const numbers: number[] = [];
  let isAllNumbers = true;
  let at = start + 1;
  for (; at < tokens.size && tokens.tagAt(at).name !== 'pre'; at++) {
    if (tokens.kindAt(at) !== 'text') continue;
    if (!tokens.isNumeralAt(at)) isAllNumbers = false;
    else if (LINE_NUMBER.test(tokens.attributeAt(at - 1, 'class') ?? '')) tokens.replace(at);
    else if (isAllNumbers) numbers.push(at);
  }
  if (!isAllNumbers) return;
  const values = numbers.flatMap((text) => tokens.sourceAt(text).match(/\d+/g) ?? []).map(Number);
  if (!values.every((value, index) => value === values[0]! + index)) return;
  let cells = 0;
  for (at++; at < tokens.size && tokens.tagAt(at).name !== 'pre'; at++) {
    if (tokens.tagAt(at).name === 'tr' || (tokens.kindAt(at) === 'text' && tokens.sourceAt(at).trim()))
      return;
    if (tokens.tagAt(at).name === 'td') cells++;
  }
  if (cells > 0 && at < tokens.size) for (const text of numbers) tokens.replace(text);
}
