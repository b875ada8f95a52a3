/** Asks a service through the door, with its keys and at its pace. */
import { quote } from '../../base/errors.ts';
import type { Door, Pace, Verdict, WebRequest, WebResponse } from '../../http/types.ts';
import { ApiError, explain, fail, toReply } from './reply.ts';
import type { ApiRequest, Environment, Params, Query, Quota, ApiReply, Service } from './types.ts';

export interface ClientOptions extends Pick<Query, 'param'> {
  baseUrl: string;
  /** Headers that hold keys, beside those that the service takes from `env`. */
  credentials?: Record<string, string>;
  env?: Environment;
  pace?: Pace;
}

export type ApiSource = Pick<WebResponse, 'url' | 'ip'>;
export type CacheHints = Pick<WebRequest, 'cacheVariant' | 'isFreshNeeded'>;

/** These are about a key or a query, not the host. The door must not retry them, store them, or make other runs wait. */
const OWN_FAILURES = new Set(['quota_spent', 'cursor_expired', 'api_error']);

export class Client {
  pace: Pace;
  quota?: Quota;
  private readonly base: URL;
  private readonly credentials: Record<string, string>;
  private readonly ownParams: Params;
  private readonly usersParams: Record<string, string[]> = {};
  private readonly startedAt = Date.now();
  /** Once the quota is spent, no more requests are made. */
  private spent?: ApiError;

  constructor(
    private readonly service: Service,
    private readonly door: Door,
    { baseUrl, param = [], credentials, env = process.env, pace }: ClientOptions,
  ) {
    this.base = new URL(baseUrl);
    // A key from a file saved on Windows ends in a carriage return.
    const settings = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value?.trim()]));
    const keys = Object.entries(service.credentials?.(settings) ?? {}).filter(([, value]) => value);
    this.credentials = { ...(Object.fromEntries(keys) as Record<string, string>), ...credentials };
    const hasKey = Object.keys(this.credentials).length > 0;
    this.pace = pace ?? (hasKey ? service.paceWithKey : undefined) ?? service.pace;
    this.ownParams = service.params?.(settings) ?? {};
    for (const [name, value] of param) (this.usersParams[name] ??= []).push(value);
  }

  /** `isStored` says that the answer was given before this run, and came from the cache. */
  async ask<Result>(
    request: ApiRequest,
    read: (reply: ApiReply) => Result,
    hints: CacheHints,
  ): Promise<{ result: Result; isStored: boolean; source: ApiSource }> {
    if (this.spent) throw this.spent;
    const isStored = ({ fetchedAt }: WebResponse): boolean => Date.parse(fetchedAt) < this.startedAt;
    let latest: { result: Result } | { explanation: string } | { error: ApiError } | undefined;

    const judge = (response: WebResponse): Verdict | undefined => {
      const reply = toReply(response);
      if (!isStored(response)) this.learnFrom(reply);
      latest = undefined;
      try {
        const isAnswer = this.service.check?.(reply) || reply.status < 400;
        latest = isAnswer ? { result: read(reply) } : { explanation: explain(reply) };
        return isAnswer ? 'success' : undefined;
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        if (!OWN_FAILURES.has(error.code)) return error.outcome;
        if (error.code === 'quota_spent') this.spent = error;
        latest = { error };
        return {
          error: { ...error.outcome.error, kind: 'transient', retryable: false },
          retryAt: Date.now(),
        };
      }
    };

    const { method, headers, body } = request;
    const response = await this.door.request({
      url: request.url ? this.checked(request.url) : this.urlOf(request),
      method,
      headers: { accept: 'application/json', ...headers },
      body,
      isRepeatable: true,
      credentials: this.credentials,
      api: this.pace,
      judge,
      ...hints,
    });
    if (!response.error) {
      const result = latest && 'result' in latest ? latest.result : read(toReply(response));
      return { result, isStored: isStored(response), source: response };
    }
    if (latest && 'error' in latest && latest.error.code === response.error.code) {
      throw new ApiError({ ...latest.error.outcome, status: response.status });
    }
    const explanation = latest && 'explanation' in latest && response.status ? latest.explanation : '';
    const message = [response.error.message, explanation].filter(Boolean).join(': ');
    throw new ApiError({ ...response, error: { ...response.error, message } });
  }

  private learnFrom(reply: ApiReply): void {
    this.pace = this.service.paceOf?.(reply) ?? this.pace;
    const quota = this.service.quotaOf?.(reply);
    if (quota?.remaining !== undefined) this.quota = quota;
  }

  /** The parameters that the user typed into a URL stay as they were typed, unless paging replaces them. */
  private urlOf({ path = '', params, isBare }: ApiRequest): string {
    const { origin, pathname, search } = this.base;
    const url = new URL(origin + (path ? pathname.replace(/\/$/, '') + path : pathname));
    const set = Object.entries(params ?? {}).filter(([, value]) => value !== undefined);
    const all = { ...this.ownParams, ...(!isBare && this.usersParams), ...Object.fromEntries(set) };
    const isKept = (pair: string): boolean =>
      pair !== '' && all[[...new URLSearchParams(pair).keys()][0]!] === undefined;
    const typed = [search, url.search].flatMap((query) => query.slice(1).split('&')).filter(isKept);
    url.search = [...typed, encodeParams(all)].filter(Boolean).join('&');
    return url.href;
  }

  /** Keys must not follow a link to another site. An API behind a proxy often forgets its own scheme. */
  private checked(link: string): string {
    const url = new URL(link);
    url.protocol = this.base.protocol;
    if (url.origin !== this.base.origin)
      fail('api_error', `the next page is on another site: ${quote(link)}`);
    return url.href;
  }
}

export function encodeParams(params: Params): string {
  return Object.entries(params)
    .flatMap(([name, values = []]) =>
      [values].flat().map((value) => `${escape(name)}=${escape(String(value))}`),
    )
    .join('&');
}

/** For one step of a path, or one value in a query. */
export function escape(text: string): string {
  return encodeURIComponent(Buffer.from(text).toString());
}

/** Slashes stay, unless a step is `.` or `..`, which a URL would resolve. */
export function escapePath(text: string): string {
  return /(?:^|\/)\.\.?(?:\/|$)/.test(text) ? escape(text) : text.split('/').map(escape).join('/');
}
