/** What to-sql must do in every database. */
import { once } from 'node:events';
import type { Test } from 'tap';
import type { TestDatabase } from './databases.ts';
import { ndjson, sh, start, until } from './run.ts';

export function testToSql(t: Test, { url, query }: TestDatabase) {
  const isPostgres = url.startsWith('postgres');
  const env = { DB: url };
  const load = (options: string, records: object[] | string) =>
    sh(`to-sql "$DB" ${options}`, { env, input: typeof records === 'string' ? records : ndjson(records) });
  const column = async (sql: string) => (await query(sql)).map((row) => Object.values(row)[0]);
  const quiet = { status: 0, stdout: /^$/, stderr: /^$/ };

  t.test('creates the table, adds columns, and upserts on long keys', async (t) => {
    const long = `http://a.org/\\${Array.from({ length: 3000 }, (_, n) => n * n).join('')}`;
    const first = [`${long}a`, `${long}A`, `${long}a `].map((url, n) => ({
      url,
      n,
      title: 'old',
      author: 'x',
    }));
    t.match(await load('', first), quiet);
    const updates = [
      { url: `${long}A`, title: 'lost' },
      { url: `${long}A`, lang: 'en', author: null },
      { url: `${long}A`, title: 'new' },
    ];
    t.match(
      await load(
        '',
        updates.map((record, n) => ({ ...record, fetched_at: n })),
      ),
      quiet,
    );
    t.strictSame(await query('SELECT n, title, author, lang FROM records ORDER BY n'), [
      { n: 0, title: 'old', author: 'x', lang: null },
      { n: 1, title: 'new', author: null, lang: 'en' },
      { n: 2, title: 'old', author: 'x', lang: null },
    ]);
    t.match(await load('--key n', first), { status: 1, stderr: /loaded with another key/ });
  });

  t.test('finds the key in any case', async (t) => {
    const records = [
      { ID: 1, n: 1 },
      { ID: 1, n: 2 },
      { id: 1, n: 3 },
      { ID: '', n: 4 },
      { ID: '', n: 5 },
    ];
    t.match(await load('--table cases --key id', records), { status: 0, stderr: /2 without the key/ });
    t.same(await column('SELECT n FROM cases ORDER BY n'), [3, 4, 5]);
  });

  t.test('keeps values whole', async (t) => {
    const text = "🦋 '); DROP TABLE x; -- \\ ? $1\n".repeat(100_000);
    const records = [0, 1, 2, 3, 4, 5].map((id) => ({
      id,
      text,
      odd: 'a\0b\ud800',
      tags: ['\\u0000\0\ud800🦋'],
    }));
    t.match(await load('--table whole --key id', records), quiet);
    const [row] = await query('SELECT * FROM whole WHERE id = 5');
    t.ok(row.text === text);
    const nul = isPostgres ? '\ufffd' : '\0';
    t.equal(row.odd, `a${nul}b\ufffd`);
    t.same(isPostgres ? row.tags : JSON.parse(row.tags), [`\\u0000${nul}\ufffd🦋`]);
  });

  t.test('widens columns when types change, the key too', async (t) => {
    await load('--table types --key id', [{ id: 1, a: 7, b: 7, c: true, d: [1], e: null }]);
    const second =
      '{"id":"x","a":0.5,"b":"007","c":"maybe","d":"list","e":9007199254740993}\n{"id":"1","f":2}';
    t.match(await load('--table types --key id', second), quiet);
    const rows = await query('SELECT a, b, c, d, e, f FROM types ORDER BY a');
    t.strictSame(rows[0], { a: 0.5, b: '007', c: 'maybe', d: 'list', e: '9007199254740993', f: null });
    t.same(rows.slice(1), [{ a: 7, b: 7, c: isPostgres ? 'true' : 1, d: '[1]', e: null, f: 2 }]);
  });

  t.test('a key of numbers still matches after it has become text', async (t) => {
    const keys = [1e15, 0.00001, 'x'];
    for (const id of keys) await load('--table numbers --key id', [{ id }]);
    await load(
      '--table numbers --key id',
      keys.map((id) => ({ id })),
    );
    t.equal((await query('SELECT id FROM numbers')).length, keys.length);
  });

  t.test('treats names as data, and gives each field the same column in every run', async (t) => {
    const long = 'é'.repeat(70);
    const odd = [
      '',
      'a ',
      'a\0',
      '🦋',
      '🐛',
      'xmin',
      '_key',
      '_crawlpipe_row',
      '__proto__',
      `${long}1`,
      `${long}2`,
      'e',
      'é',
      'É',
      'İ',
      'i',
    ];
    const fields = ['Title', 'title', 'select', 'a.b', '"`); DROP TABLE x; -- ? $1 :a', ...odd];
    for (const [id, order] of [fields, fields.toReversed()].entries()) {
      const record = Object.fromEntries([
        ['id', id],
        ...order.map((field) => [field, `v${fields.indexOf(field)}`]),
      ]);
      t.match(await load(`--table 'odd "\`?' --key id`, [record]), quiet);
    }
    const rows = await query('SELECT * FROM "odd ""`?" ORDER BY id');
    t.same({ ...rows[1], id: 0 }, { ...rows[0] });
    t.match(rows[0], { Title: 'v0', select: 'v2', 'a.b': 'v3', [fields[4]]: 'v4' });
    const stored = new Set(Object.values(rows[0]));
    t.same(
      fields.filter((_, index) => !stored.has(`v${index}`)),
      [],
    );
  });

  t.test('loses no record that lacks the key or shares a guessed one', async (t) => {
    const records = [{ n: 1 }, { n: 2, a: '', b: 1 }, { n: 3, a: '', b: 1 }, { n: 4, a: 'x', b: 1 }];
    const result = await load('--table keyless --key a,b', [
      ...records,
      { n: 5, a: 'x', b: 2 },
      { n: 6, a: 'x', b: 1 },
    ]);
    t.match(result, { status: 0, stderr: /3 without the key/ });
    t.same(await column('SELECT n FROM keyless ORDER BY n'), [1, 2, 3, 5, 6]);
    const items = [1, 1, 2].map((n) => ({ url: 'a', n }));
    t.match(await load('--table guessed', [{ url: 'b', n: 0 }, ...items]), {
      status: 1,
      stderr: /^to-sql: line 4: a second record.*--append/,
    });
    await load('--table appended --append', items);
    t.same(await column('SELECT n FROM appended ORDER BY n'), [1, 1, 2]);
  });

  t.test("fills a table of the user's, with its rows and defaults", async (t) => {
    await query(
      `CREATE TABLE own ("URL" varchar(99) PRIMARY KEY, hits int, note varchar(9) NOT NULL DEFAULT 'none')`,
    );
    await query(`INSERT INTO own VALUES ('a', 1, 'mine')`);
    const records = ['a', 'b'].map((url) => ({ url, hits: 2, text: '🦋', extra: 1 }));
    t.match(await load('--table own --fields hits,text', records), quiet);
    t.same(await query('SELECT * FROM own ORDER BY 1'), [
      { URL: 'a', hits: 2, note: 'mine', text: '🦋' },
      { URL: 'b', hits: 2, note: 'none', text: '🦋' },
    ]);
  });

  t.test("a key that the user's rows do not allow leaves the table as it was", async (t) => {
    await query('CREATE TABLE twins (id int PRIMARY KEY, name text, n bigint)');
    await query(`INSERT INTO twins VALUES (1, 'a', 1), (2, 'a', 2)`);
    const result = await load('--table twins --key name', [{ id: 3, name: 'b', n: 'many', extra: 1 }]);
    t.match(result, { status: 1, stderr: /"name" cannot be its key/ });
    t.strictSame(await query('SELECT * FROM twins WHERE id = 1'), [{ id: 1, name: 'a', n: 1 }]);
  });

  if (!url.startsWith('sqlite')) {
    t.test("widening a column of the user's keeps its digits and its settings", async (t) => {
      await query('CREATE TABLE wide (id int PRIMARY KEY, big bigint, n bigint NOT NULL DEFAULT 5)');
      await query('INSERT INTO wide VALUES (1, 9007199254740993, 1)');
      t.match(await load('--table wide --key id', [{ id: 2, big: 0.5, n: 0.5 }, { id: 3 }]), quiet);
      t.strictSame(await query('SELECT big, n FROM wide ORDER BY id'), [
        { big: '9007199254740993', n: 1 },
        { big: '0.5', n: 0.5 },
        { big: null, n: 5 },
      ]);
    });
  }

  t.test('--pass echoes what is committed while its input stays open', async (t) => {
    const { child, output, finished } = start('to-sql "$DB" --table passed --pass', {
      env: { ...env, CRAWLPIPE_LOOP: 'loop' },
    });
    const lines = ndjson([
      { url: 'failed', error: { code: 'http-404' } },
      { url: 'page', links: [{ url: 'next' }] },
      { url: 'skipped', skip: true },
    ]);
    child.stdin.write(lines);
    await until(() => output.stdout === lines);
    t.same(await query('SELECT * FROM passed'), [{ url: 'page' }]);
    child.stdin.end('{broken\n{"url":"last"}');
    t.match(await finished, { status: 1, stdout: /"last"}\n$/, stderr: /line 4: not JSON/ });
  });

  t.test('--prune leaves the keys of the input, and rows that have none or only failed', async (t) => {
    const page = (n: number) => ({ url: `http://a.org/${'é\\🦋'.repeat(n)}`, n });
    const failed = (n: number, code: string) => ({
      url: page(n).url,
      error: { kind: 'permanent', code, message: '', retryable: false },
    });
    const prune = (records: object[] | string, more = '') => load(`--table pruned --prune ${more}`, records);
    const left = () => column('SELECT n FROM pruned ORDER BY n');
    t.match(await prune([]), quiet, 'no table yet');
    await load('--table pruned', [...[1, 2, 3, 4, 5, 6].map(page), { n: 0 }]);
    const input = [failed(1, 'timeout'), failed(2, 'not_found'), ...[4, 5, 6, 7].map(page)];
    t.match(await prune(`${ndjson(input)}{"url": "http`), { status: 1, stderr: /nothing was pruned/ });
    t.match(await prune(input, '- missing.ndjson'), { status: 1, stderr: /nothing was pruned/ });
    t.match(await prune([]), { status: 1, stderr: /lacks 7 of its 7 rows.*--force/ });
    t.match(await prune([4, 5, 6].map(page)), { status: 1, stderr: /lacks 4 of its 7 rows/ });
    const { child, finished } = start('exec to-sql "$DB" --table pruned --prune --pass', { env });
    child.stdin.write(ndjson(input));
    await once(child.stdout, 'data');
    child.kill('SIGTERM');
    t.match(await finished, { status: 143 });
    t.same(await left(), [0, 1, 2, 3, 4, 5, 6, 7]);
    t.match(await prune(input), { status: 0, stderr: 'to-sql: deleted 2 rows\n' });
    t.same(await left(), [0, 1, 4, 5, 6, 7]);
    t.match(await prune([page(5)], '--force'), { status: 0 });
    t.same(await left(), [0, 5]);
  });

  t.test('--prune takes a long table, and a key of several kinds', async (t) => {
    const records = Array.from({ length: 21_000 }, (_, n) => ({ n: n >> 1, Odd: n % 2 === 1 }));
    await load('--table pairs --key n,odd', records);
    const kept = records.filter(({ n, Odd }) => n % 50 > 0 || Odd);
    t.match(await load('--table pairs --key odd,n --prune', kept), { status: 0, stderr: /deleted 210 rows/ });
    t.same(await column('SELECT count(*) FROM pairs WHERE n % 50 = 0'), [210]);
  });

  t.test('--prune refuses a column that respells its keys', async (t) => {
    await query('CREATE TABLE prices (price decimal(5, 2) PRIMARY KEY)');
    const records = ['1.25', '2.25', '3.500'].map((price) => ({ price }));
    t.match(await load('--table prices --key price --prune', records), {
      status: 1,
      stderr: /1 of the input's keys/,
    });
    t.same(await column('SELECT count(*) FROM prices'), [3]);
  });

  t.test('loaders that start together share a new table', async (t) => {
    const input = ndjson(Array.from({ length: 3000 }, (_, id) => ({ id, [`field${id % 3}`]: id })));
    const script =
      'cat > in; for order in cat tac cat; do $order in | to-sql "$DB" --table shared --key id & done; wait';
    t.match(await sh(script, { env, input }), quiet);
    t.same(await column('SELECT count(*) FROM shared'), [3000]);
  });
}
