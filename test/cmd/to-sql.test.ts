import t from 'tap';
import { sqliteFile } from '../support/databases.ts';
import { ndjson, sh } from '../support/run.ts';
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
