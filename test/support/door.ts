/** Doors in the test's own process, and servers that misbehave. */
import { readFileSync } from 'node:fs';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import type { DoorOptions } from '../../lib/http/options.ts';
import { openDoor } from '../../lib/http/session.ts';
import { fetchPages } from '../../lib/stages/fetch/index.ts';
import { parseNdjson, tempDir } from './run.ts';

type Test = { teardown(close: () => unknown): void };

export const USER_AGENT = 'mothlist (me@example.org)';

/** Resolves every name to loopback, so that no test can reach another machine. */
export const toLoopback = async () => [{ address: '127.0.0.1', family: 4 }];

/** A door with no delay, one try and a state of its own, closed when the test ends. */
export async function testDoor(t: Test, options: DoorOptions = {}) {
  const door = await openDoor({
    delay: 0,
    maxTries: 1,
    stateDir: tempDir(),
    userAgent: USER_AGENT,
    env: {},
    resolve: toLoopback,
    ...options,
  });
  t.teardown(() => door.close());
  /** The records for these inputs, in their order. */
  async function fetchAll(inputs: (string | { url: string })[]) {
    const records = [];
    const numbered = inputs.map((input, place) => ({
      ...(typeof input === 'string' ? { url: input } : input),
      place,
    }));
    for await (const batch of fetchPages([numbered], door))
      for (const record of batch) records[record.place] = record;
    return records;
  }
  const fetchOne = async (input: string | { url: string }) => (await fetchAll([input]))[0];
  return { door, fetchAll, fetchOne };
}

/** A server that has no robots.txt and leaves every other answer to `answer`, byte for byte. */
export async function serveRaw(t: Test, answer: (path: string, socket: Socket) => unknown) {
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket.on('error', () => {}).on('close', () => sockets.delete(socket)));
    socket.on('data', (request) => {
      const path = request.toString('latin1').split(' ')[1];
      if (path === '/robots.txt') socket.write('HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n');
      else answer(path, socket);
    });
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  t.teardown(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** An origin on loopback at which nothing listens. */
export async function closedOrigin() {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return `http://127.0.0.1:${port}`;
}

/** The least time between two requests. It is taken from a log, since a busy test process notices requests late. */
export function leastGap(log: string) {
  const times = parseNdjson(readFileSync(log, 'utf8')).map(({ time }) => Date.parse(time));
  times.sort((a, b) => a - b);
  return Math.min(...times.slice(1).map((time, index) => time - times[index]));
}

export const gapsOf = (requests: { at: number }[]) =>
  requests.slice(1).map(({ at }, index) => at - requests[index].at);
export const numbered = (origin: string, count: number) =>
  Array.from({ length: count }, (_, index) => `${origin}/${index}`);
export const outcomes = (records) => records.map((record) => record.error?.code ?? record.status);
