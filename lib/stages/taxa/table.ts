/** A checklist as a table: each taxon with its lineage. */
import type { JsonRecord } from '../../records/types.ts';
import { splitCitation } from './citation.ts';
import { levelOf, RANKS } from './ranks.ts';
import { UNRANKED, type RankedName, type Taxon } from './taxon.ts';

export interface TableOptions {
  /** Which form of a name fills the column of its rank. Default: canonical. */
  names?: 'canonical' | 'verbatim';
  /** Ranks that get a column even if no taxon has them. */
  ranks?: string[];
  /** The fields that will be used. Details of higher ranks, such as `genus_year`, come only when named here. */
  fields?: string[];
}

const DETAILS = ['authorship', 'year', 'verbatim', 'url'] as const;
const RANK_DETAILS = [...DETAILS, 'vernacular'] as const;

function detailsOf({ citation, verbatim, url }: RankedName): Record<(typeof DETAILS)[number], unknown> {
  const { authorship, year } = splitCitation(citation);
  return { authorship, year, verbatim, url };
}

/** Every column that a checklist can have, but for the spec's own fields. */
export const KNOWN_COLUMNS = [
  ...RANKS.flatMap((rank) => [rank, ...RANK_DETAILS.map((detail) => `${rank}_${detail}`)]),
  ...['name', 'rank', ...DETAILS, 'vernacular', 'extinct', 'incomplete', 'missing', 'flags'],
];

export class TaxonTable {
  readonly columns: string[];
  /** The lowest taxa, and those with pages missing below them, in the site's order. */
  readonly ends: Taxon[] = [];
  /** For each field that is not a rank, the lowest level at which it occurs. */
  private readonly fieldLevels = new Map<string, number>();
  private readonly askedDetails: [column: string, level: number, detail: (typeof RANK_DETAILS)[number]][] =
    [];

  constructor(
    readonly root: Taxon,
    private readonly options: TableOptions = {},
  ) {
    const ranks = new Set(options.ranks);
    let hasExtinct = false;
    let hasVernacular = false;
    for (const taxon of root.walk()) {
      if (taxon.rank) ranks.add(taxon.rank);
      hasExtinct ||= taxon.name.isExtinct;
      hasVernacular ||= !!taxon.name.vernacular;
      for (const field of taxon.fields?.keys() ?? []) {
        this.fieldLevels.set(field, Math.max(taxon.level, this.fieldLevels.get(field) ?? UNRANKED));
      }
      if (taxon.missing || (!taxon.children && taxon !== root)) this.ends.push(taxon);
    }
    this.ends.sort((a, b) => a.position - b.position);
    const own = ranks.size > 0 ? ['name', 'rank', ...DETAILS] : ['url'];
    const notes = [
      ...(hasVernacular ? ['vernacular'] : []),
      ...(hasExtinct ? ['extinct'] : []),
      ...(ranks.size > 0 || this.ends.some(({ missing }) => missing) ? ['incomplete', 'missing'] : []),
      ...(ranks.size > 0 ? ['flags'] : []),
    ];
    const found = RANKS.filter((rank) => ranks.has(rank));
    this.columns = [...new Set([...found, ...this.fieldLevels.keys(), ...own, ...notes])];
    for (const column of options.fields ?? []) {
      const [rank = '', word] = column.split('_');
      const detail = RANK_DETAILS.find((known) => known === word);
      if (detail && levelOf(rank) >= 0) this.askedDetails.push([column, levelOf(rank), detail]);
    }
  }

  *rows(): Generator<JsonRecord> {
    for (const taxon of this.ends) yield this.rowOf(taxon);
  }

  rowOf(taxon: Taxon): JsonRecord {
    const { lineage } = taxon;
    const form = this.options.names ?? 'canonical';
    const row: JsonRecord = {};
    for (const { rank, name } of lineage) row[rank!] = name[form];
    if (taxon.rank)
      Object.assign(row, { name: taxon.name.canonical, rank: taxon.rank }, detailsOf(taxon.name));
    else row.url = taxon.name.url;
    if (taxon.name.vernacular) row.vernacular = taxon.name.vernacular;
    for (const [column, level, detail] of this.askedDetails) {
      const name = lineage.find((above) => above.level === level)?.name;
      row[column] = name && (detail === 'vernacular' ? name.vernacular : detailsOf(name)[detail]);
    }
    for (const [field, level] of this.fieldLevels) row[field] = valueOf(taxon, field, level) ?? row[field];
    if (lineage.some(({ name }) => name.isExtinct)) row.extinct = true;
    if (taxon.missing) Object.assign(row, { incomplete: true, missing: [...taxon.missing].join(' ') });
    if (lineage.some(({ flags }) => flags))
      row.flags = lineage.flatMap(({ flags }) => [...(flags ?? [])]).join('; ');
    return row;
  }
}

/** Only the lowest rank that has a field hands it down: a species does not take its family's common name. */
function valueOf(lowest: Taxon, field: string, level: number): unknown {
  for (let taxon: Taxon | undefined = lowest; taxon; taxon = taxon.parent) {
    const values = taxon === lowest || taxon.level === level ? taxon.fields?.get(field) : undefined;
    if (values) return values.size === 1 ? [...values][0] : [...values].join('; ');
  }
  return undefined;
}
