/** Fills in a form and presses a button: the entries that a browser would send. */
import { quote, UsageError } from '../../base/errors.ts';
import type { Element } from '../../html/dom/nodes.ts';
import { FailureError } from '../../records/failures.ts';
import type { FormEntry } from '../../records/request.ts';
import { has, isButton, isCheckable, outward, type Control, type Form } from './form.ts';

/** By name. Several values are for a group of checkboxes, a list with several choices, or fields of one name. */
export type Values = ReadonlyMap<string, string[]>;

/** What sends a form: one of its buttons, or a link whose script sets fields and submits it. */
export interface Press {
  form: Form;
  button?: Control;
  postback?: { target: string; argument: string; action?: string; element: Element };
}

export interface Entry {
  name: string;
  value: string;
  /** A hidden field as the page gave it. It may be good for this session alone. */
  isPagesOwn?: boolean;
  isFile?: boolean;
}

const POSTBACK =
  /(?:__doPostBack|WebForm_PostBackOptions)\(\s*\\?(['"])([^'"\\]*)\\?\1\s*,\s*\\?(['"])(.{0,2000}?)\\?\3\s*(?:\)|,\s*\w+\s*,\s*"[^"]*"\s*,\s*"([^"]*)")/;

/** From `NAME=VALUE`. */
export function parseValues(settings: readonly string[] = []): Values {
  const values = new Map<string, string[]>();
  for (const setting of settings) {
    const at = setting.indexOf('=');
    if (at < 1) throw new UsageError(`--set: expected NAME=VALUE, not ${quote(setting)}`);
    values.getOrInsert(setting.slice(0, at), []).push(setting.slice(at + 1));
  }
  return values;
}

/** What the Enter key does. */
export function defaultPress(form: Form): Press {
  const button = form.controls.find(isButton);
  return { form, button: button?.isDisabled ? undefined : button };
}

/** Tells what a click on an element, or on the button or link that it lies in, would send. */
export function pressFinder(forms: Form[]): (element: Element) => Press | undefined {
  const buttons = new Map<Element, Press>();
  for (const form of forms)
    for (const button of form.controls.filter(isButton)) buttons.set(button.element, { form, button });
  const webForm = forms.find(({ controls }) =>
    controls.some(({ name }) => /^__(?:VIEWSTATE|EVENT)/.test(name)),
  );
  return (element) => {
    for (const node of outward(element)) {
      const press = buttons.get(node);
      if (press) return press.button!.isDisabled ? undefined : press;
      const postback = postbackOf(node);
      if (!postback) continue;
      const form = webForm ?? forms[0];
      return form && !has(node, 'disabled') ? { form, postback } : undefined;
    }
    return undefined;
  };
}

function postbackOf(element: Element): Press['postback'] {
  const href = element.attribute('href') ?? '';
  const script = /^\s*javascript:/i.test(href) ? href.replace(/%(2[0247]|2c)/gi, decodeURIComponent) : '';
  const call = POSTBACK.exec(script) ?? POSTBACK.exec(element.attribute('onclick') ?? '');
  if (!call) return undefined;
  return {
    target: call[2]!,
    argument: call[4]!.replace(/\\(.)/g, '$1'),
    action: call[5] || undefined,
    element,
  };
}

export function hasField({ controls }: Form, name: string): boolean {
  return controls.some((control) => control.name === name);
}

/** Throws a FailureError for a value that the form has no place for. */
export function entriesOf({ form, button, postback }: Press, values: Values = new Map()): Entry[] {
  const controls = form.controls.map((control) => ({ ...control }));
  const byName = Map.groupBy(controls, ({ name }) => name);
  const changed = new Set<Control>();
  for (const [name, given] of values) {
    const named = byName.get(name);
    if (!named) {
      const names = [...byName.keys()].filter((other) => other !== '' && !other.startsWith('__'));
      refuse(`the form has no field ${quote(name)}; it has ${quote(names.join(', '), 300)}`);
    }
    for (const control of setValues(named, given)) changed.add(control);
  }

  const events = new Map(
    postback && [
      ['__EVENTTARGET', postback.target],
      ['__EVENTARGUMENT', postback.argument],
    ],
  );
  const entries: Entry[] = [];
  for (const control of controls) {
    const { name, type, value, element } = control;
    if (control.isDisabled || type === 'reset' || type === 'button') continue;
    if (isButton(control) && element !== button?.element) continue;
    if (type === 'image')
      entries.push(...['x', 'y'].map((axis) => ({ name: name ? `${name}.${axis}` : axis, value: '0' })));
    else if (name === '' || (isCheckable(control) && !control.isChecked)) continue;
    else if (control.choices) {
      for (const choice of control.choices)
        if (choice.isSelected && !choice.isDisabled) entries.push({ name, value: choice.value });
    } else if (events.has(name)) {
      entries.push({ name, value: events.get(name)! });
      events.delete(name);
    } else {
      const isPagesOwn = type === 'hidden' && !changed.has(control) && !byName.get(name)!.some(isCheckable);
      entries.push({ name, value, isPagesOwn, isFile: type === 'file' });
      const direction = element.attribute('dirname');
      if (direction)
        entries.push({ name: direction, value: element.attribute('dir') === 'rtl' ? 'rtl' : 'ltr' });
    }
  }
  return [...events].map(([name, value]): Entry => ({ name, value })).concat(entries);
}

/** Gives controls of one name their values, and returns those that it changed. */
function setValues(named: Control[], given: string[]): Control[] {
  const [{ name }] = named as [Control];
  const noChoice = (value: string, choices: { value: string }[]): never =>
    refuse(
      `${quote(name)} has no choice ${quote(value)}; it has ${quote(choices.map((one) => one.value).join(', '), 300)}`,
    );
  const fields = named.filter((control) => !isButton(control) && control.type !== 'file');
  if (fields.length === 0) refuse(`${quote(name)} is a button or a file, and takes no value`);
  // A script would enable a field before a visitor filled it in.
  const usable = fields.some(({ isDisabled }) => !isDisabled)
    ? fields.filter(({ isDisabled }) => !isDisabled)
    : fields;
  // A hidden field beside a checkbox of the same name holds the value for "off".
  const shown = usable.some(({ type }) => type !== 'hidden')
    ? usable.filter(({ type }) => type !== 'hidden')
    : usable;
  const boxes = shown.filter(isCheckable);
  for (const control of shown) control.isDisabled = false;

  if (boxes.length > 0) {
    if (boxes[0]!.type === 'radio' && given.length > 1) refuse(`${quote(name)} takes one value`);
    for (const value of given)
      if (value !== '' && !boxes.some((box) => box.value === value)) noChoice(value, boxes);
    for (const box of boxes) box.isChecked = given.includes(box.value);
    return boxes;
  }
  const takesAll = shown.length === 1 && has(shown[0]!.element, 'multiple') && shown[0]!.choices;
  if (given.length > shown.length && !takesAll)
    refuse(`${quote(name)} takes no more than ${shown.length} value(s)`);
  const taking = takesAll ? shown : shown.slice(0, given.length);
  for (const [index, control] of taking.entries()) {
    const { choices } = control;
    control.value = given[index]!;
    if (!choices) continue;
    const chosen = (takesAll ? given.filter(Boolean) : [control.value]).map(
      (value) =>
        choices.find((choice) => choice.value === value) ??
        choices.find((choice) => choice.label === value) ??
        noChoice(value, choices),
    );
    control.choices =
      chosen.length > 0
        ? choices
            .filter((choice) => chosen.includes(choice))
            .map((choice) => ({ ...choice, isSelected: true, isDisabled: false }))
        : [];
  }
  return taking;
}

export const pairsOf = (entries: Entry[]): FormEntry[] => entries.map(({ name, value }) => [name, value]);

export function refuse(message: string): never {
  throw new FailureError('bad_form', message);
}
