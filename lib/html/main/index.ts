/** A page's main text, or all its visible text, as typed blocks. */
import { toBlocks, type Block } from '../blocks/blocks.ts';
import { mainParagraphs } from './choose.ts';
import { parseBoxes, visibleParagraphs } from '../blocks/tree.ts';

export type { Block } from '../blocks/blocks.ts';
export { blocksToMarkdown } from '../blocks/markdown.ts';

/** `withInline` gives each block a `markdown` field, from which `blocksToMarkdown` takes links and emphasis. */
export function mainBlocks(html: string, baseUrl: string, { withInline = false } = {}): Block[] {
  const tree = parseBoxes(html);
  return toBlocks(tree, mainParagraphs(tree, baseUrl), withInline ? baseUrl : undefined);
}

export function fullBlocks(html: string, baseUrl: string, { withInline = false } = {}): Block[] {
  const tree = parseBoxes(html);
  return toBlocks(tree, visibleParagraphs(tree), withInline ? baseUrl : undefined);
}

/** A line for each block, or several where it has line breaks of its own. */
export function blocksToText(blocks: Block[]): string {
  return blocks.map((block) => block.text).join('\n');
}
