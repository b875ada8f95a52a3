/** The fields that works have in common, whichever service describes them. */
import { InputError, quote } from '../../base/errors.ts';
import type { ListFormat } from '../../records/read/lists.ts';
import type { JsonRecord } from '../../records/types.ts';
import { bareDoi } from '../../url/doi.ts';
import { ApiError } from './reply.ts';

export interface Work {
  id: string | undefined;
  doi: string | undefined;
  title: string | undefined;
  authors: (string | undefined)[];
  /** Any text that begins with the year, or holds it. */
  date: string | undefined;
  url: string | undefined;
  pdfUrl: string | undefined;
}

/** The common fields come first, are null where unknown, and replace the service's own of the same names. */
export function workRecord(
  { id, doi, title, authors, date, url, pdfUrl }: Work,
  own: JsonRecord,
): JsonRecord {
  const year = /(?<!\d)\d{4}/.exec(date ?? '')?.[0];
  const common = {
    id: id ?? null,
    doi: (doi && bareDoi(doi)) ?? null,
    title: title ?? null,
    authors: authors.filter(Boolean),
    year: year ? Number(year) : null,
    url: url ?? null,
    pdf_url: pdfUrl ?? null,
  };
  return Object.assign({}, common, own, common);
}

const COMMON_FIELDS = ['id', 'doi', 'title', 'authors', 'year', 'url', 'pdf_url'];

/** The fields to ask a service for. It does not know the common ones, which are made of its `sources`. */
export function fieldsToAsk(select: string[], sources: string[]): string {
  return [...new Set([...select.filter((field) => !COMMON_FIELDS.includes(field)), ...sources])].join(',');
}

/** A DOI may end in punctuation, but in one copied from a citation it more often ends the sentence. */
export async function findAsCited(
  id: string,
  find: (id: string) => Promise<JsonRecord>,
): Promise<JsonRecord> {
  try {
    return await find(id);
  } catch (error) {
    const isUnknown = error instanceof ApiError && error.code === 'not_found';
    if (isUnknown && /\w\)?[.,;]$/.test(id)) return find(id.slice(0, -1));
    throw error;
  }
}

export const DOI_LIST: ListFormat<JsonRecord> = {
  columns: ['doi'],
  isItem: (line) => bareDoi(line) !== undefined,
  check(record) {
    const typed = record.doi ?? record.DOI;
    if (typeof typed !== 'string' || typed === '') throw new InputError('no doi in this record');
    const doi = bareDoi(typed);
    if (!doi) throw new InputError(`not a DOI: ${quote(typed)}`);
    return { ...record, doi };
  },
};
