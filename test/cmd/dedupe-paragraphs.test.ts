import t from 'tap';
import { dedupe } from '../../dist/library/index.js';
import { ndjson, parseNdjson, sh, tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';

const NOTICE = 'This site stores cookies on your computer, as the law allows it to do.';
const prose = (name, length = 12) => Array.from({ length }, (_, n) => `${name}${n}`).join(' ');
const documents = (...texts) =>
  texts.map((lines, n) => ({ url: `http://127.0.0.1/${n}`, text: lines.join('\n') }));
const linesOf = (records) => records.map(({ text }) => text.split('\n'));
const [A, B, C, D] = ['a', 'b', 'c', 'd'].map((name) => prose(name));
const TEXTS = documents(
  ['Home', A, 'Methods', 'Yes.', B, B, NOTICE, 'Share this'],
  ['Home', C, 'Methods', 'Yes.', D, `“${NOTICE.toUpperCase()}”`, 'Share this'],
  ['Home', A, NOTICE],
);
const KEPT = [linesOf(TEXTS)[0], [C, 'Methods', 'Yes.', D]];

t.test('repeats go, and short lines between new paragraphs stay', async (t) => {
  t.same(linesOf((await sh('dedupe --paragraphs', { input: ndjson(TEXTS) })).records), KEPT);
  t.same(linesOf(await Array.fromAsync(dedupe(TEXTS, { paragraphs: true }))), KEPT);
  const listed = [{ ...TEXTS[2], genre: 'listing' }, TEXTS[0]];
  t.same((await sh('dedupe --paragraphs', { input: ndjson(listed) })).records, listed);
});

t.test('--mark, --state and --seen', async (t) => {
  const { records } = await sh('dedupe --paragraphs --mark', { input: ndjson(TEXTS) });
  t.same(linesOf(records), linesOf(TEXTS));
  t.same(
    records.map(({ duplicate, duplicate_paragraphs: repeats }) => [duplicate, repeats.length]),
    [
      [false, 0],
      [false, 3],
      [true, 3],
    ],
  );
  const cwd = tempDir();
  const script =
    'cat > all; head -1 all > one; for part in one all; do dedupe --paragraphs --state s $part; done';
  t.same(linesOf((await sh(script, { cwd, input: ndjson(TEXTS) })).records), KEPT);
  t.same(linesOf((await sh('dedupe --paragraphs --seen one all', { cwd })).records), KEPT.slice(1));
  t.match(await sh('dedupe --state s all', { cwd }), {
    status: 2,
    stderr: /made with --paragraphs --by text/,
  });
});

t.test('--near also takes out a paragraph that is quoted in part', async (t) => {
  const input = ndjson(documents([prose('w', 120)], [A, `Ann wrote: ${prose('w', 80)}`]));
  t.equal(linesOf((await sh('dedupe --paragraphs', { input })).records)[1].length, 2);
  t.same(linesOf((await sh('dedupe --paragraphs --near', { input })).records)[1], [A]);
});

t.test('markdown and blocks are those of the page without its repeats', async (t) => {
  const repeated = `<ol><li>${NOTICE.replace('law', '<a href="/law_(1)"><b>law</b></a>')}</ol><pre>${prose('x')}</pre>
    <table><tr><th>Name<th>Span<tr><td>${prose('t')}<td>4</table>`;
  const own = (name) => [
    `<h1>Of ${name}</h1><p>${prose(name)}`,
    `<table><tr><th>Name<th>Span<tr><td>${name}<td>5</table><p>${prose(name, 20)}`,
  ];
  const page = (body) => ({ url: 'http://127.0.0.1/', body });
  const extract = 'extract --markdown --blocks --fields text,markdown,blocks';
  const input = ndjson(['oak', 'elm'].map((name) => page(own(name).join(`${repeated}<p>${NOTICE}</p>`))));
  const [expected] = (await sh(extract, { input: ndjson([page(own('elm').join(''))]) })).records;
  t.strictSame((await sh(`${extract} | dedupe --paragraphs`, { input })).records[1], expected);
  const full = await sh(`${extract} --text full | dedupe --paragraphs`, { input });
  t.strictSame([full.records[1].markdown, full.records[1].blocks], [expected.markdown, expected.blocks]);
});

t.test('in a loop, a page that comes again keeps its own paragraphs', async (t) => {
  const site = { '/': `<p>${A}<p>${NOTICE}<a href=/b></a>`, '/b': `<p>${B}<p>${NOTICE}` };
  const { origin } = await serve(t, site);
  const cwd = tempDir();
  const run = `frontier run db --revisit 0 'fetch-polite | links --keep | extract --text full | dedupe --paragraphs --state s'`;
  t.same(linesOf(parseNdjson((await sh(`frontier add db ${origin}/ >&2; ${run}`, { cwd })).stdout)), [
    [A, NOTICE],
    [B],
  ]);
  site['/b'] += `<p>${C}`;
  t.same(linesOf((await sh(run, { cwd })).records), [[B, C]]);
});

t.test('--only-lang takes out the paragraphs in another language', async (t) => {
  const persian =
    'این کتاب به مدیران سیستم کمک می‌کند تا سرورهای خود را به درستی نصب و نگهداری کنند و از آن لذت ببرند.';
  const english = 'This chapter has not been translated yet.';
  const input = ndjson([
    { url: 'http://127.0.0.1/', body: `<h1>APT</h1><p>${persian}<p>${english}<p>${persian} ${persian}` },
  ]);
  const kept = ['APT', persian, `${persian} ${persian}`];
  const options = '--text full --markdown';
  for (const script of [`extract ${options} --only-lang fa`, `extract ${options} | extract --only-lang fa`]) {
    const [{ text, markdown }] = (await sh(script, { input })).records;
    t.same([text, markdown], [kept.join('\n'), `# ${kept.join('\n\n')}`], script);
  }
  t.match((await sh(`extract ${options} --only-lang fa,en`, { input })).records[0].text, english);
});
