/** A URL that asks for TLS gets it, or an error. */
import t from 'tap';
import { startMariadb, startPostgres } from '../support/databases.ts';
import { sh } from '../support/run.ts';

const load = (DB: string) => sh('to-sql "$DB"', { env: { DB }, input: '{"url":"a"}\n' });
const named = (url: string) => url.replace('127.0.0.1', 'localhost');
const ASKING = [
  'ssl-mode=REQUIRED',
  'sslMode=VERIFY_IDENTITY',
  'sslmode=verify-full',
  'sslmode=prefer',
  'ssl=true',
];

for (const startServer of [startMariadb, startPostgres]) {
  t.test(`${startServer.name}: a server without TLS is given nothing`, async (t) => {
    const { url, query } = await startServer(t);
    for (const option of ASKING)
      t.match(
        await load(`${named(url)}?${option}`),
        { status: 1, stderr: /^to-sql: cannot open.*does not support.*\n$/ },
        option,
      );
    await t.rejects(query('SELECT * FROM records'), /exist/);
    t.match(await load(`${url}?ssl-mode=DISABLED&connect_timeout=5`), { status: 0, stderr: /^$/ });
  });
}

async function check(t, cases: [url: string, refusal?: RegExp][]) {
  for (const [url, refusal] of cases)
    t.match(await load(url), { status: refusal ? 1 : 0, stderr: refusal ?? /^$/ }, url.replace(/.*@/, ''));
}

t.test('MariaDB: each mode checks what it says', async (t) => {
  const server = await startMariadb(t, { hasTls: true });
  const stranger = await startPostgres(t, { hasTls: true });
  // The server takes this user only over TLS.
  const url = server.url.replace('tester', 'careful');
  await check(t, [
    [url, /denied/],
    [`${url}?ssl-mode=REQUIRED`],
    [`${url}?ssl-mode=REQUIRED&ssl-ca=${stranger.certificate}`, /self-signed/],
    [`${url}?ssl-mode=VERIFY_CA`, /self-signed/],
    [`${url}?ssl-mode=VERIFY_CA&ssl-ca=${server.certificate}`],
    [`${url}?ssl={"rejectUnauthorized":false}`],
    [`${named(url)}?sslmode=verify-full`, /self-signed/],
    [`${named(url)}?sslmode=verify-full&sslrootcert=${server.certificate}`],
    [`${named(url)}?ssl-ca=${server.certificate}`],
    [`${url}?sslmode=verify-full&sslrootcert=${server.certificate}`, /only against a name/],
    [`${named(url)}?ssl-ca=missing.pem`, /cannot open.*missing.pem/],
  ]);
});

t.test('PostgreSQL: each mode checks what it says, for state too', async (t) => {
  const { url, certificate } = await startPostgres(t, { hasTls: true });
  await check(t, [
    [`${named(url)}?ssl-mode=REQUIRED`, /self-signed/],
    [`${named(url)}?ssl-mode=VERIFY_IDENTITY&ssl-ca=${certificate}`],
    [`${url}?sslmode=verify-full&sslrootcert=${certificate}`, /does not match/],
    [`${url}?sslmode=no-verify`],
    [`${url}?sslmode=require&uselibpqcompat=true`],
  ]);
  const add = (DB: string) => sh('frontier add "$DB" http://127.0.0.1/', { env: { DB } });
  t.match(await add(`${named(url)}?ssl-mode=REQUIRED`), { status: 1, stderr: /self-signed/ });
  t.match(await add(`${named(url)}?ssl-ca=${certificate}`), { status: 0 });
});
