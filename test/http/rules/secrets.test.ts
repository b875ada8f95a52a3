import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import t from 'tap';
import { isSecretCookie, secretsOfHeaders } from '../../../lib/http/rules/secrets.ts';
import { crawl } from '../../../lib/index.ts';
import { parseNdjson, sh, tempDir } from '../../support/run.ts';
import { serve } from '../../support/server.ts';

/** Every byte that the runs in this folder have left. */
const everythingIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== 'cookies.txt')
    .map((file) => readFileSync(join(file.parentPath, file.name), 'latin1'))
    .join('');

t.test('which values are secrets', async (t) => {
  const secret = [
    'authorization',
    'x-api-key',
    'x-els-apikey',
    'x-key',
    'x-auth-token',
    'private-token',
    'x-session-id',
    'x-password',
  ];
  for (const name of secret) t.same(secretsOfHeaders({ [name]: 'Darwin' }), ['Darwin'], name);
  const plain = [
    'x-author',
    'x-keywords',
    'x-monkey',
    'x-sort-key',
    'x-passage',
    'x-auth-user',
    'x-session-name',
    'x-compass',
  ];
  for (const name of plain) t.same(secretsOfHeaders({ [name]: 'Darwin' }), [], name);
  t.same(secretsOfHeaders({ 'x-auth-code': 'f81d4fae7dec11d0' }), ['f81d4fae7dec11d0']);
  t.same(secretsOfHeaders({ cookie: 'lang=english; PHPSESSID=abcdefgh; u=9f8e7d6c5b4a' }), [
    'abcdefgh',
    '9f8e7d6c5b4a',
  ]);
  for (const value of [
    'english',
    'Charles Darwin',
    '1859',
    '20240105',
    'Europe/London',
    '2024-01-05T10:00:00Z',
    '/posts/2024a1b2c3',
    'moth-survey-2024-notes',
    'darwin1809',
  ])
    t.notOk(isSecretCookie('last', value), value);
  for (const value of [
    'f81d4fae-7dec-11d0-a765-00a0c91e6bf6',
    'darwin%7C1700000000%7CaB3dE',
    'QUJDREVGR0hJSktMTUFOTEPQUVJT',
  ])
    t.ok(isSecretCookie('u', value), value);
});

t.test('a cookie from --cookies that a page repeats is in no output, archive or cache', async (t) => {
  const { origin } = await serve(t, ({ url, headers: { cookie } }) => ({
    headers: { 'x-echo': cookie, ...(url === '/renew' && { 'set-cookie': 'sid=renewed-value' }) },
    body: url === '/renew' ? 'renewed-value' : `<p>In english: ${cookie} ${decodeURIComponent(cookie)}`,
  }));
  const cwd = tempDir();
  const lines = ['sid\topen%2Fsesame', 'lang\tenglish'].map(
    (pair) => `127.0.0.1\tFALSE\t/\tFALSE\t0\t${pair}\n`,
  );
  writeFileSync(join(cwd, 'cookies.txt'), lines.join(''));
  await sh(
    `fetch-polite --cookies cookies.txt --warc a.warc --cache use --log log ${origin}/{a,renew,b} > out`,
    { cwd },
  );
  t.same(
    parseNdjson(readFileSync(join(cwd, 'out'), 'utf8')).map(({ body }) => body),
    [
      '<p>In english: sid=*************; lang=english sid=***********; lang=english',
      '*************',
      '<p>In english: sid=*************; lang=english sid=*************; lang=english',
    ],
  );
  t.notMatch(everythingIn(cwd), /sesame|renewed-value/);
});

t.test('nor is a key in the archive if the server compresses unasked', async (t) => {
  const { origin } = await serve(t, ({ url, headers }) => ({
    headers: { 'content-encoding': 'gzip' },
    body: gzipSync(`<p>${url === '/echo' ? headers['x-api-key'] : 'moths'}`),
  }));
  const { lines } = await sh(
    `fetch-polite --header 'X-Api-Key: open-sesame' --warc a.warc ${origin}/{echo,other} > out &&
    extract a.warc --text full --plain`,
  );
  t.same(lines, ['***********', 'moths']);
});

t.test('nor if the compressed body is damaged, very large or only a part', async (t) => {
  const text = `${'moths '.repeat(50)}open-sesame ${'bees '.repeat(50)}`;
  const blank = text.replace('open-sesame', '***********');
  const packed = gzipSync(text);
  const padding = '.'.repeat(65e6);
  const CASES = {
    cut: [packed.subarray(0, -8), blank, true],
    checksum: [Buffer.concat([packed.subarray(0, -8), Buffer.alloc(8)]), blank, true],
    large: [Buffer.concat([gzipSync(padding, { level: 1 }), packed]), padding + blank, false],
    part: [packed.subarray(10), '', true],
  };
  const { origin } = await serve(t, ({ url }) => ({
    status: url === '/part' ? 206 : 200,
    headers: { 'content-encoding': 'gzip', ...(url === '/part' && { 'content-range': 'bytes 10-50/51' }) },
    body: CASES[url.slice(1)]?.[0] ?? '',
  }));
  const cwd = tempDir();
  for (const [name, [, expected, isTruncated]] of Object.entries(CASES)) {
    const options = `--max-tries 1 --max-bytes 100M --header 'X-Api-Key: open-sesame' --warc ${name}`;
    const range = name === 'part' ? '--header Range:bytes=10-' : '';
    await sh(`fetch-polite ${options} ${range} --fields url ${origin}/${name}`, { cwd });
    const [fields, head, body] = readFileSync(join(cwd, name), 'latin1')
      .split('WARC/1.1\r\n')
      .find((record) => record.includes(`/${name}\r\n`) && record.includes('msgtype=response'))
      .split('\r\n\r\n');
    t.same(
      [body === expected, /WARC-Truncated/.test(fields), /content-encoding/i.test(head)],
      [true, isTruncated, false],
      name,
    );
  }
});

t.test('a header that is no secret leaves pages and links as they are', async (t) => {
  const site = await serve(t, {
    '/': '<title>Charles Darwin</title><a href=/Darwin/letters>x</a>',
    '/Darwin/letters': '<title>Letters</title>',
  });
  const { records } = await sh(`crawl --header 'X-Author: Darwin' ${site.origin}`);
  t.same(
    records.map(({ title }) => title),
    ['Charles Darwin', 'Letters'],
  );
  t.equal(site.requests.at(-1).headers['x-author'], 'Darwin');
});

async function membersSite(t) {
  const site = await serve(t, ({ url, headers }) =>
    headers.authorization === `Basic ${btoa('me:hunter22')}`
      ? `<title>${url}</title><a href=/a>a</a><a href="${login}/b">b</a>`.replace(
          url === '/a' ? '' : /<a href="h.*/,
          '',
        )
      : { status: 401 },
  );
  const login = site.origin.replace('//', '//me:hunter22@');
  return { origin: site.origin, login };
}
const titles = (records) => records.map(({ title }) => title);

t.test('a password in a start URL logs in, on resuming too, and is kept nowhere', async (t) => {
  const { login } = await membersSite(t);
  const cwd = tempDir();
  const line = `crawl ${login}/ --out out --warc a.warc --log log --cache use --state-dir hosts --verbose`;
  await sh(`{ ${line} --max-pages 1; ${line}; frontier status out.state --list done; } > said 2>&1`, { cwd });
  t.same(titles(parseNdjson(readFileSync(join(cwd, 'out'), 'utf8'))), ['/', '/a', '/b']);
  t.notMatch(everythingIn(cwd), 'hunter22');

  const folder = tempDir();
  const documents = await Array.fromAsync(
    crawl(login, { delay: 0, stateDir: folder, state: join(folder, 'state') }),
  );
  t.same(titles(documents), ['/', '/a', '/b']);
  t.notMatch(everythingIn(folder) + JSON.stringify(documents), 'hunter22');
});

t.test('frontier add drops a password, and its advice works', async (t) => {
  const { login, origin } = await membersSite(t);
  const cwd = tempDir();
  const added = await sh(`frontier add f ${login}/`, { cwd });
  t.match(added.stderr, `--basic-auth USER:PASSWORD (or CRAWLPIPE_BASIC_AUTH) and --auth-origin ${origin}\n`);
  const run = await sh(
    `frontier run f 'fetch-polite --auth-origin ${origin} | links --keep --same-host | extract'`,
    {
      cwd,
      env: { CRAWLPIPE_BASIC_AUTH: 'me:hunter22' },
    },
  );
  t.same(titles(run.records), ['/', '/a', '/b']);
  t.notMatch(everythingIn(cwd) + added.stderr + run.stdout, 'hunter22');
});

t.test('each URL of a list logs in as its own user', async (t) => {
  const { origin } = await serve(t, ({ headers }) => atob(headers.authorization.slice(6)).split(':')[0]);
  const urls = ['ann', 'bob', 'cy'].map((user) => `${origin.replace('//', `//${user}:pw@`)}/${user}`);
  const { records } = await sh(`fetch-polite ${urls.join(' ')}`);
  t.same(
    records.map(({ url, body }) => [url, body]),
    ['ann', 'bob', 'cy'].map((user) => [`${origin}/${user}`, user]),
  );
});

t.test('a URL that its password spoils is refused without the password', async (t) => {
  const { status, stderr } = await sh(`fetch-polite 'http://me:hunter/22@127.0.0.1/'`);
  t.equal(status, 1);
  t.match(stderr, 'not a URL: "http://127.0.0.1/"');
  t.match((await sh('fetch-polite me@home.test:hunter22@127.0.0.1/')).stderr, 'not a URL: "127.0.0.1/"');
});
