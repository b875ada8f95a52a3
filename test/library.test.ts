import { join } from 'node:path';
import t from 'tap';
import { crawl, dedupe, extract, fetchPolite, isFailure, links, words } from '../dist/library/index.js';
import { tempDir } from './support/run.ts';
import { serve } from './support/server.ts';
import { pathsOf, treePaths, treeSite } from './support/site.ts';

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
