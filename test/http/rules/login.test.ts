import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import t from 'tap';
import { crawl, fetchPolite, openSession } from '../../../lib/index.ts';
import { filter, sh, tempDir } from '../../support/run.ts';
import { NOT_FOUND, redirect, serve } from '../../support/server.ts';

const PASSWORD = 'hawk & moth:1758';
const env = { CRAWLPIPE_LOGIN_AS: `me:${PASSWORD}` };
const form = (token = '', action = '/login') =>
  `<form method=post action=${action}><input type=hidden name=token value="${token}"><input name=user><input type=password name=pass><button>Go</button></form>`;
const PAGES = Array.from({ length: 12 }, (_, index) => `/p${index}`);
const titlesOf = (records) => records.map(({ title, error }) => error?.code ?? title).sort();
const quick = () => ({ delay: 0, stateDir: tempDir() });

/** A session lasts for `lifetime` pages. Every page seen without one gives a new cookie, which spoils the form's token. */
async function serveClub(t, { lifetime = 5, wall = () => redirect('/login?next=x') } = {}) {
  const sessions = new Map();
  const logins = [];
  const site = await serve(t, async (request, response) => {
    const session = /sid=([\w-]+)/.exec(request.headers.cookie ?? '')?.[1];
    const newSession = (id = randomUUID()) => (response.setHeader('set-cookie', `sid=${id}; HttpOnly`), id);
    if (request.url === '/robots.txt') return NOT_FOUND;
    if (request.method === 'POST') {
      const { token, user, pass } = Object.fromEntries(new URLSearchParams(await text(request)));
      logins.push(pass);
      if (token !== session.toUpperCase() || user !== 'me' || pass !== PASSWORD)
        return `<p class=error>No: ${pass}</p>${form()}`;
      sessions.set(newSession(), lifetime);
      return 'Welcome <a href=/logout>Log out</a>';
    }
    if (request.url.startsWith('/login')) return `<title>Sign in</title>${form(newSession().toUpperCase())}`;
    if (!sessions.get(session) || request.url.startsWith('/admin'))
      return (sessions.get(session) || newSession(), wall());
    sessions.set(session, sessions.get(session) - 1);
    return `<title>${request.url}</title><p>${session} ${PASSWORD}</p>${PAGES.map((path) => `<a href=${path}>page</a>`)}<a href=/logout>Log out</a>`;
  });
  return { ...site, logins, sessions, login: `--login ${site.origin}/login` };
}

for (const [name, wall] of Object.entries({
  'a redirect': undefined,
  'a form': () => `<h1>Log in</h1>${form()}`,
  'a status': () => ({ status: 401 }),
})) {
  t.test(`a crawl goes on through sessions that lapse with ${name}, and keeps no secret`, async (t) => {
    const { origin, login, logins, sessions, paths } = await serveClub(t, { wall });
    const cwd = tempDir();
    const files = '--out out --log log --warc warc --cache use --cache-dir cache';
    const { records, stderr } = await sh(`crawl ${origin}/ ${login} ${files} --per-host 2 && cat out`, {
      env,
      cwd,
    });
    t.same(titlesOf(records), ['/', ...PAGES].sort(), stderr);
    t.equal(logins.length, 3);
    t.notOk(paths().includes('/logout'));
    t.equal(
      (await sh(`grep -rlE 'hawk|${[...sessions.keys()].join('|')}' . $CRAWLPIPE_STATE_DIR`, { cwd })).stdout,
      '',
    );
    const count = paths().length;
    t.equal(
      (await sh(`crawl ${origin}/ ${login} --cache only --cache-dir cache`, { env, cwd })).records.length,
      13,
    );
    t.equal(paths().length, count);
  });
}

t.test('one failure stops the run', async (t) => {
  const { origin, login, logins, paths } = await serveClub(t);
  const { status, stdout, stderr } = await sh(
    `fetch-polite ${origin}/p{1,2,3} ${login} --login-as me:mistaken`,
  );
  t.same([status, stdout, logins, paths()], [1, '', ['mistaken'], ['/login', '/login']]);
  t.equal(stderr, `fetch-polite: login_failed: ${origin}/login: the site says "No: ********"\n`);
  await using session = await openSession({ ...quick(), login: `${origin}/login`, loginAs: 'me:mistaken' });
  for (const call of [fetchPolite, crawl])
    await t.rejects(Array.fromAsync(call([origin], { session })), { code: 'login_failed' });
  t.equal(logins.length, 2);
});

t.test(
  'the password goes to no other site, into no URL, and not twice to a site that says nothing',
  async (t) => {
    const other = await serve(t, {});
    const { origin, paths } = await serve(t, {
      '/away': form('', `${other.origin}/`),
      '/bounce': form('', '/307'),
      '/307': redirect(`${other.origin}/`, 307),
      '/get': form().replace('post', 'get'),
      '/none': 'Hello',
      '/mute': form('', '/none'),
      '/page': `<h1>Log in</h1>${form()}`,
    });
    const reasons = {
      away: 'would go to',
      bounce: 'would send the password',
      get: 'in a URL',
      none: 'no password form',
      mute: 'still asks',
    };
    for (const [path, message] of Object.entries(reasons)) {
      const pages = fetchPolite([`${origin}/page`], {
        ...quick(),
        login: `${origin}/${path}`,
        loginAs: 'me:secret',
      });
      await t.rejects(Array.fromAsync(pages), { code: 'login_failed', message: new RegExp(message) });
    }
    t.same(other.requests, []);
    t.same(paths().slice(-3), ['/mute', '/none', '/page']);
  },
);

t.test('pages that are not for this user do not cost a login each', async (t) => {
  const { origin, logins } = await serveClub(t, { lifetime: 99 });
  const urls = PAGES.flatMap((path, index) => [origin + path, `${origin}/admin${index}`]);
  const pages = await Array.fromAsync(
    fetchPolite(urls, { ...quick(), login: `${origin}/login`, loginAs: env.CRAWLPIPE_LOGIN_AS }),
  );
  t.same(pages.map(({ error }) => error?.code ?? 'ok').sort(), [
    ...Array(12).fill('login_required'),
    ...Array(12).fill('ok'),
  ]);
  t.ok(logins.length <= 3, `${logins.length} logins`);
});

t.test('a pipeline logs in once, however often it is started', async (t) => {
  const { origin, login, logins } = await serveClub(t, { lifetime: 99 });
  const PIPELINE = `fetch-polite ${login} | links --keep | extract | ${filter('r')}`;
  const { records } = await sh(`echo ${origin}/ | frontier add s; frontier run s "$PIPELINE"`, {
    env: { ...env, PIPELINE },
  });
  t.same([titlesOf(records), logins.length], [['/', ...PAGES].sort(), 1]);
  t.match(records.at(-1).text, '*'.repeat(36));
});

t.test('without --login, a page that turns into a login form fails, and is asked for again', async (t) => {
  let isLapsed = true;
  const prose = `<p>${'The moth flew over the marsh at dusk. '.repeat(20)}</p>`;
  const signIn = `<title>Sign in - Club</title>${form()}`;
  const pages = {
    '/redirected': () => (isLapsed ? redirect('/login') : prose),
    '/barred': () => (isLapsed ? redirect('/private/login') : prose),
    '/in-place': () => (isLapsed ? signIn : prose),
    '/login': signIn,
    '/door': signIn,
    '/register': `<h1>Welcome</h1>${form()}`,
    '/article': `<title>How to log in</title>${prose}${prose}${form()}`,
    '/unseen': `<title>Moths</title><p>Moths.</p>${form().replace('<form', '<form style="display: none"')}`,
    '/short': `<title>Note</title><p>Moths.</p><div class="sidebar"><div><h2>Log in</h2></div>${form()}</div>`,
  };
  const links = Object.keys(pages).map(
    (path) => `<a href=${path}>${path === '/door' ? 'Sign in' : 'page'}</a>`,
  );
  const { origin } = await serve(t, {
    ...pages,
    '/': prose + links,
    '/robots.txt': 'User-agent: *\nDisallow: /private',
  });
  const cwd = tempDir();
  const script = `crawl ${origin}/ --actions --out out --cache use --cache-dir ${join(cwd, 'cache')}`;
  const first = await sh(script, { cwd });
  t.equal(first.status, 75);
  t.match(first.stderr, '3 failed: 3 login_required');
  isLapsed = false;
  const { records } = await sh(`${script} && cat out`, { cwd });
  t.same(records.map(({ url }) => new URL(url).pathname).sort(), ['/', ...Object.keys(pages)].sort());
});

t.test("a password that is a word stays in the site's text, but not in a field", async (t) => {
  const { origin } = await serve(t, {
    '/login': form('', '/in'),
    '/in': '<a href=/logout>Log out</a>',
    '/page': '<p>A butterfly.</p><input name=old value="butterfly">',
  });
  const [{ body }] = await Array.fromAsync(
    fetchPolite([`${origin}/page`], { ...quick(), login: `${origin}/login`, loginAs: 'me:butterfly' }),
  );
  t.equal(body, `<p>A butterfly.</p><input name=old ${'*'.repeat(17)}>`);
});
