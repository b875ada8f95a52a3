import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync, zstdCompressSync } from 'node:zlib';
import t from 'tap';
import { Gunzip, gunzipWhole } from '../../../lib/http/wire/gzip.ts';
import { serveRaw } from '../../support/door.ts';
import { seeded } from '../../support/random.ts';
import { sh } from '../../support/run.ts';

const random = seeded('sloppy servers');
const join = (...parts: (string | Buffer)[]) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const OK = 'HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n';
const CHUNKED = `${OK}Transfer-Encoding: chunked\r\n\r\n`;
const small = 'moths';
const large = Array.from({ length: 150_000 }, () => random.below(1e6)).join(' ');
const coded = (coding: string, ...parts: (string | Buffer)[]) =>
  join(`${OK}Content-Encoding: ${coding}\r\nContent-Length: ${join(...parts).length}\r\n\r\n`, ...parts);

/** Each reply is fetched, archived and read back from the archive. A short one is also sent byte by byte. */
async function check(t, cases: Record<string, [reply: string | Buffer, bodyOrCode: string]>) {
  const origin = await serveRaw(t, async (path, socket) => {
    const [name, inPieces] = path.slice(1).split('?');
    const reply = Buffer.from(cases[name][0]);
    socket.setNoDelay();
    for (const piece of inPieces ? reply : [reply])
      await sleep(0, socket.write(inPieces ? Buffer.of(piece) : piece));
    if (reply.includes('Connection: close')) socket.end();
  });
  const paths = Object.keys(cases).flatMap((name) =>
    cases[name][0].length < 300 ? [name, `${name}?pieces`] : [name],
  );
  const { records } = await sh(
    `fetch-polite --max-tries 1 --timeout 60 --warc a.warc ${paths.map((path) => `'${origin}/${path}'`).join(' ')}
     links --keep a.warc`,
  );
  for (const [way, pages] of Object.entries({
    fetched: records.slice(0, paths.length),
    archived: records.slice(paths.length),
  })) {
    for (const path of paths) {
      const page = pages.find(({ url }) => url === `${origin}/${path}`);
      const found = page?.error?.code ?? page?.body;
      t.ok(found === cases[path.split('?')[0]][1], `${path}, ${way}: ${found?.slice(0, 20)}`);
    }
  }
}

t.test('lengths and chunks are read as browsers read them', (t) =>
  check(t, {
    'two-lengths': [`${OK}Content-Length: 5, 5\r\n\r\nmoths`, small],
    'no-content': ['HTTP/1.1 204 No Content\r\nContent-Type: text/plain\r\nContent-Length: 5\r\n\r\n', ''],
    padded: [`${CHUNKED}2   \r\nmo\r\n 0000000000000000003 ;a=b\r\nths\r\n0 \r\n\r\n`, small],
    'bare-lf': [`${CHUNKED}2\nmo\n3\nt\ns\n0\nX: y\n\n`, 'mot\ns'],
    'many-chunks': [
      `${CHUNKED}${large.replace(/\d+ ?/g, (word) => `${word.length}\n${word}\n`)}0\n\n`,
      large,
    ],
    identity: [`${OK}Transfer-Encoding: identity\r\nContent-Length: 5\r\n\r\nmoths`, small],
    'identity-close': [`${OK}Transfer-Encoding: identity\r\nConnection: close\r\n\r\nmoths`, small],
    'chunked-twice': [`${OK}Transfer-Encoding: chunked, chunked\r\n\r\n5\r\nmoths\r\n0\r\n\r\n`, small],
    'gzip-chunks': [
      join(`${OK}Transfer-Encoding: gzip, chunked\r\n\r\n19\r\n`, gzipSync(small), '\r\n0\r\n\r\n'),
      small,
    ],
  }),
);

t.test('damaged chunks are never a page', (t) =>
  check(t, {
    'bad-size': [`${CHUNKED}2\r\nmo\r\nx3\r\nths\r\n0\r\n\r\n`, 'truncated'],
    'long-data': [`${CHUNKED}2\r\nmoths\r\n0\r\n\r\n`, 'truncated'],
    whole: [`${CHUNKED}5\r\nmoths\r\n0\r\n\r\n`, small],
  }),
);

for (const [size, text] of Object.entries({ small, large })) {
  const [gzip, zstd] = [gzipSync(text), zstdCompressSync(text)];
  t.test(`a ${size} compressed body`, (t) =>
    check(t, {
      newline: [coded('gzip', gzip, '\n'), text],
      'cut-gzip': [coded('gzip', gzip.subarray(0, -3)), 'truncated'],
      comment: [coded('gzip', gzip, '<!-- served in 0.2 s -->'), text],
      'wrong-sum': [coded('gzip', gzip.subarray(0, -8), '12345678'), 'bad_encoding'],
      members: [coded('gzip', gzip, gzip, 'end'), text + text],
      zstd: [coded('zstd', zstd), text],
      'cut-zstd': [coded('zstd', zstd.subarray(0, -3)), 'truncated'],
      'plain-zstd': [coded('zstd', text), text],
    }),
  );
}

t.test('gzip gives the same bytes however it is split, whatever its header holds', async (t) => {
  const named = join(
    Buffer.of(0x1f, 0x8b, 8, 28, 0, 0, 0, 0, 0, 3, 2, 0, 0, 0),
    'name\0comment\0',
    gzipSync('oak').subarray(10),
  );
  const body = join(named, gzipSync(''), gzipSync(' moths'), '\r\n<br>');
  t.equal(String(gunzipWhole(body, { maxOutputLength: 100 })), 'oak moths');
  for (let size = 1; size <= body.length; size++) {
    let text = '';
    const gunzip = new Gunzip({ write: (chunk) => void (text += chunk) });
    for (let at = 0; at < body.length; at += size) await gunzip.write(body.subarray(at, at + size));
    await gunzip.end();
    t.equal(text, 'oak moths');
  }
});
