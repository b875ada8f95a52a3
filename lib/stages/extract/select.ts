/** The fields that CSS selectors pick from a page. */
import { quote, UsageError } from '../../base/errors.ts';
import type { Page } from '../../page/page.ts';
import { compileSelector, selectAll, type Selector } from '../../html/dom/select.ts';
import type { StopTest } from '../../html/dom/fast-path.ts';
import type { Element, ParentNode } from '../../html/dom/nodes.ts';
import { parseDom } from '../../html/dom/parse.ts';
import { parseValueSelector, type ValueSelector } from '../../html/dom/value.ts';
import type { JsonRecord } from '../../records/types.ts';
import type { Picker } from './spec/layers.ts';

export interface SelectOptions {
  /** Each is `NAME=CSS`, or `NAME[]=CSS` for all matches. CSS may end in `::attr(NAME)`, `::url` or `::html`. */
  select?: string[];
  /** Each element that this matches gives one of the page's `rows`, and `select` looks inside it. */
  each?: string;
  /** No loop reads the records back, so a field may take a name that a loop relies on. */
  isOutsideLoop?: boolean;
}

interface Field {
  name: string;
  /** How a message names it. */
  label: string;
  isList: boolean;
  /** Undefined where the field is read from the item itself. */
  selector: Selector | undefined;
  /** The matches that have a value, or the first of them. */
  elementsIn: (root: ParentNode, page: Page) => Element[];
  valueOf: ValueSelector['valueOf'];
}

const LOOP_NAMES = ['url', 'final_url', 'links', 'skip', 'depth', 'layer'];

export function createPicker(options: SelectOptions & { fields?: string[] }): Picker {
  const { select, each, isOutsideLoop, fields: wanted } = options;
  const items = each === undefined ? undefined : compileSelector(each);
  const given = (select?.length ? select : ['text=']).map((text) => parseField(text, items !== undefined));
  const names = given.map(({ name }) => name);
  for (const [index, name] of names.entries()) {
    if (names.indexOf(name) < index) throw new UsageError(`two selectors are named ${quote(name)}`);
    if (!items && !isOutsideLoop && LOOP_NAMES.includes(name)) {
      throw new UsageError(`a crawl needs the field ${quote(name)}; give the selector another name`);
    }
  }
  const fields = given.filter(
    ({ name }) => !wanted || wanted.some((field) => `${field}.`.startsWith(`${name}.`)),
  );

  function pick(page: Page, notes: Set<string>): JsonRecord {
    const noted = <Found>(label: string, found: Found[]): Found[] => {
      notes.add(`tried ${label}`);
      if (found.length > 0) notes.add(`matched ${label}`);
      return found;
    };
    const rowOf = (root: ParentNode): JsonRecord =>
      Object.fromEntries(
        fields.map(({ name, label, isList, elementsIn, valueOf }) => {
          const values = noted(label, elementsIn(root, page)).map((element) => valueOf(element, page));
          return [name, isList ? values : (values[0] ?? null)];
        }),
      );
    const tree = parseDom(page.html, items ? undefined : stopTestFor(fields, page));
    return items ? { rows: noted(quote(items.css), selectAll(items, tree)).map(rowOf) } : rowOf(tree);
  }
  return { names, pick };
}

function parseField(text: string, hasItems: boolean): Field {
  const [, name, brackets, rest = ''] = /^\s*([^\s=[\],]+)(\[\])?\s*=([^]*)$/.exec(text) ?? [];
  if (name === undefined) throw new UsageError(`expected NAME=CSS, not ${quote(text)}`);
  const { css, kind, valueOf } = parseValueSelector(rest);
  const isItem = hasItems && (css === '' || css === ':scope');
  const selector = isItem ? undefined : compileSelector(css);
  const isList = brackets !== undefined;
  const needsAttribute = kind === 'attr' || kind === 'url';

  function elementsIn(root: ParentNode, page: Page): Element[] {
    const hasValue = (element: Element): boolean => !needsAttribute || valueOf(element, page) !== undefined;
    return selector
      ? selectAll(selector, root, isList ? Infinity : 1, hasValue)
      : [root as Element].filter(hasValue);
  }
  return { name, label: quote(text, 200), isList, selector, elementsIn, valueOf };
}

/** Fields that want their first match need a page only as far as that. */
function stopTestFor(fields: Field[], page: Page): StopTest | undefined {
  if (fields.some(({ isList, selector }) => isList || !selector!.isDecidedAtStartTag)) return undefined;
  const unsettled = [...fields];
  let isFirstLook = true;
  return (tree, isSettled) => {
    for (const field of unsettled.splice(0)) {
      const [first] = field.elementsIn(tree, page);
      const isDone = first ? isSettled(first) : isFirstLook && !field.selector!.needs.test(page.html);
      if (!isDone) unsettled.push(field);
    }
    isFirstLook = false;
    return unsettled.length === 0;
  };
}
