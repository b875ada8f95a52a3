/** A checklist as a tree. */
import type { JsonRecord } from '../../records/types.ts';
import { areSameAuthors } from './citation.ts';
import { isOpenName, type Name } from './name.ts';
import { RANKS } from './ranks.ts';

/** The level of the root, and of a row that has no rank in it or above it. */
export const UNRANKED = -1;

export interface RankedName extends Name {
  /** Its place in `RANKS`. */
  level: number;
  /** The page that named it. */
  url?: string;
}

export class Taxon {
  /** In the site's order. */
  children?: Map<string, Taxon>;
  /** The values of the fields that are not ranks. */
  fields?: Map<string, Set<unknown>>;
  flags?: Set<string>;
  /** The pages below it that failed or were not reached. */
  missing?: Set<string>;
  /** Ranks between it and its parent that only came to light later. */
  above?: RankedName[];
  /** Its place in the site's order, once `regrouped` has changed its place in the tree. */
  position = 0;

  constructor(
    public name: RankedName = { level: UNRANKED, verbatim: '', canonical: '', isExtinct: false },
    readonly parent?: Taxon,
  ) {}

  get level(): number {
    return this.name.level;
  }

  get rank(): string | undefined {
    return RANKS[this.level];
  }

  /** The ranked taxa from the highest down to this one. */
  get lineage(): Taxon[] {
    return this.level === UNRANKED ? [] : [...this.parent!.lineage, this];
  }

  findChild(name: RankedName): Taxon | undefined {
    return this.children?.get(keyOf(name));
  }

  /** The child of this name, added if it is new. */
  child(name: RankedName): Taxon {
    let key = keyOf(name);
    const known = this.children?.get(key)?.name;
    if (known && known.url === name.url && areNamesakes(known, name))
      key += ` ${name.citation ?? name.vernacular}`;
    let child = this.children?.get(key);
    if (child) child.learn(name);
    else (this.children ??= new Map()).set(key, (child = new Taxon(name, this)));
    return child;
  }

  /** Takes from another mention of its name whatever the first one lacked. */
  learn(other: RankedName): void {
    const { name } = this;
    if (other.citation && !name.citation) this.name = { ...other, isExtinct: name.isExtinct };
    const vernacular = name.vernacular ?? other.vernacular;
    if (vernacular !== this.name.vernacular) this.name = { ...this.name, vernacular };
    if (other.isExtinct && !this.name.isExtinct) this.name = { ...this.name, isExtinct: true };
  }

  addField(field: string, value: unknown): void {
    (this.fields ??= new Map<string, Set<unknown>>()).getOrInsert(field, new Set()).add(value);
  }

  flag(message: string): void {
    (this.flags ??= new Set()).add(message);
  }

  miss(url: string): void {
    (this.missing ??= new Set()).add(url);
  }

  /** Itself and all below it, parents first. */
  *walk(): Generator<Taxon> {
    const stack: Iterator<Taxon, undefined>[] = [[this].values()];
    while (stack.length > 0) {
      const { value: taxon } = stack.at(-1)!.next();
      if (!taxon) stack.pop();
      else yield taxon;
      if (taxon?.children) stack.push(taxon.children.values());
    }
  }
}

/** Homonyms have different authors, and two species that await a name have different common ones. */
export function areNamesakes(one: Name, other: Name): boolean {
  if (isOpenName(one.canonical)) return one.vernacular !== other.vernacular;
  return !!one.citation && !!other.citation && !areSameAuthors(one.citation, other.citation);
}

const keyOf = ({ level, canonical }: RankedName): string => `${level} ${canonical}`;

/** A row without a rank, such as one speech of a list, is known by all of its values. */
export function unrankedName(fields: JsonRecord, url: string): RankedName {
  const canonical = Object.values(fields).join(' | ');
  return { level: UNRANKED, verbatim: canonical, canonical, isExtinct: false, url };
}

/** The tree with each taxon moved under its `above`, and with only the levels that `keeps`. */
export function regrouped(root: Taxon, keeps: (level: number) => boolean): Taxon {
  const copies = new Map<Taxon | undefined, Taxon>([[undefined, new Taxon()]]);
  let position = 0;
  for (const taxon of root.walk()) {
    let copy = copies.get(taxon.parent)!;
    for (const name of [...(taxon.above ?? []).sort((a, b) => a.level - b.level), taxon.name]) {
      if (taxon !== root && keeps(name.level)) copy = copy.child(name);
      copy.position ||= ++position;
    }
    if (taxon.children) copies.set(taxon, copy);
    for (const url of taxon.missing ?? []) copy.miss(url);
    if (!keeps(taxon.level)) continue;
    for (const message of taxon.flags ?? []) copy.flag(message);
    for (const [field, values] of taxon.fields ?? []) for (const value of values) copy.addField(field, value);
  }
  return copies.get(undefined)!;
}
