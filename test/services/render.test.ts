/** Settling, steps, failures and the ways to ask for rendering. Needs Chromium. */
import { globSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { crawl, extract, fetchPolite, render } from '../../dist/library/index.js';
import { json, page, script, textsOf } from '../support/rendering.ts';
import { ndjson, sh, start, tempDir, until } from '../support/run.ts';
import { serve, type Site } from '../support/server.ts';

t.jobs = 2;
const STORY = 'The garden tiger is a moth of damp meadows. '.repeat(6).trim();

/** Renders each page, and checks its text or the code of its failure. */
async function check(
  t,
  options: string,
  cases: Record<string, [body: string, expected: string]>,
  site: Site = {},
) {
  const server = await serve(t, site);
  const input = ndjson(
    Object.entries(cases).map(([name, [body]]) => ({ url: `${server.origin}/${name}`, name, body })),
  );
  const result = await sh(`render ${options} | extract --text full`, { input });
  t.same(
    result.records.map(({ name, text, error }) => [name, error?.code ?? text]),
    Object.entries(cases).map(([name, [, expected]]) => [name, expected]),
  );
  return { ...result, records: result.records, ...server };
}

t.test('a page that spins, eats memory or opens a dialog fails alone', async (t) => {
  await check(t, '', {
    spins: [page('for (;;);'), 'too_complex'],
    heap: [page('const all = []; for (;;) all.push(new Array(1e6).fill(1.5))'), 'too_complex'],
    buffers: [page('const all = []; for (;;) all.push(new Uint8Array(1e8).fill(1))'), 'too_complex'],
    dialog: [page(`alert('a'); show(confirm('b') + ' ' + prompt('c'))`), 'false null'],
    spinsOnLeaving: [page(`show('left'); onpagehide = onbeforeunload = () => { for (;;); }`), 'left'],
    throws: [page('nothing()'), 'render_failed'],
    leaves: [
      page(`show('stayed'); history.back(); close(); setTimeout(() => location.reload(), 9)`),
      'stayed',
    ],
    cookie: [page(`document.cookie = 'name=蛾'; await fetch('/none'); show('${STORY}')`), STORY],
    fine: [page(`show('fine')`), 'fine'],
  });
});

t.test('one request does not stand for another that only looks like it', async (t) => {
  const times = [5, 4, 3, 2, 1].map((day) => String(Date.UTC(2020, 0, day)));
  await check(
    t,
    '--max-tries 1',
    {
      cursors: [
        page(`for (const time of [${times.join()}]) show(await get('/posts?before=' + time))`),
        times.join('\n'),
      ],
      namesakes: [
        page(`show('${STORY}'); await fetch('/down/part.xml'); await fetch('/up/part.xml')`),
        'server_error',
      ],
    },
    ({ url }) =>
      url === '/robots.txt'
        ? { status: 404 }
        : url!.startsWith('/down')
          ? { status: 500 }
          : json(url!.split('=').at(-1)),
  );
});

t.test('it knows when a page has settled', async (t) => {
  const { paths } = await check(
    t,
    '',
    {
      lateTimer: [page(`show('a'); setTimeout(async () => show(await get('/data')), 20_000)`), 'a\nmoth'],
      logOutTimer: [page(`show('a'); setTimeout(() => root.remove(), 600_000)`), 'a'],
      chain: [
        page(
          `for (let n = 0; n < 20; n++) root.textContent = await new Promise((go) => setTimeout(go, 900, n))`,
        ),
        '19',
      ],
      frames: [
        page(
          `for (let n = 0; n < 99; n++) await new Promise(requestAnimationFrame); requestIdleCallback(() => show('drawn'))`,
        ),
        'drawn',
      ],
      polls: [
        page(`setInterval(async () => (root.textContent = await get('/poll?' + Date.now())), 500)`),
        'news',
      ],
      busyTasks: [
        page(
          `const { port1, port2 } = new MessageChannel(); (port1.onmessage = () => port2.postMessage(0))(); setTimeout(show, 100, 'b')`,
        ),
        'b',
      ],
      inView: [page(`new IntersectionObserver(() => (root.textContent = 'seen')).observe(root)`), 'seen'],
      database: [page(`indexedDB.open('a').onsuccess = () => show('opened')`), 'opened'],
      stream: [page(`show('a'); fetch('/stream')`), 'a'],
      stores: [page(`show(localStorage.length); localStorage.a = 1`), '0'],
      storesToo: [page(`show(localStorage.length); localStorage.a = 1`), '0'],
    },
    ({ url }, response) => {
      if (url === '/stream') response.writeHead(200, { 'content-type': 'text/event-stream' }).write('\n');
      else return json(url === '/data' ? 'moth' : 'news');
    },
  );
  t.equal(paths().filter((path) => path.startsWith('/poll')).length, 3);
});

t.test('waiting for a turn runs no timer', async (t) => {
  const code = `const late = new Promise((go) => setTimeout(go, 100, 'gave up')); show(await Promise.race([late, get('/data')]))`;
  await check(t, '--delay 1.5', { patient: [page(code), 'moth'] }, { '/data': json('moth') });
});

t.test('the body says what a reader sees', async (t) => {
  const card = `customElements.define('x-card', class extends HTMLElement { constructor() { super();
    this.attachShadow({ mode: 'open' }).innerHTML = '<style>i { display: none }</style><h2>Card</h2><i>no</i><p><slot></slot></p>' } })`;
  const styles =
    '<style>.gone { display: none } .faint { visibility: hidden } .back { visibility: visible }</style>';
  await check(t, '', {
    shadow: [page(card, '<x-card>slotted<b slot=none>no</b></x-card>'), 'Card\nslotted'],
    hidden: [
      page('', `${styles}<p class=gone>no<p class=faint>no<div class=faint><p class=back>yes</div>`),
      'yes',
    ],
    markup: [
      page(
        `show('<b>&amp; é 蛾')`,
        '<meta charset=windows-1252><form><input name=attributes><input name=childNodes></form>',
      ),
      '<b>&amp; é 蛾',
    ],
  });
  const moves = page(
    `history.pushState(0, '', '/new/'); root.innerHTML = '<a href=x>x</a>'; location.href = '/next'`,
  );
  const { lines } = await sh('render | links --plain', {
    input: ndjson([{ url: 'http://127.0.0.1/old', body: moves }]),
  });
  t.same(lines, ['http://127.0.0.1/next', 'http://127.0.0.1/new/x']);
});

t.test('--wait, --click and --scroll', async (t) => {
  const more = (last: number) =>
    page(
      `let n = 0; more.onclick = async () => { await get('/data?' + n); show(++n); more.disabled = n === ${last} }`,
      '<button id=more class=more></button>',
    );
  const { stderr } = await check(
    t,
    '--click .more --max-steps 6',
    {
      more: [more(5), '1\n2\n3\n4\n5'],
      endless: [more(99), '1\n2\n3\n4\n5\n6'],
      switches: [
        page(
          `for (const b of document.querySelectorAll('b')) b.onclick = () => (b.innerHTML = b.innerHTML ? '' : b.id)`,
          '<p><b class=more id=x></b><p><b class=more id=y></b>',
        ).replace('<div', '<p>a<div'),
        'a\nx\ny',
      ],
      none: [page(`show('a')`), 'a'],
    },
    () => json(0),
  );
  t.match(stderr, /1 had more to show after 6 steps, such as \S+endless/);
  const tall = '<style>p { height: 1500px }</style><div id=end></div>';
  await check(t, '--scroll', {
    observed: [
      page(
        `let n = 0; show(n); new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && n < 3 && show(++n)).observe(end)`,
        tall,
      ),
      '0\n1\n2\n3',
    ],
    listened: [
      page(
        `let n = 0; show(n); onscroll = () => scrollY + innerHeight >= document.body.scrollHeight && n < 3 && show(++n)`,
        tall,
      ),
      '0\n1\n2\n3',
    ],
  });
  await check(t, '--wait p', {
    late: [page(`setTimeout(show, 45_000, 'a')`), 'a'],
    never: [page(`root.append('a')`), 'render_failed'],
  });
  const bad = await sh(`render --click 'a[['`, {
    input: ndjson([{ url: 'http://127.0.0.1/', body: page('') }]),
  });
  t.same([bad.status, bad.stdout], [2, '']);
});

t.test('a page whose script or data did not come is a failure with that reason', async (t) => {
  const { records, status } = await check(
    t,
    '--max-tries 1',
    {
      script: ['<div id=root></div><script src=/gone.js></script>', 'not_found'],
      robots: [page(`show('Moths'); show(await get('/closed'))`), 'robots_disallowed'],
      fault: [page(`show('${STORY}'); await get('/broken')`), 'server_error'],
      counter: [page(`show('${STORY}')`, '<script src=/closed.js></script>'), STORY],
      fallback: [page(`await fetch('/a/menu.md'); show(await get('/menu.md'))`), 'menu'],
    },
    {
      '/robots.txt': 'User-agent: *\nDisallow: /closed',
      '/broken': { status: 500 },
      '/menu.md': json('menu'),
    },
  );
  t.equal(status, 75);
  t.match(records[0].error.message, /^its script ".*gone\.js": HTTP 404/);
  t.same(
    records[3].unfetched.map(({ code }) => code),
    ['robots_disallowed'],
  );
});

const APP = {
  '/': { headers: { etag: '"1"' }, body: '<div id=root></div><script src=/app.js></script>' },
  '/app.js': script(`fetch('/data?' + location.hash.slice(2)).then((r) => r.json()).then((text) => {
    root.innerHTML = '<p>' + text + '</p><a href="#/a"></a><a href="#/b"></a><a href="#/"></a><a href=/plain></a>' })`),
  '/data?': json('home'),
  '/data?a': json('a'),
  '/data?b': json('b'),
  '/plain': '<p>plain',
};
const WHOLE = ['home', 'a', 'b', 'plain'];

t.test('a later run with rendering takes the shells, through each interface', async (t) => {
  const { origin, paths } = await serve(t, APP);
  const crawled = await sh(`crawl ${origin}/ --out out; crawl ${origin}/ --out out --render auto && cat out`);
  t.same(textsOf(crawled), WHOLE);
  t.same(
    paths().sort(),
    ['/', '/', '/app.js', '/data?', '/data?a', '/data?b', '/plain'],
    'routes share their document',
  );

  const run = (stage: string) => `frontier run db --out out 'fetch-polite | ${stage} links --keep | extract'`;
  const looped = await sh(
    `frontier add db ${origin}/ --quiet; ${run('')}; ${run('render --render auto |')} && cat out`,
  );
  t.same(textsOf(looped), WHOLE);

  const options = { delay: 0, stateDir: tempDir(), onWarning() {} };
  t.same(
    textsOf({ records: await Array.fromAsync(crawl(`${origin}/`, { ...options, render: 'auto' })) }),
    WHOLE,
  );
  const pages = render(fetchPolite([{ url: `${origin}/#/a`, id: 7 }], options), options);
  const [{ id, rendered, text }] = await Array.fromAsync(extract(pages));
  t.same([id, rendered, text], [7, true, 'a']);
});

t.test('capped runs lose no page, and a revisit sees new data behind the same shell', async (t) => {
  const site = { ...APP };
  const { origin } = await serve(t, site);
  const cwd = tempDir();
  const run = (options: string) =>
    sh(`crawl ${origin}/ --out out --render always ${options}; cat out`, { cwd });
  t.same(textsOf(await run('--max-requests 2')), []);
  t.same(textsOf(await run('')), WHOLE);
  site['/data?'] = json('news');
  t.ok(textsOf(await run('--revisit 0')).includes('news'));
});

/** The processes whose profile is in this folder. */
const browsersIn = (folder: string) =>
  globSync('/proc/[0-9]*/cmdline').flatMap((path) => {
    try {
      const line = readFileSync(path, 'utf8');
      return line.includes(`--user-data-dir=${folder}`) ? [{ pid: Number(path.split('/')[2]), line }] : [];
    } catch {
      return [];
    }
  });

t.test('no browser outlives the command, and one that dies is started again', async (t) => {
  let delay = 0;
  const site = await serve(t, {
    '/': page(`await fetch('/started'); for (;;);`),
    '/slow': page(`show(await get('/data'))`),
    '/data': () => sleep(delay, json('moth')),
  });
  for (const signal of ['SIGKILL', 'SIGTERM'] as const) {
    const env = { TMPDIR: tempDir() };
    site.requests.length = 0;
    const { child, finished } = start(`exec crawl ${site.origin}/ --render always`, { env });
    await until(() => site.paths().includes('/started'));
    await sleep(200);
    t.ok(browsersIn(env.TMPDIR).length > 0);
    child.kill(signal);
    t.notMatch((await finished).stderr, /error/i);
    await until(() => browsersIn(env.TMPDIR).length === 0, 10_000);
  }
  delay = 1000;
  const env = { TMPDIR: tempDir() };
  const { finished } = start(`crawl ${site.origin}/slow --render always`, { env });
  await until(() => site.paths().includes('/data'));
  for (const { pid, line } of browsersIn(env.TMPDIR))
    if (!line.includes('--type=')) process.kill(pid, 'SIGKILL');
  t.same(textsOf(await finished), ['moth']);
});
