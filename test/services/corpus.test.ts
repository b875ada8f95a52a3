import t from 'tap';
import { startMariadb } from '../support/databases.ts';
import { seeded } from '../support/random.ts';
import { sh, start, tempDir, until } from '../support/run.ts';
import { serve } from '../support/server.ts';

const PAGES = 60;
const VOCABULARY = {
  en: 'the moth flies through every garden when night comes and finds white flowers with their sweet smell',
  de: 'der Falter fliegt nachts durch jeden Garten und findet weiße Blüten mit ihrem süßen Duft nicht immer',
  ru: 'ночью бабочка летит через каждый сад и находит белые цветы которые очень сладко пахнут летом',
};
const languageOf = (n) => Object.keys(VOCABULARY)[n % 3];

/** Page `n` links to two more, and to a copy of itself with one word added. */
function site({ url }) {
  const [, n, copy] = /^\/(\d+)(-copy)?$/.exec(url) ?? [];
  if (n === undefined) return { status: 404 };
  const random = seeded(n);
  const words = Array.from({ length: 150 }, () => random.pick(VOCABULARY[languageOf(n)].split(' ')));
  const targets = [2 * n + 1, 2 * n + 2].filter((next) => next < PAGES);
  const links = [...targets, `${n}-copy`].map((target) => `<a href="/${target}"></a>`).join('');
  return `<title>🦋 ${n}</title><p>${words.join(' ')} ${copy ?? ''}</p>${links}`;
}

const { url: DB, query } = await startMariadb(t);
const numbers = Array.from({ length: PAGES }, (_, n) => n);

t.test('a crawl loads without its near-duplicates, and a second adds no rows', async (t) => {
  const { origin } = await serve(t, site);
  const expected = numbers.map((n) => ({ url: `${origin}/${n}`, title: `🦋 ${n}`, lang: languageOf(n) }));
  for (const round of ['first', 'second']) {
    const result = await sh(`crawl ${origin}/0 | dedupe --near | to-sql "$DB"`, { env: { DB } });
    t.same([result.status, result.stderr], [0, ''], round);
    t.same(await query('SELECT url, title, lang FROM records ORDER BY length(url), url'), expected);
  }
});

t.test('a loop that ends in to-sql is killed and resumed, and no page is missing', async (t) => {
  const { origin, paths } = await serve(t, site);
  const options = { cwd: tempDir(), env: { DB } };
  const pipeline = 'fetch-polite --delay 10ms | links --keep | extract | to-sql "$DB" --table looped --pass';
  const run = `exec frontier run site.db '${pipeline}' > /dev/null`;
  await sh(`echo ${origin}/0 | frontier add site.db`, options);
  for (const requests of [10, 40, 80]) {
    const { child, finished } = start(run, options);
    await until(() => paths().length >= requests);
    process.kill(-child.pid, 'SIGKILL');
    await finished;
  }
  t.ok((await query('SELECT url FROM looped')).length < 2 * PAGES, 'the kills came in mid-crawl');
  t.equal((await sh(run, options)).status, 0);
  const rows = await query('SELECT * FROM looped');
  const expected = numbers.flatMap((n) => [`${origin}/${n}`, `${origin}/${n}-copy`]);
  t.same(rows.map(({ url }) => url).sort(), expected.sort());
  t.notOk('links' in rows[0]);
});
