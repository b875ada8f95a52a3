/** Finds the names of a user's own list in a checklist. */
import type { JsonRecord } from '../../records/types.ts';
import { splitCitation } from './citation.ts';
import { columnOf, type NameList } from './name-list.ts';
import { tidy } from '../../text/tidy.ts';
import { capitalised } from './name-words.ts';
import { parseName, type Name, type NameContext } from './name.ts';
import { GENUS, rankOfWord } from './ranks.ts';
import { synonymsOf } from './synonyms.ts';
import { KNOWN_COLUMNS, type TaxonTable } from './table.ts';
import type { Taxon } from './taxon.ts';

interface NameMatch {
  /** `conflict`: the name is there, but only under another lineage than the record gives. */
  match: 'matched' | 'synonym' | 'unmatched' | 'ambiguous' | 'conflict';
  candidates: Taxon[];
}

const keyOf = (canonical: string): string => canonical.replaceAll('×', '').toLowerCase();
const lettersOf = (text = ''): string => text.toLowerCase().replace(/\P{L}/gu, '');

export interface MatchedList extends NameList {
  /** Further columns that the user may ask for. */
  otherColumns: string[];
  /** How many names were not matched, and why. */
  warning?: string;
}

/** The user's records with their lineages. The user's columns stay as they are, and ours give way by a prefix. */
export function matchList(list: NameList, table: TaxonTable): MatchedList {
  const matcher = new NameMatcher(table.root, list.nameColumns);
  const taken = new Set(list.columns.map((column) => column.toLowerCase()));
  const renamed = (column: string): string =>
    taken.has(column.toLowerCase()) ? renamed(`checklist_${column}`) : column;
  const counts = new Map<string, number>();
  const records = list.records.map((record) => {
    const { match, candidates } = matcher.match(record);
    if (match !== 'matched') counts.set(match, (counts.get(match) ?? 0) + 1);
    const found =
      match === 'matched' || match === 'synonym'
        ? table.rowOf(candidates[0]!)
        : { candidates: candidates.map(describe).join(' | ') || undefined };
    const ours = Object.entries({ match, ...found }).map(([column, value]) => [renamed(column), value]);
    return { ...record, ...Object.fromEntries(ours) } as JsonRecord;
  });
  const summary = [...counts].map(([match, count]) => `${count} ${match}`).join(', ');
  return {
    ...list,
    records,
    columns: [...list.columns, ...['match', ...table.columns, 'candidates'].map(renamed)],
    otherColumns: KNOWN_COLUMNS.map(renamed),
    warning: summary && `of ${records.length} ${records.length === 1 ? 'name' : 'names'}: ${summary}`,
  };
}

function describe({ lineage, name }: Taxon): string {
  return `${lineage.map((taxon) => taxon.name.canonical).join(' > ')} ${name.citation ?? ''}`.trim();
}

/** A name that stands for a taxon: its own, or a synonym. */
interface Usage {
  name: Name;
  taxon: Taxon;
}

const isAccepted = ({ name, taxon }: Usage): boolean => name === taxon.name;
const taxaOf = (usages: Usage[]): Taxon[] => [...new Set(usages.map(({ taxon }) => taxon))];

class NameMatcher {
  private readonly usagesByName = new Map<string, Usage[]>();

  constructor(
    root: Taxon,
    private readonly columns: readonly string[],
  ) {
    for (const taxon of root.walk()) {
      for (const name of taxon.rank ? [taxon.name, ...synonymsOf(taxon)] : []) {
        this.usagesByName.getOrInsert(keyOf(name.canonical), []).push({ name, taxon });
      }
    }
  }

  /** Homonyms are told apart by the record's rank columns, then by the authors and year in its name. */
  match(record: JsonRecord): NameMatch {
    const column = nameColumnOf(record, this.columns);
    if (column === undefined) return { match: 'unmatched', candidates: [] };
    const stated = statedLineage(record, column);
    const name = this.nameIn(record, column, stated.get('genus'));
    const namesakes = this.named(name);
    if (namesakes.length === 0) return { match: 'unmatched', candidates: [] };

    // A record that uses a synonym gives the synonym's genus too.
    const agreements = (usage: Usage): boolean[] =>
      usage.taxon.lineage
        .filter(({ rank, level }) => stated.has(rank!) && (level < GENUS || isAccepted(usage)))
        .map(({ rank, name }) => keyOf(name.canonical) === keyOf(stated.get(rank!)!));
    let usages = namesakes.filter((usage) => agreements(usage).every(Boolean));
    if (usages.length === 0) return { match: 'conflict', candidates: taxaOf(namesakes) };
    const { authorship, year } = splitCitation(name.citation);
    for (const fits of [
      (usage: Usage) => agreements(usage).length > 0,
      ({ taxon }: Usage) => taxon.rank === name.statedRank,
      (usage: Usage) => !!year && year === splitCitation(usage.name.citation).year,
      (usage: Usage) => !!authorship && lettersOf(authorship) === lettersOf(usage.name.citation),
      isAccepted,
      // A genus, rather than its subgenus of the same name.
      ({ taxon }: Usage) => !taxon.parent!.lineage.some((above) => taxaOf(usages).includes(above)),
    ]) {
      if (usages.length > 1 && usages.some(fits)) usages = usages.filter(fits);
    }
    const candidates = taxaOf(usages);
    if (candidates.length > 1) return { match: 'ambiguous', candidates };
    return { match: usages.some(isAccepted) ? 'matched' : 'synonym', candidates };
  }

  private named({ canonical }: Name): Usage[] {
    return this.usagesByName.get(keyOf(canonical)) ?? [];
  }

  private nameIn(record: JsonRecord, column: string, genus?: string): Name {
    const typed = record[column] as string;
    const plain = parseTyped(typed, { genus });
    const species = parseTyped(typed, { genus, rank: 'species' });
    // `Morus Alba` is a species, unless the checklist has a Morus by that author. `Morus L.` stays whole as one.
    const isAuthorOf = ({ name }: Usage): boolean =>
      !!name.citation && lettersOf(plain.citation).startsWith(lettersOf(name.citation));
    const isBinomial = /^\S+ ×?[a-z-]+(?: |$)/.test(species.canonical);
    const isSpecies = this.named(species).length > 0 || !this.named(plain).some(isAuthorOf);
    const name = isBinomial && isSpecies ? species : plain;
    if (column.toLowerCase() !== 'species') return name;

    // A table with a column for each part of a name.
    for (const rank of ['form', 'variety', 'subspecies']) {
      const epithet = textIn(record, columnOf(record, rank));
      const lower = epithet && parseName(epithet, { rank, genus, species: name.canonical });
      if (lower && this.named(lower).length > 0) return lower;
    }
    return name;
  }
}

function textIn(record: JsonRecord, column: string | undefined): string {
  const value = column && record[column];
  return typeof value === 'string' ? value : '';
}

/** The first of `columns` that the record fills. A `name` that lacks the epithet in `species` is a common name. */
function nameColumnOf(record: JsonRecord, columns: readonly string[]): string | undefined {
  const spellings = new Map(Object.keys(record).map((column) => [column.toLowerCase(), column]));
  const filled = columns
    .map((column) => spellings.get(column.toLowerCase()))
    .filter((column) => textIn(record, column) !== '');
  const [first, second] = filled;
  if (first?.toLowerCase() !== 'name' || second === undefined) return first;
  const epithet = parseTyped(textIn(record, second)).canonical.split(' ').at(-1)!;
  return lettersOf(textIn(record, first)).includes(lettersOf(epithet)) ? first : second;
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
function parseTyped(typed: string, { genus, rank }: NameContext = {}): Name {
  const text = tidy(typed.replaceAll('_', ' '));
  const [first = ''] = text.split(' ', 1);
  const context = { genus, rank };
  if (!/\p{Ll}/u.test(text)) return parseName(capitalised(text), context);
  const isEpithet = genus !== undefined && (first === text || keyOf(first) !== keyOf(genus));
  return parseName(isEpithet || first === 'x' ? text : text.charAt(0).toUpperCase() + text.slice(1), context);
}
