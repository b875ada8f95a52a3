import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import t from 'tap';
import { ndjson, sh, start, tempDir, until } from '../support/run.ts';
import { serve, type Handler } from '../support/server.ts';

const PDF = '%PDF-1.4\n1 0 obj\n<<>>\nendobj\n%%EOF\n';
const CHALLENGE =
  '<!DOCTYPE html><title>Just a moment...</title><script src="/cdn-cgi/challenge-platform/x"></script>';
const digest = (text: string | Buffer, algorithm = 'sha256') =>
  createHash(algorithm).update(text).digest('hex');
const file = (body: string | Buffer, headers = {}) => ({
  headers: { 'content-type': 'application/pdf', ...headers },
  body,
});
const filesIn = (dir: string) =>
  readdirSync(dir)
    .filter((name) => name !== '.fetch-files')
    .sort();
const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

/** The records come back in input order, and `codes` has `ok` for each success. */
async function fetchFiles(cwd: string, inputs: object[], options = '') {
  const result = await sh(`fetch-files ${options}`, {
    cwd,
    input: ndjson(inputs.map((input, id) => ({ id, ...input }))),
  });
  const records = result.records.sort((a, b) => a.id - b.id);
  return { ...result, records, codes: records.map(({ error }) => error?.code ?? 'ok') };
}

t.test('downloads once, and remembers what cannot be had', async (t) => {
  const { origin, paths } = await serve(t, { '/p.pdf': file(PDF) });
  const cwd = tempDir();
  const works = [
    {
      url: `${origin}/landing`,
      pdf_url: `${origin}/p.pdf`,
      md5: digest(PDF, 'md5').toUpperCase(),
      size: `${PDF.length}`,
    },
    { url: null, pdf_url: null },
    { url: `${origin}/gone.pdf` },
  ];
  const first = await fetchFiles(cwd, works, '--dir pdf --expect pdf');
  t.same([first.codes, first.status], [['ok', 'no_file', 'not_found'], 0]);
  const [record] = first.records;
  t.match(record, {
    url: works[0]!.url,
    path: /^pdf\/p-\w{12}\.pdf$/,
    size: PDF.length,
    sha256: digest(PDF),
    downloaded: true,
  });
  t.equal(read(cwd, record.path), PDF);

  const second = await fetchFiles(cwd, first.records, '--dir pdf --expect pdf');
  t.same([second.records[0], second.codes], [{ ...record, downloaded: false }, first.codes]);
  t.same(paths().sort(), ['/gone.pdf', '/p.pdf']);
  await fetchFiles(cwd, works, '--dir pdf --expect pdf --retry-failed');
  t.same(paths().slice(2), ['/gone.pdf']);
});

t.test('only a verified file gets its name', async (t) => {
  const archive = gzipSync('data');
  const { origin } = await serve(t, {
    '/p.pdf': file(CHALLENGE),
    '/error.csv': file('\n<html><h1>Sorry</h1>'),
    '/text.pdf': file('no such paper'),
    '/cut.pdf': file(`${PDF}2 0 obj\n<<`),
    '/photo.jpg': file('{"error": "quota"}'),
    '/none': (_request, response) => void response.writeHead(204).end(),
    '/empty': file(''),
    '/data': file('a,b\n'),
    '/page.html': '<html>',
    '/packed.pdf': file(gzipSync(PDF), { 'content-encoding': 'gzip' }),
    '/data.gz': file(archive, { 'content-encoding': 'gzip' }),
    '/short': (_request, response) =>
      void response.writeHead(200, { 'content-length': 9 }).write('abc', () => response.destroy()),
  });
  const cases: [string, string, object?][] = [
    ['/p.pdf', 'challenge', { dest: 'p.pdf' }],
    ['/error.csv', 'wrong_type'],
    ['/text.pdf', 'wrong_type'],
    ['/cut.pdf', 'damaged_file'],
    ['/photo.jpg', 'wrong_type'],
    ['/none', 'damaged_file'],
    ['/empty', 'damaged_file'],
    ['/short', 'truncated'],
    ['/data', 'wrong_size', { size: 5 }],
    ['/data', 'wrong_checksum', { SHA1: digest('other', 'sha1') }],
    ['/page.html', 'ok', { dest: 'a.html' }],
    ['/packed.pdf', 'ok', { dest: 'b.pdf', sha256: digest(PDF) }],
    ['/data.gz', 'ok', { dest: 'c.gz', sha256: digest(archive) }],
  ];
  const cwd = tempDir();
  const { codes, records, status } = await fetchFiles(
    cwd,
    cases.map(([path, , fields]) => ({ url: origin + path, ...fields })),
    '--max-tries 1',
  );
  t.same(
    codes,
    cases.map(([, code]) => code),
  );
  t.same([records[0].error.kind, status], ['blocked', 75]);
  t.same(filesIn(cwd), ['a.html', 'b.pdf', 'c.gz']);
  const typed = await fetchFiles(
    cwd,
    [{ url: `${origin}/data` }, { url: `${origin}/data.gz` }],
    '--expect pdf,application/gzip',
  );
  t.same(typed.codes, ['wrong_type', 'ok']);
  t.match(await sh('fetch-files --expect pfd'), { status: 2, stderr: /unknown type "pfd"/ });
});

t.test('names are safe, distinct and stable', async (t) => {
  const { origin } = await serve(t, (request) => file(request.url!));
  const paths = [
    `/${'%C3%A9'.repeat(200)}.txt`,
    '/..%2F..%2Fx.txt',
    '/a/x.txt',
    '/b/x.txt',
    '/b/x.txt?2',
    '/b/X.txt',
    '/',
    '/-rf%0A%FF',
  ];
  const inputs = paths.map((path) => ({ url: origin + path }));
  const cwd = tempDir();
  const names = (await fetchFiles(cwd, inputs)).records.map(({ path }) => path);
  t.same(
    names.map((name) => read(cwd, name)),
    paths,
  );
  t.same(filesIn(cwd), [...names].sort());
  for (const name of names) t.match(name, /^\p{L}[\p{L}\d._-]{1,80}$/u);
  t.same(
    (await fetchFiles(tempDir(), inputs.reverse())).records.map(({ path }) => path),
    names.reverse(),
  );
});

t.test('dest stays inside the folder', async (t) => {
  const { origin, paths } = await serve(t, () => file('data'));
  const cwd = tempDir();
  mkdirSync(join(cwd, 'out/sub'), { recursive: true });
  symlinkSync('..', join(cwd, 'out/up'));
  symlinkSync('../target', join(cwd, 'out/link'));
  symlinkSync('../nowhere', join(cwd, 'out/dangling'));
  writeFileSync(join(cwd, 'out/plain'), 'x');
  const bad = [
    '../x',
    'a/../../x',
    join(cwd, 'x'),
    'up/x',
    'link',
    'dangling/x',
    'sub',
    '.',
    'plain/x',
    '.fetch-files/ledger.db',
    'a\0b',
    'x'.repeat(300),
    `new/${'x'.repeat(300)}`,
  ];
  const inputs = [...bad, 'new/deep/x', 'sub/'].map((dest) => ({ url: `${origin}/f.txt`, dest }));
  const { codes, records } = await fetchFiles(cwd, inputs, '--dir out');
  t.same(codes, [...bad.map(() => 'bad_dest'), 'ok', 'ok']);
  t.match(records.slice(-2), [{ path: 'out/new/deep/x' }, { path: /^out\/sub\/f-\w+\.txt$/ }]);
  t.same([filesIn(cwd), paths().length], [['out'], 2]);
});

/** Sends `abc` of `abcdef` and breaks off; after that it answers with `later`. */
function breaksOff(later: Handler, headers: object = { etag: '"1"' }): Handler {
  let isFirst = true;
  return (request, response) => {
    if (!isFirst) return later(request, response);
    isFirst = false;
    response.writeHead(200, { 'content-length': 6, ...headers }).write('abc', () => response.socket!.end());
  };
}
const rest =
  (body: string, range: string, headers = {}): Handler =>
  (request) =>
    request.headers.range
      ? { status: 206, body, headers: { 'content-range': `bytes ${range}`, ...headers } }
      : 'ABCDEF';

t.test('continues a partial file, and never joins two versions', async (t) => {
  const cases: [Handler, string, object?][] = [
    [breaksOff(rest('def', '3-5/6')), 'abcdef'],
    [breaksOff(() => 'abcdef'), 'abcdef'],
    [breaksOff(rest('cdef', '2-5/6')), 'abcdef'],
    [breaksOff(rest('DEF', '3-5/6', { etag: '"2"' })), 'ABCDEF'],
    [breaksOff(rest('DEFG', '3-6/7')), 'ABCDEF'],
    [breaksOff(rest('EF', '4-5/6')), 'ABCDEF'],
    [breaksOff((request) => (request.headers.range ? { status: 416 } : 'AB')), 'AB'],
    [breaksOff(rest('DEF', '3-5/6'), { etag: 'W/"1"' }), 'ABCDEF'],
    [breaksOff(rest('def', '3-5/6'), {}), 'abcdef', { md5: digest('abcdef', 'md5') }],
    [breaksOff(rest('DEF', '3-5/6'), {}), 'ABCDEF', { md5: digest('ABCDEF', 'md5') }],
  ];
  // A host each, since one that keeps breaking off is slowed down.
  const sites = await Promise.all(cases.map(([handler]) => serve(t, { '/f': handler })));
  const cwd = tempDir();
  const { records } = await fetchFiles(
    cwd,
    cases.map(([, , fields], index) => ({ url: `${sites[index]!.origin}/f`, ...fields })),
  );
  t.same(
    records.map(({ path, error }) => error ?? read(cwd, path)),
    cases.map(([, content]) => content),
  );
  t.has(sites[0]!.requests.at(-1)!.headers, { range: 'bytes=3-', 'if-range': '"1"' });
  t.same(readdirSync(join(cwd, '.fetch-files')), ['ledger.db']);
});

t.test('carries on after kill -9', async (t) => {
  const { origin } = await serve(t, {
    '/f': (request, response) =>
      request.headers.range === 'bytes=3-'
        ? rest('def', '3-5/6')(request, response)
        : void response.writeHead(200, { 'content-length': 6, etag: '"1"' }).write('abc'),
  });
  const cwd = tempDir();
  const work = join(cwd, '.fetch-files');
  const { child, finished } = start(`exec fetch-files ${origin}/f`, { cwd });
  await until(
    () =>
      existsSync(work) &&
      readdirSync(work).some((name) => name.endsWith('.part') && statSync(join(work, name)).size === 3),
  );
  child.kill('SIGKILL');
  await finished;
  t.same(filesIn(cwd), []);
  t.equal((await sh(`cat "$(fetch-files --plain ${origin}/f)"`, { cwd })).stdout, 'abcdef');
});

t.test('records and processes with one target make one download between them', async (t) => {
  const { origin, paths } = await serve(t, (request, response) => {
    if (request.url === '/robots.txt') return '';
    response.write(request.url);
    setTimeout(() => response.end(request.url), 150);
  });
  const cwd = tempDir();
  const inputs = [
    { url: `${origin}/a` },
    { url: `${origin}/a` },
    { url: `${origin}/b`, dest: 'x' },
    { url: `${origin}/c`, dest: 'x' },
  ];
  const runs = await Promise.all([1, 2, 3].map(() => fetchFiles(cwd, inputs, '--per-host 4')));
  for (const { codes, records } of runs) {
    t.same(codes.sort(), ['dest_taken', 'ok', 'ok', 'ok']);
    for (const { path, url } of records) if (path) t.equal(read(cwd, path), url.slice(-2).repeat(2));
  }
  t.equal(paths().length, 2);
});

t.test('checks what is on disk, and replaces a bad file without losing it', async (t) => {
  const { origin, paths } = await serve(t, () => file(PDF));
  const cwd = tempDir();
  writeFileSync(join(cwd, 'good.pdf'), PDF);
  writeFileSync(join(cwd, 'page.pdf'), '<html>');
  utimesSync(join(cwd, 'good.pdf'), 1, 1);
  const checked = await sh('fetch-files --check good.pdf page.pdf none.pdf', { cwd });
  t.match(checked.records, [
    { path: 'good.pdf', sha256: digest(PDF) },
    { error: { code: 'wrong_type' } },
    { dest: 'none.pdf', error: { code: 'missing_file' } },
  ]);
  t.same([checked.status, readdirSync(cwd).sort()], [1, ['good.pdf', 'page.pdf']]);

  const inputs = ['good.pdf', 'page.pdf'].map((dest) => ({ url: `${origin}/${dest}`, dest }));
  await fetchFiles(cwd, inputs);
  t.same([paths(), read(cwd, 'page.pdf'), read(cwd, 'page.pdf.~1~')], [['/page.pdf'], PDF, '<html>']);

  writeFileSync(join(cwd, 'good.pdf'), PDF.replace('1.4', '1.5'));
  utimesSync(join(cwd, 'good.pdf'), 1, 1);
  t.same((await fetchFiles(cwd, inputs, '--check')).codes, ['wrong_checksum', 'ok']);
  await fetchFiles(cwd, inputs);
  t.same([paths(), read(cwd, 'good.pdf')], [['/page.pdf', '/good.pdf'], PDF]);
});

t.test('--check finds the files of a download with none of its options', async (t) => {
  const { origin } = await serve(t, { '/get?id=1': file(PDF) });
  const cwd = tempDir();
  const inputs = [{ url: `${origin}/get?id=1`, dest: 'a/' }, { url: `${origin}/gone` }, { pdf_url: null }];
  const { records } = await fetchFiles(cwd, inputs, '--dir pdf --expect pdf');
  const codes = ['ok', 'not_found', 'no_file'];
  t.match(await fetchFiles(cwd, records, '--check'), { status: 0, codes });

  await sh('cp -a pdf copy', { cwd });
  writeFileSync(join(cwd, records[0].path), PDF.replace('1.4', '1.5'));
  t.match(await fetchFiles(cwd, records, '--check --dir copy'), { status: 0, codes });
  t.match(await fetchFiles(cwd, records, '--check'), { status: 1, codes: ['wrong_checksum'] });
  t.match(await sh(`fetch-files --check ${cwd}/pdf/a/* no/such.pdf`), {
    status: 1,
    records: [{ error: { code: 'wrong_checksum' } }, { error: { code: 'missing_file' } }],
  });
  t.match(await fetchFiles(cwd, records, '--check --dir typo'), { status: 1, stderr: /no folder "typo"/ });
});

t.test('reads a table, and names the rows that make no sense', async (t) => {
  const { origin } = await serve(t, () => file('data'));
  const input = `\ufeffURL;Dest;MD5\r\n${origin}/a;a.txt;\r\n${origin}/b;b.txt;123\r\n`;
  t.match(await sh('fetch-files --plain', { input }), {
    stdout: /^a.txt\n$/,
    stderr: /line 3: md5 is not 32/,
    status: 1,
  });
});

t.test('a PDF that a public page names at a private address is refused', async (t) => {
  const { origin, requests } = await serve(t, () => file(PDF));
  const { codes } = await fetchFiles(tempDir(), [
    { url: `${origin}/work`, ip: '93.184.216.34', pdf_url: `${origin}/p.pdf` },
  ]);
  t.same([codes, requests], [['private_address'], []]);
});

t.test("an archive that its server calls encoded is kept as the publisher's bytes", async (t) => {
  const table = 'species,count\nIdaea aversata,3\n';
  const packed = gzipSync(table);
  const coded = (coding: string, type: string, headers = {}) =>
    file(packed, { 'content-encoding': coding, 'content-type': type, ...headers });
  const cases = [
    [coded('x-gzip', 'application/octet-stream'), { sha256: digest(packed) }, packed, 1],
    [coded('x-gzip', 'application/octet-stream'), {}, packed, 1],
    [coded('gzip', 'application/x-tar'), {}, packed, 1],
    [coded('gzip', 'text/csv'), { dest: 'table.csv.gz' }, packed, 1],
    [coded('gzip', 'text/csv', { 'content-disposition': 'attachment; filename="t.csv.gz"' }), {}, packed, 1],
    [coded('gzip', 'text/csv'), {}, table, 1],
    [coded('gzip', 'text/csv'), { md5: digest(packed, 'md5') }, packed, 2],
    [coded('gzip', 'text/csv'), { size: packed.length }, packed, 2],
    [coded('x-gzip', 'application/x-gzip'), { sha256: digest(table) }, table, 2],
    [coded('x-gzip', 'application/x-gzip'), { sha256: digest('other') }, undefined, 2],
  ] as const;
  const { origin, paths } = await serve(t, Object.fromEntries(cases.map(([reply], id) => [`/${id}`, reply])));
  const cwd = tempDir();
  const { records } = await fetchFiles(
    cwd,
    cases.map(([, fields], id) => ({ url: `${origin}/${id}`, ...fields })),
  );
  t.same(
    records.map(({ id, path, error }) => [
      error?.code ?? digest(readFileSync(join(cwd, path))),
      paths().filter((asked) => asked === `/${id}`).length,
    ]),
    cases.map(([, , bytes, requests]) => [bytes ? digest(bytes) : 'wrong_checksum', requests]),
  );
});
