import { readFileSync, writeFileSync } from 'node:fs';
import t from 'tap';
import { linesOf, ndjson, sh, start, tempDir, until } from '../support/run.ts';

const numbered = (count) => Array.from({ length: count }, (_, n) => `http://example.org/${n}\n`).join('');

t.test('writes the first of each URL, record or line, as it came', async (t) => {
  const kept = (line) => [line, true];
  const lines = [
    kept('http://Example.org/a?y=1&x=2\r'),
    ['{"url":"http://example.org:80/a?x=2&y=1#top"}'],
    kept('{ "url": "http://example.org/é", "n": 1.0 }'),
    ['\ufeffhttp://example.org/%C3%A9'],
    [' http://example.org/é '],
    kept('http://example.org/b#x\tone'),
    kept('http://example.org/b#x\ttwo'),
    kept('#moths'),
    ['#moths\r'],
    kept('#Moths'),
    [''],
    kept('{"id":1}'),
    kept('{"id":1}'),
    kept('{"url":"http://example.org/c","error":{"retryable":true}}'),
    kept('{"url":"http://example.org/c"}'),
    ['{"url":'],
    kept('last'),
  ];
  const { stdout, stderr, status } = await sh('dedupe', { input: lines.map(([line]) => line).join('\n') });
  t.equal(stdout, lines.flatMap(([line, isKept]) => (isKept ? `${line}\n` : [])).join(''));
  t.match(stderr, /^dedupe: line 16: not JSON/);
  t.equal(status, 1);
  const other = await sh(String.raw`printf 'a\nurl\n\xe9\n\xe8\n\xe9\n' | dedupe | od -An -tx1`);
  t.equal(other.stdout.trim(), '61 0a 75 72 6c 0a e9 0a e8 0a', 'bytes, and a word list that holds "url"');
});

t.test('--by, --whole-line, --show-key and --mark', async (t) => {
  const dois = [
    '10.5555/A<b>',
    'doi:10.5555/a<B>',
    'https://doi.org/10.5555%2Fa%3Cb%3E',
    '10.5555/c',
    '',
    '',
  ];
  const input = `${ndjson(dois.map((doi) => ({ doi })))}DOI: 10.5555/C\n`;
  t.same(
    (await sh('dedupe --by doi', { input })).records.map(({ doi }) => doi),
    ['10.5555/A<b>', '10.5555/c', '', ''],
  );
  const ids = '{"id":9007199254740993,"a":1}\n{"id":9007199254740992,"a":1}\n';
  t.equal((await sh('dedupe --by id,a', { input: `${ids}{"id":"9007199254740993","a":"1"}` })).stdout, ids);
  const urls = 'http://A.org/#x\nhttp://a.org\n';
  t.equal((await sh('dedupe --whole-line', { input: `${urls}{\n${urls}` })).stdout, `${urls}{\n`);
  t.same((await sh('dedupe --mark --show-key', { input: urls })).records, [
    { url: 'http://A.org/#x', key: 'http://a.org/', duplicate: false },
    { url: 'http://a.org', key: 'http://a.org/', duplicate: true },
  ]);
  t.match(await sh('dedupe --by titel', { input: ids }), {
    stdout: ids,
    stderr: /nothing to compare in "titel"/,
  });
});

t.test('a table keeps its header and its rows', async (t) => {
  const table = 'Name;URL\r\n"a;\r\nb";http://a.org/\r\n-c;http://a.org/c\r\n';
  const input = `\ufeff${table}\r\nd;http://A.org\r\n`;
  t.equal((await sh('cat > a.csv; dedupe a.csv a.csv', { input })).stdout, table);
  t.same((await sh('dedupe --format ndjson', { input })).records[1], { Name: '-c', url: 'http://a.org/c' });
  const titled = `My list;\r\n# Exported today\r\n# by me\r\n${table}`;
  t.equal((await sh('dedupe', { input: `${titled}d;http://A.org\r\n` })).stdout, titled);
});

t.test('--seen counts lasting failures and the targets of redirects', async (t) => {
  const cwd = tempDir();
  const pages = [
    { url: 'http://a.org/old', final_url: 'http://a.org/new' },
    { url: 'http://a.org/gone', error: { retryable: false } },
    ...Array(4).fill({ url: 'http://a.org/down', error: { retryable: true } }),
    ...Array(5).fill({ url: 'http://a.org/dead', error: { retryable: true } }),
    ...Array(9).fill({ url: 'http://a.org/capped', error: { code: 'capped', retryable: true } }),
  ];
  writeFileSync(`${cwd}/pages`, `${ndjson(pages)}{"url":"http://a.org/cut`);
  const input = ['old', 'new', 'gone', 'down', 'dead', 'capped', 'cut']
    .map((path) => `http://a.org/${path}\n`)
    .join('');
  const result = await sh('dedupe --seen pages', { cwd, input });
  t.same(
    [result.status, result.lines],
    [0, ['http://a.org/down', 'http://a.org/capped', 'http://a.org/cut']],
  );
  t.match(result.stderr, /pages: line 21: not JSON/);
  t.match(await sh('dedupe --seen typo', { input }), {
    status: 1,
    stdout: /^$/,
    stderr: /typo: no such file/,
  });
});

t.test('--seen takes a list as people type it', async (t) => {
  const input = 'https://a.org/x\nwww.b.org\nFile.am\nfile.am\n';
  for (const seen of [
    'https://a.org/x#top \rhttps://www.b.org\r',
    'a.org/x\nwww.b.org/\n',
    'Done\nid;URL\n1;a.org/x\n2;www.b.org\n',
  ]) {
    const cwd = tempDir();
    writeFileSync(`${cwd}/seen`, seen);
    t.same((await sh('dedupe --seen seen', { cwd, input })).lines, ['File.am', 'file.am'], seen);
  }
});

t.test('streams, and keeps order in a large input', async (t) => {
  const { child, output, finished } = start('dedupe');
  child.stdin.write('first\n');
  await until(() => output.stdout);
  const urls = numbered(300_000);
  child.stdin.end(urls.replace(/.+\n/g, '$&first\n') + urls);
  t.ok((await finished).stdout === `first\n${urls}`);
});

t.test('--state remembers only what was written', async (t) => {
  const cwd = tempDir();
  writeFileSync(`${cwd}/urls`, numbered(100_000));
  const distinct = (...files) =>
    new Set(files.flatMap((file) => linesOf(readFileSync(`${cwd}/${file}`, 'utf8'))));

  const full = await sh(
    'dedupe --state s urls > /dev/full; head -9 urls | dedupe --state s --format csv > /dev/full',
    { cwd },
  );
  t.match(full, { status: 1, stderr: /no space left/ });
  await sh('mkfifo gone; (exec < gone) & exec > gone; wait; dedupe --state s urls', { cwd });
  // The reader takes one line and stalls, so the kill comes in the middle of a write.
  const killed = `mkfifo pipe; dedupe --state s urls > pipe & exec < pipe; read -r line; kill -9 $!; (echo $line; cat) | sed '$d' > 0`;
  await sh(killed, { cwd });
  await sh('for n in 1 2 3; do cat urls | dedupe --state s > $n & done; wait', { cwd });
  t.equal(distinct(0, 1, 2, 3).size, 100_000, 'nothing is lost');
  t.equal(
    Number((await sh('cat 1 2 3 | wc -l', { cwd })).stdout),
    distinct(1, 2, 3).size,
    'overlapping runs share',
  );
  t.same((await sh('echo new | dedupe --state s urls -', { cwd })).lines, ['new']);
  t.match(await sh('dedupe --state s --by id', { cwd }), {
    status: 2,
    stderr: /made with --by url, not --by id/,
  });
  t.match(await sh('dedupe --state urls', { cwd }), { status: 1, stderr: /cannot open the dedupe state/ });
});

t.test('in a loop, duplicates are skipped, and a repeated page is not its own duplicate', async (t) => {
  const [a, b] = ['a', 'b'].map((url) => ({ url, title: 'same' }));
  const options = { cwd: tempDir(), env: { CRAWLPIPE_LOOP: 'loop' }, input: ndjson([a, b]) };
  for (const round of ['first', 'resumed']) {
    t.same((await sh('dedupe --by title --state s', options)).records, [a, { ...b, skip: true }], round);
  }
});

t.test('--near drops, marks and remembers', async (t) => {
  const cwd = tempDir();
  const text = Array.from({ length: 60 }, (_, n) => `word${n}`).join(' ');
  const [a, b, c] = [
    { url: 'a', text },
    { url: 'b', text: text.replace('word30', 'other').toUpperCase() },
    { url: 'c', text: text.slice(0, 200) },
  ];
  const empty = { url: 'd', text: '…' };
  const run = async (options, records, env = {}) =>
    (await sh(`dedupe --near ${options}`, { cwd, env, input: ndjson(records) })).records;
  t.same(await run('', [a, b, c, empty, empty]), [a, c, empty, empty]);
  t.same(await run('--threshold 0.97', [a, b, a]), [a, b]);
  t.same(await run('--state s', [a]), [a]);
  const [marked, unmarked] = await run('--state s --mark', [b, c]);
  t.match(marked, { duplicate: true, duplicate_of: 'a' });
  t.ok(Math.abs(marked.similarity - 55 / 61) < 0.03);
  t.same(unmarked, { ...c, duplicate: false });
  t.same(await run('--state s', [a, b], { CRAWLPIPE_LOOP: 'loop' }), [a, { ...b, skip: true }]);
  t.match(await sh('dedupe --near --threshold 80'), { status: 2, stderr: /from 0.2 to 1/ });
});
