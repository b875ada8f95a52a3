/** Matches scientific names, such as the rows of taxa-join, with GBIF's taxonomy. */
import { InputError } from '../../errors.ts';
import type { ListFormat } from '../../records/read.ts';
import type { JsonRecord } from '../../records/types.ts';
import { lookUp } from '../plans.ts';
import { countOf, explain, fail, jsonOf, many, textAt } from '../reply.ts';
import type { Reply, Service } from '../types.ts';

const CATALOGUE_OF_LIFE = '7ddf754f-d193-4cc9-b351-99906754a03b';
/** The higher ranks that tell apart two taxa of one name. */
const HINTS = ['kingdom', 'phylum', 'class', 'order', 'family'];
/** Those that GBIF's taxonomy is sure to know. */
const RANKS = [...HINTS, 'genus', 'species', 'subspecies', 'variety', 'form'];
const NAME_FIELDS = ['scientificName', 'scientific_name', 'name'];

const NAME_LIST: ListFormat<JsonRecord> = {
  columns: ['name', ...NAME_FIELDS, 'species', 'genus'],
  isItem: () => false,
  check: (record) => (taxonOf(record), record),
};

export const gbif: Service = {
  baseUrl: 'https://api.gbif.org',
  // It publishes no limit.
  pace: { delay: 0.2, perHost: 1 },

  plan({ param = [] }) {
    const isSet = (wanted: string): boolean => param.some(([name]) => name === wanted);
    const checklistKey = isSet('checklistKey') ? undefined : CATALOGUE_OF_LIFE;
    return lookUp(NAME_LIST, async (ask, input) => {
      const hints = Object.fromEntries(HINTS.map((rank) => [rank, textAt(input, rank)]));
      const request = { path: '/v2/species/match', params: { ...taxonOf(input), ...hints, checklistKey } };
      return [{ ...input, ...(await ask(request, readMatch)) }];
    });
  },
};

/** A record's own name, or else that of its lowest rank. */
function taxonOf(record: JsonRecord): { scientificName: string; taxonRank?: string } {
  const field = [...NAME_FIELDS, ...[...RANKS].reverse()].find((name) => textAt(record, name));
  if (!field) throw new InputError('no name in this record');
  const rank = [field, textAt(record, 'rank')?.toLowerCase()].find((name) => name && RANKS.includes(name));
  return {
    scientificName: textAt(record, field)!.replace(/\s+/g, ' ').trim(),
    taxonRank: rank?.toUpperCase(),
  };
}

function readMatch(reply: Reply): JsonRecord {
  const answer = jsonOf(reply);
  const at = (path: string): string | null => textAt(answer, path) ?? null;
  const match = at('diagnostics.matchType') ?? fail('api_error', `no match in the answer: ${explain(reply)}`);
  const lineage = many(answer.classification as JsonRecord[]);
  return {
    gbif_match: match,
    // It is 100 for no match.
    gbif_confidence: match === 'NONE' ? null : (countOf(textAt(answer, 'diagnostics.confidence')) ?? null),
    gbif_key: at('usage.key'),
    gbif_name: at('usage.name'),
    gbif_rank: at('usage.rank'),
    gbif_status: at('usage.status'),
    gbif_accepted_key: at('acceptedUsage.key') ?? at('usage.key'),
    gbif_accepted_name: at('acceptedUsage.name') ?? at('usage.name'),
    gbif_lineage: Object.fromEntries(lineage.map(({ rank, name }) => [String(rank).toLowerCase(), name])),
  };
}
