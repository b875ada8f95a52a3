import t from 'tap';
import { Passes } from '../../lib/run/pass.ts';
import { Apart, OverBudget } from '../../lib/threads/apart.ts';
import { endlessPdf, inflatingPdf } from '../support/pdf-bombs.ts';
import { pdfOf } from '../support/pdf.ts';
import { ndjson, parseNdjson, sh, start, tempDir, until } from '../support/run.ts';
import { serve } from '../support/server.ts';

const url = (name) => `http://127.0.0.1/${name}`;
const pdf = (name, bytes) => ({ url: url(name), body_base64: bytes.toString('base64') });
const html = (name, body) => ({ url: url(name), content_type: 'text/html', body });
const outcomes = (records, field) => records.map((record) => record.error?.code ?? record[field]);
const encoding = { format: 'ndjson', mainField: 'url' };
/** With this pattern, testing a link to this path takes hours. */
const [PATTERN, ENDLESS_PATH] = ["'/(a+)+$'", `/${'a'.repeat(60)}!`];

t.test('a page that takes too long fails, and those around it are read', async (t) => {
  const pages = [html(1, '<a href=/x>'), html(2, `<a href=${ENDLESS_PATH}>`), html(3, '<a href=/y>')];
  const { records, stderr, status } = await sh(`links --keep --exclude ${PATTERN}`, { input: ndjson(pages) });
  t.same(
    records.map(({ error, links }) => error?.message ?? links[0].url),
    [url('x'), 'the page takes more than 5 s to read', url('y')],
  );
  t.same([stderr, status], ['links: 1 failed: 1 too_complex\n', 0]);
});

t.test('a PDF that unpacks without measure fails, and the next is read', async (t) => {
  const input = ndjson([pdf(1, inflatingPdf()), pdf(2, pdfOf([['Oaks']]))]);
  const { records } = await sh('extract', { input });
  t.same(outcomes(records, 'text'), ['too_complex', 'Oaks']);
  t.match(records[0].error.message, /more than 25\d MB of memory/);
});

t.test('a page that fills the heap of its thread fails alone', async (t) => {
  const pages = [html(1, `<ul>${'<li><b>moth</b>'.repeat(400_000)}`), html(2, '<li>Oaks')];
  const env = { NODE_OPTIONS: '--max-old-space-size=64' };
  const { records, status } = await sh("extract --select 'names[]=li:last-child'", {
    input: ndjson(pages),
    env,
  });
  t.same([outcomes(records, 'names'), status], [['too_complex', ['Oaks']], 0]);
});

t.test('pages that are read apart give the same links, words and warnings', async (t) => {
  const large = html(1, `<h1>Moths</h1><a href=/x>oak</a><!--${' '.repeat(5e6)}-->`);
  const input = ndjson([large, html(2, '<p>oak'), large]);
  t.same((await sh('links --plain', { input })).lines, [url('x'), url('x')]);
  t.same((await sh('words --plain --fields word,count', { input })).lines, ['moths\t2', 'oak\t3']);
  const { records, stderr } = await sh('extract --select head=h1', { input });
  t.same([outcomes(records, 'head'), stderr], [['Moths', null, 'Moths'], '']);
});

t.test('huge pages give the same records in a crawl and in a pipeline, fused or not', async (t) => {
  const filler = `<!--${'—'.repeat(4e6)}-->`;
  const site = await serve(t, {
    '/': `<title>Home</title><p>Oaks${filler}<p>Elms <a href=/last>b</a>`,
    '/last': `<title>Last</title>${filler}<p>Moths’ wings`,
  });
  const fields = '--text full --fields url,title,text';
  const loop = (middle) =>
    `frontier add db ${site.origin}/ && frontier run db --quiet 'fetch-polite | ${middle} links --keep | extract ${fields}'`;
  for (const script of [`crawl --quiet ${site.origin}/ ${fields}`, loop(''), loop('cat |')]) {
    const { records, stderr } = await sh(script, { cwd: tempDir(t) });
    t.same(records, [
      { url: `${site.origin}/`, title: 'Home', text: 'Oaks\nElms b' },
      { url: `${site.origin}/last`, title: 'Last', text: 'Moths’ wings' },
    ]);
    t.equal(stderr, '');
  }
});

t.test('a large body that fails in the thread apart is listed as failed', async (t) => {
  const site = await serve(t, { '/': `${'<div>'.repeat(2000)}<!--${' '.repeat(5e6)}-->` });
  const { records } = await sh(
    `crawl --quiet ${site.origin}/ --select a=div --out out; frontier status out.state --list failed`,
    { cwd: tempDir(t) },
  );
  t.same(
    records.map(({ url, error }) => [url, error.code]),
    [[`${site.origin}/`, 'too_complex']],
  );
});

t.test('an endless PDF ends its thread, and the next job gets a new one', async (t) => {
  const chain = [{ name: 'extract', options: {} }];
  const apart = new Apart({ folder: 'run', options: [chain, { as: 'records', encoding, isApart: true }] });
  t.teardown(() => apart.close());
  const read = (bytes) => apart.run({ records: [pdf(1, bytes)] }, { seconds: 2, megabytes: 256 });
  const [endless, short] = await Promise.allSettled([read(endlessPdf()), read(pdfOf([['Oaks']]))]);
  t.same([endless.reason instanceof OverBudget, endless.reason.message], [true, '2 s']);
  t.same(outcomes(short.value.packed, 'text'), ['Oaks']);
});

t.test("an exception is its page's failure, unless the machine is at fault", async (t) => {
  const errors = {
    bug: new TypeError('no'),
    long: new RangeError('no'),
    disk: Object.assign(new Error('EMFILE'), { syscall: 'open' }),
  };
  const step = (page) => {
    if (page.record.body in errors) throw errors[page.record.body];
    return [page];
  };
  const passes = await Passes.open([{ stage: { name: 'faulty', create: () => step } }], {
    as: 'records',
    encoding,
  });
  const { packed, failures } = await passes.run({
    records: ['a', 'bug', 'long', 'b'].map((name) => html(name, name)),
  });
  t.same(outcomes(packed, 'body'), ['a', 'reader_failed', 'too_complex', 'b']);
  t.same(failures, ['reader_failed', 'too_complex']);
  await t.rejects(passes.run({ records: [html(1, 'disk')] }), /EMFILE/);
});

t.test('other hosts go on while a PDF is being read, and a signal does not wait for it', async (t) => {
  const slow = await serve(t, {
    '/': { headers: { 'content-type': 'application/pdf' }, body: endlessPdf() },
  });
  const chain = await serve(
    t,
    ({ url }) => (url === '/20' ? 'End' : `<a href=/${Number(url.slice(1)) + 1}>next</a>`),
    '127.0.0.2',
  );
  const { child, output, finished } = start(`exec crawl ${slow.origin}/ ${chain.origin}/0 --fields url,text`);
  await until(() => output.stdout.includes('/20"'));
  child.kill('SIGTERM');
  const { records, stderr } = await finished;
  t.same([records.length, slow.paths(), /too_complex/.test(stderr)], [21, ['/'], false]);
});

t.test('in a crawl, a page over its budget fails once', async (t) => {
  const site = await serve(t, {
    '/': '<a href=/bad></a><a href=/good></a>',
    '/bad': `<a href=${ENDLESS_PATH}>`,
    '/good': 'Oaks',
  });
  const crawl = `crawl ${site.origin}/ --exclude ${PATTERN} --out pages`;
  const { stdout, stderr } = await sh(`${crawl}; ${crawl}; cat pages`, { cwd: tempDir() });
  t.same(outcomes(parseNdjson(stdout), 'url'), [`${site.origin}/`, `${site.origin}/good`]);
  t.equal(stderr, 'crawl: 1 failed: 1 too_complex\n');
  t.same(site.paths(), ['/', '/bad', '/good']);
});
