/** Matches scientific names, such as the rows of taxa-join, with GBIF's taxonomy. */
import { InputError } from '../../../base/errors.ts';
import { withFields } from '../../../records/fields.ts';
import type { ListFormat } from '../../../records/read/lists.ts';
import type { JsonRecord } from '../../../records/types.ts';
import { lookUp } from '../plans.ts';
import { countOf, explain, fail, jsonOf, many, textAt } from '../reply.ts';
import type { Params, ApiReply, Service } from '../types.ts';

const CATALOGUE_OF_LIFE = '7ddf754f-d193-4cc9-b351-99906754a03b';
/** The higher ranks that tell apart two taxa of one name. */
const HINTS = ['kingdom', 'phylum', 'class', 'order', 'family'];
/** Those that GBIF's taxonomy is sure to know. */
const RANKS = [...HINTS, 'genus', 'species', 'subspecies', 'variety', 'form'];
/** In lower case, best first. */
const NAME_FIELDS = ['scientificname', 'scientific_name', 'scientific name', 'name'];

const NAME_LIST: ListFormat<JsonRecord> = {
  columns: ['name', 'scientificName', 'scientific_name', 'scientific name', 'species', 'genus'],
  isItem: () => false,
  check: (record) => (paramsFor(record), record),
};

export const gbif: Service = {
  baseUrl: 'https://api.gbif.org',
  // It publishes no limit.
  pace: { delay: 0.2, perHost: 1 },
  reserved: { scientificName: 'an operand' },

  plan({ param = [] }) {
    const usersOwn = Object.fromEntries(param.map(([name]) => [name, undefined]));
    return lookUp(NAME_LIST, async (ask, input) => {
      const params = { ...paramsFor(input), checklistKey: CATALOGUE_OF_LIFE, ...usersOwn };
      return [withFields(input, await ask({ path: '/v2/species/match', params }, readMatch))];
    });
  },
};

/** A record's own name, or else that of its lowest rank, with the ranks above it. Headers have any case. */
function paramsFor(record: JsonRecord): Params {
  const cells = Object.fromEntries(Object.entries(record).map(([name, cell]) => [name.toLowerCase(), cell]));
  const at = (field: string): string | undefined => textAt(cells, field)?.replace(/\s+/g, ' ').trim();
  const field = [...NAME_FIELDS, ...[...RANKS].reverse()].find(at);
  if (!field) throw new InputError('no name in this record');
  const rank = [field, at('rank')?.toLowerCase()].find((name) => name && RANKS.includes(name));
  let name = at(field)!;
  // A column may hold the epithet alone, and leave the rest of the name to the ranks above it.
  for (const above of RANKS.slice(HINTS.length, Math.max(RANKS.indexOf(field), 0)).reverse()) {
    if (/^\p{Ll}/u.test(name) && at(above)) name = `${at(above)} ${name}`;
  }
  const hints = Object.fromEntries(HINTS.map((hint) => [hint, at(hint)]));
  return { scientificName: name, taxonRank: rank?.toUpperCase(), ...hints };
}

function readMatch(reply: ApiReply): JsonRecord {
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
