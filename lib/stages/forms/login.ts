/** Finds a page's password form and fills it in, and reads what a site says to a login. */
import { quote } from '../../base/errors.ts';
import { parseDom } from '../../html/dom/parse.ts';
import { compileSelector, selectAll, textOf } from '../../html/dom/select.ts';
import type { WebResponse } from '../../http/types.ts';
import { pageRecord } from '../../page/from-response.ts';
import { Page } from '../../page/page.ts';
import { LOG_IN } from '../../url/action-words.ts';
import { defaultPress, entriesOf } from './fill.ts';
import { formsOf, isButton, type Control, type Form } from './form.ts';
import { labelOf } from './in-spec.ts';
import { methodOfPress, submissionOf, type Submission } from './submit.ts';
import { htmlOf, outlineOf, showsLogout } from './walls.ts';

const SIGN_UP = /regist|sign.?up|create|join|reset|change/i;
const USER = /user|login|mail|account|name|^log$/i;
const NOTICE = compileSelector(
  '[role=alert], [id*=error i], [class*=error i], [class*=alert i], [class*=invalid i]',
);
const REFUSAL =
  /[^.!]{0,80}(?:(?:invalid|incorrect|wrong|bad|unknown) (?:user|log|pass|cred|e-?mail)|(?:password|login|authentication|sign.in) (?:\w+ ){0,3}(?:incorrect|invalid|wrong|failed)|account (?:\w+ ){0,3}locked|verification code|two-factor)[^.!]{0,80}/i;
const SHORT_TEXT = 400;

const isPassword = ({ type, name, isDisabled }: Control): boolean =>
  type === 'password' && name !== '' && !isDisabled;

/** A form with two passwords, or for a new one, signs up or changes it. */
function loginFormsOf(forms: Form[]): Form[] {
  return forms.filter(({ controls }) => {
    const passwords = controls.filter(isPassword);
    const labels = controls.filter(isButton).map(({ element }) => labelOf(element));
    const signsUp =
      labels.some((label) => SIGN_UP.test(label)) && !labels.some((label) => LOG_IN.test(label));
    return passwords.length === 1 && !signsUp;
  });
}

/** Undefined if the page has no such form; text if it has one that cannot be used. */
export function fill(response: WebResponse, user: string, password: string): Submission | string | undefined {
  const page = new Page(pageRecord({ input: { url: response.url }, response }));
  const forms = loginFormsOf(formsOf(parseDom(page.kind === 'html' ? page.html : '')));
  const isNew = ({ element }: Control): boolean => element.attribute('autocomplete') === 'new-password';
  const form = forms.find(({ controls }) => !controls.some(isNew)) ?? forms[0];
  if (!form) return undefined;
  const { controls } = form;
  const at = controls.findIndex(isPassword);
  const texts = controls
    .slice(0, at)
    .filter(
      ({ type, name, isDisabled }) => /^(?:text|email|tel|number)$/.test(type) && name !== '' && !isDisabled,
    );
  const userField =
    texts.findLast(({ element }) => /username|email/.test(element.attribute('autocomplete') ?? '')) ??
    texts.findLast(({ name }) => USER.test(name.split('$').at(-1)!)) ??
    texts.at(-1);
  const buttons = controls.slice(at).filter((control) => isButton(control) && !control.isDisabled);
  const button = buttons.find(({ element }) => LOG_IN.test(labelOf(element))) ?? buttons[0];
  const press = button ? { form, button } : defaultPress(form);
  if (methodOfPress(press) !== 'POST')
    return 'its form is sent by a script, or would put the password in a URL';
  const values = new Map([[controls[at]!.name, [password]]]);
  if (userField) values.set(userField.name, [user]);
  return submissionOf(page, press, entriesOf(press, values));
}

/** Why the answer to a login is a refusal, if it is one. */
export function complaintOf(response: WebResponse): string | undefined {
  if (showsLogout(response)) return undefined;
  const html = htmlOf(response);
  const tree = parseDom(html);
  const { titles, ownText } = outlineOf(html);
  const text = `${titles.join('. ')}. ${ownText}`;
  const refusal = text.length < SHORT_TEXT ? REFUSAL.exec(text)?.[0] : undefined;
  const isAskedAgain = loginFormsOf(formsOf(tree)).length > 0;
  if (!isAskedAgain && !refusal && !/[?&](?:error|failed|login=fail)/i.test(response.url)) return undefined;
  const said = selectAll(NOTICE, tree).map(textOf).find(Boolean) ?? refusal;
  return said
    ? `the site says ${quote(said.replace(/\s+/g, ' ').trim(), 200)}`
    : 'the site refused the user or the password';
}
