/** A real web server on loopback that notes what it is asked. */
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

export type Handler = (request: IncomingMessage, response: ServerResponse) => unknown;
/** Text is served as HTML. */
export type Reply = string | { status?: number; headers?: Record<string, string>; body?: string | Buffer };
/** Replies by path and query, or one handler for all. A handler that returns no reply answers by itself. */
export type Site = Record<string, Reply | Handler> | Handler;

export const redirect = (location: string, status = 302): Reply => ({ status, headers: { location } });
export const NOT_FOUND: Reply = { status: 404, body: 'not found' };

/** Serves a site until the test `t` ends. */
export async function serve(t: { teardown(close: () => unknown): void }, site: Site, host = '127.0.0.1') {
  const requests: { path: string; headers: IncomingMessage['headers']; at: number }[] = [];
  const server = createServer(async (request, response) => {
    requests.push({ path: request.url!, headers: request.headers, at: performance.now() });
    const route = typeof site === 'function' ? site : (site[request.url!] ?? NOT_FOUND);
    const reply = typeof route === 'function' ? await route(request, response) : route;
    if (reply === undefined || reply === response || response.headersSent) return;
    const {
      status = 200,
      headers = {},
      body = '',
    } = typeof reply === 'string' ? { body: reply } : (reply as Exclude<Reply, string>);
    response.writeHead(status, {
      'content-type': 'text/html',
      'content-length': Buffer.byteLength(body),
      ...headers,
    });
    response.end(body);
  });
  await new Promise<void>((resolve) => server.listen(0, host, resolve));
  t.teardown(() => {
    server.closeAllConnections();
    server.close();
  });
  return {
    server,
    origin: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    requests,
    /** The paths asked for, robots.txt aside. */
    paths: () => requests.map(({ path }) => path).filter((path) => path !== '/robots.txt'),
  };
}
