/** Pages whose scripts need the session that they came in. Needs Chromium. */
import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import t from 'tap';
import { extract, fetchPolite, render } from '../../lib/index.ts';
import { json, page, textsOf } from '../support/rendering.ts';
import { sh, tempDir } from '../support/run.ts';
import { NOT_FOUND, redirect, serve, type Reply } from '../support/server.ts';

const PASSWORD = 'hawk-moth-1758';
const env = { CRAWLPIPE_LOGIN_AS: `me:${PASSWORD}` };
const NAMES = ['a', 'b', 'c', 'd'];
const STORY = 'The moth flew over the marsh at dusk. '.repeat(8).trim();

/** The first session ends at the third request for data. Data needs the token that its page had if `hasToken`. */
async function serveClub(t, refusal: Reply, { hasToken = false, markup = '' } = {}) {
  const sessions: string[] = [];
  let asked = 0;
  const site = await serve(t, async (request, response) => {
    const { url, method, headers } = request;
    if (url === '/robots.txt') return NOT_FOUND;
    if (url === '/login') {
      if (method === 'GET')
        return '<form method=post><input name=user><input type=password name=pass><button>Go</button></form>';
      if (new URLSearchParams(await text(request)).get('pass') !== PASSWORD) return 'Wrong password';
      sessions.push(randomUUID());
      response.setHeader('set-cookie', `sid=${sessions.at(-1)}; HttpOnly`);
      return '<a href=/logout>Log out</a>';
    }
    if (url.startsWith('/data')) asked++;
    const number = sessions.indexOf(headers.cookie?.slice('sid='.length));
    const isMember = number > 0 || (number === 0 && asked < 3);
    if (url === '/admin') return { status: 403 };
    if (url.startsWith('/data')) {
      const isGood = isMember && (!hasToken || headers['x-form'] === String(number));
      return isGood ? json(`${url.at(-1)} ${sessions[number]}`) : refusal;
    }
    if (!isMember) return redirect('/login');
    const init = hasToken ? `{ method: 'POST', headers: { 'x-form': '${number}' } }` : '{}';
    return page(
      `show(await get('/data${url}', ${init}).catch(() => 'Could not load'))`,
      markup.replace('INIT', init),
    );
  });
  const urls = NAMES.map((name) => `${site.origin}/${name}`).join(' ');
  return { ...site, sessions, urls, login: `--login ${site.origin}/login` };
}

const TEXTS = NAMES.map((name) => `${name} ${'*'.repeat(36)}`);

for (const [name, refusal, hasToken] of [
  ['401', { status: 401 }, false],
  ['a redirect', redirect('/login'), false],
  ["403, and then for its page's old token", { status: 403 }, true],
] as const) {
  t.test(`a crawl logs in again when data is refused with ${name}`, async (t) => {
    const { urls, login, sessions, paths } = await serveClub(t, refusal, { hasToken });
    const cwd = tempDir();
    const crawl = `crawl ${urls} ${login} --render always --text full --cache-dir cache --cache`;
    const result = await sh(`${crawl} use --warc warc --log log`, { env, cwd });
    t.same([textsOf(result), sessions.length], [TEXTS, 2], result.stderr);
    t.equal((await sh(`grep -rlE '${[PASSWORD, ...sessions].join('|')}' .`, { cwd })).stdout, '');
    const count = paths().length;
    t.same(textsOf(await sh(`${crawl} use`, { env, cwd })), TEXTS);
    t.same(paths().slice(count), ['/login', '/login']);
  });
}

t.test("in a loop, render goes on in the fetcher's session until it lapses", async (t) => {
  const { urls, origin, sessions } = await serveClub(t, { status: 401 });
  const result = await sh(
    `frontier add db ${urls} --quiet; frontier run db 'fetch-polite | render | extract --text full'`,
    { env: { ...env, CRAWLPIPE_LOGIN: `${origin}/login` } },
  );
  t.same([textsOf(result), sessions.length], [TEXTS, 2], result.stderr);
});

t.test('a chain of calls shares its login, and a lapse does not stop the host', async (t) => {
  const markup = '<script>for (let n = 0; n < 6; n++) fetch(`/data${n}`, INIT)</script>';
  const { urls, origin, sessions } = await serveClub(t, { status: 403 }, { hasToken: true, markup });
  const options = {
    delay: 0,
    stateDir: tempDir(),
    login: `${origin}/login`,
    loginAs: env.CRAWLPIPE_LOGIN_AS,
    onWarning() {},
  };
  const pages = render(fetchPolite(urls.split(' '), options), options);
  const records = await Array.fromAsync(extract(pages, { text: 'full' }));
  t.same([textsOf({ records }), sessions.length], [TEXTS, 2]);
});

t.test('a render without the login names what is missing', async (t) => {
  const { origin, login } = await serveClub(t, redirect('/login'));
  const result = await sh(`fetch-polite ${origin}/a ${login} | render`, { env });
  t.same(textsOf(result), ['login_required']);
});

t.test('data that is not for this user does not cost a login for each page', async (t) => {
  const markup = `<p>${STORY}</p><script>fetch('/admin')</script>`;
  const { urls, login, sessions } = await serveClub(t, { status: 401 }, { markup });
  const { records } = await sh(`crawl ${urls} ${login} --render always --text full`, { env });
  t.same(
    records.map(({ unfetched }) => unfetched?.map(({ code }) => code)),
    NAMES.map(() => ['forbidden']),
  );
  t.ok(sessions.length <= 3, `${sessions.length} logins`);
});

t.test("a plain pipeline gets a site's cookies once, and tries a page's POST again", async (t) => {
  let posts = 0;
  const site = await serve(t, ({ url, headers }) => {
    if (url === '/robots.txt') return NOT_FOUND;
    if (url === '/data') return ++posts === 1 ? { status: 500 } : json(headers.cookie ?? 'none');
    return {
      headers: { 'set-cookie': 'visit=1' },
      body: page(`show(document.cookie); show(await get('/data', { method: 'POST' }))`),
    };
  });
  const result = await sh(`fetch-polite ${site.origin}/{a,b} | render | extract --text full`);
  t.same(textsOf(result), ['visit=1\nvisit=1', 'visit=1\nvisit=1']);
  t.equal(site.paths().filter((path) => /^\/[ab]$/.test(path)).length, 3);
});
