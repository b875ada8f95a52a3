/** What an office file says about itself. All three formats use Dublin Core, each in its own way. */
import { DomUtils } from 'htmlparser2';
import type { FileContent } from '../file-content.ts';
import type { XmlElement } from './zip.ts';

/** A file's parts in reading order, as HTML. */
export interface Converted {
  parts: string[];
  facts: FileContent['facts'];
}

export const textsOf = (elements: XmlElement[]): string[] =>
  elements.flatMap((element) => DomUtils.textContent(element).replace(/\s+/g, ' ').trim() || []);

export function commonFacts(find: (name: string) => XmlElement[]): Omit<Converted['facts'], 'tags'> {
  return {
    title: textsOf(find('title'))[0] ?? '',
    author: textsOf(find('creator')).join('; ') || undefined,
    description: textsOf(find('description'))[0],
    declaredLanguage: textsOf(find('language'))[0],
  };
}
