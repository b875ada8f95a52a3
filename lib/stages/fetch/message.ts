/** A record's `request` as the method, headers and body that the door sends. */
import { hash } from 'node:crypto';
import { InputError, quote } from '../../base/errors.ts';
import { isOurHeader } from '../../http/rules/identity.ts';
import { isSecretHeader, secretsOfHeaders } from '../../http/rules/secrets.ts';
import type { WebRequest } from '../../http/types.ts';
import { scalarText } from '../../records/exact-json.ts';
import { isSafeMethod, methodOf, type FormEntry, type RecordRequest } from '../../records/request.ts';
import { isRecord } from '../../records/types.ts';

const METHODS = ['GET', 'HEAD', 'OPTIONS', 'POST', 'PUT', 'PATCH', 'DELETE'];
const KEYS = ['method', 'headers', 'body', 'body_base64', 'form', 'repeatable', 'key', 'trail', 'pager'];
/** A trail's pages are fetched one by one, so a longer one is taken for a mistake. */
const MAX_TRAIL_STEPS = 100_000;

const textOf = (value: unknown): string | undefined =>
  typeof value === 'boolean' ? String(value) : scalarText(value);

function refuse(problem: string): never {
  throw new InputError(`request: ${problem}`);
}

/** Throws an InputError if the request makes no sense. `parent` is the page that had the form. */
export function messageFor(request: RecordRequest, url: string, parent?: string): Partial<WebRequest> {
  const stray = Object.keys(request).find((key) => !KEYS.includes(key));
  if (stray !== undefined)
    refuse(`unknown key ${quote(stray)}; expected method, headers, body, form or repeatable`);
  const method = methodOf(request);
  if (!METHODS.includes(method)) refuse(`the method ${quote(method)} is not one of ${METHODS.join(', ')}`);
  const [body, type] = bodyOf(request);
  if (body === undefined && request.key !== undefined)
    refuse('this is only the key of a form; fill it in again');
  if (body !== undefined && (method === 'GET' || method === 'HEAD'))
    refuse(`a ${method} has no body; put the fields in the URL`);
  checkTrail(request);

  const headers: Record<string, string> = {
    ...(type && { 'content-type': type }),
    ...(!isSafeMethod(method) && sourceOf(url, parent)),
  };
  const credentials: Record<string, string> = {};
  if (!isRecord(request.headers ?? {})) refuse('expected headers as {"NAME": "VALUE"}');
  for (const [typed, given] of Object.entries(request.headers ?? {})) {
    const [name, text] = [typed.toLowerCase(), textOf(given)];
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || isOurHeader(name))
      refuse(`cannot set the header ${quote(typed)}`);
    if (text === undefined || /(?!\t)\p{Cc}/u.test(text))
      refuse(`expected one line of text for the header ${quote(typed)}`);
    const isSecret = isSecretHeader(name) || secretsOfHeaders({ [name]: text }).length > 0;
    (isSecret ? credentials : headers)[name] = Buffer.from(text).toString('latin1');
  }
  const secret = Object.keys(credentials).length > 0 && {
    credentials,
    cacheVariant: hash('sha256', JSON.stringify(credentials)),
  };
  return { method, headers, body, isRepeatable: request.repeatable === true, ...secret };
}

function bodyOf(request: RecordRequest): [body?: string | Buffer, type?: string] {
  const { body = null, body_base64: encoded = null } = request;
  const form = formEntriesOf(request);
  if ([body, encoded, form].filter((part) => part !== null && part !== undefined).length > 1)
    refuse('give one of body, body_base64 and form');
  if (form) return [new URLSearchParams(form).toString(), 'application/x-www-form-urlencoded'];
  if (encoded !== null)
    return [
      typeof encoded === 'string' ? Buffer.from(encoded, 'base64') : refuse('expected text for body_base64'),
    ];
  if (typeof body === 'string') return [body];
  return body === null ? [] : [JSON.stringify(body), 'application/json'];
}

export function formEntriesOf({ form }: RecordRequest): FormEntry[] | undefined {
  if (form === undefined || form === null) return undefined;
  if (!isRecord(form)) refuse('expected form as {"NAME": "VALUE"}');
  return Object.entries(form).flatMap(([name, values]) =>
    [values ?? '']
      .flat()
      .map((value): FormEntry => [
        name,
        textOf(value) ?? refuse(`expected text for the field ${quote(name)}`),
      ]),
  );
}

function checkTrail({ trail }: RecordRequest): void {
  if (trail === undefined) return;
  const steps = typeof trail?.from === 'string' && Array.isArray(trail.steps) ? trail.steps : [];
  const isEntry = (entry: unknown): boolean =>
    Array.isArray(entry) && entry.length === 2 && entry.every((part) => typeof part === 'string');
  const counts = steps.map((step) =>
    Array.isArray(step?.fields) && step.fields.every(isEntry) ? (step.times ?? 1) : 0,
  );
  const isWhole = counts.length > 0 && counts.every((count) => Number.isInteger(count) && count > 0);
  if (!isWhole || counts.reduce((sum, count) => sum + count) > MAX_TRAIL_STEPS)
    refuse('its trail is damaged');
}

/** What a browser tells of the page that had the form. Sites check it against forged requests. */
function sourceOf(url: string, parent = ''): Record<string, string> | undefined {
  const page = URL.parse(parent);
  if (!page?.protocol.startsWith('http')) return undefined;
  const { origin, pathname, search } = page;
  return { origin, referer: URL.parse(url)?.origin === origin ? origin + pathname + search : `${origin}/` };
}
