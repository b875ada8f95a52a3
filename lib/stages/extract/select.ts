/** The fields that selectors pick from a page, or from each of its items or rows. */
import { quote, UsageError } from '../../base/errors.ts';
import type { StopTest } from '../../html/dom/fast-path.ts';
import type { ParentNode } from '../../html/dom/nodes.ts';
import { parseDom } from '../../html/dom/parse.ts';
import { compileSelector, selectAll } from '../../html/dom/select.ts';
import { compileField, type SelectedField } from '../../html/values/field.ts';
import { tableRecords, tablesAmong } from '../../html/values/table.ts';
import type { Page } from '../../page/page.ts';
import { withFields } from '../../records/fields.ts';
import { setOrder } from '../../records/order.ts';
import type { JsonRecord } from '../../records/types.ts';
import type { Picker } from './spec/layers.ts';

export interface SelectOptions {
  /** Each is `NAME=SELECTOR`, or `NAME[]=SELECTOR` for all matches. A selector is CSS or XPath, with any endings. */
  select?: string[];
  /** Each element that this matches gives one of the page's `rows`, and `select` looks inside it. */
  each?: string;
  /** The same for each row of the tables that this matches, with a field for each column. */
  table?: string;
  /** No loop reads the records back, so a field may take a name that a loop relies on. */
  isOutsideLoop?: boolean;
}

/** `label` is how a message names it. */
type Field = SelectedField & { name: string; label: string };

const LOOP_NAMES = ['url', 'final_url', 'links', 'skip', 'depth', 'layer'];

export function createPicker(options: SelectOptions & { fields?: string[] }): Picker {
  const { select, each, table, isOutsideLoop, fields: wanted } = options;
  if (each !== undefined && table !== undefined)
    throw new UsageError('--each and --table exclude each other');
  const items = (each ?? table) === undefined ? undefined : compileSelector((each ?? table)!);
  const given = (select?.length ? select : table ? [] : ['text=']).map((text) =>
    parseField(text, items !== undefined),
  );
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
        fields.map(({ name, label, isList, valuesIn }) => {
          const values = noted(label, valuesIn(root, page));
          return [name, isList ? values : (values[0] ?? null)];
        }),
      );
    if (!items) return rowOf(parseDom(page.html, stopTestFor(fields, page)));
    const mayMatch = items.needs.test(page.html) && (table === undefined || /<table/i.test(page.html));
    const found = mayMatch ? selectAll(items, parseDom(page.html)) : [];
    if (table === undefined) return { rows: noted(quote(items.css), found).map(rowOf) };
    const tables = noted(
      `${quote(table)} with a table of data`,
      tablesAmong(found)
        .map(tableRecords)
        .filter(({ length }) => length > 0),
    );
    return {
      rows: tables.flatMap((rows, index) =>
        rows.map(({ record, columns, element }) =>
          setOrder(withFields({ table: index + 1, ...record }, rowOf(element)), ['table', ...columns]),
        ),
      ),
    };
  }
  return { names, pick };
}

function parseField(text: string, hasItems: boolean): Field {
  const [, name, brackets, rest = ''] = /^\s*([^\s=[\],]+)(\[\])?\s*=([^]*)$/.exec(text) ?? [];
  if (name === undefined) throw new UsageError(`expected NAME=CSS, not ${quote(text)}`);
  return {
    name,
    label: quote(text, 200),
    ...compileField(rest, { isList: brackets !== undefined, hasItems }),
  };
}

/** Fields that want their first match need a page only as far as that. */
function stopTestFor(fields: Field[], page: Page): StopTest | undefined {
  // Whether an element has a match for `::re` or `::json` is known only at its end.
  const isEarly = ({ isList, selector, kind }: Field): boolean =>
    !isList && selector!.isDecidedAtStartTag && !/re|json/.test(kind);
  if (!fields.every(isEarly)) return undefined;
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
