/** A document as TEI P5. */
import type { Block } from '../../html/blocks/blocks.ts';
import type { JsonRecord } from '../../records/types.ts';
import { metadataText } from './document.ts';
import { xmlText } from './xml.ts';

/** What XML Schema takes for a year, a month, a day or a moment. */
const WHEN =
  /^\d{4}(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12]\d|3[01])(?:T\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?)?)?)?$/;
const isWhen = (text: string): boolean =>
  WHEN.test(text) && new Date(text.slice(0, 10)).toJSON().startsWith(text.slice(0, 10));
const LANGUAGE_TAG = /^[a-z]{2,3}(?:-[a-z\d]{1,8})*$/i;

/** `content` is markup. An element without any is left out. */
function element(name: string, content: string, attributes: Record<string, string | false> = {}): string {
  const written = Object.entries(attributes).map(([key, value]) =>
    value ? ` ${key}="${xmlText(value)}"` : '',
  );
  return content && `<${name}${written.join('')}>${content}</${name}>`;
}

const lines = (...parts: string[]): string => parts.map((part) => part && `\n${part}`).join('');
const group = (name: string, ...parts: string[]): string =>
  element(name, lines(...parts) && `${lines(...parts)}\n`);

export function teiOf(metadata: JsonRecord, blocks: Block[]): string {
  const language = metadataText(metadata.lang);
  const lang = LANGUAGE_TAG.test(language) && language;
  const text = element('text', `\n${group('body', bodyOf(blocks).filter(Boolean).join('\n') || '<p/>')}\n`, {
    'xml:lang': lang,
  });
  const root = element('TEI', `${lines(headerOf(metadata, lang), text)}\n`, {
    xmlns: 'http://www.tei-c.org/ns/1.0',
  });
  return `<?xml version="1.0" encoding="UTF-8"?>\n${root}\n`;
}

function headerOf(metadata: JsonRecord, lang: string | false): string {
  const { title, author, date, fetched_at: fetchedAt, url, doi, description, tags, ...others } = metadata;
  const leaf = (name: string, value: unknown, attributes?: Record<string, string | false>): string =>
    element(name, xmlText(metadataText(value)), attributes);
  const dated = (type: string, value: unknown): string =>
    leaf('date', value, { type, when: isWhen(metadataText(value)) && metadataText(value) });
  const titles = [leaf('title', title) || '<title/>', ...[author].flat().map((name) => leaf('author', name))];
  const source = [dated('published', date), dated('accessed', fetchedAt), leaf('idno', url, { type: 'URI' })];
  const notes = Object.entries(others).map(([name, value]) =>
    name === 'lang' && lang ? '' : leaf('note', value, { n: name }),
  );
  return group(
    'teiHeader',
    group(
      'fileDesc',
      group('titleStmt', ...titles),
      group(
        'publicationStmt',
        '<p>Unpublished. Collected with crawlpipe; the rights are those of the source.</p>',
      ),
      group('notesStmt', ...notes),
      group('sourceDesc', group('bibl', ...titles, ...source, leaf('idno', doi, { type: 'DOI' }))),
    ),
    group(
      'profileDesc',
      group('abstract', leaf('p', description)),
      group('langUsage', lang ? leaf('language', lang, { ident: lang }) : ''),
      group('textClass', group('keywords', ...[tags].flat().map((tag) => leaf('term', tag)))),
    ),
  );
}

/** Each heading begins a `div`, which lasts until the next heading of its level or a higher one. */
function bodyOf(blocks: Block[]): string[] {
  const body: string[] = [];
  const levels: number[] = [];
  for (const [index, block] of blocks.entries()) {
    const text = xmlText(block.text).replaceAll('\n', '<lb/>\n');
    if (block.type === 'heading') {
      for (; levels.at(-1)! >= block.level; levels.pop()) body.push('</div>');
      levels.push(block.level);
      body.push(`<div>\n<head>${text}</head>`);
    } else if (block.type === 'list_item') {
      if (blocks[index - 1]?.type !== 'list_item') body.push('<list>');
      body.push(`<item>${text}</item>`);
      if (blocks[index + 1]?.type !== 'list_item') body.push('</list>');
    } else if (block.type === 'table') {
      const rows = block.rows.map((row) =>
        element('row', row.map((cell) => `<cell>${xmlText(cell)}</cell>`).join(' ')),
      );
      body.push(element('table', lines(...rows)));
    } else if (block.type === 'code')
      body.push(element('ab', xmlText(block.text), { type: 'code', 'xml:space': 'preserve' }));
    else if (block.type === 'quote') body.push(element('p', element('quote', text)));
    else body.push(element('p', text, { rend: block.type === 'caption' && 'caption' }));
  }
  return [body.join('\n'), '</div>\n'.repeat(levels.length).trim()];
}
