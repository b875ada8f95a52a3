/** Blocks as Markdown: CommonMark, with GitHub's tables. Whatever the page says stays text. */
import type { Block } from './blocks.ts';
import type { Box } from './box.ts';
import type { Paragraph, Run } from './tree.ts';

const [STRONG, EMPHASIS, CODE] = [1, 2, 4];
const STYLES = new Map(
  Object.entries({
    b: STRONG,
    strong: STRONG,
    i: EMPHASIS,
    em: EMPHASIS,
    code: CODE,
    kbd: CODE,
    samp: CODE,
    tt: CODE,
  }),
);
/** Deeper lists are written at this level, so that indents stay bounded. */
const MAX_LIST_LEVEL = 10;

export function blocksToMarkdown(blocks: Block[]): string {
  /** The width of the marker of each open list item. */
  const indents: number[] = [];
  const parts = blocks.map((block) => {
    if (block.type !== 'list_item') {
      indents.length = 0;
      return `\n\n${blockMarkdown(block)}`;
    }
    const marker = block.number === undefined ? '- ' : `${block.number}. `;
    const level = Math.min(block.level, MAX_LIST_LEVEL, indents.length + 1);
    // A list that starts at any number but 1 needs a blank line before it.
    const gap = indents.length === 0 || (level > indents.length && (block.number ?? 1) !== 1) ? '\n\n' : '\n';
    indents.length = level - 1;
    const indent = ' '.repeat(indents.reduce((sum, width) => sum + width, 0));
    indents.push(marker.length);
    return gap + indent + marker + lines(block, indent + ' '.repeat(marker.length));
  });
  return parts.join('').slice(2);
}

function blockMarkdown(block: Exclude<Block, { type: 'list_item' }>): string {
  switch (block.type) {
    case 'heading': {
      const text = (block.markdown ?? escapeInline(block.text)).replaceAll('\n', ' ');
      return `${'#'.repeat(block.level)} ${text.replace(/#$/, '\\#')}`;
    }
    case 'code': {
      const fence = fenceFor(block.text);
      return `${fence}${block.language ?? ''}\n${block.text}\n${fence}`;
    }
    case 'table':
      return tableMarkdown(block.markdown ?? block.rows.map((row) => row.map(escapeInline)));
    case 'quote':
      return `> ${lines(block, '> ')}`;
    default:
      return lines(block, '');
  }
}

function lines(
  { text, markdown = escapeInline(text) }: { text: string; markdown?: string },
  prefix: string,
): string {
  return markdown
    .replace(/^[#+=:|-]/gm, '\\$&')
    .replace(/^(\d+)([.)])(?=\s|$)/gm, '$1\\$2')
    .replaceAll('\n', `  \n${prefix}`);
}

/** The first row is the head. It sets the table's width, and shorter rows need no filling. */
function tableMarkdown([first = [], ...body]: string[][]): string {
  const width = body.reduce((widest, row) => Math.max(widest, row.length), first.length);
  const head = Array.from({ length: width }, (_, column) => first[column] ?? '');
  const line = (row: string[]): string => `| ${row.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [head, head.map(() => '---'), ...body].map(line).join('\n');
}

function escapeInline(text: string): string {
  return text.replace(/[\\`*[\]<>~]|&(?! )|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&');
}

function fenceFor(code: string): string {
  const longest = code.match(/`+/g)?.reduce((most, ticks) => Math.max(most, ticks.length), 0) ?? 0;
  return '`'.repeat(Math.max(3, longest + 1));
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
