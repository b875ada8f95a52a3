/** A page as a document, or as the fields that selectors pick from it. */
import { UsageError } from '../../base/errors.ts';
import { readFeed } from '../../page/feeds.ts';
import { withStoredBody } from '../../page/from-file.ts';
import { Page } from '../../page/page.ts';
import { failure } from '../../records/failures.ts';
import { withFields } from '../../records/fields.ts';
import { rowsOf } from '../../records/rows.ts';
import { isFailure, type DocumentRecord, type PageRecord } from '../../records/types.ts';
import type { Stage, Step } from '../stage.ts';
import { createDocumentReader, type DocumentOptions } from './document.ts';
import type { SelectOptions } from './select.ts';
import type { SpecOptions } from './spec/layers.ts';

export interface ExtractOptions
  extends Omit<DocumentOptions, 'fields'>, Pick<SelectOptions, 'select' | 'each'>, SpecOptions {
  /** Where a record without a body may have its `path`. Without it no file is read. */
  filesIn?: string;
}

export default {
  name: 'extract',
  async create(options, { fields, isInLoop }) {
    const selects = options.each !== undefined || Boolean(options.select?.length);
    if (selects && options.spec) throw new UsageError('--spec cannot be used with --select or --each');
    if (!options.spec && (options.try || options.layer))
      throw new UsageError('--try and --layer need --spec');
    const layers = options.spec && (await (await import('./spec/layers.ts')).createLayerPicker(options));
    const picker = selects
      ? (await import('./select.ts')).createPicker({ ...options, fields, isOutsideLoop: !isInLoop })
      : layers;
    // With selectors, a document's usual fields come only when they are asked for by name.
    const documentFields = picker ? (fields?.filter((name) => !picker.names.includes(name)) ?? []) : fields;
    const readDocument = createDocumentReader({ ...options, fields: documentFields });
    const preview = options.try ? (await import('./spec/preview.ts')).previewLines : undefined;
    /** Which selectors were tried, and which of them matched. */
    const notes = new Set<string>();

    function recordOf(given: Page): DocumentRecord | Promise<DocumentRecord> {
      if (isFailure(given.record)) return given.record;
      const page = given.kind === undefined ? withStoredBody(given, options.filesIn) : given;
      if (page.kind === undefined) return page.record;
      const { body, body_base64, headers, ...rest } = page.record;
      if (page.kind !== 'html' && readFeed(page)) return withFields(rest, { skip: true });
      if (picker && page.kind !== 'html') {
        return withFields(rest, { error: failure('unsupported_type', 'selectors need an HTML page') });
      }
      const document = readDocument(page, rest);
      if (document instanceof Promise) return document;
      if (!layers) return picker ? withFields(document, picker.pick(page, notes)) : document;
      const picked = layers.pick(page, notes);
      // A layer's number stands for the name by which the input asked for it.
      return withFields({ ...document, layer: (picked.layer as number) ?? document.layer }, picked);
    }

    function pagesOf(record: DocumentRecord): Page[] {
      if (preview) return preview(record).map((text) => new Page({ url: record.url, text }));
      const records = options.each === undefined || isInLoop ? [record] : rowsOf(record);
      return records.map((each) => new Page(each as PageRecord));
    }

    const step: Step<string[]> = (page) => {
      const record = recordOf(page);
      return record instanceof Promise ? record.then(pagesOf) : pagesOf(record);
    };
    const needsFullText = options.text === 'full' && (documentFields?.includes('text') ?? true);
    step.prepare = (page: Page): unknown => needsFullText && page.kind === 'html' && page.scanWithText();
    step.isHeavy = ({ kind, record }) =>
      kind === 'pdf' ? !picker : kind === undefined && options.filesIn !== undefined && 'path' in record;
    step.tally = () => [...notes];
    step.absorb = (others) => others.forEach((note) => notes.add(note));
    step.finish = ({ warn }) => {
      for (const note of notes) {
        const selector = /^tried (.*)/s.exec(note)?.[1];
        if (selector && !notes.has(`matched ${selector}`)) warn(`nothing on any page matched ${selector}`);
      }
    };
    return step;
  },
} satisfies Stage<ExtractOptions, string[]>;
