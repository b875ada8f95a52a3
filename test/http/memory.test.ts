import { setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import t from 'tap';
import { fetchPages } from '../../lib/stages/fetch/index.ts';
import { numbered, testDoor } from '../support/door.ts';
import { seeded } from '../support/random.ts';
import { root, start, tempDir, until } from '../support/run.ts';
import { NOT_FOUND, serve } from '../support/server.ts';

const limits = (maxWaitMs: number) => ({
  classes: [
    { maxBodyBytes: 10_000, capacity: 50_000 },
    { maxBodyBytes: 200_000, capacity: 400_000 },
    { maxBodyBytes: Infinity, capacity: 1_000_000 },
  ],
  maxFinishedBytes: 300_000,
  maxWaitMs,
});

/** `/FORM/SIZE/N` is a page of that size. */
function pages({ url }, response) {
  const [, form, size] = url.split('/');
  if (!size) return NOT_FOUND;
  const body = 'x'.repeat(Number(size));
  const pack = { gzip: gzipSync, br: (text) => brotliCompressSync(text, { params: { 1: 1 } }) }[form];
  if (pack) return { headers: { 'content-encoding': form }, body: pack(body) };
  if (form === 'length') return { headers: { etag: '"1"' }, body };
  response.writeHead(200, { 'content-type': 'text/plain' });
  response.write(body, () => (form === 'broken' ? response.socket?.end() : response.end()));
  return response;
}

/** Asks for the URLs as a consumer that takes nothing, until `takeAll`. */
function askFor(door, urls: string[]) {
  const arrived = [];
  let isTaking = false;
  const answers = urls.map(async (url) => {
    const reservation = door.reserve();
    const response = await door.request({ url, reservation });
    arrived.push(reservation);
    if (isTaking) reservation.release();
    return response.error?.code ?? response.body.length;
  });
  function takeAll() {
    isTaking = true;
    for (const reservation of arrived) reservation.release();
    return Promise.all(answers);
  }
  return { arrived, answers, takeAll };
}

for (const form of ['length', 'chunks', 'gzip', 'br']) {
  t.test(`${form}: bodies wait for the consumer, for longer than their timeout`, async (t) => {
    const site = await serve(t, pages);
    const { door } = await testDoor(t, { perHost: 8, timeout: 2, memoryLimits: limits(60_000) });
    const { arrived, takeAll } = askFor(door, numbered(`${site.origin}/${form}/900000`, 8));
    await until(() => arrived.length > 0);
    await sleep(2100);
    t.equal(arrived.length, 1);
    t.same(await takeAll(), Array(8).fill(900_000));
    t.equal(site.paths().length, 8);
  });

  t.test(`${form}: a response that waits too long is asked for again, at the cost of no try`, async (t) => {
    const site = await serve(t, pages);
    const { door } = await testDoor(t, { perHost: 8, maxTries: 1, memoryLimits: limits(20) });
    const { arrived, takeAll } = askFor(door, numbered(`${site.origin}/${form}/900000`, 8));
    await until(() => arrived.length > 0);
    await sleep(200);
    t.same(await takeAll(), Array(8).fill(900_000));
    t.ok(site.paths().length > 8 && site.paths().length <= 3 * 8);
  });
}

t.test('small pages pass while large ones wait, and a stalled server still times out', async (t) => {
  const site = await serve(t, (request, response) =>
    request.url.startsWith('/stalled')
      ? response.writeHead(200, { 'content-length': 900_000 }).write('x') && response
      : pages(request, response),
  );
  const { door } = await testDoor(t, { perHost: 4, timeout: 1, memoryLimits: limits(60_000) });
  const large = askFor(door, numbered(`${site.origin}/stalled`, 2));
  await until(() => site.paths().length === 2);
  t.same(await askFor(door, numbered(`${site.origin}/length/5000`, 5)).takeAll(), Array(5).fill(5000));
  t.same(await large.takeAll(), ['timeout', 'timeout']);
});

t.test('the cache is read only as far as there is room, and closing the door ends the wait', async (t) => {
  const site = await serve(t, (request, response) =>
    request.headers['if-none-match'] ? { status: 304 } : pages(request, response),
  );
  const options = { cacheDir: tempDir(), perHost: 8, memoryLimits: limits(60_000) };
  for (const [size, room] of [
    [900_000, 1],
    [9000, 5],
  ]) {
    const urls = numbered(`${site.origin}/length/${size}`, 8);
    for (const cache of ['use', 'refresh'] as const) {
      const { door } = await testDoor(t, { ...options, cache });
      t.same(await askFor(door, urls).takeAll(), Array(8).fill(size));
    }
    const { door } = await testDoor(t, { ...options, cache: 'only' });
    const { arrived, answers } = askFor(door, urls);
    const settled = Promise.allSettled(answers);
    await sleep(100);
    t.equal(arrived.length, room);
    await door.close();
    t.equal((await settled).filter(({ status }) => status === 'rejected').length, 8 - room);
  }
});

t.test('no mix of sizes, forms, failures and pauses deadlocks or loses a page', async (t) => {
  const random = seeded('memory');
  const { origin } = await serve(t, pages);
  for (const maxWaitMs of [5, 60_000]) {
    const { door } = await testDoor(t, { perHost: 12, concurrency: 6, memoryLimits: limits(maxWaitMs) });
    const inputs = Array.from({ length: 120 }, (_, id) => {
      const form = ['length', 'chunks', 'gzip', 'br', 'broken'][random.below(5)];
      const size = 20 + random.below([1e4, 2e5, 15e5][random.below(3)]);
      return { id, url: `${origin}/${form}/${size}/${id}`, expected: form === 'broken' ? 'truncated' : size };
    });
    const found = [];
    for await (const batch of fetchPages([inputs], door)) {
      for (const { id, body, error } of batch) found[id] = error?.code ?? body.length;
      await sleep(random.below(10));
    }
    t.same(
      found,
      inputs.map(({ expected }) => expected),
    );
  }
});

const LIBRARY = `node --input-type=module -e '
  const { fetchPolite } = await import("${root}dist/library/index.js");
  for await (const page of fetchPolite(process.argv.slice(1), { delay: 0, perHost: 60 }))
    await new Promise((resolve) => process.stdout.write(JSON.stringify(page) + "\\n", resolve));'`;

for (const [name, script] of Object.entries({
  'fetch-polite': 'fetch-polite $URLS',
  crawl: 'crawl $URLS',
  'frontier run': 'frontier add db $URLS && frontier run db fetch-polite',
  'the library': `${LIBRARY} $URLS`,
})) {
  t.test(`${name} leaves 5 MB pages at the server while its reader is stalled`, async (t) => {
    const [count, body] = [60, Buffer.from('moth '.repeat(1e6))];
    let [sent, lastSent] = [0, Infinity];
    const site = await serve(t, ({ url }, response) => {
      if (url === '/robots.txt') return NOT_FOUND;
      response.on('finish', () => (sent++, (lastSent = performance.now())));
      return { headers: { 'content-type': 'text/plain' }, body };
    });
    const env = { URLS: numbered(site.origin, count).join(' '), CRAWLPIPE_PER_HOST: '60' };
    const { child, finished } = start(`exec 3<&0; { ${script}; } </dev/null | { read <&3; wc -lc; }`, {
      env,
    });
    await until(() => performance.now() - lastSent > 2000, 90_000);
    t.ok(sent < count - 15, `${sent} pages were sent`);
    child.stdin.end('\n');
    const { stdout, status } = await finished;
    const [lines, bytes] = stdout.trim().split(/\s+/).map(Number);
    t.same([status, lines, Math.round(bytes / body.length)], [0, count, count]);
  });
}
