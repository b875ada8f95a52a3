import t from 'tap';
import { PASSWORD, startMariadb, startPostgres } from '../support/databases.ts';
import { ndjson, sh, start, until } from '../support/run.ts';
import { testToSql } from '../support/to-sql-suite.ts';

for (const startServer of [startMariadb, startPostgres]) {
  t.test(startServer.name, async (t) => {
    const server = await startServer(t);
    const DB = server.url.replace(/:[^:]*@/, '@');
    const env = { DB, CRAWLPIPE_DB_PASSWORD: PASSWORD };
    const input = '{"url":"a"}\n';
    testToSql(t, server);

    if (startServer === startMariadb) {
      t.test('a record past max_allowed_packet is named, and the others are stored', async (t) => {
        const records = [17e6, 16e6, 1].map((length, url) => ({ url: `${url}`, text: 'x'.repeat(length) }));
        const result = await sh('to-sql "$DB" --table large', { env, input: ndjson(records) });
        t.match(result, { status: 1, stderr: /^to-sql: line 1: larger than.*max_allowed_packet\n$/ });
        t.same(await server.query('SELECT length(text) AS n FROM large ORDER BY url'), [
          { n: 16e6 },
          { n: 1 },
        ]);
      });
    }

    t.test('a wrong password or a lost server gets one line, and nothing is echoed', async (t) => {
      const fails = (result, reason) => {
        t.match(result, { status: 1, stderr: reason });
        t.notMatch(result.stderr, /s3cret|\n./);
      };
      fails(
        await sh(`to-sql ${DB.replace('@', ':s3cret@')}`, { input }),
        /cannot open.*(denied|authentication)/,
      );
      fails(await sh(`to-sql ${DB}`, { input }), /cannot open.*(denied|no password)/);
      const { child, output, finished } = start('to-sql "$DB" --table lost --pass', { env });
      child.stdin.write(input);
      await until(() => output.stdout);
      await server.stop();
      child.stdin.write('{"url":"b"}\n');
      fails(await finished, /cannot write to the table "lost"/);
      t.equal(output.stdout, input);
      fails(await sh(`to-sql ${server.url}`, { input }), /cannot open.*ECONNREFUSED/);
      await server.restart();
      t.same(await server.query('SELECT url FROM lost'), [{ url: 'a' }]);
    });
  });
}
