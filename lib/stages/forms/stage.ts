/** Gives, for each page, the URL record that a browser would send for its form; or else describes its forms. */
import { quote, UsageError } from '../../base/errors.ts';
import type { Document } from '../../html/dom/nodes.ts';
import { parseDom } from '../../html/dom/parse.ts';
import { compileSelector, selectAll, textOf, type Selector } from '../../html/dom/select.ts';
import { Page } from '../../page/page.ts';
import { usersFields, withFields } from '../../records/fields.ts';
import { isFailure, type JsonRecord, type PageRecord } from '../../records/types.ts';
import { createScope } from '../../url/scope.ts';
import { pageLinker, resolverFor } from '../links/find.ts';
import type { Stage } from '../stage.ts';
import {
  defaultPress,
  entriesOf,
  hasField,
  parseValues,
  pressFinder,
  refuse,
  type Press,
  type Values,
} from './fill.ts';
import { formsOf, isButton, isCheckable, outward, type Control, type Form } from './form.ts';
import { Rows } from './rows.ts';
import { actionOf, enctypeOf, methodOfPress, submissionOf, trailOf } from './submit.ts';

export interface FormOptions {
  /** Selects the form, or something in it. */
  form?: string;
  /** Each is `NAME=VALUE`. */
  set?: string[];
  /** Selects the button or postback link to press. */
  submit?: string;
  /** The form changes nothing, so its request may be sent again after a failure or a kill. */
  repeatable?: boolean;
  /** Describe the forms, as is done when none is named. */
  list?: boolean;
}

export default {
  name: 'forms',
  async create(options) {
    const values = parseValues(options.set);
    const [form, submit] = [options.form, options.submit].map((css) =>
      css === undefined ? css : compileSelector(css),
    );
    if (options.list && (submit || values.size > 0))
      throw new UsageError('--list cannot be used with --set or --submit');
    const isListing = options.list || !(form ?? submit ?? values.size);
    const scope = await createScope({ media: true });
    const resolver = resolverFor(scope);

    return (page) => {
      if (isFailure(page.record)) return [page];
      const tree = parseDom(page.kind === 'html' ? page.html : '');
      const forms = formsOf(tree);
      const named = form ? formsNamed(form, forms, tree) : forms;
      if (isListing) return named.map((one) => new Page(describe(page, one)));
      if (named.length === 0) refuse(form ? `no form matches ${quote(form.css)}` : 'the page has no form');
      const press = submit ? pressNamed(submit, forms, named, tree) : defaultPress(onlyForm(named, values));
      if (press.form.controls.some(({ type, name }) => type === 'password' && values.has(name)))
        refuse('a password would stand in every record; use --login and --login-as');
      const entries = entriesOf(press, values);
      const { url, request } = submissionOf(page, press, entries);
      const { urlOf, linkTo } = pageLinker(page, scope, resolver);
      if (!urlOf(url.split('?', 1)[0]!))
        refuse(`the form of a public page goes to a private address, ${quote(url)}`);
      // Whoever names a form starts anew there, even in a crawl that is limited to depth 0.
      const record = { ...linkTo(url, '', 'form'), anchor: undefined, depth: undefined };
      if (!request) return [new Page(record)];
      if (options.repeatable) request.repeatable = true;
      if (options.repeatable || page.record.cookie_jar)
        request.trail = trailOf(page, press, entries, new Rows(page, tree, forms).markOf(press));
      return [new Page(withFields(record, { request }))];
    };
  },
} satisfies Stage<FormOptions>;

function formsNamed(selector: Selector, forms: Form[], tree: Document): Form[] {
  const found = selectAll(selector, tree);
  const [matches, around] = [new Set(found), new Set(found.flatMap((element) => [...outward(element)]))];
  return forms.filter(
    ({ element, controls }) =>
      around.has(element) ||
      controls.some((control) => matches.has(control.element)) ||
      outward(element).some((outer) => matches.has(outer)),
  );
}

/** A guess could send a form that the user never meant, so there must be just one, or copies of one. */
function onlyForm(forms: Form[], values: Values): Form {
  const fitting = forms.filter((form) => values.keys().every((name) => hasField(form, name)));
  if (fitting.length === 0 && forms.length > 1)
    refuse(`no form has the fields ${quote([...values.keys()].join(', '))}; see forms --list`);
  const shapeOf = ({ element, controls }: Form): string =>
    JSON.stringify([
      element.attribute('action'),
      element.attribute('method'),
      controls.map(({ name, value }) => name && [name, value]).filter(Boolean),
    ]);
  if (new Set(fitting.map(shapeOf)).size > 1) refuse(`${fitting.length} forms fit; name one with --form`);
  return fitting[0] ?? forms[0]!;
}

function pressNamed(selector: Selector, forms: Form[], named: Form[], tree: Document): Press {
  const [pressOn, allowed] = [pressFinder(forms), new Set(named)];
  const presses = selectAll(selector, tree)
    .flatMap((element) => pressOn(element) ?? [])
    .filter(({ form }) => allowed.has(form));
  if (new Set(presses.map(({ form }) => form)).size > 1)
    refuse(`${quote(selector.css)} is in several forms; name one with --form`);
  return presses[0] ?? refuse(`no submit button or postback link matches ${quote(selector.css)}`);
}

function describe(page: Page, form: Form): PageRecord {
  const press = { form };
  const method = methodOfPress(press);
  const [id, name] = ['id', 'name'].map((attribute) => form.element.attribute(attribute));
  const stated = Object.entries({ id, name, action: form.element.attribute('action') }).find(
    ([, value]) => value,
  );
  const shown = form.controls.filter((control) => control.name !== '' || isButton(control));
  return withFields(
    { url: page.url, ...usersFields(page.record) },
    {
      form: stated
        ? `form[${stated[0]}=${JSON.stringify(stated[1])}]`
        : 'form:not([id], [name], [action]:not([action=""]))',
      action: actionOf(page, press),
      form_method: method,
      enctype: method === 'POST' ? enctypeOf(press) : undefined,
      controls: shown.map(describeControl),
    },
  );
}

function describeControl(control: Control): JsonRecord {
  const { name, type, value, choices, element } = control;
  return {
    name,
    type,
    value: choices ? choices.find(({ isSelected }) => isSelected)?.value : value,
    label: element.tagName === 'button' ? textOf(element) : undefined,
    checked: isCheckable(control) ? control.isChecked : undefined,
    disabled: control.isDisabled || undefined,
    choices: choices?.map(({ value, label }) => ({ value, label })),
  };
}
