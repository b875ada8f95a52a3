import Database from 'better-sqlite3';
import t from 'tap';
import { toSql } from '../../dist/library/index.js';
import { sqliteFile } from '../support/databases.ts';
import { ndjson, sh, tempDir } from '../support/run.ts';
import { testToSql } from '../support/to-sql-suite.ts';

testToSql(t, await sqliteFile());

t.test('a database that cannot be used gets one line, without its password', async (t) => {
  const cases = [
    ['', 2, /expected a database/],
    ['oracle://me:s3cret@127.0.0.1/x', 2, /expected a database/],
    ['mariadb://me:1/s3cret@127.0.0.1/x', 2, /not a valid database URL/],
    ['sqlite:no/such/folder.db', 1, /cannot open the database "no\/such\/folder.db"/],
    ['sqlite:notes', 1, /not a database/],
  ];
  for (const [url, status, message] of cases) {
    const result = await sh(`seq 999 > notes; to-sql ${url}`, { input: '{"a":1}' });
    t.match(result, { status, stderr: message });
    t.notMatch(result.stderr, /s3cret|\n./);
  }
});

t.test('refuses records past its limits', async (t) => {
  const wide = Object.fromEntries(Array.from({ length: 1001 }, (_, n) => [n, n]));
  t.match(await sh('to-sql sqlite:x', { input: ndjson([wide]) }), {
    status: 1,
    stderr: /more than 1000 fields/,
  });
});

t.test('a misspelt name in --fields gets a warning', async (t) => {
  const input = ndjson([{ url: 'a' }, { url: 'b', title: 'B', text: 'b' }]);
  const { stderr, status } = await sh('to-sql sqlite:x --fields title,txet', { input });
  t.same([stderr, status], ['to-sql: no record has the field "txet"\n', 0]);
});

t.test('the library prunes, but not after an input that broke off', async (t) => {
  const file = `${tempDir()}/pages.db`;
  const load = (records: Iterable<object>, options = {}) =>
    toSql(records, `sqlite:${file}`, { key: ['id'], prune: true, ...options });
  const ids = () => new Database(file).prepare('SELECT id FROM records ORDER BY id').pluck().all();
  await load([{ id: 1 }, { id: 2 }, { id: 3 }]);
  function* broken() {
    yield* [{ id: 1 }, { id: 2 }];
    throw new Error('broken off');
  }
  await t.rejects(load(broken()), /broken off/);
  await t.rejects(load([{ id: 1 }]), /lacks 2 of its 3 rows/);
  await t.rejects(load([], { key: [] }), /exclude each other/);
  t.same(ids(), [1, 2, 3]);
  await load([{ id: 1 }, { id: 3 }]);
  t.same(ids(), [1, 3]);
});

t.test(
  "a page's rows are refused once, before a table is made, so that the advice can be taken",
  async (t) => {
    const body = '<table><tr><th>land<th>size<tr><td>Laos<td>7<tr><td>Mali<td>4<tr><td>Peru<td>4</table>';
    const input = `${JSON.stringify({ url: 'http://127.0.0.1/', body })}\n`;
    const cwd = tempDir();
    const load = (options: string) =>
      sh(`extract --table table | to-sql sqlite:db ${options}`, { cwd, input });
    const refused = await load('');
    t.same(
      [refused.status, refused.stderr.match(/several records.*--key url,FIELD.*--append/g)?.length],
      [1, 1],
    );
    t.same([(await load('--key url,land')).status, (await load('--key url,land')).status], [0, 0]);
    const db = new Database(`${cwd}/db`);
    t.teardown(() => db.close());
    t.same(
      db
        .prepare('SELECT land FROM records')
        .all()
        .map(({ land }) => land),
      ['Laos', 'Mali', 'Peru'],
    );
  },
);
