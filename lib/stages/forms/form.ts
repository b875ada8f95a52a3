/** The forms of a page and their controls, by the HTML standard. Like the tree, reach it by `await import`. */
import {
  childrenOf,
  isElement,
  isText,
  type Document,
  type Element,
  type Node,
} from '../../html/dom/nodes.ts';
import { spend } from '../../html/dom/budget.ts';

export interface Choice {
  value: string;
  label: string;
  isSelected: boolean;
  isDisabled: boolean;
}

export interface Control {
  element: Element;
  name: string;
  /** That of an `input` or `button`, or else `select` or `textarea`. */
  type: string;
  value: string;
  isChecked: boolean;
  isDisabled: boolean;
  /** The options of a `select`. */
  choices?: Choice[];
}

export interface Form {
  element: Element;
  /** Its place among the page's forms, from 0. */
  index: number;
  controls: Control[];
}

const INPUT_TYPES = new Set(
  `hidden text search tel url email password date month week time datetime-local number range color checkbox radio
  file submit image reset button`.split(/\s+/),
);
const TABLE_PART = /^(?:table|tbody|thead|tfoot|tr)$/;

export const has = (element: Element, name: string): boolean => element.attribute(name) !== undefined;
export const isButton = ({ type }: Control): boolean => type === 'submit' || type === 'image';
export const isCheckable = ({ type }: Control): boolean => type === 'checkbox' || type === 'radio';

export function formsOf(tree: Document): Form[] {
  const forms: Form[] = [];
  const placed: [Control, Form | undefined][] = [];
  // The parser empties a form that stands between the parts of a table, and gives it the controls that follow.
  let emptied: Form | undefined;

  function walk(parent: Node, around: Form | undefined, isDisabled: boolean): void {
    const isShut = isElement(parent) && parent.tagName === 'fieldset' && has(parent, 'disabled');
    const legend = isShut && childrenOf(parent).find(({ nodeName }) => nodeName === 'legend');
    for (const node of childrenOf(parent)) {
      spend(1);
      if (!isElement(node) || node.tagName === 'datalist') continue;
      const isOff = isDisabled || (isShut && node !== legend);
      const control = controlOf(node, isOff);
      if (control) placed.push([control, around ?? emptied]);
      const form = node.tagName === 'form' ? { element: node, index: forms.length, controls: [] } : undefined;
      if (form) {
        forms.push(form);
        emptied = TABLE_PART.test(parent.nodeName) ? form : undefined;
      }
      const before = emptied;
      walk(node, form ?? around, isOff);
      if (node.tagName === 'table' && emptied !== before) emptied = undefined;
    }
  }
  walk(tree, undefined, false);

  const byId = new Map(forms.toReversed().map((form) => [form.element.attribute('id'), form]));
  for (const [control, around] of placed) {
    const id = control.element.attribute('form');
    (id === undefined ? around : byId.get(id))?.controls.push(control);
  }
  for (const { controls } of forms) keepLastRadio(controls);
  return forms;
}

function controlOf(element: Element, isInDisabledSet: boolean): Control | undefined {
  const { tagName } = element;
  if (tagName !== 'input' && tagName !== 'button' && tagName !== 'select' && tagName !== 'textarea')
    return undefined;
  const stated = element.attribute('type')?.toLowerCase() ?? '';
  let type: string = tagName;
  if (tagName === 'input') type = INPUT_TYPES.has(stated) ? stated : 'text';
  if (tagName === 'button') type = stated === 'reset' || stated === 'button' ? stated : 'submit';
  return {
    element,
    name: element.attribute('name') ?? '',
    type,
    value: tagName === 'textarea' ? rawText(element) : valueOf(element, type),
    isChecked: has(element, 'checked'),
    isDisabled: isInDisabledSet || has(element, 'disabled'),
    choices: tagName === 'select' ? choicesOf(element) : undefined,
  };
}

function valueOf(element: Element, type: string): string {
  const value = element.attribute('value');
  if (type === 'checkbox' || type === 'radio') return value ?? 'on';
  if (type === 'file') return '';
  if (type === 'submit' && element.tagName === 'input') return value ?? 'Submit';
  if (type === 'color') return /^#[\da-f]{6}$/i.test(value ?? '') ? value!.toLowerCase() : '#000000';
  if (type === 'range' && !value) {
    const [least, most, step] = ['min', 'max', 'step'].map((name) =>
      parseFloat(element.attribute(name) ?? ''),
    );
    const [from, to] = [least || 0, Number.isNaN(most) ? 100 : most!];
    return String(from + Math.round(Math.max(to - from, 0) / 2 / (step || 1)) * (step || 1));
  }
  if (!/^(?:text|search|tel|password|url|email)$/.test(type)) return value ?? '';
  const line = (value ?? '').replace(/[\r\n]/g, '');
  return type === 'url' || type === 'email' ? line.trim() : line;
}

function choicesOf(select: Element): Choice[] {
  const choices: Choice[] = [];
  function gather(parent: Element, isDisabled: boolean): void {
    for (const node of parent.childNodes.filter(isElement)) {
      const isOff = isDisabled || has(node, 'disabled');
      if (node.tagName !== 'option') gather(node, isOff);
      else {
        const label = rawText(node)
          .replace(/[\t\n\f\r ]+/g, ' ')
          .replace(/^ | $/g, '');
        const value = node.attribute('value') ?? label;
        choices.push({ value, label, isSelected: has(node, 'selected'), isDisabled: isOff });
      }
    }
  }
  gather(select, false);
  if (has(select, 'multiple')) return choices;
  const isDropDown = !(Number(select.attribute('size')) > 1);
  const shown =
    choices.findLast(({ isSelected }) => isSelected) ??
    choices.find(({ isDisabled }) => isDropDown && !isDisabled);
  return choices.map((choice) => ({ ...choice, isSelected: choice === shown }));
}

function rawText(node: Node): string {
  return isText(node) ? node.value : childrenOf(node).map(rawText).join('');
}

function keepLastRadio(controls: Control[]): void {
  const checked = new Set<string>();
  for (const control of controls.toReversed()) {
    if (control.type !== 'radio' || !control.isChecked) continue;
    control.isChecked = !checked.has(control.name);
    checked.add(control.name);
  }
}

/** The element, then each that it lies in. */
export function* outward(element: Element): Generator<Element, void> {
  for (let node: Node | null = element; isElement(node); node = node.parentNode) {
    spend(1);
    yield node;
  }
}
