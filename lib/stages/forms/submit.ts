/** A filled-in form as a URL and a `request`, in the encoding and charset that a browser would use. */
import { hash } from 'node:crypto';
import { quote } from '../../base/errors.ts';
import { formCharset, percentEncode } from '../../page/charset.ts';
import type { Page } from '../../page/page.ts';
import {
  methodOf,
  requestOf,
  type RecordRequest,
  type RowMark,
  type Step,
  type Trail,
} from '../../records/request.ts';
import { isWeb } from '../../url/key.ts';
import { pairsOf, refuse, type Entry, type Press } from './fill.ts';

export interface Submission {
  url: string;
  /** A GET has none. */
  request?: RecordRequest;
}

const URL_ENCODED = 'application/x-www-form-urlencoded';
const MULTIPART = 'multipart/form-data';
const PLAIN = 'text/plain';
/** All of printable ASCII but letters, digits and `*-._`. */
const FORM_ESCAPES = ' !"#$%&\'()+,/:;<=>?@[\\]^`{|}~';

/** A button's `formaction` and the like overrule the form's. */
function setting({ form, button }: Press, name: string): string {
  return button?.element.attribute(`form${name}`) ?? form.element.attribute(name) ?? '';
}

export function methodOfPress(press: Press): string {
  const method = setting(press, 'method').toUpperCase();
  return method === 'POST' || method === 'DIALOG' ? method : 'GET';
}

export function actionOf(page: Page, press: Press): string {
  const action = (press.postback?.action ?? setting(press, 'action')).trim();
  return (action === '' ? page.url : page.resolve(action)).split('#', 1)[0]!;
}

export function enctypeOf(press: Press): string {
  const type = setting(press, 'enctype').toLowerCase();
  return type === MULTIPART || type === PLAIN ? type : URL_ENCODED;
}

export function submissionOf(page: Page, press: Press, filled: Entry[]): Submission {
  const [method, action, enctype] = [methodOfPress(press), actionOf(page, press), enctypeOf(press)];
  const url = URL.parse(action);
  if (method === 'DIALOG') refuse('the form only closes a dialog');
  if (!url || !isWeb(url)) refuse(`the form goes to ${quote(action)}, which is not on the web`);
  url.username = url.password = '';
  const charset = formCharset(press.form.element.attribute('accept-charset'), page.record.charset);
  const entries = filled.map(({ name, value, isFile, isPagesOwn }) => ({
    name: withCrLf(name),
    value: isPagesOwn && /^_charset_$/i.test(name) ? charset.replace('utf', 'UTF') : withCrLf(value),
    isFile,
  }));
  if (method === 'GET') return { url: `${url.href.split('?', 1)[0]}?${urlEncoded(entries, charset)}` };

  const form = enctype === URL_ENCODED ? asObject(entries, charset) : undefined;
  if (form) return { url: url.href, request: { method, form } };
  const boundary = `----crawlpipe${hash('sha1', JSON.stringify(entries)).slice(0, 24)}`;
  const headers = { 'content-type': enctype === MULTIPART ? `${MULTIPART}; boundary=${boundary}` : enctype };
  let body = entries.map(({ name, value }) => `${name}=${value}\r\n`).join('');
  if (enctype === URL_ENCODED) body = urlEncoded(entries, charset);
  if (enctype === MULTIPART) body = multipart(entries, boundary);
  if (charset === 'utf-8' || isAscii(body)) return { url: url.href, request: { method, headers, body } };
  const bytes = Buffer.from(
    percentEncode(body, charset, '%').replace(/%(..)/g, (_, code: string) =>
      String.fromCharCode(parseInt(code, 16)),
    ),
    'latin1',
  );
  return { url: url.href, request: { method, headers, body_base64: bytes.toString('base64') } };
}

const withCrLf = (text: string): string => text.toWellFormed().replace(/\r\n?|\n/g, '\r\n');
const isAscii = (text: string): boolean => !/[^\0-\x7f]/.test(text);

function urlEncoded(entries: Entry[], charset: string): string {
  if (charset === 'utf-8') return new URLSearchParams(pairsOf(entries)).toString();
  const encoded = (text: string): string => percentEncode(text, charset, FORM_ESCAPES, true);
  return entries.map(({ name, value }) => `${encoded(name)}=${encoded(value)}`).join('&');
}

/** The form that is easy to read and to change, unless it would be sent as other bytes. */
function asObject(entries: Entry[], charset: string): RecordRequest['form'] {
  if (charset !== 'utf-8' && !entries.every(({ name, value }) => isAscii(name + value))) return undefined;
  const byName = Map.groupBy(entries, ({ name }) => name);
  const form = Object.fromEntries(
    byName
      .entries()
      .map(([name, all]) => [name, all.length === 1 ? all[0]!.value : all.map(({ value }) => value)]),
  );
  const names = Object.keys(form).flatMap((name) => byName.get(name)!);
  return names.every((entry, index) => entry === entries[index]) ? form : undefined;
}

function multipart(entries: Entry[], boundary: string): string {
  const parts = entries.map(({ name, value, isFile }) => {
    const file = isFile ? '; filename=""\r\nContent-Type: application/octet-stream' : '';
    const quoted = name.replace(/["\r\n]/g, encodeURIComponent);
    return `--${boundary}\r\nContent-Disposition: form-data; name="${quoted}"${file}\r\n\r\n${value}\r\n`;
  });
  return `${parts.join('')}--${boundary}--\r\n`;
}

/** An address without the parts that may hold a session's id. */
export function placeOf(url: string): string {
  return url.split(/[?;]/, 1)[0]!.replace(/\/\((?:[A-Z]\(\w*\))+\)/, '');
}

/** The way to this request from a page that a GET gives. There is none past a request that must not be repeated. */
export function trailOf(page: Page, press: Press, entries: Entry[], mark: RowMark): Trail | undefined {
  const { url, cookie_jar: jar } = page.record;
  const earlier = requestOf(page.record);
  if (earlier && methodOf(earlier) !== 'GET' && !(earlier.repeatable && earlier.trail)) return undefined;
  const { from = url, steps = [] } = earlier?.trail ?? {};
  const fields = pairsOf(entries.filter(({ isPagesOwn }) => !isPagesOwn));
  const step: Step = { form: press.form.index, to: placeOf(actionOf(page, press)), fields, ...mark };
  const { times = 1, ...last } = steps.at(-1) ?? {};
  const isRepeat = JSON.stringify(last) === JSON.stringify(step);
  return { from, steps: isRepeat ? steps.with(-1, { ...step, times: times + 1 }) : [...steps, step], jar };
}
