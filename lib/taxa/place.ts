/** Puts the rows of one page, with its `next` pages, into the tree below the taxon that led to it. */
import { quote } from '../errors.ts';
import type { JsonRecord } from '../records/types.ts';
import { parseName } from './name.ts';
import { GENUS, levelOf, RANKS, SPECIES, SUBGENUS } from './ranks.ts';
import { UNRANKED, unrankedName, type RankedName, type Taxon } from './taxon.ts';
import { ROW_KEYS, type LayerRow } from './types.ts';

export interface ParsedRow {
  /** Highest first. */
  names: RankedName[];
  fields?: JsonRecord;
  source: LayerRow;
  url: string;
}

export class Placer {
  private readonly lineage: Taxon[];
  private previous: RankedName[] = [];
  /** The names at each level that the lineage has decided already. */
  private readonly rivals = new Map<number, Set<string>>();

  constructor(
    private readonly anchor: Taxon,
    private readonly hasRanks: boolean,
  ) {
    this.lineage = anchor.lineage;
  }

  /** Rows must be parsed in order, and all of them before the first is placed. */
  parse(source: LayerRow, url: string): ParsedRow {
    const levels: number[] = [];
    let fields: JsonRecord | undefined;
    for (const field in source) {
      const value = source[field];
      if (ROW_KEYS.includes(field) || value === null || value === '') continue;
      if (this.hasRanks && levelOf(field) >= 0 && typeof value === 'string') levels.push(levelOf(field));
      else (fields ??= {})[field] = value;
    }
    const names: RankedName[] = [];
    // A `next` page may begin in the middle of a list, so a row stays under the names before it.
    let carried = this.previous;
    for (const level of levels.sort((a, b) => a - b)) {
      const verbatim = source[RANKS[level]!] as string;
      const last = names.at(-1)?.level ?? UNRANKED;
      for (const name of carried) if (name.level > last && name.level < level) names.push(name);
      const repeated = carried.find((name) => name.level === level && name.verbatim === verbatim);
      if (!repeated) carried = [];
      names.push(repeated ?? this.parseName(verbatim, level, names, url));
    }
    if (names.length > 0) this.previous = names;
    return { names, fields, source, url };
  }

  private parseName(verbatim: string, level: number, above: RankedName[], url: string): RankedName {
    const nameAt = (sought: number): string | undefined =>
      (above.find((name) => name.level === sought) ?? this.heldAt(sought)?.name)?.canonical;
    const species = level > SPECIES ? nameAt(SPECIES) : undefined;
    const genus = species?.split(' ', 1)[0] ?? nameAt(GENUS);
    const name = Object.assign(parseName(verbatim, { rank: RANKS[level], genus, species }), { level, url });
    if (level <= this.anchor.level) {
      this.rivals.set(level, (this.rivals.get(level) ?? new Set<string>()).add(name.canonical));
    }
    return name;
  }

  private heldAt(level: number): Taxon | undefined {
    return this.lineage.find((taxon) => taxon.level === level);
  }

  /** Returns the row's lowest taxon. */
  place({ names, fields, source, url }: ParsedRow): Taxon {
    let taxon = this.anchor;
    const skipped: RankedName[] = [];
    for (const name of names) {
      let named: Taxon | undefined;
      if (taxon !== this.anchor || name.level > taxon.level) named = taxon = taxon.child(name);
      else {
        named = this.reconcile(name, name === names.at(-1));
        if (!named) skipped.push(name);
        else if (!this.lineage.includes(named)) taxon = named;
      }
      const rank = RANKS[name.level]!;
      const label = source.labels?.[rank] ?? name.statedRank ?? rank;
      if (label !== rank) (named ?? taxon).flag(`${rank} ${quote(name.canonical)} is labelled ${label}`);
      if (name.subgenus && name.level >= SPECIES) {
        const { subgenus } = name;
        skipped.push({ level: SUBGENUS, verbatim: subgenus, canonical: subgenus, isExtinct: false, url });
      }
    }
    for (const name of skipped) insertAbove(taxon, name);
    if (fields && taxon.level === UNRANKED) taxon = taxon.child(unrankedName(fields, url));
    for (const field in fields) taxon.addField(field, fields[field]);
    return taxon;
  }

  /** The taxon for a name that is no lower than the anchor; none if the lineage lacks its rank. */
  private reconcile(name: RankedName, endsRow: boolean): Taxon | undefined {
    const held = this.lineage.find((taxon) => taxon.level >= name.level)!;
    const rivals = this.rivals.get(name.level)!;
    if (held.level > name.level) return endsRow && rivals.size > 1 ? held.parent!.child(name) : undefined;
    if (held.name.canonical === name.canonical) {
      held.learn(name);
      return held;
    }
    // Several taxa may share a page. Only a page that knows nothing of the one that led to it contradicts it.
    if (!rivals.has(held.name.canonical)) {
      this.anchor.flag(
        `${held.rank} ${quote(held.name.canonical)} is ${quote(name.canonical)} on ${name.url}`,
      );
    }
    return rivals.size > 1 || held.parent!.findChild(name) ? held.parent!.child(name) : held;
  }
}

function insertAbove(lowest: Taxon, name: RankedName): void {
  const taxon = lowest.lineage.find(({ level }) => level >= name.level);
  if (!taxon || taxon.level === name.level || taxon.above?.some(({ level }) => level === name.level)) return;
  (taxon.above ??= []).push(name);
}
