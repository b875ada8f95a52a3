/** Blocks as Markdown: CommonMark, with GitHub's tables, formulas and footnotes. Whatever the page says stays text. */
import type { Block } from './blocks.ts';
import { escapeInline } from './inline.ts';

/** Deeper lists are written at this level, so that indents stay bounded. */
const MAX_LIST_LEVEL = 10;

export function blocksToMarkdown(blocks: Block[]): string {
  /** The width of the marker of each open list item. */
  const indents: number[] = [];
  let lastNote: string | undefined;
  const parts = blocks.map((block) => {
    if ('note' in block && block.note) {
      indents.length = 0;
      const start = block.note === lastNote ? '    ' : `[^${block.note}]: `;
      lastNote = block.note;
      return `\n\n${start}${lines(block, '    ')}`;
    }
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

function fenceFor(code: string): string {
  const longest = code.match(/`+/g)?.reduce((most, ticks) => Math.max(most, ticks.length), 0) ?? 0;
  return '`'.repeat(Math.max(3, longest + 1));
}
