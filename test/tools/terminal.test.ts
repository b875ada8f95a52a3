/** What a site wrote stays text on a terminal, which script(1) provides. */
import { createServer } from 'node:net';
import t from 'tap';
import { ndjson, sh } from '../support/run.ts';

t.jobs = 3;

// They set the window's title, clear the screen in its one-byte spelling, and rub out the line.
const CODES = '\x1b]0;owned\x07\x9b2J\b\r\x7f';
const BODY = `<title>a${CODES}b</title><h1>a${CODES}b</h1><p>a${CODES}b <a href=/refused>a${CODES}b</a>`;
const server = createServer((socket) =>
  socket
    .on('error', () => {})
    .once('data', (request) => {
      const path = request.toString().split(' ')[1];
      const status =
        { '/refused': `403 a\x1b]0;owned\x07b`, '/robots.txt': '404 Not Found' }[path] ?? '200 OK';
      socket.end(
        `HTTP/1.1 ${status}\r\nContent-Type: text/${path === '/plain' ? 'plain' : 'html'}; charset=utf-8\r\nConnection: close\r\n\r\n${BODY}`,
      );
    }),
);
await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
t.teardown(() => server.close());
const SITE = `http://127.0.0.1:${server.address().port}`;
const LOG = ndjson([{ time: '2026-01-01T00:00Z', host: `a${CODES}b`, bytes: 1, latency_ms: 1 }]);

const onTerminal = async (script: string) =>
  (await sh('script -qec "$SCRIPT" /dev/null', { env: { SCRIPT: script, SHELL: 'bash', SITE, LOG } })).stdout
    // The progress line's own codes.
    .replace(/\x1b\[[\d;?]*[A-Za-z]/g, '') // eslint-disable-line no-control-regex
    .replaceAll('\r\n', '\n');

for (const script of [
  ...['ndjson', 'csv', 'tsv', 'plain'].map(
    (format) => `fetch-polite $SITE/ $SITE/plain | extract --format ${format}`,
  ),
  'fetch-polite --plain $SITE/',
  'fetch-polite $SITE/ | links --format csv',
  'fetch-polite --plain $SITE/plain | dedupe',
  'crawl $SITE/ --format csv',
  'crawl $SITE/refused',
  'fetch-polite $SITE/refused --log /dev/stderr --verbose --format csv',
  'crawl $SITE/ --out corpus; frontier status corpus.state --failures --format tsv',
  'printf %s "$LOG" | fetch-log --format csv',
  "echo 'layers: [{fields: {family: h1}}]' > s.yaml; fetch-polite $SITE/ | extract --spec s.yaml --try",
  "echo 'layers: [{fields: {family: h1}}]' > s.yaml; crawl --spec s.yaml $SITE/ | taxa-join --names verbatim --format tree",
]) {
  t.test(script, async (t) => {
    const shown = await onTerminal(script);
    t.match(shown, 'owned');
    t.same(shown.match(/(?![\n\t])\p{Cc}/gu), null);
  });
}

t.test('a pipe gets the text as it is, and NDJSON on a terminal is the same record', async (t) => {
  const script = 'fetch-polite $SITE/ --fields body';
  t.equal(JSON.parse(await onTerminal(script)).body, BODY);
  t.equal((await sh(`${script} --format csv`, { env: { SITE } })).stdout, `body\n"${BODY}"\n`);
});
