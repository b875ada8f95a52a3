import t from 'tap';
import { sh } from '../support/run.ts';
import { serve } from '../support/server.ts';
import { newStateDir } from '../support/stores.ts';

t.test('it shows why a host is held, and forgets it and its robots.txt', async (t) => {
  let reply = { status: 429, headers: { 'retry-after': '3600' } };
  const [busy, calm] = [await serve(t, { '/': () => reply }), await serve(t, { '/': 'page' })];
  const { host } = new URL(busy.origin);
  const env = { CRAWLPIPE_STATE_DIR: await newStateDir() };
  t.equal((await sh(`fetch-polite --delay 0.01 ${busy.origin} ${calm.origin}`, { env })).status, 75);
  const { records } = await sh('fetch-hosts', { env });
  t.match(
    records.find((record) => record.host === host),
    { state: 'waiting', reason: /HTTP 429/, retry_at: /Z$/, robots_fetched_at: /Z$/ },
  );
  t.match(
    records.find((record) => record.host !== host),
    { state: 'ok', delay: 0.01, last_request_at: /Z$/ },
  );
  t.same((await sh('fetch-hosts --stopped --plain', { env })).lines, [host]);

  reply = 'page';
  const after = await sh(`fetch-hosts --forget ${host} --forget other.test && fetch-polite ${busy.origin}`, {
    env,
  });
  t.match(after, {
    status: 0,
    stderr: /^fetch-hosts: nothing is known of "other.test"\n$/,
    records: [{ status: 200 }],
  });
  t.equal(busy.requests.filter(({ path }) => path === '/robots.txt').length, 2);
});
