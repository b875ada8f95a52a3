/** HTTP_PROXY, HTTPS_PROXY and NO_PROXY, read as curl reads them. */
import { request } from 'node:http';
import type { Socket } from 'node:net';
import ipaddr from 'ipaddr.js';
import { UsageError } from '../../base/errors.ts';
import { isWeb } from '../../url/key.ts';
import { withoutBrackets } from './dns.ts';
import { FailureError } from '../../records/failures.ts';
import { basicAuthOf } from '../rules/secrets.ts';

export function proxyFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const read = (name: string): string | undefined => env[name] || env[name.toUpperCase()];
  const variable = `${url.protocol.slice(0, -1)}_proxy`;
  const value = read(variable)?.trim();
  const exceptions = read('no_proxy')
    ?.toLowerCase()
    .split(/[\s,]+/);
  if (!value || exceptions?.some((entry) => covers(entry, url))) return undefined;
  const proxy = URL.parse(value.includes('://') ? value : `http://${value}`);
  // The value may hold a password, so the message leaves it out.
  if (!proxy || !isWeb(proxy)) throw new UsageError(`${variable.toUpperCase()} is not an http or https URL`);
  return proxy;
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
