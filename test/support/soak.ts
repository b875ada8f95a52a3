/** Many URLs on many hosts, a tenth of them faulty, through the real command. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { serveRaw } from './door.ts';
import { seeded } from './random.ts';
import { parseNdjson, sh, tempDir } from './run.ts';

const reply = (status: number, body: string | Buffer = '', headers = '') =>
  Buffer.concat([
    Buffer.from(`HTTP/1.1 ${status} X\r\n${headers}content-length: ${body.length}\r\n\r\n`),
    Buffer.from(body),
  ]);
const send = (bytes: Buffer) => (socket) => socket.write(bytes);
const PAGE = `<p>${'moth '.repeat(400)}`;
const GZIP = 'content-encoding: gzip\r\n';

/** By the code that each must end in. */
const FAULTS = {
  not_found: send(reply(404)),
  forbidden: send(reply(403)),
  rate_limited: send(reply(429)),
  server_error: send(reply(500)),
  unavailable: send(reply(503)),
  challenge: send(reply(200, '', 'cf-mitigated: challenge\r\n')),
  too_many_redirects: (socket, path) => socket.write(reply(302, '', `location: ${path}\r\n`)),
  bad_redirect: send(reply(302, '', 'location: ftp://x/\r\n')),
  too_large: send(reply(200, gzipSync(Buffer.alloc(1e6)), GZIP)),
  bad_encoding: send(reply(200, gzipSync(PAGE).fill(255, 10, 20), GZIP)),
  truncated: (socket) => socket.end(reply(200, PAGE).subarray(0, 500)),
  bad_response: (socket) => socket.end('nonsense\r\n'),
  connection_lost: (socket) => socket.resetAndDestroy(),
  timeout: () => {},
};

export async function soak(t, { urls, hosts, tries }) {
  const random = seeded('soak');
  const page = send(reply(200, PAGE));
  const answer = (path, socket) => (FAULTS[path.split('/')[1]] ?? page)(socket, path);
  const origins = await Promise.all(Array.from({ length: hosts }, () => serveRaw(t, answer)));
  const inputs = Array.from(
    { length: urls },
    (_, id) =>
      `${random.pick(origins)}/${random.below(10) === 0 ? random.pick(Object.keys(FAULTS)) : 'ok'}/${id}`,
  );
  const cwd = tempDir();
  writeFileSync(join(cwd, 'urls'), inputs.join('\n'));
  writeFileSync(
    join(cwd, 'memory.cjs'),
    `setInterval(() => (gc(), console.error('heap', process.memoryUsage().heapUsed, process.memoryUsage.rss())), 1000).unref();`,
  );
  const options = `--per-host 4 --timeout 3 --max-bytes 100k --max-tries ${tries} --fields url,status`;
  const { status, stderr } = await sh(
    `node --expose-gc -r ./memory.cjs "$(command -v fetch-polite)" ${options} < urls > out`,
    { cwd },
  );
  const records = parseNdjson(readFileSync(join(cwd, 'out'), 'utf8'));

  t.equal(status, 75);
  t.ok(
    String(records.map(({ url }) => url).sort()) === String(inputs.sort()),
    'exactly one record for each URL',
  );
  // Five faults in a row rightly stop a host.
  const tried = records.filter(({ error }) => error?.code !== 'host_stopped');
  t.ok(tried.length > 0.95 * urls);
  t.same(
    tried.filter(({ url, error }) => (error?.code ?? 'ok') !== url.split('/')[3]),
    [],
    'each has its right outcome',
  );
  return [...stderr.matchAll(/^heap (\d+) (\d+)/gm)].map(([, heap, rss]) => ({
    heap: heap / 1e6,
    rss: rss / 1e6,
  }));
}
