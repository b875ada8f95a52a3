/** Joins the pages of a layered crawl into one tree. */
import type { LayerPage, PageIndex } from './page-index.ts';
import { Placer } from './place.ts';
import { isChecklist, RANKS } from './ranks.ts';
import { regrouped, Taxon, UNRANKED } from './taxon.ts';

export interface JoinOptions {
  /** Leave out all other ranks. */
  ranks?: string[];
}

/** A page, and the taxon that led to it. */
type Step = [page: LayerPage, anchor: Taxon];

export function joinPages(index: PageIndex, { ranks }: JoinOptions = {}): Taxon {
  const root = new Taxon();
  const hasRanks = isChecklist(index.fields);
  const anchorsOfPages = new Map<LayerPage, Set<Taxon>>();

  function isFirstVisit(page: LayerPage, anchor: Taxon): boolean {
    const anchors = anchorsOfPages.get(page) ?? new Set();
    if (anchors.has(anchor)) return false;
    anchorsOfPages.set(page, anchors.add(anchor));
    return true;
  }

  /** A page and its `next` pages. Going depth first keeps `1 2 3 … 90` in order. */
  function withNextPages(first: LayerPage, anchor: Taxon): { pages: LayerPage[]; missing: string[] } {
    const pages: LayerPage[] = [];
    const missing: string[] = [];
    const stack = [first];
    for (let page; (page = stack.pop());) {
      if (!isFirstVisit(page, anchor)) continue;
      pages.push(page);
      for (const url of page.next.toReversed()) {
        const next = index.find(url, page.layer);
        if (next) stack.push(next);
        else missing.push(url);
      }
    }
    return { pages, missing };
  }

  function visit([first, anchor]: Step): Step[] {
    const { pages, missing } = withNextPages(first, anchor);
    const placer = new Placer(anchor, hasRanks);
    const rows = pages.flatMap(({ rows, url }) => rows.map((row) => placer.parse(row, url)));
    const taxa = rows.map((row) => placer.place(row));
    for (const url of missing) ownerOf(taxa, anchor).miss(url);

    const steps: Step[] = [];
    for (const [at, taxon] of taxa.entries()) {
      // Ranks only go down, so a cycle soon meets the same taxon again. Rows without ranks have no such floor.
      const mayRepeat = first.childLayer > first.layer || taxon.level !== UNRANKED;
      for (const url of rows[at]!.source.urls ?? []) {
        const page = index.find(url, first.childLayer);
        if (!page) taxon.miss(url);
        else if (mayRepeat || !anchorsOfPages.has(page)) steps.push([page, taxon]);
      }
    }
    return steps;
  }

  for (const start of index.startsFirst()) {
    const stack: Step[] = anchorsOfPages.has(start) ? [] : [[start, root]];
    for (let step; (step = stack.pop());) for (const next of visit(step).reverse()) stack.push(next);
  }
  for (const url of index.missingStarts()) root.miss(url);

  if (ranks) return regrouped(root, (level) => level === UNRANKED || ranks.includes(RANKS[level]!));
  for (const taxon of root.walk()) if (taxon.above) return regrouped(root, () => true);
  return root;
}

/** The taxon whose list these are: the lowest above all of them, or else the one that led to their page. */
function ownerOf(taxa: Taxon[], anchor: Taxon): Taxon {
  const [first, last] = [taxa[0], taxa.at(-1)].map((taxon) => taxon?.parent?.lineage ?? []);
  return first!.findLast((taxon) => taxon.level > anchor.level && last!.includes(taxon)) ?? anchor;
}
