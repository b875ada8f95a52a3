/** One field of a scraper, as `--select` and a spec both give it. */
import type { Element, ParentNode } from '../dom/nodes.ts';
import { compileSelector, selectAll, type Selector } from '../dom/select.ts';
import type { ValueContext } from './endings.ts';
import { parseValueSelector, type ValueSelector } from './value.ts';

export interface SelectedField extends ValueSelector {
  isList: boolean;
  /** Undefined where the field is read from the item itself. */
  selector: Selector | undefined;
  /** The matches that have a value; unless it is a list, the first of them. */
  elementsIn: (root: ParentNode, page: ValueContext) => Element[];
  valuesIn: (root: ParentNode, page: ValueContext) => unknown[];
}

/** With `hasItems`, the root is an element, which an empty selector stands for. */
export function compileField(text: string, { isList = false, hasItems = false } = {}): SelectedField {
  const value = parseValueSelector(text);
  const { css, mayPassOver, valuesOf } = value;
  const selector = hasItems && ['', ':scope', '.'].includes(css) ? undefined : compileSelector(css);

  function elementsIn(root: ParentNode, page: ValueContext): Element[] {
    const hasValue = (element: Element): boolean =>
      !mayPassOver || isList || valuesOf(element, page).length > 0;
    return selector
      ? selectAll(selector, root, isList ? Infinity : 1, hasValue)
      : [root as Element].filter(hasValue);
  }

  function valuesIn(root: ParentNode, page: ValueContext): unknown[] {
    const values = elementsIn(root, page).flatMap((element) => valuesOf(element, page));
    // A list from `::json` gives its items.
    return isList ? values.flat() : values;
  }
  return { ...value, isList, selector, elementsIn, valuesIn };
}
