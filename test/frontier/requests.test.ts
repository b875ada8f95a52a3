/** Records with a `request`, in a frontier. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import t from 'tap';
import { namesFor, serveCatalogue } from '../support/form-sites.ts';
import { ndjson, parseNdjson, sh, start, tempDir, until } from '../support/run.ts';
import { serve } from '../support/server.ts';
import { newFrontier } from '../support/stores.ts';

const RUNNERS = {
  crawl: (options) => `crawl - --out out --state $DB ${options} < starts`,
  'frontier run': (options) =>
    `frontier add $DB < starts && frontier run $DB --out out "fetch-polite | extract ${options}"`,
};
const kill = (run) => (process.kill(-run.child.pid, 'SIGKILL'), run.finished);

for (const [name, runner] of Object.entries(RUNNERS)) {
  t.test(`${name}: a POST under way at a kill is sent again only when asked`, async (t) => {
    const got = [];
    const { origin } = await serve(t, {
      '/order': async (request) => (got.push(await text(request)) === 2 ? new Promise(() => {}) : 'Thanks'),
    });
    const [cwd, env] = [tempDir(), { DB: await newFrontier() }];
    writeFileSync(
      join(cwd, 'starts'),
      ndjson(['a', 'b', 'c', 'd'].map((body) => ({ url: `${origin}/order`, request: { body } }))),
    );
    const run = start(runner(''), { cwd, env });
    await until(() => got.length === 2);
    await until(async () => (await sh('frontier status $DB', { cwd, env })).records[0].done === 1);
    await kill(run);
    t.match((await sh(runner(''), { cwd, env })).stderr, '1 maybe_sent');
    t.same(got, ['a', 'b', 'c', 'd']);
    await sh(`frontier retry $DB; ${runner('')}`, { cwd, env });
    t.same(got, ['a', 'b', 'c', 'd', 'b']);
  });

  for (const next of ['tr.pager', 'button[name=next]'].slice(0, name === 'crawl' ? 2 : 1)) {
    t.test(`${name}: a search and its pager ${next} give all their rows through a kill`, async (t) => {
      let isHeld = false;
      const { origin } = await serveCatalogue(t, async (page) => {
        if (page === 5 && !isHeld) await new Promise(() => (isHeld = true));
      });
      const [cwd, env] = [tempDir(), { DB: await newFrontier() }];
      writeFileSync(join(cwd, 'starts'), origin);
      writeFileSync(
        join(cwd, 'spec'),
        `layers:\n- {follow: "[name=go]", set: {q: moth}}\n- {fields: {name: td.name}, next: "${next}"}`,
      );
      const run = start(runner('--spec spec'), { cwd, env });
      await until(() => isHeld);
      await kill(run);
      const resumed = await sh(`${runner('--spec spec')} && taxa-join out --format ndjson`, { cwd, env });
      const written = parseNdjson(readFileSync(join(cwd, 'out'), 'utf8')).flatMap(({ rows }) =>
        rows.flatMap(({ name }) => name ?? []),
      );
      t.same(written.sort(), namesFor('moth').sort(), resumed.stderr);
      t.same(resumed.records.map(({ name }) => name).sort(), written);
    });
  }
}

t.test('a POST that was taken goes out again only if it came back unsent', async (t) => {
  const got = [];
  const { origin } = await serve(t, {
    '/order': async (request) => (got.push(await text(request)), 'Thanks'),
  });
  const [cwd, env] = [tempDir(), { DB: await newFrontier() }];
  const orders = ['a', 'b', 'c'].map((body) => ({ url: `${origin}/order`, request: { body } }));
  writeFileSync(join(cwd, 'starts'), ndjson(orders));
  const round = (options = '') =>
    `frontier take $DB | fetch-polite ${options} | extract | frontier done $DB --out out`;
  const { records, stderr } = await sh(
    `frontier add $DB < starts; frontier take $DB --limit 1 --lease 0.001 > lost
    ${round('--max-requests 1')}; ${round()}; frontier status $DB --failures`,
    { cwd, env },
  );
  t.same(got, ['b', 'c'], stderr);
  t.same(
    records.map(({ request, error }) => [request.body, error.code]),
    [['a', 'maybe_sent']],
  );
  t.equal(parseNdjson(readFileSync(join(cwd, 'out'), 'utf8')).length, 2);
});
