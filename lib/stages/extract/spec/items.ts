/** Finds the row, item or card that each value stands in, from where a page's values stand together. */
import { spend } from '../../../html/dom/budget.ts';
import { isElement, type Element, type ParentNode } from '../../../html/dom/nodes.ts';

interface Placed {
  field: string;
  element: Element;
  /** Its place among the page's values, in document order. */
  index: number;
}

/** From the root down to the element. */
const paths = new WeakMap<Placed, ParentNode[]>();

function pathTo(value: Placed): ParentNode[] {
  return paths.getOrInsertComputed(value, () => {
    const path: ParentNode[] = [];
    for (let node: ParentNode | null = value.element; node; node = isElement(node) ? node.parentNode : null)
      path.push(node);
    spend(10 * path.length);
    return path.reverse();
  });
}

/** The depth of the innermost element that holds both. */
function sharedDepth(one: Placed, other: Placed | undefined): number {
  if (!other) return -1;
  const [path, otherPath] = [pathTo(one), pathTo(other)];
  let depth = 0;
  while (depth + 1 < path.length && path[depth + 1] === otherPath[depth + 1]) depth++;
  spend(depth);
  return depth;
}

/** For each of `values`, the one of `others` that stands closest in the tree, or else before it. Both are in order. */
export function nearest<Other extends Placed>(values: Placed[], others: Other[]): (Other | undefined)[] {
  let next = 0;
  return values.map((value) => {
    while (next < others.length && others[next]!.index < value.index) next++;
    const [before, after] = [others[next - 1], others[next]];
    return sharedDepth(value, after) > sharedDepth(value, before) ? after : before;
  });
}

/**
 * Tells whether a value holds for one of a lower field. A price holds within its card, and a heading for all that
 * follows it. Which of the two a field is shows in the element that its values mostly share with the lower field.
 */
export function reachAmong(values: Placed[]): (higher: Placed, lower: Placed) => boolean {
  const byField = Map.groupBy(
    values.toSorted((a, b) => a.index - b.index),
    ({ field }) => field,
  );
  const depths = new Map<string, Map<Placed, number>>();

  function depthsOf(highers: Placed[], lowers: Placed[]): Map<Placed, number> {
    const own = nearest(highers, lowers).map((lower, at) => sharedDepth(highers[at]!, lower));
    const shapeOf = (value: Placed, depth: number): string => `${depth} ${pathTo(value)[depth]?.nodeName}`;
    const votes = Map.groupBy(own.keys(), (at) => shapeOf(highers[at]!, own[at]!));
    const [shape, [voter]] = [...votes].reduce((best, vote) =>
      (vote[1].length - best[1].length || own[vote[1][0]!]! - own[best[1][0]!]!) > 0 ? vote : best,
    );
    const usual = own[voter!]!;
    return new Map(highers.map((value, at) => [value, shapeOf(value, usual) === shape ? usual : own[at]!]));
  }

  return (higher, lower) => {
    const pair = `${higher.field}\n${lower.field}`;
    const depth = depths
      .getOrInsertComputed(pair, () => depthsOf(byField.get(higher.field)!, byField.get(lower.field)!))
      .get(higher)!;
    return sharedDepth(higher, lower) >= depth || spansRowOf(higher, lower);
  };
}

function spansRowOf(higher: Placed, lower: Placed): boolean {
  const depth = sharedDepth(higher, lower);
  const [section, row, cell] = pathTo(higher).slice(depth, depth + 3);
  const span = cell && isElement(cell) && row!.nodeName === 'tr' ? Number(cell.attribute('rowspan')) : NaN;
  if (!(span > 1 || span === 0)) return false;
  spend(section!.childNodes.length >> 2);
  const rows = section!.childNodes.filter(isElement);
  return (
    span === 0 || rows.indexOf(pathTo(lower)[depth + 1] as Element) < rows.indexOf(row as Element) + span
  );
}
