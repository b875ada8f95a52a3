/** Keeps credentials out of records, logs and caches. */
import { unescape } from 'node:querystring';
import type { Headers } from '../types.ts';

/** A shorter value would be found by chance in text that has nothing to do with it. */
const MIN_SECRET_LENGTH = 6;

export function withoutUserinfo(url: string): string {
  return url.includes('@') ? url.replace(/^([a-z][a-z\d+.-]*:[/\\]*)[^/\\?#]*@/i, '$1') : url;
}

/** The forms in which a response might repeat these header values. */
export function secretsIn(values: string[]): string[] {
  // The Internet Archive's scheme is `LOW access:secret`.
  const tokens = values.map((value) => value.replace(/^(?:(?:basic|bearer|token) +|LOW [^:]*:)/i, ''));
  const forms = new Set(tokens.flatMap((token) => [token, encodeURIComponent(token)]));
  return [...forms].filter((form) => form.length >= MIN_SECRET_LENGTH);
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
