/** A paragraph's links, emphasis and code as Markdown. */
import type { Box } from './box.ts';
import type { Paragraph, Run } from './tree.ts';

const [STRONG, EMPHASIS, CODE] = [1, 2, 4];
const STYLES = new Map([
  ...['b', 'strong'].map((name) => [name, STRONG] as const),
  ...['i', 'em'].map((name) => [name, EMPHASIS] as const),
  ...['code', 'kbd', 'samp', 'tt'].map((name) => [name, CODE] as const),
]);

export function escapeInline(text: string): string {
  return text.replace(/[\\`*[\]<>~]|&(?! )|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&');
}

/** Returns a function that writes a paragraph of this page with its links, emphasis and code. */
export function inlineMarkdown(boxes: Box[], baseUrl: string): (paragraph: Paragraph) => string {
  const styles = new Uint8Array(boxes.length);
  for (const box of boxes) styles[box.index] = styles[box.parent.index]! | (STYLES.get(box.tag.name) ?? 0);
  const styleOf = (box: Box): number => (styles[box.index]! & CODE ? CODE : styles[box.index]!);
  const links = new Map<Box, { target?: string; paragraph: Paragraph }>();
  /** A link around several paragraphs is written in the first alone, so that its address is not multiplied. */
  const targetIn = (paragraph: Paragraph, { link }: Box): string | undefined => {
    if (!link) return undefined;
    if (!links.has(link)) links.set(link, { target: linkTarget(link.href!, baseUrl), paragraph });
    const first = links.get(link)!;
    return first.paragraph === paragraph ? first.target : undefined;
  };

  const withStyles = (runs: Run[]): string => {
    const groups = groupsOf(runs, styleOf);
    const texts = groups.map(([, group]) => group.map((run) => run.text).join(''));
    return groups
      .map(([style], at) => styled(texts[at]!, style, texts[at - 1]?.at(-1), texts[at + 1]?.[0]))
      .join('');
  };

  return (paragraph) => {
    const parts: string[] = [];
    for (const [target, runs] of groupsOf(paragraph.runs, (box) => targetIn(paragraph, box))) {
      // Before a link, `!` would make an image of it.
      if (target && parts.at(-1)?.endsWith('!')) parts.push(`${parts.pop()!.slice(0, -1)}\\!`);
      parts.push(target ? wrap(withStyles(runs), '[', `](${target})`) : withStyles(runs));
    }
    return parts.join('').trim();
  };
}

function styled(text: string, style: number, before = ' ', after = ' '): string {
  // Markdown readers disagree on backticks in code, and on brackets in code in a link.
  if (style === CODE && !/`|\][:(]/.test(text))
    return wrap(text[0] + text.slice(1).replaceAll('\n', ' '), '`', '`');
  const escaped = escapeInline(text);
  if (style === 0 || style === CODE) return escaped;
  // Stars count as emphasis only at the edge of a word; anywhere else a reader would see them.
  const opens = /^\s/.test(text) || /[\s("“]/.test(before);
  const closes = /[\s.,;:!?)"”]/.test(after);
  const stars = opens && closes ? ['', '**', '*', '***'][style]! : '';
  return wrap(escaped, stars, stars);
}

/** Leaves white space outside the marks. */
function wrap(text: string, open: string, close: string): string {
  const inner = text.trim();
  if (inner === '') return text;
  const start = text.length - text.trimStart().length;
  return text.slice(0, start) + open + inner + close + text.slice(start + inner.length);
}

function linkTarget(href: string, baseUrl: string): string | undefined {
  const url = URL.parse(href, baseUrl) ?? URL.parse(href);
  if (!url || !/^(?:https?|ftp|file|mailto|tel):$/.test(url.protocol)) return undefined;
  return url.href.replace(/[ <>`|]/g, encodeURIComponent).replace(/[()\\]|&(?=#?\w{1,32};)/g, '\\$&');
}

/** Gathers neighbouring runs that have the same key. */
function groupsOf<Key>(runs: Run[], keyOf: (box: Box) => Key): [Key, Run[]][] {
  const groups: [Key, Run[]][] = [];
  for (const run of runs) {
    const [key, last] = [keyOf(run.box), groups.at(-1)];
    if (last && last[0] === key) last[1].push(run);
    else groups.push([key, [run]]);
  }
  return groups;
}
