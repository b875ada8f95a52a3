/** The fields that works have in common, whichever service describes them. */
import { InputError, quote } from '../errors.ts';
import type { ListFormat } from '../records/read.ts';
import type { JsonRecord } from '../records/types.ts';
import { bareDoi } from '../url/doi.ts';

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
