/** A checklist as an indented tree and as Newick. */
import type { TableOptions } from './table.ts';
import type { Taxon } from './taxon.ts';

type NameForm = TableOptions['names'];

function labelOf({ name }: Taxon, form: NameForm = 'canonical'): string {
  return name[form].replace(/[\s\p{Cc}]+/gu, ' ');
}

/** What the user should know about a taxon before trusting its branch. */
export function remarksOn({ missing, flags }: Taxon): string[] {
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
    // An underscore outside quotes stands for a space. Quotes are the last resort, since R's ape keeps them.
    return /^[\p{L}\d ×.&-]*$/u.test(text) ? text.replaceAll(' ', '_') : `'${text.replaceAll("'", "''")}'`;
  };
  const [first] = root.children.values();
  const top = root.children.size === 1 && first!.children ? first! : root;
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
