/** Joins the pages of a layered crawl into one tree. */
import { flagImpossible } from './checks.ts';
import { withImpliedParents } from './implied-parents.ts';
import type { LayerPage, PageIndex } from './page-index.ts';
import { nameAt, parseRows, type ParsedRow } from './parse-rows.ts';
import { Placer } from './place.ts';
import { GENUS, isChecklist, RANKS, SPECIES } from './ranks.ts';
import { areNamesakes, regrouped, Taxon, UNRANKED } from './taxon.ts';
import { ROW_KEYS } from './types.ts';

/** A page, and the taxon that led to it. */
type Step = [page: LayerPage, anchor: Taxon];

/** A page that lists several of the taxa that lead to it. Each takes its own rows. */
interface SharedPage {
  firstAnchor: Taxon;
  rowsByName: Map<string | undefined, ParsedRow[]>;
  claimed: Set<string | undefined>;
  missing: string[];
}

/** With `ranks`, all other ranks are left out. */
export function joinPages(index: PageIndex, { ranks }: { ranks?: string[] } = {}): Taxon {
  const root = new Taxon();
  const joiner = new Joiner(index);
  for (const page of index.startsFirst()) joiner.start(page, root);
  for (const url of index.missingStarts()) root.miss(url);
  flagImpossible(root);
  for (const taxon of root.walk()) if (taxon.rank && taxon.children) placeRepeats(taxon);

  if (ranks) return regrouped(root, (level) => level === UNRANKED || ranks.includes(RANKS[level]!));
  for (const taxon of root.walk()) if (taxon.above) return regrouped(root, () => true);
  return root;
}

/** A genus that is listed right under its family, and again under a subfamily of that, is one genus. */
function placeRepeats(parent: Taxon): void {
  const children = [...parent.children!.values()];
  const lowest = children.reduce((level, child) => Math.max(level, child.level), UNRANKED);
  for (const child of children) {
    if (child.level === lowest) continue;
    for (const deeper of child.walk()) {
      const repeat = deeper === child ? undefined : parent.findChild(deeper.name);
      if (!repeat || areNamesakes(repeat.name, deeper.name)) continue;
      repeat.above ??= deeper.parent!.lineage.slice(parent.lineage.length).map(({ name }) => name);
    }
  }
}

class Joiner {
  private readonly hasRanks: boolean;
  private readonly anchorsOfPages = new Map<LayerPage, Set<Taxon>>();
  /** The taxa that are so far known to lead to each page. */
  private readonly parentsOfPages = new Map<LayerPage, Taxon[]>();
  private readonly sharedPages = new Map<LayerPage, SharedPage>();

  constructor(private readonly index: PageIndex) {
    this.hasRanks = isChecklist([...index.fields].filter((field) => !ROW_KEYS.includes(field)));
  }

  /** Adds a page and all that it leads to, unless another page has led to it. */
  start(start: LayerPage, root: Taxon): void {
    if (this.anchorsOfPages.has(start)) return;
    this.follow([[start, root]]);
    // What no taxon has claimed from a shared page goes beside the first one that led there.
    for (const [page, { firstAnchor, rowsByName, claimed }] of this.sharedPages) {
      this.sharedPages.delete(page);
      claimed.delete(firstAnchor.name.canonical);
      const rows = [...rowsByName].flatMap(([name, rows]) => (claimed.has(name) ? [] : rows));
      this.follow(this.place(page, firstAnchor, rows, []));
    }
  }

  /** Depth first, which is the site's order. */
  private follow(steps: Step[]): void {
    const stack = steps.reverse();
    for (let step; (step = stack.pop());) {
      if (this.isFirstVisit(...step)) for (const next of this.visit(...step).reverse()) stack.push(next);
    }
  }

  private isFirstVisit(page: LayerPage, anchor: Taxon): boolean {
    const anchors = this.anchorsOfPages.getOrInsert(page, new Set());
    return anchors.size < anchors.add(anchor).size;
  }

  private visit(page: LayerPage, anchor: Taxon): Step[] {
    const { canonical, level } = anchor.name;
    let shared = this.sharedPages.get(page);
    if (shared?.firstAnchor.level !== level || !shared.rowsByName.has(canonical)) {
      const { pages, missing } = this.withNextPages(page, anchor);
      const isInLowerNames = level === GENUS || level === SPECIES;
      const parents = isInLowerNames ? (this.parentsOfPages.get(page) ?? []) : [];
      const rows = parseRows(withImpliedParents(pages, parents, anchor.rank!), anchor, this.hasRanks);
      const rowsByName = Map.groupBy(rows, (row) => nameAt(row.names, level)?.canonical);
      const nameCount = rowsByName.size - Number(rowsByName.has(undefined));
      if (shared || nameCount < 2 || !rowsByName.has(canonical))
        return this.place(page, anchor, rows, missing);
      this.sharedPages.set(page, (shared = { firstAnchor: anchor, rowsByName, claimed: new Set(), missing }));
    }
    shared.claimed.add(canonical);
    return this.place(page, anchor, shared.rowsByName.get(canonical)!, shared.missing);
  }

  /** Going depth first keeps the pages of `1 2 3 … 90` in order. */
  private withNextPages(first: LayerPage, anchor: Taxon): { pages: LayerPage[]; missing: string[] } {
    const pages: LayerPage[] = [];
    const missing: string[] = [];
    const stack = [first];
    for (let page; (page = stack.pop());) {
      if (pages.length > 0 && !this.isFirstVisit(page, anchor)) continue;
      pages.push(page);
      for (const url of page.next.toReversed()) {
        const next = this.index.find(url, page.layer);
        if (next) stack.push(next);
        else missing.push(url);
      }
    }
    return { pages, missing };
  }

  /** Returns the steps that the rows lead on to. */
  private place(
    { layer, childLayer }: LayerPage,
    anchor: Taxon,
    rows: ParsedRow[],
    missing: string[],
  ): Step[] {
    const placer = new Placer(anchor, rows);
    const taxa = rows.map((row) => placer.place(row));
    for (const url of missing) ownerOf(taxa, anchor).miss(url);

    const steps: Step[] = [];
    for (const [at, taxon] of taxa.entries()) {
      // Ranks only go down, so a cycle soon meets the same taxon again. A cycle of rows without ranks would not end.
      const mayRepeat = childLayer > layer || taxon.level !== UNRANKED;
      for (const url of rows[at]!.source.urls ?? []) {
        const page = this.index.find(url, childLayer);
        if (!page) taxon.miss(url);
        else if (mayRepeat || !this.anchorsOfPages.has(page)) steps.push([page, taxon]);
      }
    }
    for (const [page, taxon] of steps) this.parentsOfPages.getOrInsert(page, []).push(taxon);
    return steps;
  }
}

/** The taxon whose list these are: the lowest above all of them, or else the one that led to their page. */
function ownerOf(taxa: Taxon[], anchor: Taxon): Taxon {
  const [first, last] = [taxa[0], taxa.at(-1)].map((taxon) => taxon?.parent?.lineage ?? []);
  return first!.findLast((taxon) => taxon.level > anchor.level && last!.includes(taxon)) ?? anchor;
}
