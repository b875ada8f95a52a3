/** HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY, read as curl reads them. */
import { request } from 'node:http';
import type { Socket } from 'node:net';
import ipaddr from 'ipaddr.js';
import { UsageError } from '../../base/errors.ts';
import { isWeb } from '../../url/key.ts';
import { withoutBrackets } from './dns.ts';
import { FailureError } from '../../records/failures.ts';
import { basicAuthOf } from '../rules/secrets.ts';

const read = (env: NodeJS.ProcessEnv, name: string): string =>
  (env[name.toLowerCase()] || env[name] || '').trim();

export function proxyFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const variable = variableFor(url.protocol, env);
  if (!variable) return undefined;
  const exceptions = read(env, 'NO_PROXY')
    .toLowerCase()
    .split(/[\s,]+/);
  return exceptions.some((entry) => covers(entry, url))
    ? undefined
    : (proxyIn(variable, env) ?? refuse(variable));
}

/** Throws at the start of a run if no URL at all could be fetched. */
export function checkProxies(env: NodeJS.ProcessEnv): void {
  const variables = ['https:', 'http:'].map((protocol) => variableFor(protocol, env));
  if (!read(env, 'NO_PROXY') && variables.every((variable) => variable && !proxyIn(variable, env)))
    refuse(variables[0]!);
}

function variableFor(protocol: string, env: NodeJS.ProcessEnv): string | undefined {
  return [protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY', 'ALL_PROXY'].find((name) => read(env, name));
}

function proxyIn(variable: string, env: NodeJS.ProcessEnv): URL | undefined {
  const value = read(env, variable);
  const proxy = URL.parse(value.includes('://') ? value : `http://${value}`);
  return proxy && isWeb(proxy) ? proxy : undefined;
}

/** The value may hold a password, so the message leaves it out. */
function refuse(variable: string): never {
  throw new UsageError(`${variable} is not an http or https URL; no other kind of proxy can be used`);
}

function covers(entry: string, url: URL): boolean {
  const host = withoutBrackets(url.hostname).replace(/\.$/, '');
  if (entry === '*' || entry === host) return true;
  if (ipaddr.isValidCIDR(entry) && ipaddr.isValid(host)) {
    const [address, range] = [ipaddr.parse(host), ipaddr.parseCIDR(entry)];
    return address.kind() === range[0].kind() && address.match(range);
  }
  const [, name = '', port] = /^(?:\*?\.)?(.+?)\.?(?::(\d+))?$/.exec(entry) ?? [];
  const isNamed = name !== '' && `.${host}`.endsWith(`.${withoutBrackets(name)}`);
  return isNamed && (port === undefined || Number(port) === portOf(url));
}

export function portOf({ port, protocol }: URL): number {
  return Number(port || (protocol === 'https:' ? 443 : 80));
}

export function proxyHeaders(proxy: URL): Record<string, string> {
  const authorization = basicAuthOf(proxy);
  return authorization ? { 'proxy-authorization': authorization } : {};
}

/** Asks the proxy at the other end of `socket` to join it to the target. */
export function tunnel(socket: Socket, proxy: URL, target: URL): Promise<void> {
  const path = `${target.hostname}:${portOf(target)}`;
  const headers = { host: path, ...proxyHeaders(proxy) };
  return new Promise((resolve, reject) => {
    request({ method: 'CONNECT', path, headers, createConnection: () => socket })
      .on('connect', ({ statusCode }) => {
        if (statusCode! < 300) resolve();
        else reject(new FailureError('proxy_failed', `the proxy answered HTTP ${statusCode}`));
      })
      .on('error', reject)
      .end();
  });
}
