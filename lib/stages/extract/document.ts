/** The usual fields of a document, from HTML, plain text or a packed file. Only those that are wanted are worked out. */
import { fitsTree } from '../../html/blocks/tree.ts';
import { genreOf } from '../../html/genre/index.ts';
import {
  blocksToMarkdown,
  blocksToText,
  fullBlocks,
  mainBlocks,
  readMain,
  type Block,
} from '../../html/main/index.ts';
import { thingsDescribedBy } from '../../html/meta/linked-data.ts';
import { NO_READING } from '../../html/meta/appearance.ts';
import { Metadata } from '../../html/meta/metadata.ts';
import { isPacked } from '../../page/content-type.ts';
import { hasDirective } from '../../page/directives.ts';
import type { Page } from '../../page/page.ts';
import { failure } from '../../records/failures.ts';
import { isEmpty, withFields } from '../../records/fields.ts';
import type { DocumentRecord, Genre, JsonRecord } from '../../records/types.ts';
import { detectLanguage } from '../../text/language.ts';
import { bareDoi } from '../../url/doi.ts';
import { leftOut, type Only } from './only.ts';

export interface DocumentOptions {
  text?: 'main' | 'full';
  markdown?: boolean;
  blocks?: boolean;
  /** The fields that will be used; the work for others is skipped. Undefined means all the usual ones. */
  fields?: string[];
}

const FACTS = 'title tags author date modified description canonical doi pdf_url citation'.split(
  ' ',
) as Fact[];
type Fact = Exclude<keyof Metadata, 'declaredLanguage'>;

interface Content {
  facts: Partial<Metadata>;
  genre: () => Genre;
  /** Given where the facts need the language too. */
  lang?: () => string;
  text: () => string;
  blocks: () => Block[];
}

/** Adds to `record` what is read from the body of `page`. */
export type DocumentReader = (page: Page, record: DocumentRecord) => DocumentRecord | Promise<DocumentRecord>;

export async function createDocumentReader(options: DocumentOptions, only: Only): Promise<DocumentReader> {
  const named = options.fields?.map((field) => field.split('.')[0]!.replace(/^page_/, ''));
  const wants = new Set(named ?? [...FACTS, 'lang', 'genre', 'noindex', 'text']);
  if (options.markdown) wants.add('markdown');
  if (options.blocks) wants.add('blocks');
  const dom = wants.has('microdata') && {
    ...(await import('../../html/dom/parse.ts')),
    ...(await import('../../html/values/microdata.ts')),
  };
  const wantedFacts = FACTS.filter((fact) => wants.has(fact));
  const needsText = wants.has('text') || wants.has('lang');

  function htmlContent(page: Page): Content {
    const isFull = options.text === 'full';
    // Asked for first, the scan with text serves the metadata and the links as well.
    if (isFull && needsText) page.scanWithText();
    const choice = once(() => readMain(page.html, page.baseUrl));
    const genre = once(() => genreOf(choice(), page));
    const style = { withInline: wants.has('markdown') };
    const blocks = once(() =>
      isFull ? fullBlocks(page.html, page.baseUrl, style) : mainBlocks(choice(), page.baseUrl, style),
    );
    const text = once(() => (isFull ? page.scanWithText().text : blocksToText(blocks())));
    const lang = once((): string => detectLanguage(text(), facts.declaredLanguage));
    const reading = { choice, isListing: () => genre() === 'listing', language: lang };
    // With selectors there may be no fact to read, and then the page need not be tokenized to be measured.
    const facts = new Metadata(page, wantedFacts.length === 0 || fitsTree(page.html) ? reading : NO_READING);
    return { facts, genre, lang, text, blocks };
  }

  function documentOf(page: Page, record: DocumentRecord, content: Content): DocumentRecord {
    const { lang: ofWhole = once(() => detectLanguage(content.text(), content.facts.declaredLanguage)) } =
      content;
    const part = only.partOf(content.text, ofWhole);
    const lang = part ? () => part.lang : ofWhole;
    const reason = only.byTraits({ genre: content.genre, lang });
    if (reason) return leftOut(record, reason);
    const document = { ...record };
    for (const fact of wantedFacts) addFact(document, fact, content.facts[fact]);
    if (wants.has('lang')) addFact(document, 'lang', lang());
    if (wants.has('genre')) addFact(document, 'genre', content.genre());
    if (wants.has('noindex')) addFact(document, 'noindex', hasDirective(page, 'noindex'));
    const isHtml = page.kind === 'html';
    if (wants.has('jsonld'))
      addFact(document, 'jsonld', isHtml ? thingsDescribedBy(page.scan().linkedData) : []);
    if (dom) addFact(document, 'microdata', isHtml ? dom.microdataOf(dom.parseDom(page.html), page) : []);
    const forms: JsonRecord = {};
    if (wants.has('markdown')) forms.markdown = blocksToMarkdown(content.blocks());
    if (wants.has('blocks')) forms.blocks = content.blocks();
    if (!wants.has('text') && Object.keys(forms).length === 0) return document;
    const { text, ...others } = only.inLanguage({ text: content.text(), ...forms }, lang, part);
    return withFields(document, wants.has('text') ? { text, ...others } : others);
  }

  async function fileDocument(page: Page, record: DocumentRecord): Promise<DocumentRecord> {
    const { type, blocks, facts, undecodedPages } =
      page.kind === 'pdf'
        ? await (await import('../../page/pdf/index.ts')).readPdf(page.bytes)
        : await (
            await import('../../page/office/index.ts')
          ).readOffice(page.bytes, page.url, { withInline: wants.has('markdown') });
    const read = withFields(
      { ...record, content_type: type },
      undecodedPages ? { undecoded_pages: undecodedPages } : {},
    );
    const text = once(() => blocksToText(blocks));
    return documentOf(page, read, { facts, genre: () => 'article', text, blocks: () => blocks });
  }

  return (page, record) => {
    if (page.kind === 'html') return documentOf(page, record, htmlContent(page));
    if (page.kind === 'text') return documentOf(page, record, plainContent(page.record.body!));
    if (!isPacked(page.kind)) {
      const message = `no text can be read from ${record.content_type ?? 'this kind of file'}`;
      return withFields(record, { error: failure('unsupported_type', message) });
    }
    return fileDocument(page, record);
  };
}

function once<Value>(make: () => Value): () => Value {
  let made: Value | undefined;
  return () => (made ??= make());
}

function plainContent(text: string): Content {
  const paragraphs = (): string[] => text.split(/\n[ \t\r]*\n/).flatMap((part) => part.trim() || []);
  return {
    facts: { title: '', tags: [] },
    genre: () => 'article',
    text: () => text,
    blocks: () => paragraphs().map((text) => ({ type: 'paragraph', text })),
  };
}

/** What the input said, perhaps from a catalogue, stays, even if blank. A different value of the page goes beside it. */
function addFact(document: JsonRecord, name: string, value: unknown): void {
  if (value === undefined) return;
  const given = document[name];
  const comparable = name === 'doi' && typeof given === 'string' ? bareDoi(given) : given;
  if (given === undefined) document[name] = value;
  else if (!isEmpty(value) && JSON.stringify(value) !== JSON.stringify(comparable)) {
    document[`page_${name}`] = value;
  }
}
