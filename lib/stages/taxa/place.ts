/** Puts the rows of a page into the tree, below the taxon that led to the page. */
import { quote } from '../../base/errors.ts';
import type { ParsedRow } from './parse-rows.ts';
import { RANKS, SPECIES, SUBGENUS } from './ranks.ts';
import { UNRANKED, unrankedName, type RankedName, type Taxon } from './taxon.ts';

export class Placer {
  private readonly lineage: Taxon[];
  /** The page's names at each level that the lineage has decided already. */
  private readonly rivals = new Map<number, Set<string>>();

  constructor(
    private readonly anchor: Taxon,
    rows: ParsedRow[],
  ) {
    this.lineage = anchor.lineage;
    for (const { names } of rows) {
      for (const { level, canonical } of names) {
        if (level <= anchor.level) this.rivals.getOrInsert(level, new Set()).add(canonical);
      }
    }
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
    // A page contradicts the taxon that led to it only if it never names that taxon.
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
