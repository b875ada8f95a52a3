/** The door through which every request goes. So far it follows redirects and keeps to loopback. */
import { get, type IncomingMessage } from 'node:http';
import { isLoopbackLiteral } from '../url/address.ts';
import { failure, statusFailure } from './failures.ts';
import type { DoorOptions } from './options.ts';
import type { Door, Headers, WebFailure, WebRequest, WebResponse } from './types.ts';

export type { DoorOptions };

export function openDoor({ signal }: DoorOptions = {}): Promise<Door> {
  const status = { pending: 0, requests: 0, isCapped: false };
  async function follow(request: WebRequest, url: URL, hops: number): Promise<WebResponse | WebFailure> {
    if (!isLoopbackLiteral(url.hostname)) return { error: failure('bad_url', 'not on loopback') };
    status.requests++;
    const sent = { ...request.headers, ...request.headersForTry?.(), ...(hops === 0 && request.credentials) };
    const message = await new Promise<IncomingMessage>((resolve, reject) =>
      get(url, { headers: sent }, resolve).on('error', reject),
    );
    const head = {
      url: url.href,
      status: message.statusCode!,
      headers: message.headers as Headers,
      ip: message.socket.remoteAddress,
      fetchedAt: new Date().toISOString(),
    };
    let body = Buffer.concat((await message.toArray()) as Buffer[]);
    if (message.headers.location && hops < 20) {
      const target = new URL(message.headers.location, url);
      const error = request.checkRedirect?.(target);
      return error ? { error } : follow(request, target, hops + 1);
    }
    const error = head.status < 300 && request.checkHead?.(head);
    if (error) return { error, status: head.status };
    if (head.status < 300 && request.openSink) {
      await request.openSink(head).write(body);
      body = Buffer.alloc(0);
    }
    const verdict =
      request.judge?.({ ...head, body }) ??
      (head.status < 400 ? 'success' : { error: statusFailure(head.status) });
    return verdict === 'success' ? { ...head, body } : { ...verdict, status: head.status };
  }
  return Promise.resolve({
    window: 8,
    signal,
    request(request) {
      status.pending++;
      return follow(request, new URL(request.url), 0).finally(() => status.pending--);
    },
    robots: () => Promise.reject(new Error('robots.txt is not read yet')),
    setPaused() {},
    status: () => status,
    close: () => Promise.resolve(),
  });
}
