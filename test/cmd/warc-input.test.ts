import { writeFileSync } from 'node:fs';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import t from 'tap';
import { readWarc } from '../../lib/http/warc/read.ts';
import { tempDir, sh } from '../support/run.ts';

const join = (...parts: (string | Buffer)[]) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const record = (type: string, path: string, block: Buffer, extra = '') =>
  join(
    `WARC/1.1\r\nWARC-Type: ${type}\r\nWARC-Target-URI: http://example.org${path}\r\n${extra}`,
    `WARC-Date: 2020-01-02T03:04:05Z\r\nContent-Length: ${block.length}\r\n\r\n`,
    block,
    '\r\n\r\n',
  );
const response = (path: string, body: string | Buffer, headers = '', status = 200, extra = '') =>
  record(
    'response',
    path,
    join(`HTTP/1.1 ${status} X\r\nContent-Type: text/html\r\n${headers}\r\n`, body),
    extra,
  );
const chunked = (body: Buffer) =>
  join(
    '3;x=y\r\n',
    body.subarray(0, 3),
    `\r\n${(body.length - 3).toString(16)}\r\n`,
    body.subarray(3),
    '\r\n0\r\n\r\n',
  );
const html = join('<title>Oak</title>');
const outcomes = (records: { url: string; title?: string; error?: { code: string } }[]) =>
  records.map(({ url, title, error }) => `${new URL(url).pathname} ${error?.code ?? title}`);

t.test('undoes every coding, and gives only documents and failures', async (t) => {
  const records = [
    response('/plain', html),
    response('/chunks', chunked(gzipSync(html)), 'Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n'),
    response('/undone', html, 'Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n'),
    response('/br', brotliCompressSync(html), 'Content-Encoding: br\r\n'),
    response('/deflate', deflateSync(html), 'Content-Encoding: deflate\r\n'),
    response('/raw', deflateRawSync(html), 'Content-Encoding: deflate\r\n'),
    record('resource', '/resource', html, 'Content-Type: text/html\r\n'),
    record('revisit', '/again', join('HTTP/1.1 200 OK\r\n\r\n')),
    record('request', '/asked', join('GET / HTTP/1.1\r\n\r\n')),
    response('/moved', html, '', 301),
    response('/robots.txt', html),
    response('/gone', html, '', 404),
    response('/marked', html, '', 200, 'WARC-Truncated: length\r\n'),
    response('/range', html, 'Content-Range: bytes 5-22/23\r\n', 206),
    response('/half', chunked(html).subarray(0, 20), 'Transfer-Encoding: chunked\r\n'),
    response('/halfzip', gzipSync(html).subarray(0, 20), 'Content-Encoding: gzip\r\n'),
  ];
  for (const input of [join(...records), join(...records.map((one) => gzipSync(one)))]) {
    const result = await sh('extract', { input });
    t.same(outcomes(result.records), [
      ...['plain', 'chunks', 'undone', 'br', 'deflate', 'raw', 'resource'].map((name) => `/${name} Oak`),
      '/gone not_found',
      ...['marked', 'range', 'half', 'halfzip'].map((name) => `/${name} truncated`),
    ]);
    t.has(result.records[0], { status: 200, content_type: 'text/html', fetched_at: '2020-01-02T03:04:05Z' });
    t.equal(result.status, 0);
  }
});

t.test('a cut or damaged file is reported, and its good records come out', async (t) => {
  const good = Array.from({ length: 300 }, (_, n) => response(`/${n}`, join(html, ' '.repeat(9000))));
  const wrongLength = join(response('/bad', html).toString().replace('Oak', 'Oaken'));
  for (const [input, message] of [
    [join(...good, good[0]!.subarray(0, 200)), /record 301: the file is cut short/],
    [join(...good.map((one) => gzipSync(one)), gzipSync(good[0]!).subarray(0, 90)), /unexpected end of file/],
    [join(good[0]!, wrongLength, ...good.slice(1)), /record 2: it does not end where/],
  ] as const) {
    const { lines, stderr, status } = await sh('extract --fields url', { input });
    t.equal(lines.length, 300);
    t.match(stderr, message);
    t.equal(status, 1);
  }
});

t.test('the records are the same however the bytes arrive', async (t) => {
  const file = join(
    response('/a', 'WARC/1.1\r\n\r\n'),
    record('resource', '/b', join('')),
    'junk\r\n\r\n',
    response('/c', html),
  );
  async function read(size: number) {
    async function* chunks() {
      for (let at = 0; at < file.length; at += size) yield file.subarray(at, at + size);
    }
    const seen: string[] = [];
    const context = { onBadInput: (message: string) => seen.push(message) };
    for await (const batch of readWarc({ chunks: chunks() }, () => true, 1000, context))
      seen.push(...batch.map(({ block }) => Buffer.from(block).toString()));
    return seen.sort();
  }
  const whole = await read(file.length);
  t.equal(whole.length, 4);
  for (const size of [1, 2, 3, 7, 64]) t.same(await read(size), whole);
});

t.test('a WET file gives a document for each text', async (t) => {
  const texts = ['Eichen\nDer Eichenspinner fliegt über Zäune.', '<b> is bold\nand no tag here'];
  const input = join(
    gzipSync(record('warcinfo', '', join('isPartOf: CC-MAIN\r\n'))),
    ...texts.map((text, n) =>
      gzipSync(record('conversion', `/${n}`, join(text), 'Content-Type: text/plain\r\n')),
    ),
  );
  const { records, status } = await sh('cat > a.warc.wet.gz; extract --fields url,text a.warc.wet.gz', {
    input,
  });
  t.same(
    records,
    texts.map((text, n) => ({ url: `http://example.org/${n}`, text })),
  );
  t.equal(status, 0);
});

t.test('a segmented record is joined, across files too, or is a failure', async (t) => {
  const text = 'One. '.repeat(20) + 'Two. '.repeat(20) + 'Three.';
  const block = join(`HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n${text}`);
  const later = 'WARC-Segment-Origin-ID: <urn:x:1>\r\nWARC-Segment-Number:';
  const parts = {
    1: record(
      'response',
      '/long',
      block.subarray(0, 80),
      'WARC-Record-ID: <urn:x:1>\r\nWARC-Segment-Number: 1\r\n',
    ),
    2: record('continuation', '/long', block.subarray(80, 160), `${later} 2\r\n`),
    3: record(
      'continuation',
      '/long',
      block.subarray(160),
      `${later} 3\r\nWARC-Segment-Total-Length: ${block.length}\r\n`,
    ),
  };
  const cwd = tempDir();
  for (const [name, bytes] of Object.entries(parts)) writeFileSync(`${cwd}/${name}`, bytes);
  for (const [script, expected] of [
    ['cat 1 2 3 | extract', text],
    ['extract 1 2 3', text],
    ['extract 3 1 2', text],
    ['extract 1', 'truncated'],
    ['extract 1 3', 'truncated'],
    ['extract 2 3', 'truncated'],
  ]) {
    const { records } = await sh(script, { cwd });
    t.same(
      records.map((one) => [one.url, one.error?.code ?? one.text]),
      [['http://example.org/long', expected]],
      script,
    );
  }
});
