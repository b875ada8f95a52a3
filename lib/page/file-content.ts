/** What the readers of PDFs and office files give. */
import type { Block } from '../html/blocks/blocks.ts';

export interface FileContent {
  /** The media type that the file turned out to have. */
  type: string;
  blocks: Block[];
  facts: {
    title: string;
    tags: string[];
    author?: string;
    date?: string;
    description?: string;
    declaredLanguage?: string;
  };
  /** The numbers of the pages with text that could not be decoded. */
  undecodedPages?: number[];
}

export const tagsOf = (keywords: string[]): string[] =>
  keywords.flatMap((list) => list.split(/[,;]/)).flatMap((tag) => tag.trim() || []);
