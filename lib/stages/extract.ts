/** A page as a document. */
import type { Page } from '../html/page.ts';
import { failure } from '../http/failures.ts';
import { isFailure, type DocumentRecord } from '../records/types.ts';

export interface ExtractOptions {
  text?: 'main' | 'full';
  /** The fields that will be used; the work for others is skipped. Undefined means all. */
  fields?: string[];
}

/** Gives exactly one record for each page: its document, or a failure. */
export type Extractor = (page: Page) => Promise<DocumentRecord>;

// eslint-disable-next-line @typescript-eslint/require-await -- parsers of other formats load on first use
export async function createExtractor({ fields }: ExtractOptions = {}): Promise<Extractor> {
  const wantsText = fields?.includes('text') ?? true;
  // eslint-disable-next-line @typescript-eslint/require-await -- as above
  return async (page) => {
    if (isFailure(page.record) || page.kind === undefined) return page.record;
    const { body, body_base64, headers, ...document } = page.record;
    if (page.kind === 'text') return { ...document, text: body };
    if (page.kind !== 'html') {
      const message = `no text can be read from ${document.content_type ?? 'this kind of file'}`;
      return { ...document, error: failure('unsupported_type', message) };
    }
    const { title, text } = wantsText ? page.scanWithText() : page.scan();
    return { ...document, title, ...(wantsText && { text }) };
  };
}
