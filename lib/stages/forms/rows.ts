/**
 * Each row of a list may have a form or a button of its own. The rows move and vanish from one visit to the next, so
 * a row is known by a mark: a digest of the id or the text that no other row has.
 */
import { hash } from 'node:crypto';
import {
  childrenOf,
  isElement,
  isText,
  type Document,
  type Element,
  type Node,
} from '../../html/dom/nodes.ts';
import { compileSelector, selectAll } from '../../html/dom/select.ts';
import type { Page } from '../../page/page.ts';
import type { FormEntry, RowMark } from '../../records/request.ts';
import { pressFinder, type Press } from './fill.ts';
import { isButton, outward, type Form } from './form.ts';
import { actionOf, placeOf } from './submit.ts';

const SCRIPTED = compileSelector('a, [onclick]');
/** A table row that holds one of these lays out a page or a search, and is no item. */
const IN_LAYOUT = compileSelector('table, select, input[type=text], input:not([type])');
/** A row's number in a name that a framework made, such as `grid$ctl03$show`, `Select$2` or `list:2:show`. */
const POSITION = /(?<=\$ctl|[$:_[])\d+/g;
/** The names of tokens and saved state, which may differ at each visit. */
export const TOKEN_NAME = /^__|token|nonce|[cx]srf|state|time|sess|^sig|hash|checksum|build_id/i;
const ID_NAME = /^(?:id|ID|Id)$|[_-](?:id|ID)$|[a-z]I[dD]$/;
/** A longer value may be a token, whatever its name. */
export const MAX_ID_LENGTH = 20;

interface Row {
  press: Press;
  ids: FormEntry[];
  texts: string[];
}

/** The rows whose buttons do the same, and how many of them have each id or text. */
interface List {
  rows: Map<Element, Row>;
  counts: Map<string, number>;
  /** The ids that only count the rows. */
  counters: Set<string>;
}

const unnumbered = (name = ''): string => name.replace(POSITION, '');
const elementOf = ({ form, button, postback }: Press): Element => (postback ?? button ?? form).element;
const spelt = (id: FormEntry): string => JSON.stringify(id);
const digestOf = (kind: string, trait: string): string => hash('sha256', kind + trait).slice(0, 16);

export class Rows {
  private readonly presses: Map<string, Press[]>;
  private readonly lists = new Map<string, List>();
  private readonly sharedNames = new Map<Form, Set<string>>();
  private marked?: Map<string, Press[]>;

  constructor(
    private readonly page: Page,
    tree: Document,
    forms: Form[],
  ) {
    const pressOn = pressFinder(forms);
    const links = selectAll(SCRIPTED, tree).flatMap((element) => pressOn(element) ?? []);
    const buttons = forms.flatMap((form): Press[] => {
      const own = form.controls.filter(isButton);
      const byName = Map.groupBy(own, ({ name }) => name);
      this.sharedNames.set(form, new Set(byName.keys().filter((name) => byName.get(name)!.length > 1)));
      return [{ form }, ...own.map((button) => ({ form, button }))];
    });
    const all = new Map([...links, ...buttons].map((press) => [elementOf(press), press]));
    this.presses = Map.groupBy(all.values(), (press) => this.kindOf(press));
  }

  /** Empty for a press that belongs to no row, or that says by itself which item it means. */
  markOf(press: Press): RowMark {
    const kind = this.kindOf(press);
    if (!this.presses.has(kind)) return {};
    const { rows, counts, counters } = this.listOf(kind);
    const { ids = [], texts = [] } = rows.get(elementOf(press)) ?? {};
    const isPositional = isByPosition(press);
    const isOwn = (trait: string): boolean => counts.get(trait) === 1;
    const own = ids.filter((id) => isOwn(spelt(id)) && (rows.size > 1 || id[0] === 'id'));
    const id =
      own.find(([name]) => ID_NAME.test(name)) ??
      own.find(([name, value]) => value.length <= MAX_ID_LENGTH && !counters.has(name));
    const differs = ids.some((one) => counts.get(spelt(one))! < rows.size);
    // In a list of one row, the button's label would pass for the row's own text.
    const labels = rows.size === 1 ? textsOf(elementOf(press)) : [];
    const ownTexts = isPositional || differs ? texts.filter(isOwn) : [];
    const text = ownTexts.find((one) => !labels.includes(one));
    const trait = isPositional ? text : id ? spelt(id) : (text ?? (own[0] && spelt(own[0])));
    return trait === undefined ? {} : { row: digestOf(kind, trait), by_position: isPositional || undefined };
  }

  /** The presses of the rows that have this mark now. */
  find(mark: string): Press[] {
    if (!this.marked) {
      this.marked = new Map();
      for (const kind of this.presses.keys()) {
        for (const { press, ids, texts } of this.listOf(kind).rows.values())
          for (const trait of [...ids.map(spelt), ...texts])
            this.marked.getOrInsert(digestOf(kind, trait), []).push(press);
      }
    }
    return this.marked.get(mark) ?? [];
  }

  private kindOf(press: Press): string {
    const { form, button, postback } = press;
    return JSON.stringify([
      placeOf(actionOf(this.page, press)).replace(/\d+/g, ''),
      button && unnumbered(button.name),
      button && this.sharedNames.get(form)!.has(button.name) && button.value,
      postback && [unnumbered(postback.target), unnumbered(postback.argument)],
    ]);
  }

  private listOf(kind: string): List {
    return this.lists.getOrInsertComputed(kind, () => {
      const presses = this.presses.get(kind)!;
      const around = rowsAround(presses.map(elementOf));
      const isOneForm = presses.every(({ form }) => form === presses[0]!.form);
      const isPositional = isByPosition(presses[0]!);
      const rows = presses.map((press, index): Row => ({
        press,
        // The fields of a form around a whole list tell no row from another.
        ids: isOneForm && (isPositional || presses.length > 1 || press.postback) ? [] : this.idsOf(press),
        texts: isOneForm && !isPositional ? [] : textsOf(around[index]),
      }));
      const counts = new Map<string, number>();
      for (const { ids, texts } of rows)
        for (const trait of new Set([...ids.map(spelt), ...texts]))
          counts.set(trait, (counts.get(trait) ?? 0) + 1);
      const counters = rows[0]!.ids.filter(
        ([name, first]) =>
          /^[01]$/.test(first) &&
          rows.every(({ ids }, index) => new Map(ids).get(name) === `${+first + index}`),
      );
      return {
        rows: new Map(rows.map((row) => [elementOf(row.press), row])),
        counts,
        counters: new Set(counters.map(([name]) => name)),
      };
    });
  }

  /** What the form's hidden fields, its button and its address say of an item. */
  private idsOf(press: Press): FormEntry[] {
    const action = actionOf(this.page, press);
    const fields = [
      ...press.form.controls.filter(({ type }) => type === 'hidden'),
      press.button ?? [],
    ].flat();
    return [
      ...fields.map(({ name, value }): FormEntry => [name, value]),
      ...(URL.parse(action)?.searchParams ?? []),
      ['', placeOf(action)] as FormEntry,
    ].filter(([name]) => !TOKEN_NAME.test(name));
  }
}

/** The fields that were sent, as they are when the row's button has another number. */
export function renumbered(sent: FormEntry[], { button, postback }: Press): FormEntry[] {
  return sent.map(([name, value]) => {
    if (postback && name === '__EVENTTARGET') return [name, postback.target];
    if (postback && name === '__EVENTARGUMENT') return [name, postback.argument];
    const names = button ? ['', '.x', '.y'].map((axis) => button.name + axis) : [];
    return [names.find((now) => unnumbered(now) === unnumbered(name)) ?? name, value];
  });
}

function isByPosition({ button, postback }: Press): boolean {
  if (postback?.argument.startsWith('Page$')) return false;
  // Every name on a page of ASP.NET may begin so.
  const names = [button?.name, postback?.target, postback?.argument].map((name = '') =>
    name.replace(/^(?:ctl\d+\$)+/, ''),
  );
  return names.some((name) => unnumbered(name) !== name);
}

/** For each element, the most around it that holds none of the others; for a lone one, its table row or list item. */
function rowsAround(elements: Element[]): (Element | undefined)[] {
  if (elements.length === 1) {
    const row = outward(elements[0]!).find(({ tagName }) => tagName === 'tr' || tagName === 'li');
    return [row && selectAll(IN_LAYOUT, row).length === 0 ? row : undefined];
  }
  const counts = new Map<Element, number>();
  for (const element of elements)
    for (const node of outward(element)) counts.set(node, (counts.get(node) ?? 0) + 1);
  return elements.map((element) => [...outward(element)].findLast((node) => counts.get(node) === 1));
}

/** The texts in a row, the longest first, and then all of them together. */
function textsOf(row: Element | undefined): string[] {
  const texts: string[] = [];
  function collect(node: Node): void {
    if (isText(node)) texts.push(node.value.replace(/\s+/g, ' ').trim());
    else if (isElement(node) && !/^(?:script|style|select)$/.test(node.tagName))
      childrenOf(node).forEach(collect);
  }
  if (row) collect(row);
  const whole = texts.filter(Boolean).join(' ');
  return [...new Set([...texts.sort((a, b) => b.length - a.length), whole])].filter(Boolean);
}
