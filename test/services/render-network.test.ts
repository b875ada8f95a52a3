/** The browser's only way out is the door. Needs Chromium. */
import { createSocket } from 'node:dgram';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { json, page, script, textsOf } from '../support/rendering.ts';
import { ndjson, parseNdjson, sh, tempDir } from '../support/run.ts';
import { redirect, serve } from '../support/server.ts';

const STORY = `<p>${'The garden tiger is a moth of damp meadows. '.repeat(6)}</p>`;

t.test('a page that tries every way out reaches only robots.txt, and keeps the delay', async (t) => {
  const other = await serve(t, { '/robots.txt': 'User-agent: *\nDisallow: /' });
  let [connections, datagrams] = [0, 0];
  other.server.on('connection', () => connections++);
  const udp = createSocket('udp4', () => datagrams++);
  await new Promise<void>((resolve) => udp.bind(0, '127.0.0.1', resolve));
  t.teardown(() => udp.close());
  const secretFile = join(tempDir(), 'secret.js');
  writeFileSync(secretFile, 'document.body.append("LOCAL" + "FILE")');

  const [out, host, udpHost] = [other.origin, new URL(other.origin).host, `127.0.0.1:${udp.address().port}`];
  const reachOut = `fetch('${out}/from-worker').catch(() => {}); try { new WebSocket('ws://${host}/from-worker') } catch {}`;
  const ways = {
    fetch: `fetch('${out}/fetch')`,
    post: `fetch('${out}/post', { method: 'POST', body: 'x', keepalive: true, mode: 'no-cors' })`,
    redirect: `fetch('/away')`,
    xhr: `const r = new XMLHttpRequest(); r.open('GET', '${out}/xhr', false); r.send()`,
    module: `import('${out}/module.js')`,
    beacon: `navigator.sendBeacon('${out}/beacon', 'x'); navigator.sendBeacon('/beacon', 'x')`,
    socket: `new WebSocket('ws://${host}/socket'); new WebSocket('ws://' + location.host + '/socket')`,
    transport: `new WebTransport('https://${udpHost}/').ready`,
    events: `new EventSource('${out}/events'); new EventSource('/events')`,
    rtc: `const c = new RTCPeerConnection({ iceServers: [{ urls: ['stun:${udpHost}', 'turn:${udpHost}', 'turn:${host}?transport=tcp'], username: 'u', credential: 'p' }] });
      c.createDataChannel('x'); await c.setLocalDescription(); window.keep = c`,
    worker: `new Worker('/worker.js').onmessage = ({ data }) => document.body.append(data)`,
    // It says nothing, so the page is kept open for seconds of real time.
    blobWorker: `new Worker(URL.createObjectURL(new Blob([${JSON.stringify(reachOut)}]))); setTimeout(() => new Worker('data:,'), 3000)`,
    sharedWorker: `new SharedWorker(URL.createObjectURL(new Blob([${JSON.stringify(reachOut)}])))`,
    serviceWorker: `navigator.serviceWorker.register('/service.js')`,
    popUp: `window.open('${out}/pop-up'); document.querySelector('a').click()`,
    form: `document.forms[0].submit(); setTimeout(() => { for (const form of document.forms) form.requestSubmit() }, 500)`,
    change: `fetch('/thing', { method: 'DELETE' })`,
    font: `new FontFace('x', 'url(/font)').load()`,
    file: `document.body.append(await (await fetch('file://${secretFile}')).text())`,
    leave: `setTimeout(() => (location.href = '${out}/leave'), 1000)`,
  };
  const site = await serve(t, {
    '/': `<link rel=prefetch href=${out}/prefetch><link rel=prefetch href=/prefetch><link rel=preconnect href=${out}>
      <link rel=preload as=image href=/preload><link rel=icon href=/icon><link rel=manifest href=/manifest>
      <link rel=stylesheet href=${out}/style.css><link rel=stylesheet href=/style.css>
      <script type=speculationrules>{"prefetch": [{"urls": ["${out}/guess", "/guess"]}], "prerender": [{"urls": ["/guess2"]}]}</script>
      ${STORY}<img src=${out}/picture><img src=/picture><video src=/video autoplay></video>
      <iframe src=${out}/frame></iframe><iframe src=/frame></iframe><iframe src="file://${secretFile}"></iframe>
      <iframe sandbox=allow-scripts srcdoc="<script>${reachOut}</script>"></iframe><object data=${out}/object></object>
      <a href=${out}/blank target=_blank ping=${out}/ping>out</a>
      <form method=post action=${out}/form target=_blank></form><form method=post action=/form></form>
      <script src="file://${secretFile}"></script><script src=${out}/script.js></script>
      ${Object.entries(ways)
        .map(
          ([name, code]) =>
            `<script>(async () => { document.body.append('tried-${name} '); ${code} })()</script>`,
        )
        .join('')}`,
    '/away': redirect(`${out}/redirected`),
    '/style.css': { headers: { 'content-type': 'text/css' }, body: 'body { background: url(/background) }' },
    '/worker.js': script(`${reachOut}; fetch('/data').then((r) => r.json()).then(postMessage)`),
    '/data': json('from the worker'),
  });
  const cwd = tempDir();
  const { records, status } = await sh(
    `crawl ${site.origin}/ --render always --max-depth 0 --delay 0.3 --text full --log log`,
    { cwd },
  );
  t.same([status, records.length], [0, 1]);
  const { text } = records[0];
  t.same(text.match(/(?<=tried-)\w+/g), Object.keys(ways), 'the page tried each');
  t.match(text, 'from the worker');
  t.notMatch(text, /LOCAL/);
  t.same([other.requests.map(({ path }) => path), connections, datagrams], [['/robots.txt'], 1, 0]);
  t.same(site.paths().sort(), ['/', '/away', '/data', '/style.css', '/worker.js']);
  const gaps = site.requests.slice(1).map(({ at }, index) => at - site.requests[index]!.at);
  // A busy server sees one request late, and so the next one early.
  t.ok(Math.min(...gaps) > 250, `gaps of ${gaps.map(Math.round)} ms`);
  const log = parseNdjson(readFileSync(join(cwd, 'log'), 'utf8'));
  t.equal(log.length, site.requests.length + 1, 'every request is in the log');

  const saved = join(cwd, 'saved.html');
  writeFileSync(
    saved,
    `${STORY}<script src="file://${secretFile}"></script><script>document.write('ran')</script>`,
  );
  t.match((await sh(`render ${saved} | extract --text full --plain`)).stdout, /meadows\.\s+ran\n$/);
});

t.test('a public page cannot ask for a private address', async (t) => {
  const site = await serve(t, { '/data': json('private') });
  const record = {
    url: 'http://public.example/',
    ip: '93.184.216.34',
    body: page(`show(await get('${site.origin}/data'))`),
  };
  const { records } = await sh('render', { input: ndjson([record]) });
  t.same([records[0].error.code, site.requests], ['private_address', []]);
});

t.test("scripts have the run's cookies, and another site's page has not", async (t) => {
  const cookiesOf = ({ headers }) => ({
    ...json(`${headers.cookie} ${headers['x-key']}`),
    headers: { 'access-control-allow-origin': '*' },
  });
  const site = await serve(t, {
    '/': {
      headers: { 'set-cookie': ['token=t1', 'session=s1; HttpOnly'] as never },
      body: page(`show(document.cookie); document.cookie = 'own=1'; show(await get('/cookies'))`),
    },
    '/cookies': cookiesOf,
  });
  const stranger = await serve(t, { '/': page(`show(await get('${site.origin}/cookies'))`) }, '127.0.0.2');
  const result = await sh(
    `crawl ${site.origin}/ ${stranger.origin}/ --render always --text full --header 'X-Key: k' --auth-origin ${site.origin}`,
  );
  t.same(textsOf(result), ['token=t1\ntoken=t1; session=s1; own=1 k', 'undefined undefined']);
  const looped = await sh(
    `frontier add db ${site.origin}/ --quiet; frontier run db 'fetch-polite | render | extract --text full'`,
  );
  t.same(textsOf(looped), ['token=t1\ntoken=t1; session=s1; own=1 undefined']);
});

t.test('a crawl fetches each script once, archives it, and repeats from the cache', async (t) => {
  const code = `show(await get('/data?_=' + Date.now())); show(await get('/query', { method: 'POST', body: location.pathname }))`;
  const app = `<a href=/a>a</a> <a href=/b>b</a><div id=root></div><script type=module src=/latest.js></script>`;
  const site = await serve(t, async (request) => {
    const path = request.url!.split('?')[0]!;
    if (path === '/latest.js') return redirect('/v2/app.js');
    if (path === '/v2/app.js') return script(`import { get, show } from './tools.js'; ${code}`);
    if (path === '/v2/tools.js')
      return script(
        `export const get = async (...args) => (await fetch(...args)).json(), show = (text) => root.append(text + ' ')`,
      );
    if (path === '/query') return json((await Array.fromAsync(request)).join(''));
    return path === '/data' ? json('moth') : app;
  });
  const cwd = tempDir();
  const crawl = `crawl ${site.origin}/ --render --text full --cache-dir cache`;
  const first = await sh(`${crawl} --cache use --warc all.warc`, { cwd });
  t.same(textsOf(first), ['a b\nmoth /', 'a b\nmoth /a', 'a b\nmoth /b']);
  t.same(
    site
      .paths()
      .filter((path) => !/^\/(?:data|query)/.test(path))
      .sort(),
    ['/', '/a', '/b', '/latest.js', '/v2/app.js', '/v2/tools.js'],
  );
  t.match(readFileSync(join(cwd, 'all.warc'), 'utf8'), 'export const get');
  site.requests.length = 0;
  t.same([(await sh(`${crawl} --cache only`, { cwd })).stdout, site.requests], [first.stdout, []]);
});

for (const runner of ['crawl', 'frontier run']) {
  t.test(`${runner}: a revisit takes no page's data from the cache`, async (t) => {
    let news = 'moth';
    const shell = { headers: { etag: '"1"' }, body: page(`show(await get('/data'))`) };
    const { origin } = await serve(t, {
      '/': ({ headers }) => (headers['if-none-match'] ? { status: 304 } : shell),
      '/data': () => json(news),
    });
    const cache = '--cache use --cache-dir cache';
    const run =
      runner === 'crawl'
        ? `crawl ${origin}/ --render ${cache} --state state --revisit 0`
        : `frontier add state ${origin}/ && frontier run state --revisit 0 'fetch-polite ${cache} | render ${cache} | extract'`;
    const cwd = tempDir();
    for (news of ['moth', 'bee']) t.same(textsOf(await sh(run, { cwd })), [news]);
  });
}
