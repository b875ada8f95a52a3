/** A page as a document, or as the fields that selectors pick from it. */
import { UsageError } from '../../base/errors.ts';
import type { Page } from '../../page/page.ts';
import { failure } from '../../records/failures.ts';
import { withFields } from '../../records/fields.ts';
import { isFailure, type DocumentRecord, type JsonRecord } from '../../records/types.ts';
import { createDocumentReader, type DocumentOptions } from './document.ts';
import { withStoredBody } from '../../page/from-file.ts';
import type { SpecOptions } from './spec/layers.ts';
import type { SelectOptions } from './select.ts';
import { readFeed } from '../../page/feeds.ts';

/** Plain data, so that it can be sent to another thread. */
export interface ExtractOptions extends DocumentOptions, SelectOptions, SpecOptions {
  /** Where a record without a body may have its `path`. Without it no file is read. */
  filesIn?: string;
}

/** Gives exactly one record for each page: its document, or a failure. `notes` gathers for `extractWarnings`. */
export type Extractor = (page: Page, notes?: Set<string>) => Promise<DocumentRecord>;

export async function createExtractor(options: ExtractOptions = {}): Promise<Extractor> {
  const selects = options.each !== undefined || Boolean(options.select?.length);
  if (selects && options.spec) throw new UsageError('--spec cannot be used with --select or --each');
  const layers = options.spec && (await (await import('./spec/layers.ts')).createLayerPicker(options));
  const picker = selects ? (await import('./select.ts')).createPicker(options) : layers;
  // With selectors, a document's usual fields come only when they are asked for by name.
  const readDocument = createDocumentReader(
    picker
      ? { ...options, fields: options.fields?.filter((name) => !picker.names.includes(name)) ?? [] }
      : options,
  );

  return async (given, notes = new Set()) => {
    if (isFailure(given.record)) return given.record;
    const page = given.kind === undefined ? withStoredBody(given, options.filesIn) : given;
    if (page.kind === undefined) return page.record;
    const { body, body_base64, headers, ...rest } = page.record;
    if (page.kind !== 'html' && (await readFeed(page))) return { ...rest, skip: true };
    if (picker && page.kind !== 'html') {
      return { ...rest, error: failure('unsupported_type', 'selectors need an HTML page') };
    }
    const document = await readDocument(page, rest);
    if (layers) return { ...document, ...layers.pick(page, notes) };
    return picker ? withFields(document, picker.pick(page, notes)) : document;
  };
}

/** The selectors that matched nothing on any page, from the notes of every thread. */
export function extractWarnings(notes: ReadonlySet<string>): string[] {
  return [...notes]
    .filter((note) => note.startsWith('tried ') && !notes.has(note.replace('tried', 'matched')))
    .map((note) => `nothing on any page matched ${note.slice('tried '.length)}`);
}

/** One record for each of the `rows` that `each` gave a page, with the page's other fields. */
export function rowsOf(record: JsonRecord): JsonRecord[] {
  const { rows, ...page } = record;
  return Array.isArray(rows) ? rows.map((row: JsonRecord) => withFields(page, row)) : [record];
}
