/** A checklist as an indented tree, as Newick, and as a Darwin Core taxon table. */
import type { JsonRecord } from '../../records/types.ts';
import { splitCitation } from './citation.ts';
import { GENUS, SPECIES } from './ranks.ts';
import type { TableOptions } from './table.ts';
import type { Taxon } from './taxon.ts';

type NameForm = TableOptions['names'];

function labelOf({ name }: Taxon, form: NameForm = 'canonical'): string {
  return name[form].replace(/[\s\p{Cc}]+/gu, ' ');
}

/** What the user should know about a taxon before trusting its branch. */
function remarksOn({ missing, flags }: Taxon): string[] {
  return [...(missing ? ['incomplete'] : []), ...(flags ?? [])];
}

export function* treeLines(root: Taxon, form?: NameForm): Generator<string> {
  const path: Taxon[] = [];
  for (const taxon of root.walk()) {
    while (path.at(-1) !== taxon.parent) path.pop();
    path.push(taxon);
    if (taxon === root) continue;
    const remarks = remarksOn(taxon).map((remark) => ` [${remark}]`);
    yield `${'  '.repeat(path.length - 2)}${labelOf(taxon, form)}${remarks.join('')}\n`;
  }
}

/** The pieces of one tree. Several highest taxa hang from a root without a name. */
export function* newickPieces(root: Taxon, form?: NameForm): Generator<string> {
  if (!root.children) return;
  const label = (taxon: Taxon): string => {
    const text = labelOf(taxon, form);
    // An underscore outside quotes is read as a space.
    return /^[A-Za-z\d.-]*$/.test(text) ? text : `'${text.replaceAll("'", "''")}'`;
  };
  const top = root.children.size === 1 ? [...root.children.values()][0]! : root;
  const open: Taxon[] = [];
  let previous: Taxon | undefined;
  for (const taxon of top.walk()) {
    while (open.length > 0 && open.at(-1) !== taxon.parent) yield `)${label(open.pop()!)}`;
    if (previous && previous !== taxon.parent) yield ',';
    if (taxon.children) open.push(taxon);
    yield taxon.children ? '(' : label(taxon);
    previous = taxon;
  }
  for (const taxon of open.reverse()) yield `)${label(taxon)}`;
  yield ';\n';
}

const DARWIN_CORE_RANKS =
  'kingdom phylum class order superfamily family subfamily tribe subtribe genus'.split(' ');

export const DARWIN_CORE_COLUMNS = [
  ...'taxonID parentNameUsageID scientificName scientificNameAuthorship namePublishedInYear taxonRank'.split(
    ' ',
  ),
  ...DARWIN_CORE_RANKS,
  ...'infragenericEpithet specificEpithet infraspecificEpithet taxonRemarks references'.split(' '),
];

/** A row for every taxon, parents first. */
export function* darwinCoreRows(root: Taxon): Generator<JsonRecord> {
  const parentIds = new Map<Taxon | undefined, number>();
  let id = 0;
  for (const taxon of root.walk()) {
    if (!taxon.rank) continue;
    const { canonical, ranked, citation, url } = taxon.name;
    const row: JsonRecord = {
      taxonID: ++id,
      parentNameUsageID: parentIds.get(taxon.parent),
      scientificName: `${ranked ?? canonical} ${citation ?? ''}`.trim(),
      scientificNameAuthorship: citation,
      namePublishedInYear: splitCitation(citation).year,
      taxonRank: taxon.rank,
    };
    if (taxon.children) parentIds.set(taxon, id);
    for (const { rank, level, name } of taxon.lineage) {
      if (DARWIN_CORE_RANKS.includes(rank!)) row[rank!] = name.canonical;
      else if (level > GENUS && level < SPECIES) row.infragenericEpithet = name.canonical;
    }
    if (taxon.level >= SPECIES && /^\S+(?: ×?[a-z\d-]+)+$/.test(canonical)) {
      const [, specific, ...lower] = canonical.replaceAll('×', '').split(' ');
      Object.assign(row, { specificEpithet: specific, infraspecificEpithet: lower.at(-1) });
    }
    yield Object.assign(row, { taxonRemarks: remarksOn(taxon).join('; ') || undefined, references: url });
  }
}
