import t from 'tap';
import { words } from '../../dist/library/index.js';
import { normalText, tokensOf } from '../../lib/text/tokens.ts';
import { seeded } from '../support/random.ts';
import { ndjson, sh, start, until } from '../support/run.ts';

const countsOf = (records) => Object.fromEntries(records.map(({ word, count }) => [word, count]));
const wordsOf = (text) =>
  text
    .split(/\s/)
    .flatMap((run) => tokensOf(run).flatMap(({ kind, text }) => (kind === 'word' ? normalText(text) : [])));
const listOf = async (text, options = {}) =>
  (await words([{ url: '', text }], options)).map(({ word }) => word);

t.test('counts visible text, documents and earlier counts, and passes over the rest', async (t) => {
  const input = ndjson([
    { url: 'a', body: '<style>p{}</style><p>Moth <b>mo</b>th</p><p title=no>caf&eacute;<script>no</script>' },
    { url: 'b', content_type: 'text/plain', body: 'moth <b>' },
    { url: 'c', text: 'CAFÉ 1999' },
    { word: 'moth', count: 10 },
    { url: 'd', text: 'no', skip: true },
    { url: 'e', body: 'no', error: { code: 'http-404' } },
    { url: 'f', body_base64: 'JVBERi0x' },
  ]);
  const { records, stderr, status } = await sh('words', { input: `${input}{broken\n` });
  t.same(countsOf(records), { b: 1, café: 2, moth: 13 });
  t.match(stderr, /^words: line 8: not JSON.*\nwords: 1 PDF or office file not counted/);
  t.equal(status, 1);
});

t.test('knows words in every script', async (t) => {
  const cases = {
    "Don’t 'quote' l'été well-known a_b mp3": "don't quote l'été well known a b mp3",
    'Cafe\u0301 Stra\u00adße İSTANBUL ΟΔΟΣ col·lecció': 'café straße istanbul οδος col·lecció',
    'हिन्दी भाषा می\u200cخواهم ❤\ufe0f': 'हिन्दी भाषा می\u200cخواهم',
    '我们喜欢蝴蝶。Debianのパッケージ': '我们 喜欢 蝴蝶 debian の パッケージ',
    ฉันรักภาษาไทย: 'ฉัน รัก ภาษา ไทย',
  };
  for (const [text, expected] of Object.entries(cases)) t.equal(wordsOf(text).join(' '), expected);
  t.same(await words([{ url: '', text: '我们喜欢蝴蝶'.repeat(150) }]), [
    { word: '喜欢', count: 150, documents: 1 },
    { word: '我们', count: 150, documents: 1 },
    { word: '蝴蝶', count: 150, documents: 1 },
  ]);
});

t.test('the fast count agrees with the plain rule, in byte order', async (t) => {
  const random = seeded('words');
  const text = random.text([...`abcABÉéя  '’-_.1«—\n\u0301\u00adｚ𐐨`], 60_000);
  const expected = new Map();
  for (const word of wordsOf(text)) expected.set(word, (expected.get(word) ?? 0) + 1);
  const sorted = [...expected].sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  const list = await words([{ url: '', text }], { numbers: true });
  t.ok(list.length > 1000);
  t.equal(JSON.stringify(list.map(({ word, count }) => [word, count])), JSON.stringify(sorted));
});

t.test('options', async (t) => {
  const text = 'zebra zebra the the the ant 𐐨𐐨 42';
  t.same(await listOf(text, { minLength: 3 }), ['ant', 'the', 'zebra']);
  t.same(await listOf(text, { minCount: 2 }), ['the', 'zebra']);
  const script = String.raw`printf '\xef\xbb\xbfThe\r\n' > stop; words --plain --sort count --stop-words stop`;
  t.same((await sh(script, { input: ndjson([{ text }]) })).lines, ['zebra', 'ant', '𐐨𐐨']);
  const lists = [
    ' | Snowball, with no zebra\nthe | not ant\n',
    '# zebra\rthe # not ant\r',
    '["a",\n"the"]',
    'a, the; of',
    '{"word":"the","count":2}\n',
    'word,count\nthe,2\n',
  ];
  for (const list of lists) {
    const stopped = 'cat > stop; words --plain --stop-words stop <<< \'{"text":"the zebra ant word count"}\'';
    t.same((await sh(stopped, { input: list })).lines, ['ant', 'count', 'word', 'zebra'], list);
  }
  t.match(await sh('words --stop-words none'), { status: 1, stderr: /^words: none: no such file/ });
});

t.test('a count that is not a number is named, and not left out in silence', async (t) => {
  const input = ndjson([
    { word: 'moth', count: '3' },
    { word: 'moth', count: 2 },
  ]);
  const { status, stderr, records } = await sh('words', { input });
  t.strictSame(
    [status, stderr, countsOf(records)],
    [1, 'words: the count of "moth" is not a number\n', { moth: 2 }],
  );
});

t.test('every thread is counted, and merged parts equal the whole', async (t) => {
  const page = (n) => ({ url: 'a', body: `<p>only${n} ${'<i>some</i> text '.repeat(1000)}` });
  const input = ndjson(Array.from({ length: 1000 }, (_, n) => page(n)));
  const script = `cat > all; cat all | words > whole; (head -9 all | words; tail -n +10 all | words) | words | cmp - whole && cat whole`;
  const { records } = await sh(script, { input });
  t.equal(records.length, 1002);
  t.match(countsOf(records), { only999: 1, some: 1_000_000 });
});

t.test('stopped by a signal, it writes what it has', async (t) => {
  const { child, output, finished } = start('exec words --plain');
  child.stdin.write('{"text": "so far"}\nsync\n{"text": "cut');
  await until(() => output.stderr);
  child.kill('SIGTERM');
  t.match(await finished, { status: 143, stdout: 'far\nso\n' });
});

t.test('addresses are no words', async (t) => {
  const text = `Siehe (https://www.debian.org/doc/a_b?x=y#z), www.example.com/pfad, deb.debian.org oder <ann.doe+x@mail.example.de>.
    Ende.Die index.html 请访问https://example.org/a获取`;
  t.same((await listOf(text)).join(' '), 'die ende html index oder siehe 获取 访问 请');
});

t.test('case and hyphens', async (t) => {
  const text = 'Morgen morgen E-Mail E\u2011Mail Ein- und -aus';
  t.same(await listOf(text, { keepCase: true, keepHyphens: true, stopWords: ['UND'] }), [
    'E-Mail',
    'Ein',
    'Morgen',
    'aus',
    'morgen',
  ]);
});

t.test('n-grams stay inside sentences', async (t) => {
  const text = 'Dr. Doe came, at 3 sharp. "He left!" She saw www.a.org there\nam 3. Mai etc. und';
  t.same(await listOf(text, { ngrams: 2, stopWords: ['und'] }), [
    'came at',
    'doe came',
    'dr doe',
    'he left',
    'mai etc',
    'she saw',
  ]);
  t.same(await listOf('a b a b a', { ngrams: 3, sort: 'count' }), ['a b a', 'b a b']);
});

t.test('groups and documents, which merge like counts', async (t) => {
  const input = ndjson([
    { lang: 'en', tags: ['x', 'y'], text: 'old oak. Old oak' },
    { lang: 'de', text: 'old oak' },
    { lang: 'en', tags: ['x'], text: 'old oak tree' },
  ]);
  const table = async (script) =>
    (await sh(`cat > all; ${script} --format csv`, { input })).lines.join(' | ');
  const expected = 'lang,word,count,documents | de,old oak,1,1 | en,old oak,3,2 | en,oak tree,1,1';
  const count = 'words --ngrams 2 --by lang --sort count';
  t.equal(await table(`${count} all`), expected);
  for (const merge of [count, 'words --by lang --sort count'])
    t.equal(await table(`(head -1 all | ${count}; tail -2 all | ${count}) | ${merge}`), expected);
  t.equal(
    await table('words --by tags --min-count 2 all'),
    'tags,word,count,documents | x,oak,3,2 | x,old,3,2 | y,oak,2,1 | y,old,2,1',
  );
  t.equal((await sh('words --by lnag', { input })).stderr, 'words: no record has the field "lnag"\n');
  t.strictSame(await words([{ word: 'oak', count: 2 }, { text: 'oak' }]), [{ word: 'oak', count: 3 }]);
  await t.rejects(words([{ word: 'oak', count: '2' }]), { name: 'InputError', message: /is not a number/ });
});
