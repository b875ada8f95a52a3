import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { numbered, outcomes, serveRaw, testDoor } from '../../support/door.ts';
import { seeded } from '../../support/random.ts';
import { serve } from '../../support/server.ts';

const random = seeded('bodies');
const text = `<p>${Array.from({ length: 40_000 }, () => random.below(1e6)).join(' ')}`;
const coded = (coding: string, body: Buffer | string) => ({ headers: { 'content-encoding': coding }, body });
const latin1 = (bytes: string) => Buffer.from(bytes, 'latin1');

t.test('charsets are found as a browser finds them', async (t) => {
  const typed = (charset: string, body: Buffer) => ({
    headers: { 'content-type': `text/html; charset=${charset}` },
    body,
  });
  const cases = [
    [typed('koi8-r', Buffer.from('\ufeffда')), 'да', 'utf-8'],
    [
      { body: latin1('<meta charset=windows-1251>\xe4\xe0') },
      '<meta charset=windows-1251>да',
      'windows-1251',
    ],
    [typed('windows-1252', latin1('\x93a\x94\x80')), '“a”€', 'windows-1252'],
    [{ body: Buffer.from('<p>Zoë') }, '<p>Zoë', 'utf-8'],
  ] as const;
  const { origin } = await serve(t, Object.fromEntries(cases.map(([reply], index) => [`/${index}`, reply])));
  const pages = await (await testDoor(t)).fetchAll(cases.map((_, index) => `${origin}/${index}`));
  t.same(
    pages.map(({ body, charset }) => [body, charset]),
    cases.map(([, ...expected]) => expected),
  );
});

t.test('content codings are undone, and a wrong label is passed over', async (t) => {
  const site = {
    '/gzip': coded('gzip', gzipSync(text)),
    '/x-gzip': coded('X-GZIP', gzipSync(text)),
    '/deflate': coded('deflate', deflateSync(text)),
    '/raw-deflate': coded('deflate', deflateRawSync(text)),
    '/br': coded('br', brotliCompressSync(text, { params: { 1: 2 } })),
    '/twice': coded('deflate, gzip', gzipSync(deflateSync(text))),
    '/padded': coded('gzip', Buffer.concat([gzipSync(text), Buffer.alloc(200_000)])),
    '/plain-gzip': coded('gzip', text),
    '/plain-br': coded('br', text),
    '/charset': coded('utf-8', text),
  };
  const { origin } = await serve(t, { ...site, '/empty': coded('gzip', ''), '/tiny': coded('gzip', 'hi') });
  const { fetchAll } = await testDoor(t);
  for (const page of await fetchAll(Object.keys(site).map((path) => origin + path)))
    t.ok(page.body === text, page.url);
  t.match(await fetchAll([`${origin}/empty`, `${origin}/tiny`]), [{ body: /^$/ }, { body: /^hi$/ }]);
});

t.test('a compressed body is whole on either side of the sizes at which it is streamed', async (t) => {
  const bodies = [1000, 1_000_000].map((count) => Array.from({ length: count }, (_, n) => n * n).join());
  bodies.push('a'.repeat(5_000_000));
  const { origin } = await serve(t, ({ url }) =>
    coded('gzip', gzipSync(bodies[Number(url!.slice(1))] ?? '', { level: 1 })),
  );
  const { fetchAll } = await testDoor(t);
  const pages = await fetchAll(bodies.map((_, index) => `${origin}/${index}`));
  t.same(
    pages.map(({ body }, index) => body === bodies[index]),
    [true, true, true],
  );
});

t.test('a broken or boundless body is a failure with its reason, and the run goes on', async (t) => {
  const ok = 'HTTP/1.1 200 OK\r\n';
  const gzipped = (body: Buffer) =>
    Buffer.concat([latin1(`${ok}content-encoding: gzip\r\ncontent-length: ${body.length}\r\n\r\n`), body]);
  const endless = (head: string) => (socket) => {
    const more = () =>
      !socket.destroyed && socket.write(Buffer.alloc(1 << 16, 'x'), () => setImmediate(more));
    socket.write(head, more);
  };
  const gigabytes = Buffer.concat(Array(200).fill(gzipSync(Buffer.alloc(1e7))));
  const corrupt = gzipSync(text).fill(7, 100, 200);
  const cases = {
    '/endless': [endless(`${ok}\r\n`), 'too_large'],
    '/endless-404': [endless('HTTP/1.1 404 No\r\n\r\n'), 'not_found'],
    '/declared': [(socket) => socket.write(`${ok}content-length: 9999999999\r\n\r\n`), 'too_large'],
    '/bomb': [(socket) => socket.write(gzipped(gigabytes)), 'too_large'],
    '/short': [(socket) => socket.end(`${ok}content-length: 10\r\n\r\nabc`), 'truncated'],
    '/short-closing': [
      (socket) => socket.end(`${ok}connection: close\r\ncontent-length: 10\r\n\r\nabc`),
      'truncated',
    ],
    '/short-chunks': [
      (socket) => socket.end(`${ok}transfer-encoding: chunked\r\n\r\n3\r\nabc\r\n`),
      'truncated',
    ],
    '/reset': [
      (socket) =>
        socket.write(`${ok}connection: close\r\n\r\nabc`, () =>
          setTimeout(() => socket.resetAndDestroy(), 100),
        ),
      'truncated',
    ],
    '/two-lengths': [
      (socket) => socket.end(`${ok}content-length: 2\r\ncontent-length: 3\r\n\r\nabc`),
      'bad_response',
    ],
    '/short-gzip': [(socket) => socket.write(gzipped(gzipSync(text).subarray(0, 5000))), 'truncated'],
    '/corrupt-gzip': [(socket) => socket.write(gzipped(corrupt)), 'bad_encoding'],
    '/garbage': [(socket) => socket.end('SSH-2.0-OpenSSH\r\n'), 'bad_response'],
    '/hang-up': [(socket) => socket.destroy(), 'connection_lost'],
    '/headers': [(socket) => socket.end(`${ok}x: ${'y'.repeat(200_000)}\r\n\r\n`), 'headers_too_large'],
    '/hints': [(socket) => socket.end(`HTTP/1.1 103 Early Hints\r\n\r\n${ok}constructor: x\r\n\r\nhi`), 200],
    '/until-close': [(socket) => socket.end(`HTTP/1.0 200 OK\r\n\r\n${text}`), 200],
    '/not-modified': [
      (socket) => socket.write('HTTP/1.1 304 Not Modified\r\ncontent-length: 10\r\n\r\n'),
      'bad_response',
    ],
  };
  const origin = await serveRaw(t, (path, socket) => cases[path][0](socket));
  const { fetchOne } = await testDoor(t, { maxBytes: 5e6 });
  for (const [path, [, expected]] of Object.entries(cases))
    t.same(outcomes([await fetchOne(origin + path)]), [expected], path);
});

t.test('a sloppy head is read as browsers read it, whole or in pieces', async (t) => {
  const body = 'a\n\n b';
  const [ok, rest] = ['HTTP/1.1 200 OK\r\n', `Content-Length: 5\r\n\r\n${body}`];
  const replies = [
    `HTTP/1.1 200 OK\nX: 1 2\nContent-Length: 5\n\n${body}`,
    `${ok}X: 1 2\r\nContent-Length: 5\r\n${rest}`,
    `${ok}X: 1 2\r\nPowered By: me\r\nWarning in line 3\r\n${rest}`,
    `${ok}X : 1 2\r\n${rest}`,
    `${ok}X: 1\r\n\t2\r\n${rest}`,
    `${ok}X: 1\x012\r\n${rest}`,
    `${ok}X: 1 2\r\nContent-Length: 9\r\nTransfer-Encoding: chunked\r\n\r\n5\r\n${body}\r\n0\r\n\r\n`,
    `HTTP/1.1 100 Continue\r\n\r\n${ok}X: 1 2\r\n${rest}`,
  ];
  const origin = await serveRaw(t, async (path, socket) => {
    const reply = replies[parseInt(path.slice(1))];
    socket.setNoDelay();
    for (const piece of path.endsWith('?pieces') ? reply : [reply]) await sleep(0, socket.write(piece));
  });
  const urls = replies.flatMap((_, index) => [`${origin}/${index}`, `${origin}/${index}?pieces`]);
  for (const page of await (await testDoor(t)).fetchAll(urls))
    t.same([page.error, page.headers?.x, page.body], [undefined, '1 2', body], page.url);
});

t.test('a server that drops every used connection loses no page', async (t) => {
  const used = new WeakSet();
  const origin = await serveRaw(t, (_path, socket) => {
    if (used.has(socket)) return socket.destroy();
    used.add(socket);
    socket.write('HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nhi');
  });
  const records = await (await testDoor(t, { maxTries: 2 })).fetchAll(numbered(origin, 12));
  t.same(outcomes(records), Array(12).fill(200));
});

t.test('the deadline covers the whole request', async (t) => {
  const origin = await serveRaw(t, async (path, socket) => {
    if (path === '/drip') socket.write('HTTP/1.1 200 OK\r\n\r\n');
    while (path === '/drip' && !socket.destroyed) await sleep(20, socket.write('x'));
  });
  const { fetchAll } = await testDoor(t, { timeout: 0.5, perHost: 2, robotsUnreachable: 'allow' });
  t.same(outcomes(await fetchAll([`${origin}/drip`, `${origin}/silent`])), ['timeout', 'timeout']);
});

t.test('a slow sink gets all of a large body although the server has closed', async (t) => {
  const body = Buffer.from(text.repeat(8));
  const gzip = gzipSync(body, { level: 1 });
  const replies = {
    '/length': [`content-length: ${body.length}\r\n\r\n`, body],
    '/close': ['connection: close\r\n\r\n', body],
    '/chunks': [`transfer-encoding: chunked\r\n\r\n${body.length.toString(16)}\r\n`, body, '\r\n0\r\n\r\n'],
    '/gzip': [`content-encoding: gzip\r\ncontent-length: ${gzip.length}\r\n\r\n`, gzip],
  };
  const origin = await serveRaw(t, (path, socket) =>
    socket.end(Buffer.concat(['HTTP/1.1 200 OK\r\n', ...replies[path]].map((part) => Buffer.from(part)))),
  );
  const { door } = await testDoor(t);
  for (const path of Object.keys(replies)) {
    const chunks = [];
    const openSink = () => ({ write: async (chunk) => void chunks.push(await sleep(2, chunk)) });
    t.match(await door.request({ url: origin + path, openSink }), { status: 200, error: undefined }, path);
    t.ok(Buffer.concat(chunks).equals(body), path);
  }
  const openSink = () => ({ write: () => Promise.reject(new Error('disk full')) });
  await t.rejects(door.request({ url: `${origin}/gzip`, openSink }), /disk full/);
});

t.test('a challenge page is blocked, and an article about one is not', async (t) => {
  const { origin } = await serve(t, {
    '/200': '<title>Just a moment...</title><script src="/cdn-cgi/challenge-platform/x"></script>',
    '/503': { status: 503, headers: { 'cf-mitigated': 'challenge' } },
    '/article': '<title>How captchas work</title>Just a moment... cf_chl',
    '/poem': '<title>Just a moment in spring</title>',
  });
  const records = await (
    await testDoor(t)
  ).fetchAll(['/200', '/article', '/503', '/poem'].map((path) => origin + path));
  t.same(outcomes(records), ['challenge', 200, 'challenge', 200]);
});
