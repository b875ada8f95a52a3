/** Nothing is destroyed before everything is checked, and nothing is cut from a file without being kept. */
import { appendFileSync, existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { loopOn, RUNNERS, type Options } from '../support/loops.ts';
import { sh, start, tempDir, until } from '../support/run.ts';
import { serve } from '../support/server.ts';
import { pathsOf, recordsIn, treePaths, treeSite } from '../support/site.ts';

t.jobs = 3;

const MINE = '{"url":"http://mine.test/"}\n';

for (const runner of RUNNERS) {
  t.test(`${runner}: lines that were appended are refused, or kept beside the file`, async (t) => {
    const tree = treeSite(9);
    let hangs = false;
    const pages = (request, response) =>
      hangs && request.url === '/p/8' ? undefined : tree(request, response);
    const { run, launch, cwd, read, frontier } = await loopOn(t, runner, pages, '/p/0');
    const file = join(cwd, 'c.ndjson');
    await run({ loop: '--max-pages 2' });
    const before = read();
    appendFileSync(file, MINE);
    t.match(await run(), {
      status: 1,
      stderr: `"c.ndjson" has ${MINE.length} bytes more than its state knows of`,
    });
    t.equal(read(), before + MINE);

    writeFileSync(file, before);
    hangs = true;
    const killed = launch();
    await until(async () => (await frontier('status')).records[0].done === 8);
    process.kill(-killed.child.pid!, 'SIGKILL');
    await killed.finished;
    hangs = false;
    appendFileSync(file, MINE);
    t.match(await run(), { status: 0, stderr: /moved the last 28 bytes of "c.ndjson".* to "c.ndjson.cut"/ });
    t.strictSame([read('c.ndjson.cut'), pathsOf(recordsIn(cwd, 'c.ndjson'))], [MINE, treePaths(9)]);
  });

  t.test(`${runner}: --restart beside a mistake destroys nothing`, async (t) => {
    const tree = treeSite(5);
    let isUp = true;
    const pages = (request, response) => (isUp ? tree(request, response) : { status: 404 });
    const { run, read, frontier, titles, site } = await loopOn(t, runner, pages, '/p/0');
    await run();
    const before = [read(), (await frontier('status')).stdout];
    const mistakes: Options[] = [
      { extract: '--select "a=p["' },
      { fetch: '--header colonless' },
      { fetch: '--cookies no/file' },
      { fetch: '--log no/folder/log' },
      { fetch: '--max-requests 0' },
      ...(runner === 'crawl' ? [] : [{ then: 'no-such-filter' }, { then: 'grep nothing-has-this' }]),
    ];
    for (const mistake of mistakes) {
      const { status, stderr } = await run({ loop: '--restart', ...mistake });
      t.same([status === 1 || status === 2, read()], [true, before[0]], stderr);
    }
    isUp = false;
    t.match(await run({ loop: '--restart' }), {
      status: 1,
      stderr: /cannot start from .*404.*nothing was emptied/,
    });
    t.strictSame([read(), (await frontier('status')).stdout], before);

    isUp = true;
    site.requests.length = 0;
    t.match(await run({ loop: '--restart', extract: '--text full' }), { status: 0, stderr: /^$/ });
    t.strictSame([titles().length, site.paths().sort(), read() === before[0]], [5, treePaths(5), false]);
  });

  t.test(`${runner}: a file keeps one shape`, async (t) => {
    const { run, read, titles } = await loopOn(t, runner, treeSite(5), '/p/0');
    await run({ loop: '--max-pages 2' });
    const before = read();
    for (const other of [
      { loop: '--fields url' },
      { extract: '--fields title' },
      { extract: '--select a=p' },
      { extract: '--text full' },
    ]) {
      t.match(await run(other), { status: 1, stderr: /the output was begun with.*; keep to that/ });
      t.equal(read(), before);
    }
    t.match(await run({ extract: '--text main' }), { status: 0, stderr: /^$/ });
    t.equal(titles().length, 5);
  });
}

t.test('--restart of a long list waits for a page, wherever in the list that is', async (t) => {
  let firstLive = 0;
  const { origin } = await serve(t, ({ url }) =>
    Number(url!.slice(1)) >= firstLive ? url : { status: 404 },
  );
  const cwd = tempDir();
  const input = Array.from({ length: 45 }, (_, n) => `${origin}/${n}`).join('\n');
  const run = async (line: string) => [
    (await sh(`${line} --out c.ndjson`, { cwd, input })).status,
    recordsIn(cwd, 'c.ndjson').length,
  ];
  t.same(await run('crawl'), [0, 45]);
  firstLive = 45;
  t.same(await run('crawl --restart'), [1, 45]);
  t.same(await run("frontier run c.ndjson.state --restart 'fetch-polite | extract'"), [1, 45]);
  firstLive = 30;
  t.same(await run('crawl --restart'), [0, 15]);
});

t.test('--restart keeps the old file, in case a pattern matches nothing', async (t) => {
  const { run, read } = await loopOn(t, 'crawl', { '/': 'Moths' });
  await run();
  const before = read();
  for (let round = 0; round < 2; round++) await run({ loop: '--restart', extract: '--only-url nosuch' });
  t.same([read(), read('c.ndjson.old'), before.includes('Moths')], ['', before, true]);
});

t.test("frontier done writes no URL's password", async (t) => {
  const script = `frontier add db http://127.0.0.1/; echo '{"url": "http://me:secret@127.0.0.1/"}' | frontier done db`;
  t.same((await sh(script)).records, [{ url: 'http://127.0.0.1/' }]);
});

t.test('one file cannot serve two options', async (t) => {
  const { origin } = await serve(t, treeSite(1));
  for (const options of [
    '--out a --log a',
    '--out a --warc ./a',
    '--out a --state a',
    '--log a --cookies a',
  ]) {
    const { stderr, stdout } = await sh(`crawl ${origin}/p/0 ${options}; echo $?; ls`);
    t.same([/name the same file/.test(stderr), stdout], [true, '2\n'], options);
  }
});

t.test('frontier done --restart destroys nothing if its input is missing', async (t) => {
  const { run, read, frontier } = await loopOn(t, 'frontier run', treeSite(2), '/p/0');
  await run();
  const before = read();
  t.match(await frontier('done', '--out c.ndjson --restart typo.ndjson'), { status: 1, stderr: /typo/ });
  t.equal(read(), before);
});

t.test('a state that was moved without its log cuts nothing, and works once that follows', async (t) => {
  const tree = treeSite(600);
  let hangs = true;
  const site = await serve(t, (request, response) =>
    hangs && request.url === '/p/599' ? undefined : tree(request, response),
  );
  const [from, to] = [tempDir(), tempDir()];
  const line = `crawl ${site.origin}/p/0 --per-host 4 --out c.ndjson`;
  await sh(`${line} --max-pages 11`, { cwd: from });
  const killed = start(`exec ${line}`, { cwd: from });
  await until(() => site.paths().includes('/p/599'));
  killed.child.kill('SIGKILL');
  await killed.finished;
  const move = (name: string) => renameSync(join(from, name), join(to, name));
  ['c.ndjson', 'c.ndjson.state'].forEach(move);
  const before = readFileSync(join(to, 'c.ndjson'), 'utf8');
  hangs = false;
  t.match(await sh(line, { cwd: to }), { status: 1, stderr: /more than its state knows of.*-wal/ });
  t.equal(readFileSync(join(to, 'c.ndjson'), 'utf8'), before);
  move('c.ndjson.state-wal');
  t.match(await sh(line, { cwd: to }), { status: 0 });
  t.strictSame(pathsOf(recordsIn(to, 'c.ndjson')), treePaths(600));
});

t.test('--restart starts over from a damaged state, but takes no other file for one', async (t) => {
  const site = await serve(t, treeSite(5));
  const cwd = tempDir();
  const state = join(cwd, 'c.ndjson.state');
  const line = `crawl ${site.origin}/p/0 --out c.ndjson`;
  await sh(line, { cwd });
  for (const damage of [
    (bytes: Buffer) => bytes.fill('x'),
    (bytes: Buffer) => bytes.fill('x', 4096),
    (bytes: Buffer) => bytes.subarray(0, 5000),
  ]) {
    writeFileSync(state, damage(readFileSync(state)));
    t.match(await sh(line, { cwd }), { status: 1, stderr: /^crawl: [^\n]*\n$/ });
    t.match(await sh(`${line} --restart`, { cwd }), { status: 0, stderr: /^$/ });
    t.strictSame([pathsOf(recordsIn(cwd, 'c.ndjson')), existsSync(`${state}.damaged`)], [treePaths(5), true]);
  }
  writeFileSync(join(cwd, 'notes'), 'mine\n'.repeat(100));
  t.match(await sh(`${line} --restart --state notes; wc -l < notes`, { cwd }), {
    stderr: /not a database/,
    stdout: /^100$/m,
  });
});
