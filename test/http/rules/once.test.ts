import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import t from 'tap';
import { closedOrigin, testDoor } from '../../support/door.ts';
import { parseNdjson, tempDir } from '../../support/run.ts';
import { NOT_FOUND, redirect, serve } from '../../support/server.ts';

const echo = async (request) =>
  JSON.stringify([request.method, request.headers['content-type'] ?? null, await text(request)]);
const post = { method: 'POST', headers: { 'content-type': 'text/plain' }, body: 'q=moth' };

t.test('redirects keep or drop the method and body as the Fetch standard says', async (t) => {
  const { origin } = await serve(t, (request) => {
    if (request.url === '/robots.txt') return NOT_FOUND;
    return request.url === '/echo' ? echo(request) : redirect('/echo', Number(request.url.slice(1)));
  });
  const { door } = await testDoor(t);
  const arrived = async (method, status) =>
    JSON.parse((await door.request({ ...post, method, url: `${origin}/${status}` })).body);
  for (const status of [301, 302, 303]) t.same(await arrived('POST', status), ['GET', null, '']);
  for (const status of [307, 308]) t.same(await arrived('POST', status), ['POST', 'text/plain', 'q=moth']);
  t.same(await arrived('PUT', 302), ['PUT', 'text/plain', 'q=moth']);
  t.same(await arrived('PUT', 303), ['GET', null, '']);
});

t.test('a POST that may have arrived is not sent again', async (t) => {
  const { origin, paths } = await serve(t, {
    '/busy': { status: 503 },
    '/cut': (request) => void request.socket.destroy(),
    '/on': redirect('/busy', 303),
  });
  const { door } = await testDoor(t, { maxTries: 2 });
  for (const path of ['/busy', '/cut', '/on'])
    t.has((await door.request({ ...post, url: origin + path })).error, {
      code: 'maybe_sent',
      retryable: false,
    });
  t.same(paths(), ['/busy', '/cut', '/on', '/busy', '/busy'], 'only the GET is tried twice');
  const other = await testDoor(t, { maxTries: 2 });
  const repeated = await other.door.request({ ...post, url: `${origin}/busy`, isRepeatable: true });
  t.equal(repeated.error.code, 'unavailable');
  t.equal(paths().length, 7);
});

t.test('a POST that never left can be tried again', async (t) => {
  const { door } = await testDoor(t, { robotsUnreachable: 'allow' });
  const { error } = await door.request({ ...post, url: await closedOrigin() });
  t.has(error, { code: 'connection_failed', retryable: true });
});

t.test('the cache, the log and the archive know a request by its method and body', async (t) => {
  let latest;
  const { origin, paths } = await serve(t, {
    '/search': async (request) => ((latest = await text(request)), redirect('/results', 303)),
    '/results': () => latest,
  });
  const folder = tempDir();
  const [log, warc] = [join(folder, 'log'), join(folder, 'a.warc')];
  const { door } = await testDoor(t, { cache: 'use', cacheDir: folder, log, warc });
  for (const body of ['a', Buffer.from('b'), 'a', Buffer.from('b')])
    t.equal(String((await door.request({ ...post, url: `${origin}/search`, body })).body), String(body));
  t.same(paths(), ['/search', '/results', '/search', '/results']);
  const methods = parseNdjson(readFileSync(log, 'utf8')).map(({ method }) => method);
  t.same(methods.slice(1, 3), ['POST', 'GET']);
  t.match(
    readFileSync(warc, 'latin1'),
    /POST \/search HTTP\/1.1\r\n(?:.+\r\n)*content-length: 1\r\n\r\nb\r\n/,
  );
});
