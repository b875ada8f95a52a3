/** Keeps credentials out of records, logs and caches. */
import type { Headers } from './types.ts';

/** A shorter value would be found by chance in text that has nothing to do with it. */
const MIN_SECRET_LENGTH = 6;

export function withoutUserinfo(url: string): string {
  return url.includes('@') ? url.replace(/^([a-z][a-z\d+.-]*:[/\\]*)[^/\\?#]*@/i, '$1') : url;
}

/** The forms in which a response might repeat these header values. */
export function secretsIn(values: string[]): string[] {
  const tokens = values.map((value) => value.replace(/^(?:basic|bearer|token) +/i, ''));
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
