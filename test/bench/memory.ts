/** Large pages from many hosts, into a reader that takes nothing for a while. It brings its own sites. */
import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { NOT_FOUND, serve } from '../support/server.ts';
import { home, library, timeOnce } from './measure.ts';

const HOSTS = Number(process.env.HOSTS ?? 256);
/** Longer than a response waits for room on an open connection. */
const STALL_SECONDS = Number(process.env.STALL_SECONDS ?? 40);
const MAX_MEGABYTES = 1000;

/** The dash makes each of its characters take two bytes as a string. */
const PARAGRAPH = `<p>${'Some words about the moths — of an oak wood. '.repeat(40)}</p>\n`;

export async function largePages() {
  const page = Buffer.from(PARAGRAPH.repeat(40e6 / Buffer.byteLength(PARAGRAPH)));
  const packed = gzipSync(page);
  const closers: (() => unknown)[] = [];
  const hosts = Array.from({ length: HOSTS }, (_, n) =>
    serve(
      { teardown: (close) => closers.push(close) },
      ({ url }, response) => {
        if (url === '/length') return { body: page };
        if (url === '/gzip') return { headers: { 'content-encoding': 'gzip' }, body: packed };
        if (url !== '/chunks') return NOT_FOUND;
        response.writeHead(200, { 'content-type': 'text/html' }).write(page);
        return response.end();
      },
      `127.2.${Math.floor(n / 250)}.${(n % 250) + 1}`,
    ),
  );
  const origins = (await Promise.all(hosts)).map(({ origin }) => origin);
  for (const kind of ['length', 'chunks', 'gzip'])
    writeFileSync(`${home}/${kind}.urls`, origins.map((origin) => `${origin}/${kind}\n`).join(''));

  // A failure's record is short, and grep is slow on lines of 40 MB.
  const reader = `(sleep ${STALL_SECONDS}; cut -b -2000 | grep -cvF '"error":' > $S/count)`;
  const scripts = {
    '`fetch-polite`, with lengths': 'fetch-polite < length.urls',
    '`fetch-polite`, in chunks': 'fetch-polite < chunks.urls',
    '`fetch-polite`, gzipped': 'fetch-polite < gzip.urls',
    'the library, in chunks': `${library} fetch chunks.urls`,
    '`crawl`, in chunks': 'crawl --quiet --text full $(cat chunks.urls)',
    '`frontier run`, in chunks': `frontier add $S/db < chunks.urls &&
      frontier run $S/db --quiet 'fetch-polite | links --keep | extract --text full'`,
  };
  console.log(
    `\n### ${HOSTS} hosts with a 40 MB page each\n\n| program | wall s | peak MB | pages |\n| --- | --- | --- | --- |`,
  );
  try {
    for (const [name, script] of Object.entries(scripts)) {
      if (!name.includes(process.env.ONLY ?? '')) continue;
      const { wall, megabytes, count } = await timeOnce({
        script: `${script} | ${reader}`,
        count: 'cat $S/count',
      });
      console.log(`| ${name} | ${wall.toFixed(0)} | ${megabytes.toFixed(0)} | ${count} |`);
      if (count !== HOSTS || megabytes >= MAX_MEGABYTES) process.exitCode = 1;
    }
  } finally {
    for (const close of closers) close();
  }
}
