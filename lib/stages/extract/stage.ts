/** A page as a document, or as the fields that selectors pick from it. */
import { UsageError } from '../../base/errors.ts';
import { isPacked } from '../../page/content-type.ts';
import { readFeed } from '../../page/feeds.ts';
import { withStoredBody } from '../../page/from-file.ts';
import { Page } from '../../page/page.ts';
import { failure } from '../../records/failures.ts';
import { withFields } from '../../records/fields.ts';
import { disarmed, withRequestInShort } from '../../records/request.ts';
import { givesRows, rowsOf } from '../../records/rows.ts';
import { isFailure, type DocumentRecord, type PageRecord } from '../../records/types.ts';
import type { Stage, Step } from '../stage.ts';
import { createDocumentReader, type DocumentOptions } from './document.ts';
import { createOnly, leftOut, type OnlyOptions } from './only.ts';
import type { SelectOptions } from './select.ts';
import { isShort, shellFailure } from './shell.ts';
import type { SpecOptions } from './spec/layers.ts';
import { warningsOf, type Tally } from './tally.ts';

export interface ExtractOptions
  extends
    Omit<DocumentOptions, 'fields'>,
    Pick<SelectOptions, 'select' | 'each' | 'table'>,
    SpecOptions,
    OnlyOptions {
  /** Where a record without a body may have its `path`. Without it no file is read. */
  filesIn?: string;
}

export default {
  name: 'extract',
  async create(options, { fields, isInLoop }) {
    const selects = givesRows(options) || Boolean(options.select?.length);
    if (selects && options.spec)
      throw new UsageError('--spec cannot be used with --select, --each or --table');
    if (!options.spec && (options.try || options.layer))
      throw new UsageError('--try and --layer need --spec');
    const layers = options.spec && (await (await import('./spec/layers.ts')).createLayerPicker(options));
    const picker = selects
      ? (await import('./select.ts')).createPicker({ ...options, fields, isOutsideLoop: !isInLoop })
      : layers;
    // With selectors, a document's usual fields come only when they are asked for by name.
    const documentFields = picker ? (fields?.filter((name) => !picker.names.includes(name)) ?? []) : fields;
    const only = createOnly(options, picker !== undefined);
    const readDocument = await createDocumentReader({ ...options, fields: documentFields }, only);
    const preview = options.try ? (await import('./spec/preview.ts')).previewLines : undefined;
    const tally: Tally = { notes: new Set(), counts: {} };
    const { notes, counts } = tally;
    const count = (name: string, more = 1): number => (counts[name] = (counts[name] ?? 0) + more);

    function withoutBody(record: DocumentRecord, url: string): DocumentRecord {
      if (isFailure(record) || record.skip === true) return record;
      if (typeof record.text === 'string') count('documents');
      const langField = record.page_lang === undefined ? 'lang' : 'page_lang';
      const part = only.partOf(
        () => record.text,
        () => record[langField],
      );
      const kept = part ? { ...record, [langField]: part.lang } : record;
      const traits = { genre: () => record.page_genre ?? record.genre, lang: () => kept[langField] };
      const reason = only.byUrl(url) ?? only.byTraits(traits);
      return reason ? leftOut(record, reason) : only.inLanguage(kept, traits.lang, part);
    }

    function recordOf(given: Page): DocumentRecord | Promise<DocumentRecord> {
      if (isFailure(given.record)) return given.record;
      const page = given.kind === undefined ? withStoredBody(given, options.filesIn) : given;
      if (page.kind === undefined) return withoutBody(page.record, page.url);
      const { body, body_base64, headers, cookie_jar, ...rest } = page.record;
      if (page.kind !== 'html' && readFeed(page)) return withFields(rest, { skip: true });
      // A spec chooses its own links, so no wider scope is to follow the page's others.
      if (layers && rest.skipped_links) rest.skipped_links = [];
      const reason = only.byUrl(page.url);
      // A spec finds a page's links itself.
      if (reason) return { ...leftOut(rest, reason), ...(page.kind === 'html' && layers?.pick(page, notes)) };
      if (picker && page.kind !== 'html') {
        return withFields(rest, { error: failure('unsupported_type', 'selectors need an HTML page') });
      }
      const document = readDocument(page, rest);
      if (document instanceof Promise) return document;
      if (!picker) return (isShort(document) && shellFailure(page, rest)) || document;
      if (!layers && document.skip) return document;
      const picked = layers ? layers.pick(page, notes) : disarmed(picker.pick(page, notes));
      const unpicked = shellFailure(page, rest, picked);
      if (unpicked || !layers) return unpicked ?? withFields(document, picked);
      // A layer's number stands for the name by which the input asked for it.
      return withFields(
        { ...withRequestInShort(document), layer: (picked.layer as number) ?? document.layer },
        picked,
      );
    }

    function pagesOf(record: DocumentRecord): Page[] {
      if (only.isActive && !isInLoop && record.skip === true) {
        count(record.skip_reason ?? 'feeds');
        return [];
      }
      if (!isFailure(record)) count('written');
      if (record.undecoded_pages) count('undecoded');
      if (preview) return preview(record).map((text) => new Page({ url: record.url, text }));
      const records = !givesRows(options) || isInLoop ? [record] : rowsOf(record);
      return records.map((each) => new Page(each as PageRecord));
    }

    const step: Step<Tally> = (page) => {
      const record = recordOf(page);
      return record instanceof Promise ? record.then(pagesOf) : pagesOf(record);
    };
    const needsFullText = options.text === 'full' && (documentFields?.includes('text') ?? true);
    step.prepare = (page: Page): unknown => needsFullText && page.kind === 'html' && page.scanWithText();
    step.isHeavy = ({ kind, record }) =>
      isPacked(kind) ? !picker : kind === undefined && options.filesIn !== undefined && 'path' in record;
    step.tally = () => {
      const gathered = { notes, counts: { ...counts } };
      for (const name of Object.keys(counts)) counts[name] = 0;
      return gathered;
    };
    step.absorb = (other) => {
      for (const note of other.notes) notes.add(note);
      for (const [name, more] of Object.entries(other.counts)) count(name, more);
    };
    step.finish = ({ warn }) => warningsOf(tally, optionNeedingHtml(options)).forEach((line) => warn(line));
    return step;
  },
} satisfies Stage<ExtractOptions, Tally>;

function optionNeedingHtml({
  text,
  markdown,
  blocks,
  select,
  each,
  table,
  spec,
}: ExtractOptions): string | undefined {
  const given = { 'text full': text === 'full', markdown, blocks, select: select?.length, each, table, spec };
  const [name] = Object.entries(given).find(([, value]) => value) ?? [];
  return name && `--${name}`;
}
