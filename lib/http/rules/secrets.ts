/** Tells secrets from other values, and takes them out of a response as it comes in. */
import { unescape } from 'node:querystring';
import type { Headers } from '../types.ts';

/** A shorter value would be found by chance in text that has nothing to do with it. */
const MIN_SECRET_LENGTH = 6;

export function withoutUserinfo(url: string): string {
  return url.includes('@') ? url.replace(/^([a-z][a-z\d+.-]*:[/\\]*)[^/\\?#]*@/i, '$1') : url;
}

/** A name that ends in one of these words, or in one and "id": `X-Auth-Token`, `JSESSIONID`, but not `X-Author`. */
const SECRET_NAME =
  /(?:auth|authori[sz]ation|authentication|token|secret|sess(?:ion)?|pass(?:word|wd|phrase)|credentials?|signature|jwt|[cx]srf|(?:^|[^a-z])(?:sid|pass)|(?:^|^x|api|access|auth|app|secret|session|private|subscription|licen[cs]e|consumer|client|user)[-_]?key)(?:[-_.]?id)?$/i;
/** Such a name holds a secret if its value looks like one too. */
const SUSPECT_NAME = /auth|key|token|secret|cookie|session|pass/i;

/** Whether a value looks generated, unlike a word, a number, a date, a slug or a path. */
function looksRandom(value: string): boolean {
  if (/^(?:\/|%2f|https?[:%]|\d{4}-\d\d-)|\s/i.test(value)) return false;
  const isSlug = /^(?:(?:[a-z]+|\d+)(?:[-_]|$))+$/.test(value);
  if (value.length >= 16 && !isSlug && /\d/.test(value) && /[a-z]/i.test(value)) return true;
  return value
    .split(/[^a-z\d]+/i)
    .some((run) => run.length >= 24 || (run.length >= 8 && run.match(/\d+|\D+/g)!.length > 3));
}

/** A cookie's name often tells nothing. One that is kept from scripts needs only to be long. */
export function isSecretCookie(name: string, value: string, isHttpOnly = false): boolean {
  return SECRET_NAME.test(name) || looksRandom(value) || (isHttpOnly && /^[^\s/%@]{12,}$/.test(value));
}

/** The values in the user's headers that are secrets. */
export function secretsOfHeaders(headers: Record<string, string> = {}): string[] {
  return Object.entries(headers).flatMap(([name, value]) => {
    if (name !== 'cookie')
      return SECRET_NAME.test(name) || (SUSPECT_NAME.test(name) && looksRandom(value)) ? [value] : [];
    const cookies = value.matchAll(/([^;=\s]+)\s*=\s*([^;]*)/g);
    return [...cookies].flatMap(([, key, text]) => (isSecretCookie(key!, text!) ? [text!] : []));
  });
}

/** The forms in which a response might repeat these values: as they are, or escaped for a URL, HTML or JSON. */
export function secretsIn(values: string[]): string[] {
  if (values.length === 0) return [];
  const tokens = values.flatMap((value) => {
    // The Internet Archive's scheme is `LOW access:secret`.
    const token = value.replace(/^(?:(?:basic|bearer|token) +|LOW [^:]*:)/i, '').replace(/^"(.*)"$/, '$1');
    return [token, /^basic /i.test(value) ? Buffer.from(token, 'base64').toString() : unescape(token)];
  });
  const forms = tokens.flatMap((token) => [
    token,
    encodeURIComponent(token.toWellFormed()),
    token.replaceAll('&', '&amp;'),
    token.replaceAll('/', '\\/'),
  ]);
  // The longest go first, since one may hold another.
  return [...new Set(forms)]
    .filter((form) => form.length >= MIN_SECRET_LENGTH)
    .sort((a, b) => b.length - a.length);
}

export function blankText(text: string, secrets: readonly string[]): string {
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, '*'.repeat(secret.length)), text);
}

/** In place, so that the length stays what the headers say. */
export function blankBytes(bytes: Buffer, secrets: readonly string[]): Buffer {
  for (const secret of secrets) {
    for (let at = bytes.indexOf(secret); at >= 0; at = bytes.indexOf(secret, at + 1)) {
      bytes.fill('*', at, at + Buffer.byteLength(secret));
    }
  }
  return bytes;
}

export function blankHeaders(headers: Headers, secrets: readonly string[]): void {
  if (secrets.length === 0) return;
  for (const [name, value] of Object.entries(headers)) {
    headers[name] =
      typeof value === 'string' ? blankText(value, secrets) : value.map((one) => blankText(one, secrets));
  }
}

export function basicAuth(userAndPassword: string): string {
  return `Basic ${Buffer.from(userAndPassword).toString('base64')}`;
}

/** The Authorization header that a URL's `user:password@` stands for. */
export function basicAuthOf({ username, password }: URL): string | undefined {
  return username || password ? basicAuth(unescape(`${username}:${password}`)) : undefined;
}

const SECRET_HEADERS = new Set(
  'set-cookie set-cookie2 cookie authorization proxy-authorization authentication-info'.split(' '),
);

/** Whether a header, named in lower case, is one that no record may hold. */
export function isSecretHeader(name: string): boolean {
  return SECRET_HEADERS.has(name);
}

/** How many bytes of a block must be searched again with the next, since a secret may lie across both. */
export const overlapOf = (secrets: readonly string[]): number =>
  Math.max(...secrets.map((secret) => Buffer.byteLength(secret)));
