/** `genre`, `noindex` and the `--only-…` options, through the commands. */
import { join } from 'node:path';
import t from 'tap';
import { pdfOf } from '../../support/pdf.ts';
import { ndjson, sh, tempDir } from '../../support/run.ts';
import { serve } from '../../support/server.ts';

const ENGLISH =
  'The garden tiger is a moth of damp meadows, and its larva is known as the woolly bear. '.repeat(9);
const GERMAN = 'Der Braune Bär ist ein Nachtfalter, dessen Raupe auf feuchten Wiesen zu finden ist. '.repeat(
  9,
);
const BYLINE = `<time datetime=2024-05-06>6 May</time> <a rel=author href=/ada>Ada</a> <a rel=tag href=/tag/moths>moths</a>
  <meta itemprop=keywords content=tigers><meta itemprop=author content=Ada>`;
const entry = (path, title, text) =>
  `<article><h2><a href=${path}>${title}</a></h2>${BYLINE}<p>${text}</p></article>`;
const post = (title, text) =>
  `<title>${title}</title><article><h1>${title}</h1>${BYLINE}<p>${text}</p></article>`;
const SITE = {
  '/': `<title>Blog</title>${entry('/posts/tiger', 'A tiger', ENGLISH)}<a href=/page/2>Older</a> <a href=/enter>Members</a>`,
  '/page/2': `<title>Blog</title>${entry('/posts/baer', 'Ein Bär', GERMAN)}`,
  '/tag/moths': `<title>Moths</title><meta name=keywords content=insects>${entry('/posts/tiger', 'A tiger', ENGLISH)}`,
  '/ada': `<title>Ada</title><h1>Ada</h1><p>${'She keeps a lamp in her garden and writes down what comes to it. '.repeat(3)}`,
  '/enter': '<title>Sign in</title><h1>Sign in</h1><form><input name=user><input type=password></form>',
  '/posts/tiger': post('A tiger', ENGLISH),
  '/posts/baer': post('Ein Bär', GERMAN),
};
const { origin } = await serve(t, SITE);
const pageAt = (path) => ({ url: origin + path, body: SITE[path], content_type: 'text/html' });
const input = ndjson(Object.keys(SITE).map(pageAt));
const pathsOf = ({ records }) => records.map(({ url }) => url.slice(origin.length)).sort();

for (const [options, paths] of [
  ['--only-content', ['/ada', '/posts/baer', '/posts/tiger']],
  ['--only-url /posts/b --only-url ada', ['/ada', '/posts/baer']],
  ['--only-lang DE-at,fr', ['/page/2', '/posts/baer']],
  ['--only-content --only-lang de --fields url', ['/posts/baer']],
  ['--only-content --select head=h1', ['/ada', '/posts/baer', '/posts/tiger']],
  ['--only-url tiger --each h1', ['/posts/tiger']],
]) {
  t.test(options, async (t) => {
    const filtered = await sh(`extract ${options}`, { input });
    t.same([pathsOf(filtered), filtered.stderr, filtered.status], [paths, '', 0]);
    t.same(pathsOf(await sh(`crawl ${origin}/ ${options}`)), paths, 'crawl follows the links of the others');
    const state = join(tempDir(), 'state');
    const loop = `frontier run ${state} 'fetch-polite | links --keep --same-host | extract ${options}'`;
    t.same(pathsOf(await sh(`frontier add ${state} ${origin}/ && ${loop}`)), paths, 'and so does a loop');
  });
}

t.test('documents are chosen by the fields that they have', async (t) => {
  t.same(pathsOf(await sh('extract | extract --only-content --only-lang de', { input })), ['/posts/baer']);
});

t.test('a page that is mostly in another language gives the paragraphs that are wanted', async (t) => {
  const [english, german] = [ENGLISH.trim(), GERMAN.slice(0, GERMAN.length / 3).trim()];
  const page = (path, ...paragraphs) => ({
    url: origin + path,
    body: `<article>${paragraphs.map((text) => `<p>${text}`).join('')}</article>`,
  });
  const input = ndjson([
    page('/half', english, german, 'See also the next page', english),
    page('/quote', english, GERMAN.slice(0, GERMAN.length / 9)),
  ]);
  for (const script of ['extract --markdown --only-lang de', 'extract --markdown | extract --only-lang de']) {
    const { records } = await sh(script, { input });
    t.same(
      records.map(({ url, lang, text, markdown }) => [url, lang, text, markdown]),
      [[`${origin}/half`, 'de', german, german]],
      script,
    );
  }
  t.same(pathsOf(await sh('extract --only-lang de --fields url', { input })), ['/half']);
  t.same((await sh('extract --only-lang de --select first=p', { input })).records, []);
});

t.test('to leave out every page is worth a word, and failures are passed on', async (t) => {
  const failed = { url: `${origin}/gone`, error: { code: 'not_found' } };
  const result = await sh('extract --only-content --only-lang fi', { input: input + ndjson([failed]) });
  t.same(result.records, [failed]);
  t.match(result.stderr, 'extract: every page was left out: 4 by --only-content, 3 by --only-lang\n');
});

t.test('a name is no code of a language', async (t) => {
  const { status, stderr } = await sh('extract --only-lang german', { input });
  t.equal(status, 2);
  t.match(stderr, 'takes codes such as en or de, not "german"');
});

t.test('a listing takes nothing from its posts, whichever fields are asked for', async (t) => {
  const both = ndjson(['/tag/moths', '/posts/tiger'].map(pageAt));
  t.same((await sh('extract --fields tags,author,date', { input: both })).records, [
    { tags: ['insects'] },
    { tags: ['tigers', 'moths'], author: 'Ada', date: '2024-05-06' },
  ]);
});

t.test('every kind of document has genre and noindex', async (t) => {
  const robots = (value) => ({ headers: { 'x-robots-tag': value } });
  const pdf = { content_type: 'application/pdf', body_base64: pdfOf([['A tiger.']]).toString('base64') };
  const pages = [
    [{ body: '<p>A tiger.' }, false],
    [{ body: '<meta name=ROBOTS content="follow,NOINDEX"><p>A tiger.' }, true],
    [{ body: '<meta name=robots content="max-image-preview: none"><p>A tiger.' }, false],
    [{ body: '<p>A tiger.', ...robots('otherbot: noindex') }, false],
    [{ body: 'A tiger.', content_type: 'text/plain', ...robots('none') }, true],
    [{ ...pdf, ...robots(['nofollow', 'noindex']) }, true],
    [pdf, false],
  ];
  const given = ndjson(pages.map(([page]) => ({ url: origin, content_type: 'text/html', ...page })));
  const { records } = await sh('extract', { input: given });
  t.same(
    records.map(({ genre, noindex }) => [genre, noindex]),
    pages.map(([, noindex]) => ['article', noindex]),
  );
});

t.test("a user's own genre stays, and does not decide", async (t) => {
  const given = ndjson(['/', '/ada'].map((path) => ({ ...pageAt(path), genre: 'diary' })));
  const { records } = await sh('extract | extract --only-content --fields genre,page_genre', {
    input: given,
  });
  t.same(records, [{ genre: 'diary', page_genre: 'article' }]);
});

t.test('a listing never hides an article from dedupe --near', async (t) => {
  const [listing, again, article] = ['/tag/moths', '/', '/posts/tiger'];
  const dedupe = (paths, options = '') =>
    sh(`extract | dedupe --near ${options}`, { input: ndjson(paths.map(pageAt)) });
  t.same(pathsOf(await dedupe([listing, again, article, article])), [article, listing]);
  t.same(pathsOf(await dedupe([article, listing])), [article]);
  const marked = await dedupe([listing, article, again], '--mark');
  t.same(
    marked.records.map((record) => record.duplicate_of),
    [undefined, undefined, origin + article],
  );
  const state = `--state ${join(tempDir(), 'state')}`;
  t.same(pathsOf(await dedupe([listing], state)), [listing]);
  t.same(pathsOf(await dedupe([again, article], state)), [article]);
  t.same(pathsOf(await dedupe([listing, article], state)), []);
});

t.test('what needs the HTML says that documents have none', async (t) => {
  const { stdout: documents } = await sh('extract', { input });
  for (const option of ['--text full', '--markdown']) {
    const { stdout, stderr } = await sh(`extract ${option}`, { input: documents });
    t.equal(stdout, documents);
    t.match(stderr, `extract: 7 records are documents already: the HTML is gone, so ${option} cannot apply`);
  }
  t.equal((await sh('extract --fields url', { input: documents })).stderr, '');
});
