/** A page's main text, or all its visible text, as typed blocks. */
import { toBlocks, type Block } from '../blocks/blocks.ts';
import { chooseMain, type Choice } from './choose.ts';
import { parseBoxes, visibleParagraphs } from '../blocks/tree.ts';

export type { Block } from '../blocks/blocks.ts';
export { blocksToMarkdown } from '../blocks/markdown.ts';

export function readMain(html: string, baseUrl: string): Choice {
  return chooseMain(parseBoxes(html), baseUrl);
}

/** `withInline` gives each block a `markdown` field, from which `blocksToMarkdown` takes links and emphasis. */
export function mainBlocks({ tree, main }: Choice, baseUrl: string, { withInline = false } = {}): Block[] {
  return toBlocks(tree, main.length > 0 ? main : visibleParagraphs(tree), withInline ? baseUrl : undefined);
}

export function fullBlocks(html: string, baseUrl: string, { withInline = false } = {}): Block[] {
  const tree = parseBoxes(html);
  return toBlocks(tree, visibleParagraphs(tree), withInline ? baseUrl : undefined);
}

/** A line for each block, or several where it has line breaks of its own. */
export function blocksToText(blocks: Block[]): string {
  return blocks.map((block) => block.text).join('\n');
}
