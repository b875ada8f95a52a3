import { createHash, randomBytes } from 'node:crypto';
import { createReadStream, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import t from 'tap';
import { WARCParser } from 'warcio';
import { testDoor } from '../support/door.ts';
import { ndjson, root, sh, tempDir } from '../support/run.ts';
import { redirect, serve } from '../support/server.ts';

/** Reads with warcio, which shares no code with our writer. */
async function recordsIn(...path: string[]) {
  const records = [];
  const parser = new WARCParser(createReadStream(join(...path)), { parseHttp: false });
  for await (const record of parser) {
    const block = Buffer.from(await record.readFully());
    const body = block.subarray(block.indexOf('\r\n\r\n') + 4);
    const name = `${record.warcType} ${record.warcTargetURI?.replace(/^.*\//, '/') ?? ''}`.trim();
    records.push({
      name,
      block,
      body,
      offset: parser.offset,
      header: (field: string) => record.warcHeader(field),
    });
  }
  return records;
}

function sha1(bytes: Buffer) {
  const bits = [...createHash('sha1').update(bytes).digest()].map((byte) =>
    byte.toString(2).padStart(8, '0'),
  );
  return `sha1:${bits.join('').replace(/.{5}/g, (five) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'[parseInt(five, 2)]!)}`;
}

t.test('keeps every exchange as received, and reads back as the same pages', async (t) => {
  const packed = gzipSync('<title>Café</title>');
  const { origin } = await serve(t, {
    '/old': redirect('/new'),
    '/new': (_request, response) => {
      response.writeHead(200, { 'Content-Type': 'text/html', 'Content-Encoding': 'gzip' }).write(packed);
      response.end();
    },
    '/cut': (_request, response) =>
      void response.writeHead(200, { 'content-length': 9 }).write('abc', () => response.socket!.end()),
  });
  for (const name of ['a.warc.gz', 'a.warc']) {
    const cwd = tempDir();
    const [page] = (await sh(`fetch-polite --warc ${name} ${origin}/old`, { cwd })).records;
    const records = await recordsIn(cwd, name);
    t.same(
      records.map((record) => record.name),
      [
        'warcinfo',
        ...['/robots.txt', '/old', '/new'].flatMap((path) => [`response ${path}`, `request ${path}`]),
      ],
    );
    for (const { header, block } of records) t.equal(header('WARC-Block-Digest'), sha1(block));
    const [response, request] = records.slice(-2);
    t.same([response!.body, response!.header('WARC-Payload-Digest')], [packed, sha1(packed)]);
    t.equal(request!.header('WARC-Concurrent-To'), response!.header('WARC-Record-ID'));
    const start = name.endsWith('.gz') ? '\x1f\x8b' : 'WA';
    for (const { offset } of records)
      t.equal(readFileSync(join(cwd, name)).toString('latin1', offset, offset + 2), start);

    const reread = await sh(
      `fetch-polite --max-tries 1 --warc ${name} ${origin}/cut > /dev/null; links --keep ${name}`,
      { cwd },
    );
    const { body, fetched_at, ip, final_url } = page;
    t.has(reread.records, [{ body, fetched_at, ip, final_url }, { error: { code: 'truncated' } }]);
    t.same(readdirSync(cwd), [name]);
  }
});

t.test('keeps a large download whole, and no credential', async (t) => {
  const secret = 'open-sesame-123';
  // The secret lies across the end of the first mebibyte.
  const bodyWith = (text: string) =>
    Buffer.concat([noise.subarray(0, 2 ** 20 - 5), Buffer.from(text), noise]);
  const noise = Buffer.concat([Buffer.from('data'), randomBytes(2 ** 21)]);
  const { origin } = await serve(t, () => ({
    headers: { 'set-cookie': 'session=biscuit' },
    body: bodyWith(secret),
  }));
  const cwd = tempDir();
  await sh(`fetch-files --warc a.warc.gz --header 'X-Key: ${secret}' ${origin}/big`, { cwd });
  const records = await recordsIn(cwd, 'a.warc.gz');
  t.ok(
    records.find(({ name }) => name === 'response /big')!.body.equals(bodyWith('*'.repeat(secret.length))),
  );
  t.notOk(records.some(({ block }) => block.includes(secret) || block.includes('biscuit')));
});

t.test("keeps a request's line and body, and not its key", async (t) => {
  const { origin } = await serve(t, { '/a?b': 'hi' });
  const warc = join(tempDir(), 'a.warc');
  const { door } = await testDoor(t, { warc, header: ['X-Team: moths'] });
  await door.request({
    url: `${origin}/a?b`,
    method: 'POST',
    body: 'é',
    credentials: { 'x-key': 'opensesame' },
  });
  t.match((await recordsIn(warc)).at(-1)!.block.toString(), /^POST \/a\?b HTTP\/1.1\r\n[^]*\r\n\r\né$/);
  t.notMatch(readFileSync(warc, 'latin1'), /opensesame|moths/);
});

t.test('processes share a file, and mend what a killed one left', async (t) => {
  const { origin } = await serve(
    t,
    (request) => `<title>${request.url}</title>${randomBytes(9000).toString('hex')}`,
  );
  const cwd = tempDir();
  const urls = (run: number) => Array.from({ length: 30 }, (_, n) => ({ url: `${origin}/${run}-${n}` }));
  const fetch = (run: number) =>
    sh('fetch-polite --per-host 4 --warc a.warc.gz', { cwd, input: ndjson(urls(run)) });
  await fetch(0);
  writeFileSync(
    join(cwd, 'killed.mts'),
    `import { appendWhole } from ${JSON.stringify(join(root, 'lib/store/shared-file.ts'))};
    await appendWhole('a.warc.gz', function* () { yield Buffer.of(31, 139, 8, 0, 0); process.kill(process.pid, 'SIGKILL'); });`,
  );
  await sh(`node --import ${import.meta.resolve('tsx')} killed.mts`, { cwd });
  t.ok(existsSync(join(cwd, 'a.warc.gz.pending')));
  await Promise.all([1, 2, 3].map(fetch));
  const { lines, status } = await sh('links --keep --fields url a.warc.gz', { cwd });
  t.same(
    [lines.sort(), status],
    [
      [0, 1, 2, 3]
        .flatMap(urls)
        .map((url) => JSON.stringify(url))
        .sort(),
      0,
    ],
  );
});

t.test('refuses to add to a file of another kind, before any request', async (t) => {
  const { origin, requests } = await serve(t, {});
  const result = await sh(`echo notes > a.warc; fetch-polite --warc a.warc ${origin}/; echo $?; cat a.warc`);
  t.match(result, { stdout: '1\nnotes\n', stderr: /not a plain WARC file/ });
  t.match(await sh(`fetch-polite --warc no/a.warc ${origin}/`), {
    status: 1,
    stderr: /cannot write the archive "no\/a.warc"/,
  });
  t.same(requests, []);
});
