import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import t from 'tap';
import {
  crawl,
  dedupe,
  extract,
  fetchApi,
  fetchFiles,
  fetchPolite,
  InputError,
  isFailure,
  links,
  taxaJoin,
  toSql,
  TryLaterError,
  UsageError,
  words,
} from '../../dist/library/index.js';
import { BUDGET_SPENT, except, json, openalex, serveApi } from '../support/apis.ts';
import { EXAMPLES, exampleSite } from '../support/example-site.ts';
import { tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';
import { pathsOf, treePaths, treeSite } from '../support/site.ts';

const options = { delay: 0, perHost: 4, stateDir: tempDir() };
async function all(records) {
  const list = [];
  for await (const record of records) list.push(record);
  return list;
}

t.test('the stages chain', async (t) => {
  const { origin } = await serve(t, treeSite(5));
  const neighbours = dedupe(links(fetchPolite([`${origin}/p/0`, `${origin}/p/1`], options)));
  const documents = await all(extract(fetchPolite(neighbours, options), { text: 'full' }));
  t.strictSame(pathsOf(documents), treePaths(5));
  t.match(await words(documents), [{ word: 'about', count: 5 }, { word: 'more' }, { word: 'page' }]);
  t.ok(isFailure((await all(fetchPolite(`${origin}/none`, options)))[0]));
});

t.test('a crawl that is left carries on, and one that cannot start says so', async (t) => {
  const { origin } = await serve(t, treeSite(600));
  const resumable = {
    ...options,
    state: join(tempDir(), 's.db'),
    signal: new AbortController().signal,
    onWarning: t.fail,
  };
  const documents = [];
  for await (const document of crawl(`${origin}/p/0`, resumable)) if (documents.push(document) === 300) break;
  const rest = await all(crawl(`${origin}/p/0`, resumable));
  t.ok(rest.length < 600);
  t.strictSame([...new Set(pathsOf([...documents, ...rest]))], treePaths(600));
  await t.rejects(all(crawl(`${origin}/none`, options)), /cannot start/);
});

t.test('from a search to its PDFs and a table', async (t) => {
  const { origin: baseUrl, cwd } = await serveApi(t, openalex(5));
  const works = fetchApi('openalex', { search: 'x', pageSize: 2 }, { ...options, baseUrl });
  const files = fetchFiles(dedupe(works, { by: ['doi'] }), { ...options, dir: cwd, expect: ['pdf'] });
  await toSql(files, `sqlite:${cwd}/works.db`, { key: ['doi'] });
  const rows = new Database(`${cwd}/works.db`).prepare('SELECT doi, path FROM records ORDER BY doi').all();
  t.same(
    rows.map(({ doi, path }) => [doi, readFileSync(path, 'latin1').slice(0, 4)]),
    [0, 2, 4].map((n) => [`10.5555/w${n}`, '%PDF']),
  );
});

t.test('fetchApi looks up inputs, stops when it is left, and throws for what is missing', async (t) => {
  const short = json({ meta: { count: 9 }, results: [{ id: 'W1' }] });
  const api = await serveApi(t, except(openalex(500), { 3: BUDGET_SPENT, 4: short, 5: short }));
  const ask = (query) => fetchApi('openalex', query, { ...options, baseUrl: api.origin });
  const thrownBy = (query) => all(ask(query)).catch((error) => error);
  for await (const work of ask({ search: 'x' })) if (work.title) break;
  t.equal(api.asked.length, 1);
  t.match(await all(ask({ inputs: ['W2', { openalex: 'W1', note: 'mine' }] })), [
    { title: 'Work 2' },
    { title: 'Work 1', note: 'mine' },
  ]);
  t.ok((await thrownBy({ search: 'x' })) instanceof TryLaterError);
  const received = [];
  await t.rejects(async () => {
    for await (const { id } of ask({ search: 'x' })) received.push(id);
  }, /short result: got 1 results of the 9/);
  t.same(received, ['W1']);
  t.ok((await thrownBy({ inputs: 'no id' })) instanceof InputError);
  for (const query of [{}, { search: '' }, { search: 'x', set: 'a' }])
    t.ok((await thrownBy(query)) instanceof UsageError);
});

t.test('a checklist, and near-duplicates', async (t) => {
  const { origin } = await serve(t, exampleSite);
  const spec = { name: 'moths.yaml', content: readFileSync(join(EXAMPLES, 'moths.yaml')) };
  const rows = await all(taxaJoin(crawl(`${origin}/moths/`, { ...options, spec })));
  t.same(
    rows.map(({ name }) => name),
    ['Deilephila elpenor', 'Biston betularia', 'Arctia caja'],
  );
  const text = Array.from({ length: 200 }, (_, n) => `word${n}`).join(' ');
  t.equal(
    (await all(dedupe([{ text }, { text: `${text} more` }, { text: 'other' }], { near: 0.8 }))).length,
    2,
  );
});
