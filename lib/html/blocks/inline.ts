/** A paragraph's links, emphasis, code, formulas and note marks as Markdown. */
import type { Markup } from '../tokens/notation.ts';
import type { Box } from './box.ts';
import type { Footnotes } from './footnotes.ts';
import { formulaMarkdown, untypeset } from './tex.ts';
import type { Paragraph, Run } from './tree.ts';

const [STRONG, EMPHASIS, CODE, STRUCK] = [1, 2, 4, 8];
const STYLES = new Map([
  ...['b', 'strong'].map((name) => [name, STRONG] as const),
  ...['i', 'em'].map((name) => [name, EMPHASIS] as const),
  ...['code', 'kbd', 'samp', 'tt'].map((name) => [name, CODE] as const),
  ...['s', 'del', 'strike'].map((name) => [name, STRUCK] as const),
]);

const formulaOf = ({ box, text, notation }: Run): Markup | undefined =>
  notation?.formula ?? untypeset(text, box.classes);

export function escapeInline(text: string): string {
  return text.replace(/[\\`*[\]<>~]|&(?! )|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&');
}

/** Returns a function that writes a paragraph of this page with its links, emphasis and code. */
export function inlineMarkdown(
  boxes: Box[],
  baseUrl: string,
  footnotes: Footnotes,
): (paragraph: Paragraph) => string {
  const styles = new Uint8Array(boxes.length);
  for (const box of boxes) styles[box.index] = styles[box.parent.index]! | (STYLES.get(box.tag.name) ?? 0);
  const styleOf = (box: Box): number => {
    const style = styles[box.index]!;
    return style & CODE ? CODE : style & STRUCK ? STRUCK : style;
  };
  const links = new Map<Box, { target?: string; paragraph: Paragraph }>();
  /** A link around several paragraphs is written in the first alone, so that its address is not multiplied. */
  const targetIn = (paragraph: Paragraph, { link }: Box): string | undefined => {
    if (!link || footnotes.marks.has(link)) return undefined;
    if (!links.has(link)) links.set(link, { target: linkTarget(link.href!, baseUrl), paragraph });
    const first = links.get(link)!;
    return first.paragraph === paragraph ? first.target : undefined;
  };

  /** The Markdown of a run that is not written as text. */
  const ownMarkdown = (run: Run, isAlone: boolean): string | undefined => {
    const { box, notation } = run;
    const formula = formulaOf(run);
    if (formula) return formulaMarkdown(formula, isAlone) || undefined;
    const mark = box.link && footnotes.marks.get(box.link);
    return mark && (mark.run.box === box && mark.run.notation === notation ? `[^${mark.label}]` : '');
  };

  const withStyles = (runs: Run[], paragraph: Paragraph, hasFormula: boolean): string => {
    const groups = groupsOf(runs, (run) => {
      const markdown = ownMarkdown(run, paragraph.runs.length === 1 && !run.box.table);
      return markdown === undefined ? styleOf(run.box) : { markdown };
    });
    const texts = groups.map(([, group]) => group.map((run) => run.text).join(''));
    return groups
      .map(([style], at) => {
        const text = texts[at]!;
        if (typeof style !== 'number') return /^\s*/.exec(text)![0] + style.markdown;
        let written = styled(text, style, texts[at - 1]?.at(-1), texts[at + 1]?.[0]);
        if (hasFormula && style !== CODE) written = written.replaceAll('$', '\\$');
        // After a note's mark, these would make a link or a definition of it.
        return groups[at - 1]?.[1][0]!.notation?.isNoteMark ? written.replace(/^[(:]/, '\\$&') : written;
      })
      .join('');
  };

  return (paragraph) => {
    const parts: string[] = [];
    const hasFormula = paragraph.runs.some(formulaOf);
    for (const [target, runs] of groupsOf(paragraph.runs, ({ box }) => targetIn(paragraph, box))) {
      const inner = withStyles(runs, paragraph, hasFormula);
      // Before a link, `!` would make an image of it.
      if (target && parts.at(-1)?.endsWith('!')) parts.push(`${parts.pop()!.slice(0, -1)}\\!`);
      parts.push(target ? wrap(inner, '[', `](${target})`) : inner);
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
  // Stars and tildes count only at the edge of a word; anywhere else a reader would see them.
  const opens = /^\s/.test(text) || /[\s("“]/.test(before);
  const closes = /[\s.,;:!?)"”]/.test(after);
  const marks = style === STRUCK ? '~~' : ['', '**', '*', '***'][style]!;
  return opens && closes ? wrap(escaped, marks, marks) : escaped;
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
function groupsOf<Key>(runs: Run[], keyOf: (run: Run) => Key): [Key, Run[]][] {
  const groups: [Key, Run[]][] = [];
  for (const run of runs) {
    const [key, last] = [keyOf(run), groups.at(-1)];
    if (last && last[0] === key) last[1].push(run);
    else groups.push([key, [run]]);
  }
  return groups;
}
