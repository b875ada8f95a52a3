/** OpenAlex's results as records. */
import { isObject, type JsonRecord } from '../../../records/types.ts';
import { many, textAt } from '../reply.ts';
import { fieldsToAsk, workRecord } from '../works.ts';

/** Of results on a page, and of values in a filter. */
export const MOST = 100;
const MAX_ABSTRACT_WORDS = 100_000;
const COMMON_SOURCES = [
  'id',
  'doi',
  'title',
  'authorships',
  'publication_year',
  'best_oa_location',
  'locations',
];

export function selection(entity: string, select: string[] | undefined): string | undefined {
  const own = select?.map((field) => (field === 'abstract' ? 'abstract_inverted_index' : field));
  return (
    own && (entity === 'works' ? fieldsToAsk(own, COMMON_SOURCES) : [...new Set([...own, 'id'])].join(','))
  );
}

export function result(entity: string, item: JsonRecord): JsonRecord {
  if (entity !== 'works') return item;
  const { abstract_inverted_index: index, ...own } = item;
  if (index !== undefined)
    own.abstract = isObject(index) ? abstractText(index as Record<string, number[]>) : null;
  const locations = [item.best_oa_location, item.primary_location, ...many(item.locations)].filter(isObject);
  const open = locations.filter((location) => location.is_oa || location === item.best_oa_location);
  const nameOf = (entry: JsonRecord): string | undefined =>
    textAt(entry, 'author.display_name') ?? textAt(entry, 'raw_author_name');
  return workRecord(
    {
      id: textAt(item, 'id'),
      doi: textAt(item, 'doi'),
      title: textAt(item, 'title') ?? textAt(item, 'display_name'),
      authors: many(item.authorships as JsonRecord[]).map(nameOf),
      date: textAt(item, 'publication_year'),
      url: textAt(item, 'doi') ?? textAt(locations[0], 'landing_page_url') ?? textAt(item, 'id'),
      pdfUrl: open.map((location) => textAt(location, 'pdf_url')).find(Boolean),
    },
    own,
  );
}

function abstractText(positionsByWord: Record<string, number[]>): string {
  const words: string[] = [];
  for (const word in positionsByWord) {
    for (const position of many(positionsByWord[word]))
      if (position < MAX_ABSTRACT_WORDS) words[position] = word;
  }
  return words.filter(Boolean).join(' ');
}
