/** A document as every form of a corpus needs it: its metadata, its paragraphs and its name. */
import { unescape } from 'node:querystring';
import type { Block } from '../../html/blocks/blocks.ts';
import { scalarText } from '../../records/exact-json.ts';
import { isEmpty } from '../../records/fields.ts';
import type { JsonRecord } from '../../records/types.ts';
import { pickFields } from '../../records/write/encode.ts';
import { composed } from '../../text/tidy.ts';
import { requestKey } from '../../records/request.ts';
import { urlKey } from '../../url/key.ts';
import { safeStem, shortHash } from '../files/names.ts';

/** The text in its several forms, and what only another command has a use for. */
const NOT_METADATA = new Set('text markdown blocks body body_base64 headers links revisit'.split(' '));

export function metadataOf(record: JsonRecord, fields: string[] | undefined): JsonRecord {
  const entries = Object.entries(fields ? pickFields(record, fields) : record);
  return Object.fromEntries(
    entries.filter(([name, value]) => value !== undefined && !NOT_METADATA.has(name)),
  );
}

/** A list of words or numbers has bars between them, as Sketch Engine reads it. */
export function metadataText(value: unknown): string {
  if (isEmpty(value)) return '';
  if (!Array.isArray(value)) return scalarText(value) ?? JSON.stringify(value);
  return value.map(metadataText).join('|');
}

/** The document's blocks, or else a paragraph for each line of its text. */
export function blocksOf(record: JsonRecord, text: string): Block[] {
  const { blocks, content_type: type } = record;
  if (Array.isArray(blocks) && blocks.length > 0 && blocks.every(isBlock)) return blocks;
  // A plain text file breaks its lines by hand, and has an empty line between its paragraphs.
  const isWrapped = type === 'text/plain' && /\n\r?\n/.test(text.trim());
  return text.split(isWrapped ? /\n[ \t\r]*\n/ : '\n').flatMap((paragraph) => {
    const tidy = (isWrapped ? paragraph.replace(/\s+/g, ' ') : paragraph).trim();
    return tidy === '' ? [] : { type: 'paragraph', text: tidy };
  });
}

function isBlock(value: unknown): value is Block {
  const {
    type,
    text,
    level = 1,
    rows = [],
    markdown = '',
    language = '',
    number = 1,
  } = (value ?? {}) as JsonRecord;
  const isGrid = (grid: unknown): boolean =>
    Array.isArray(grid) &&
    grid.every((row) => Array.isArray(row) && row.every((cell) => typeof cell === 'string'));
  return (
    typeof text === 'string' &&
    typeof type === 'string' &&
    [level, number].every((count) => Number.isInteger(count) && (count as number) >= 0) &&
    (type !== 'heading' || (level as number) <= 6) &&
    /^[\w+#]*$/.test(language as string) &&
    (type === 'table'
      ? isGrid(rows) && (markdown === '' || isGrid(markdown)) && 'rows' in (value as object)
      : typeof markdown === 'string')
  );
}

/** It depends on the document's URL alone, or else on its `id` or its text, and so is the same in every run. */
export function nameOf({ url, id, request }: JsonRecord, text: string): string {
  const address = typeof url === 'string' ? URL.parse(url) : null;
  if (!address) {
    const given = scalarText(id) || scalarText(url);
    return `${safeStem(composed(given ?? '')) || 'text'}-${shortHash(given || text)}`;
  }
  const path = `${address.hostname}${address.pathname.replace(/(?:\/index)?\.(?:x?html?|php)$|\/$/, '')}`;
  return `${safeStem(composed(unescape(path))) || 'text'}-${shortHash(urlKey(url as string) + requestKey({ request }))}`;
}
