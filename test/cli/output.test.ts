import t from 'tap';
import { ndjson, sh, start, until } from '../support/run.ts';

const page = { url: 'http://a.test/', body: '<title>=1+1</title>one, "two"<p>three' };
const failed = { url: 'http://a.test/x', error: { code: 'not_found' } };
const EXTRACT = 'extract --text full';

t.test('formats', async (t) => {
  const output = async (options: string, records: object[] = [page]) =>
    (await sh(`${EXTRACT} ${options}`, { input: ndjson(records) })).stdout;
  t.equal(await output('--plain', [page, failed]), 'one, "two" three\n');
  t.equal(await output('--format csv --fields title,text'), `title,text\n'=1+1,"one, ""two""\nthree"\n`);
  t.equal(await output('--format tsv --fields url,text'), 'url\ttext\nhttp://a.test/\tone, "two" three\n');
  t.equal(await output('--fields url', [page, failed]), ndjson([{ url: page.url }, failed]));
  t.equal(
    await output('--format csv --fields url', [page, failed]),
    'url,error\nhttp://a.test/,\nhttp://a.test/x,"{""code"":""not_found""}"\n',
  );
  t.match(await output('--format csv', [...Array(3000).fill(page), { ...page, late: 1 }]), /^url,.*,late\n/);
});

t.test('a CSV file begins with the mark that tells Excel it is UTF-8', async (t) => {
  const written = async (script: string) =>
    (await sh(`cat > in; ${script}; cat out`, { input: ndjson([{ text: 'é' }]) })).stdout;
  const table = 'word,count,documents\né,1,1\n';
  t.equal(await written('words --format csv in > out'), `\ufeff${table}`);
  t.equal(await written('words --format csv --fields word,count,documents in > out'), `\ufeff${table}`);
  t.equal(await written('words --format csv in | dedupe --by word > out'), `\ufeff${table}`);
  t.equal(await written('words --format csv in | cat > out'), table);
  t.equal(await written('echo title > out; words --format csv in >> out'), `title\n${table}`);
  t.equal(
    await written(`sed s/é/e/ in | words --format csv > out`),
    'word,count,documents\ne,1,1\n',
    'ASCII needs none',
  );
  const late = `(seq -f '{"text":"a%g"}' 30000; cat in) | words --format csv --fields word > out`;
  t.match(await written(late), /^\ufeffword\na1\n[^]*\né\n$/);
});

t.test('a bad line or file is named, and the rest is processed', async (t) => {
  const result = await sh(`${EXTRACT} missing.html - --fields url`, {
    input: `${ndjson([page])}{"url\n[1]\n{"url":"x"}\n${ndjson([page])}`,
  });
  t.same([result.status, result.records.length], [1, 2]);
  t.strictSame(result.stderr.split('\n'), [
    'extract: missing.html: no such file or directory',
    'extract: line 2: not JSON: "{\\"url"',
    'extract: line 3: not a JSON object: "[1]"',
    'extract: line 4: not a page: it has no body; fetch it with fetch-polite first',
    '',
  ]);
});

t.test('a closed pipe, a full disk and a signal', async (t) => {
  const input = ndjson(Array(50_000).fill(page));
  t.match(await sh(`${EXTRACT} --fields text | head -1`, { input }), { status: 141, stderr: /^$/ });
  t.match(await sh(`ulimit -f 8; ${EXTRACT} --fields text > out`, { input }), {
    status: 1,
    stderr: /^extract: cannot write the output: file too large\n$/,
  });

  const { child, output, finished } = start(`exec ${EXTRACT} --fields url`);
  child.stdin.write(`${ndjson([page])}{"url": "half a li`);
  await until(() => output.stdout);
  child.kill('SIGINT');
  t.match(await finished, { status: 130, stdout: ndjson([{ url: page.url }]), stderr: /^$/ });
});

t.test('a negative number stays a number, however it is written', async (t) => {
  const numbers = ['-12', '-12.5', '-12,5', '-1.2E+01', '-.5'];
  const input = ndjson([...numbers, '-1+A1'].map((n) => ({ n })));
  const { lines } = await sh('dedupe --by n --fields n --format tsv', { input });
  t.strictSame(lines, ['n', ...numbers, "'-1+A1"]);
});
