/** The ids by which OpenAlex can be asked, however they are typed. */
import { InputError, quote } from '../../../base/errors.ts';
import type { ListFormat } from '../../../records/read/lists.ts';
import type { JsonRecord } from '../../../records/types.ts';
import { bareDoi } from '../../../url/doi.ts';
import { escape } from '../client.ts';
import { textAt } from '../reply.ts';

/** A request line may have 8,190 bytes. */
const MAX_FILTER_BYTES = 6000;
const ENTITIES: Record<string, string> = {
  W: 'works',
  A: 'authors',
  S: 'sources',
  I: 'institutions',
  T: 'topics',
  P: 'publishers',
  F: 'funders',
};
const OUTSIDE_IDS: [pattern: RegExp, entity: string, scheme: string][] = [
  [/^(?:orcid:|(?:https?:\/\/)?orcid\.org\/)?((?:\d{4}-){3}\d{3}[\dX])$/i, 'authors', 'orcid'],
  [/^(?:ror:|(?:https?:\/\/)?ror\.org\/)(\w{9})$/i, 'institutions', 'ror'],
  [/^(?:issn: ?)?(\d{4}-\d{3}[\dX])$/i, 'sources', 'issn'],
  [/^(?:pmid: ?|https?:\/\/pubmed\.ncbi\.nlm\.nih\.gov\/)(\d+)\/?$/i, 'works', 'pmid'],
];

export interface Id {
  entity: string;
  scheme: string;
  value: string;
}

export function parseId(typed: unknown): Id | undefined {
  if (typeof typed !== 'string') return undefined;
  const doi = bareDoi(typed);
  if (doi) return { entity: 'works', scheme: 'doi', value: doi };
  const own = /^(?:(?:https?:\/\/)?(?:api\.)?openalex\.org\/(?:\w+\/)?)?([A-Z]\d+)$/i.exec(typed.trim())?.[1];
  const entity = own && ENTITIES[own[0]!.toUpperCase()];
  if (entity) return { entity, scheme: 'openalex', value: own.toUpperCase() };
  for (const [pattern, entity, scheme] of OUTSIDE_IDS) {
    const value = pattern.exec(typed.trim())?.[1];
    if (value) return { entity, scheme, value };
  }
  return undefined;
}

/** An `id` may be the user's own, and mean nothing to OpenAlex. */
export function idOf({ openalex, doi, id }: JsonRecord): Id | undefined {
  const isUrl = typeof id === 'string' && id.includes('openalex.org/');
  return [openalex, isUrl && id, doi, !doi && id].map(parseId).find(Boolean);
}

export const ID_LIST: ListFormat<JsonRecord> = {
  columns: ['openalex', 'doi', 'id'],
  isItem: (line) => parseId(line) !== undefined,
  check(record) {
    const id = idOf(record);
    const { openalex, ...rest } = record;
    if (id?.scheme === 'doi') return { ...(parseId(openalex) ? rest : record), doi: id.value };
    if (id) return record;
    const typed = textAt(record, 'openalex') ?? textAt(record, 'doi') ?? textAt(record, 'id');
    throw new InputError(
      typed ? `not a DOI or an id that OpenAlex knows: ${quote(typed)}` : 'no doi or id in this record',
    );
  },
};

/** Ids that can share a filter: of one kind, short enough together, and free of the filter's own syntax. */
export function filterGroups(ids: Id[]): Id[][] {
  const groups: { ids: Id[]; bytes: number }[] = [];
  for (const id of ids) {
    if (!/^(?:doi|openalex)$/.test(id.scheme) || /[,|+!]/.test(id.value)) continue;
    const bytes = escape(`${id.value}|`).length;
    const isAlike = ({ entity, scheme }: Id): boolean => entity === id.entity && scheme === id.scheme;
    let group = groups.find((open) => isAlike(open.ids[0]!) && open.bytes + bytes <= MAX_FILTER_BYTES);
    if (!group) groups.push((group = { ids: [], bytes: 0 }));
    group.ids.push(id);
    group.bytes += bytes;
  }
  return groups.map((group) => group.ids).filter((group) => group.length > 1);
}
