/** A page's main text, or all its visible text, as typed blocks. */
import { scanHtml } from '../scan.ts';

export interface Block {
  type: 'paragraph';
  text: string;
}

export interface BlockOptions {
  /** Also keep links and emphasis, which `blocksToMarkdown` needs to show them. */
  withInline?: boolean;
}

export function fullBlocks(html: string, _baseUrl: string, _options: BlockOptions = {}): Block[] {
  const lines = scanHtml(html, true).text.split('\n');
  return lines.filter(Boolean).map((text) => ({ type: 'paragraph', text }));
}

export function mainBlocks(html: string, baseUrl: string, options: BlockOptions = {}): Block[] {
  return fullBlocks(html, baseUrl, options);
}

export function blocksToText(blocks: Block[]): string {
  return blocks.map((block) => block.text).join('\n');
}

export function blocksToMarkdown(blocks: Block[]): string {
  return blocks.map((block) => block.text.replace(/[!-/:-@[-`{-~]/g, '\\$&')).join('\n\n');
}
