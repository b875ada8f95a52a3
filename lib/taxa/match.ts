/** Finds the names of a user's own list in a checklist. */
import { quote, UsageError } from '../errors.ts';
import type { ListFormat } from '../records/read.ts';
import type { JsonRecord } from '../records/types.ts';
import { splitCitation } from './citation.ts';
import { capitalised, tidy } from './name-words.ts';
import { parseName, type Name } from './name.ts';
import { rankOfWord } from './ranks.ts';
import type { Taxon } from './taxon.ts';

export interface Match {
  /** `conflict`: the name is there, but only under another lineage than the record gives. */
  match: 'matched' | 'unmatched' | 'ambiguous' | 'conflict';
  candidates: Taxon[];
}

/** The headers under which people keep scientific names, best first. */
export const NAME_COLUMNS = 'scientificName,scientific_name,scientific name,taxon,name,species'.split(',');

/** How to read a list of names. A bare line becomes a record with the first of `columns`. */
export function nameList(columns: readonly string[]): ListFormat<JsonRecord> {
  let count = 0;
  return {
    columns,
    isItem: () => false,
    check(record) {
      const values = Object.values(record);
      const isUnknownHeader = values.length === 1 && /[\t;|]|,(?![ \d])/.test(String(values[0]));
      if (++count === 1 && (isUnknownHeader || !columns.some((column) => column in record))) {
        // Unlike an InputError, this ends the file.
        throw new UsageError(
          `no column ${quote(columns[0]!)}; name the one that holds the names with --column`,
        );
      }
      return record;
    },
  };
}

const keyOf = (canonical: string): string => canonical.replaceAll('×', '').toLowerCase();
const lettersOf = (text = ''): string => text.toLowerCase().replace(/\P{L}/gu, '');

export class NameMatcher {
  private readonly taxaByName = new Map<string, Taxon[]>();

  constructor(
    root: Taxon,
    private readonly columns: readonly string[] = NAME_COLUMNS,
  ) {
    for (const taxon of root.walk()) {
      if (!taxon.rank) continue;
      const key = keyOf(taxon.name.canonical);
      const namesakes = this.taxaByName.get(key);
      if (namesakes) namesakes.push(taxon);
      else this.taxaByName.set(key, [taxon]);
    }
  }

  /** Homonyms are told apart by the record's rank columns, then by the authors and year in its name. */
  match(record: JsonRecord): Match {
    const column = this.columns.find((name) => typeof record[name] === 'string' && record[name] !== '');
    if (column === undefined) return { match: 'unmatched', candidates: [] };
    const stated = statedLineage(record, column);
    const name = parseTyped(record[column] as string, stated.get('genus'));
    const namesakes = this.taxaByName.get(keyOf(name.canonical)) ?? [];
    if (namesakes.length === 0) return { match: 'unmatched', candidates: [] };

    const agreements = ({ lineage }: Taxon): boolean[] =>
      lineage
        .filter(({ rank }) => stated.has(rank!))
        .map(({ rank, name }) => keyOf(name.canonical) === keyOf(stated.get(rank!)!));
    let candidates = namesakes.filter((taxon) => agreements(taxon).every(Boolean));
    if (candidates.length === 0) return { match: 'conflict', candidates: namesakes };
    const { authorship, year } = splitCitation(name.citation);
    for (const fits of [
      (taxon: Taxon) => agreements(taxon).length > 0,
      ({ rank }: Taxon) => rank === name.statedRank,
      (taxon: Taxon) => !!year && year === splitCitation(taxon.name.citation).year,
      (taxon: Taxon) => !!authorship && lettersOf(authorship) === lettersOf(taxon.name.citation),
      // A genus, rather than its subgenus of the same name.
      (taxon: Taxon) => !taxon.parent!.lineage.some((above) => candidates.includes(above)),
    ]) {
      if (candidates.length > 1 && candidates.some(fits)) candidates = candidates.filter(fits);
    }
    return { match: candidates.length === 1 ? 'matched' : 'ambiguous', candidates };
  }
}

/** The higher taxa that a record gives in columns such as `Family`. */
function statedLineage(record: JsonRecord, nameColumn: string): Map<string, string> {
  const lineage = new Map<string, string>();
  for (const [column, value] of Object.entries(record)) {
    const rank = column !== nameColumn && HIGHER_RANK.test(column) && rankOfWord(column);
    // `NA` and the like stand for no value, and numbers under `order` or `class` are not taxa.
    if (rank && typeof value === 'string' && /^\s*(?!(?:na|null|none|unknown)\s*$)\p{L}{2}/iu.test(value)) {
      lineage.set(rank, parseTyped(value).canonical);
    }
  }
  return lineage;
}

const HIGHER_RANK = /^(?:super|sub|infra)?(?:kingdom|phylum|class|order|family|tribe|genus)$/i;

/** Also reads `morus alba`, `MORUS ALBA`, `Morus_alba`, and an epithet whose genus has its own column. */
function parseTyped(typed: string, genus?: string): Name {
  const text = tidy(typed.replaceAll('_', ' '));
  const [first = ''] = text.split(' ', 1);
  const context = { genus, rank: genus && 'species' };
  if (!/\p{Ll}/u.test(text)) return parseName(capitalised(text), context);
  const isEpithet = genus !== undefined && (first === text || keyOf(first) !== keyOf(genus));
  return parseName(isEpithet || first === 'x' ? text : text.charAt(0).toUpperCase() + text.slice(1), context);
}
