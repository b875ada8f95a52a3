import {
  appendFileSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import t from 'tap';
import { EXAMPLE_PAGES, EXAMPLES, exampleSite } from '../support/example-site.ts';
import { linesOf, root, sh, start, tempDir, until } from '../support/run.ts';
import { serve } from '../support/server.ts';
import { PIPELINE, recordsIn, treeSite } from '../support/site.ts';

t.jobs = 3;

const QUIET_SUCCESS = { status: 0, stderr: /^$/ };
const read = (folder: string, file: string) => readFileSync(join(folder, file), 'utf8');

t.test('make demo', async (t) => {
  const cwd = tempDir();
  const make = `make --silent --assume-old dist/.built -C ${root} demo DEMO_DIR=${cwd}`;
  t.match(await sh(make), { ...QUIET_SUCCESS, stdout: `${EXAMPLE_PAGES} pages in` });
  t.match(read(cwd, 'moths/words.txt'), /^écaille$/m);
  const site = await serve(t, exampleSite);
  t.match(await sh(`${make} URL=${site.origin}/ USER_AGENT='moths (me@example.org)'`), {
    ...QUIET_SUCCESS,
    stdout: `${EXAMPLE_PAGES} pages in`,
  });
  t.equal(site.requests[0]!.headers['user-agent'], 'moths (me@example.org)');
});

t.test('one hop, a timed word list, a corpus in two ways, and the loop on plain files', async (t) => {
  const { origin } = await serve(t, exampleSite);
  const cwd = tempDir();
  const run = async (script: string) => {
    const result = await sh(script, { cwd, env: { CRAWLPIPE_USER_AGENT: 'mothlist (me@example.org)' } });
    t.match(result, QUIET_SUCCESS, script);
    return result;
  };
  writeFileSync(join(cwd, 'urls'), `${origin}/\n`);
  const near = (await run('fetch-polite < urls | links --same-host | dedupe | fetch-polite | words --plain'))
    .lines;
  t.same([near.includes('cartons'), near.includes('willowherb')], [true, false]);
  await run(`timeout 60 crawl ${origin}/ --any-host --text full | words --plain > words.txt`);
  t.match(read(cwd, 'words.txt'), /^willowherb$/m);

  await run(`crawl ${origin}/ --out corpus.ndjson`);
  await run(`echo ${origin}/ | frontier add site.db; frontier run site.db --out parts.ndjson '${PIPELINE}'`);
  const texts = (file: string) =>
    recordsIn(cwd, file)
      .map(({ url, title, text }) => [url, title, text])
      .sort();
  t.equal(texts('corpus.ndjson').length, EXAMPLE_PAGES);
  t.strictSame(texts('parts.ndjson'), texts('corpus.ndjson'));

  await run(
    /^```sh\n([^]*?)^```/m
      .exec(read(root, 'man/crawlpipe-examples.7.md'))![1]!
      .replace('https://example.org', origin),
  );
  t.equal(recordsIn(cwd, 'pages.ndjson').length, EXAMPLE_PAGES);
});

t.test('word-list.sh grows its list with each timed run', async (t) => {
  let isSlow = true;
  const site = await serve(t, (request, response) =>
    isSlow && request.url === '/moths/peppered-moth.html' ? undefined : exampleSite(request, response),
  );
  const cwd = tempDir();
  t.match(await sh(`${EXAMPLES}/word-list.sh ${site.origin}/ 4`, { cwd }), QUIET_SUCCESS);
  t.match(read(cwd, 'words.txt'), /^garden$/m);
  t.notMatch(read(cwd, 'words.txt'), /^sooty$/m);
  isSlow = false;
  t.match(await sh(`${EXAMPLES}/word-list.sh ${site.origin}/`, { cwd }), QUIET_SUCCESS);
  t.match(read(cwd, 'words.txt'), /^garden$[^]*^sooty$/m);
});

t.test('corpus.sh', async (t) => {
  const { origin } = await serve(t, exampleSite);
  const cwd = tempDir();
  t.match(await sh(`${EXAMPLES}/corpus.sh ${origin}/ && ${EXAMPLES}/corpus.sh ${origin}/`, { cwd }), {
    status: 0,
    stderr: /^crawl: 0 new, 0 changed, 0 gone\n$/,
  });
  const languages = new Database(join(cwd, 'corpus.db'))
    .prepare('SELECT lang, count(*) FROM pages GROUP BY lang')
    .raw()
    .all();
  t.strictSame(languages, [
    ['en', EXAMPLE_PAGES - 1],
    ['fr', 1],
  ]);
});

t.test('checklist.sh', async (t) => {
  const { origin } = await serve(t, exampleSite);
  const cwd = tempDir();
  t.match(
    await sh(`${EXAMPLES}/checklist.sh ${EXAMPLES}/moths.yaml ${origin}/moths/`, { cwd }),
    QUIET_SUCCESS,
  );
  t.match(linesOf(read(cwd, 'checklist.csv')).slice(1), [
    /Deilephila elpenor/,
    /Biston betularia/,
    /Arctia caja/,
  ]);
  t.match(read(cwd, 'checklist.txt'), /Arctia caja/);
});

t.test('collection.mk survives Ctrl-C under make -j, and reparses from the cache', async (t) => {
  let isStuck = true;
  const tree = treeSite(12);
  const site = await serve(t, (request, response) =>
    isStuck && request.url === '/p/5' ? undefined : tree(request, response),
  );
  const cwd = tempDir();
  copyFileSync(join(EXAMPLES, 'collection.mk'), join(cwd, 'Makefile'));
  for (const list of [0, 1, 2])
    writeFileSync(
      join(cwd, `${list}.urls`),
      [0, 1, 2, 3].map((n) => `${site.origin}/p/${4 * list + n}\n`).join(''),
    );

  const first = start('exec make -s -j8', { cwd });
  await until(() => site.paths().includes('/p/5'));
  process.kill(-first.child.pid!, 'SIGINT');
  await first.finished;
  t.same(
    ['1.fetched', '1.ndjson', 'words.txt'].filter((file) => existsSync(join(cwd, file))),
    [],
  );

  isStuck = false;
  t.match(await sh('make -s -j8', { cwd }), QUIET_SUCCESS);
  t.equal(recordsIn(cwd, '1.ndjson').length, 4);
  t.equal(site.paths().filter((path) => path === '/p/4').length, 1);
  const asked = site.requests.length;
  appendFileSync(join(cwd, 'Makefile'), 'EXTRACT += --fields text\n');
  t.match(await sh('make -s -j8', { cwd }), QUIET_SUCCESS);
  t.strictSame([Object.keys(recordsIn(cwd, '1.ndjson')[0]), site.requests.length], [['text'], asked]);
});

t.test("the crontab line runs silently in cron's environment", async (t) => {
  const { origin } = await serve(t, exampleSite);
  const home = tempDir();
  for (const folder of ['collection', '.local/bin']) mkdirSync(join(home, folder), { recursive: true });
  symlinkSync(join(root, 'dist/bin/crawl'), join(home, '.local/bin/crawl'));
  symlinkSync(process.execPath, join(home, '.local/bin/node'));
  const settings = `${read(EXAMPLES, 'settings.sh').replace('https://example.org', origin)}export CRAWLPIPE_DELAY=0\n`;
  writeFileSync(join(home, 'collection/settings.sh'), settings);
  const job = linesOf(read(EXAMPLES, 'crontab')).at(-1)!.split(' ').slice(5).join(' ');
  t.match(await sh(`env -i HOME=${home} PATH=/usr/bin:/bin sh -c "$JOB"`, { env: { JOB: job } }), {
    ...QUIET_SUCCESS,
    stdout: /^$/,
  });
  t.equal(recordsIn(home, 'collection/corpus.ndjson').length, EXAMPLE_PAGES);
});
