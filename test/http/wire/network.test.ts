import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { proxyFor } from '../../../lib/http/wire/proxy.ts';
import { certificate } from '../../support/certificates.ts';
import { numbered, outcomes, testDoor, toLoopback } from '../../support/door.ts';
import { tempDir } from '../../support/run.ts';
import { redirect, serve } from '../../support/server.ts';

const unresolved = (code: string) => () => Promise.reject(Object.assign(new Error(code), { code }));
const basic = (login: string) => `Basic ${btoa(login)}`;

async function serveTls(t) {
  const cwd = tempDir();
  const { key, cert } = await certificate(['site.test', '127.0.0.1']);
  writeFileSync(join(cwd, 'cert'), cert);
  const server = createServer({ key, cert }, ({ headers, socket }, response) =>
    response.end(`${socket.servername} ${headers['proxy-authorization']}`),
  );
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  t.teardown(() => server.close().closeAllConnections());
  return { port: server.address().port, caFile: join(cwd, 'cert') };
}

t.test('the URL sent is the URL given', async (t) => {
  const site = await serve(
    t,
    ({ url }) => ({ '/old': redirect('/dir/new'), '/raw': redirect('/caf\xc3\xa9') })[url] ?? 'page',
  );
  const paths = ['/s?g=7;p=2', '/w?Beetles', '/q?w=caf%E9', '/keys/', '/e?', '//x', '/%7e?b=1&a=+'];
  const { fetchAll, fetchOne } = await testDoor(t);
  await fetchAll([...paths, '/é b#part'].map((path) => site.origin + path));
  t.same(site.paths(), [...paths, '/%C3%A9%20b']);
  t.match(await fetchOne({ url: `${site.origin}/old`, id: 7 }), {
    id: 7,
    url: `${site.origin}/old`,
    final_url: `${site.origin}/dir/new`,
  });
  t.equal((await fetchOne(`${site.origin}/raw`)).final_url, `${site.origin}/caf%C3%A9`);
});

t.test('redirects have limits, and change methods as in a browser', async (t) => {
  const site = await serve(t, ({ url, method }) => {
    const known = {
      '/loop': redirect('/loop'),
      '/file': redirect('file:///x'),
      '/none': { status: 302 },
      '/303': redirect('/m', 303),
      '/307': redirect('/m', 307),
      '/m': method,
      '/robots.txt': '',
    };
    return known[url] ?? redirect(`${url}x`);
  });
  const { door, fetchAll } = await testDoor(t);
  const records = await fetchAll([
    ...['/loop', '/on', '/file', '/none'].map((path) => site.origin + path),
    'ftp://127.0.0.1/',
  ]);
  t.same(outcomes(records), [
    'too_many_redirects',
    'too_many_redirects',
    'bad_redirect',
    'bad_redirect',
    'bad_url',
  ]);
  const post = async (path) =>
    String((await door.request({ url: site.origin + path, method: 'POST', body: 'q' })).body);
  t.same([await post('/303'), await post('/307')], ['GET', 'POST']);
});

t.test('odd hosts, cookies and validators fail at most their own URL', async (t) => {
  const cookies = ['a=\xe9', 'b', '=', 'c=1; Domain=test', 'd=1; Domain=..; Path=%', 'e=1; Expires=x'];
  const site = await serve(t, () => ({ headers: { 'set-cookie': cookies } }));
  const hosts = ['localhost', 'invalid', 'local', 'a_b.example', 'co.uk', 'a.test.', '-'];
  const urls = hosts.map((host) => `${site.origin.replace('127.0.0.1', host)}/%`);
  const { fetchAll } = await testDoor(t, { allowPrivate: true });
  const records = await fetchAll([
    { url: site.origin, revisit: { etag: 'a\nb' } },
    'http://127.0.0.1:0/',
    ...urls,
  ]);
  t.same(outcomes(records), ['bad_url', 'connection_failed', ...hosts.map(() => 200)]);
});

t.test('TLS is verified', async (t) => {
  const { port, caFile } = await serveTls(t);
  const plain = await serve(t, {});
  t.same(outcomes([await (await testDoor(t)).fetchOne(`https://127.0.0.1:${port}/`)]), ['bad_certificate']);
  const { fetchAll } = await testDoor(t, { caFile, allowPrivate: true });
  const records = await fetchAll([
    ...['site.test', '127.0.0.1', 'other.test'].map((host) => `https://${host}:${port}/`),
    plain.origin.replace('http', 'https'),
  ]);
  t.same(outcomes(records), [200, 200, 'bad_certificate', 'tls_failed']);
  t.match(records[0], { body: 'site.test', ip: '127.0.0.1' });
  await t.rejects(
    testDoor(t, { caFile: import.meta.filename.replace('network', 'bodies') }),
    /no PEM certificate/,
  );
});

t.test('a proxy carries http and https, and its pages count as public', async (t) => {
  const { port, caFile } = await serveTls(t);
  const inner = await serve(t, () => 'inner');
  const proxy = await serve(t, ({ url }) => (url.endsWith('/in') ? redirect(inner.origin) : url));
  const tunnels = [];
  proxy.server.on('connect', ({ url, headers }, socket) => {
    tunnels.push([url, headers['proxy-authorization']]);
    if (url !== 'site.test:443') return void socket.end('HTTP/1.1 403 No\r\n\r\n');
    const far = connect(port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    socket
      .on('error', () => {})
      .pipe(far.on('error', () => {}))
      .pipe(socket);
  });
  const address = proxy.origin.replace('//', '//ann:p%40ss@');
  const env = { HTTP_PROXY: address, https_proxy: address, NO_PROXY: '127.0.0.0/8' };
  const { fetchAll } = await testDoor(t, { env, caFile, resolve: unresolved('ENOTFOUND') });
  const records = await fetchAll([
    'http://site.test/a?b',
    'https://site.test/',
    'https://no.test/',
    'http://site.test/in',
  ]);
  t.same(outcomes(records), [200, 200, 'proxy_failed', 'private_address']);
  t.same([records[0].body, records[1].body], ['http://site.test/a?b', 'site.test undefined']);
  t.match(proxy.requests[0].headers, { host: 'site.test', 'proxy-authorization': basic('ann:p@ss') });
  t.ok(tunnels.every(([, login]) => login === basic('ann:p@ss')));
  t.equal(inner.requests.length, 0);
  t.equal((await fetchAll([inner.origin]))[0].body, 'inner');
  t.same(outcomes(await (await testDoor(t, { env })).fetchAll(['http://site.test/'])), ['private_address']);
});

t.test('NO_PROXY', async (t) => {
  const env = { http_proxy: 'proxy.test:3128', no_proxy: '.a.test, b.test:81,::1' };
  const hosts = ['a.test', 'x.a.test', 'xa.test', 'b.test', 'b.test:81', '[::1]'];
  t.same(
    hosts.filter((host) => proxyFor(new URL(`http://${host}`), env)),
    ['xa.test', 'b.test'],
  );
  t.throws(() => proxyFor(new URL('http://a.test'), { HTTP_PROXY: 'socks5://p.test' }), /HTTP_PROXY/);
});

t.test('private addresses', async (t) => {
  const site = await serve(t, () => 'page');
  const named = (host: string) => site.origin.replace('127.0.0.1', host);
  const refused = [
    named('inside.test'),
    { url: site.origin, parent: 'http://a.test/' },
    { url: named('2130706433'), parent_ip: '93.184.216.34' },
    { url: named('localhost'), parent: 'http://a.test/' },
  ];
  const { fetchAll } = await testDoor(t);
  t.same(outcomes(await fetchAll(refused)), Array(4).fill('private_address'));
  t.equal(site.requests.length, 0);
  t.same(
    outcomes(
      await fetchAll([
        site.origin,
        named('localhost'),
        { url: site.origin, parent: 'x', parent_ip: '10.0.0.1' },
      ]),
    ),
    [200, 200, 200],
  );
  t.same(outcomes(await (await testDoor(t, { allowPrivate: true })).fetchAll(refused)), Array(4).fill(200));
});

t.test('names are looked up once, and their failures told apart', async (t) => {
  const site = await serve(t, () => ({ headers: { connection: 'close' } }));
  let lookups = 0;
  const { fetchAll } = await testDoor(t, { allowPrivate: true, resolve: () => (lookups++, toLoopback()) });
  await fetchAll(numbered(site.origin.replace('127.0.0.1', 'a.test'), 3));
  t.equal(lookups, 1);
  for (const [code, expected] of [
    ['ENOTFOUND', 'dns_not_found'],
    ['EAI_AGAIN', 'dns_failed'],
  ]) {
    t.same(outcomes(await (await testDoor(t, { resolve: unresolved(code) })).fetchAll(['http://a.test/'])), [
      expected,
    ]);
  }
});

const hasIpv6 = Object.values(networkInterfaces())
  .flat()
  .some(({ address }) => address === '::1');
t.test('IPv6', { skip: !hasIpv6 && 'this machine has no ::1' }, async (t) => {
  const site = await serve(t, () => 'page', '::1');
  t.match(await (await testDoor(t)).fetchOne(site.origin), { status: 200, ip: '::1' });
});

t.test('a user agent with a contact is needed beyond loopback', async (t) => {
  for (const userAgent of [undefined, 'bot']) {
    await t.rejects((await testDoor(t, { userAgent })).fetchOne('http://a.test/'), /--user-agent/);
  }
});

t.test('credentials stay with their origin, and reach no record, log or cache', async (t) => {
  const other = await serve(t, () => 'other');
  const own = await serve(t, ({ url, headers }) =>
    url === '/away'
      ? redirect(other.origin)
      : {
          headers: { 'set-cookie': 'id=crumb1', 'x-echo': `${headers['x-key']}` },
          body: `${headers['x-key']} ${headers.authorization} ${headers['x-api']}`,
        },
  );
  const folder = tempDir();
  const { door, fetchAll } = await testDoor(t, {
    header: ['X-Key: opensesame', 'Accept-Language: de'],
    cache: 'use',
    cacheDir: join(folder, 'cache'),
    log: join(folder, 'log'),
  });
  const login = own.origin.replace('//', '//ann:hunter22@');
  const records = await fetchAll([
    `${login}/`,
    `${login}/away`,
    { url: `${other.origin}/linked`, parent_ip: '127.0.0.1', parent: own.origin },
  ]);
  const credentials = { 'x-api': 'apikey99' };
  await door.request({ url: `${own.origin}/away`, credentials, headers: { 'x-other': '1' } });
  records.push(String((await door.request({ url: `${own.origin}/api`, credentials })).body));

  t.match(own.requests.at(-1).headers, {
    'x-key': 'opensesame',
    authorization: basic('ann:hunter22'),
    'x-api': 'apikey99',
    cookie: 'id=crumb1',
  });
  const secrets = new RegExp(`opensesame|hunter22|apikey99|${btoa('ann:hunter22')}`);
  t.notMatch(JSON.stringify(other.requests), secrets);
  t.equal(other.requests[0].headers['accept-language'], 'de');
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const kept = JSON.stringify(records) + files.map((file) => readFileSync(join(file.parentPath, file.name)));
  t.ok(files.length > 3);
  t.notMatch(kept, secrets);
  t.notMatch(kept, 'crumb1');
});

t.test('--auth-origin names the only origin that gets a login', async (t) => {
  const [a, b] = [await serve(t, () => 'a'), await serve(t, () => 'b')];
  const { fetchAll } = await testDoor(t, { basicAuth: 'ann:pw', authOrigin: [b.origin] });
  await fetchAll([a.origin, { url: b.origin, parent: a.origin, parent_ip: '127.0.0.1' }]);
  t.same(
    [a, b].map(({ requests }) => requests.at(-1).headers.authorization),
    [undefined, basic('ann:pw')],
  );
});

t.test('cookies: from a file, through a redirect, and from one door of a run to the next', async (t) => {
  const site = await serve(t, ({ url, headers: { cookie = '' } }) =>
    url === '/gate' && !cookie.includes('seen')
      ? { status: 302, headers: { location: '/gate', 'set-cookie': 'seen=1; Path=/' } }
      : `<p>${cookie}`,
  );
  const [cookies, sessionFile] = [join(tempDir(), 'cookies.txt'), join(tempDir(), 'session')];
  const lines = [
    '\ufeff# Netscape',
    '#HttpOnly_.a.test\tTRUE\t/\tFALSE\t0\tid\t7',
    'www.a.test\tFALSE\t/\tFALSE\t1\told\tx',
    '.a.test\tTRUE\t/\tTRUE\t0\ttls\tx',
    'b.test\tFALSE\t/\tFALSE\t0\tb\tx',
  ];
  writeFileSync(cookies, lines.join('\r\n'));
  const origin = site.origin.replace('127.0.0.1', 'www.a.test');
  const first = await testDoor(t, { cookies, sessionFile, allowPrivate: true });
  t.equal((await first.fetchOne(`${origin}/gate`)).body, '<p>id=7; seen=1');
  await first.door.close();
  t.equal(
    (await (await testDoor(t, { sessionFile, allowPrivate: true })).fetchOne(origin)).body,
    '<p>id=7; seen=1',
  );
  t.same(outcomes([await (await testDoor(t, { noCookies: true })).fetchOne(`${site.origin}/gate`)]), [
    'too_many_redirects',
  ]);
  writeFileSync(cookies, '\nid=7');
  await t.rejects(testDoor(t, { cookies }), /line 2: not the seven fields/);
});
