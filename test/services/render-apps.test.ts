/** Real applications, crawled with no selector given. Needs Chromium, python3.11-doc, and what `make test-services` installs. */
import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import t from 'tap';
import { reactSite } from '../support/react-site.ts';
import { json } from '../support/rendering.ts';
import { root, sh } from '../support/run.ts';
import { NOT_FOUND, serve, type Reply } from '../support/server.ts';

const APPS = process.env.APPS_DIR ?? join(root, '.cache/apps');
const TYPES = { '.js': 'text/javascript', '.css': 'text/css', '.md': 'text/markdown', '.html': 'text/html' };

/** Serves these replies, and for other paths the files of a folder. */
function serveFolder(t, folder: string, replies: Record<string, Reply> = {}) {
  return serve(t, async ({ url }) => {
    const path = url!.split('?')[0]!;
    const body = replies[path] ?? (await readFile(join(folder, path)).catch(() => NOT_FOUND));
    const headers = {
      'content-type': TYPES[extname(path)] ?? 'text/html',
      'last-modified': new Date(0).toUTCString(),
    };
    return typeof body === 'string' || Buffer.isBuffer(body) ? { headers, body } : body;
  });
}

async function crawled(origin: string, path: string, options = '') {
  const { records, status, stderr } = await sh(`crawl '${origin}${path}' --render auto ${options}`);
  const texts = Object.fromEntries(records.map(({ url, text }) => [url.slice(origin.length), text]));
  return { texts, status, failures: /\d+ failed.*/.exec(stderr)?.[0] };
}

t.test('a docsify site', async (t) => {
  const { origin, paths } = await serveFolder(t, join(APPS, 'node_modules/docsify/dist'), {
    '/': `<!doctype html><link rel=stylesheet href=themes/core.min.css><div id=app></div>
      <script>window.$docsify = { name: 'Moths', loadSidebar: true, subMaxLevel: 2 }</script>
      <script src=docsify.min.js></script><script src=plugins/search.min.js></script>`,
    '/_sidebar.md': '- [Home](/)\n- [Traps](traps.md)\n- [Tigers](families/tigers.md)',
    '/README.md': '# Moths\n\nMost moths fly at night.',
    '/traps.md': '# Traps\n\n## Light\n\nA lamp draws them in. See [sugar](sugar.md#recipe).',
    '/sugar.md': '# Sugar\n\n## Recipe\n\nBoil treacle with beer.',
    '/families/tigers.md': '# Tigers\n\nTheir larvae are woolly bears.',
  });
  const { texts, status, failures } = await crawled(origin, '/');
  t.same([status, failures], [0, undefined]);
  t.same(Object.keys(texts).sort(), ['/', '/#/families/tigers', '/#/sugar', '/#/traps']);
  t.match(texts, {
    '/': /fly at night/,
    '/#/families/tigers': /woolly bears/,
    '/#/sugar': /treacle/,
    '/#/traps': /A lamp/,
  });
  t.same(
    paths().filter((path) => /^\/(?:docsify.*)?$/.test(path)),
    ['/', '/docsify.min.js'],
  );
});

t.test('Swagger UI', async (t) => {
  const operation = (summary: string, description: string) => ({
    get: { tags: ['moths'], summary, description, responses: { 200: { description: 'Found' } } },
  });
  const { origin } = await serveFolder(t, join(APPS, 'node_modules/swagger-ui-dist'), {
    '/swagger-initializer.js': `onload = () => SwaggerUIBundle({ url: '/openapi.json', dom_id: '#swagger-ui', deepLinking: true,
      validatorUrl: null, presets: [SwaggerUIBundle.presets.apis, SwaggerUIStandalonePreset], layout: 'StandaloneLayout' })`,
    '/openapi.json': json({
      openapi: '3.0.3',
      info: { title: 'Moth records', version: '1' },
      paths: {
        '/moths': operation('List moths', 'Sorted by family.'),
        '/traps': operation('List traps', 'Only those in use.'),
      },
    }),
  });
  const { texts, status, failures } = await crawled(origin, '/index.html', '--text full --exclude json$');
  t.same([status, failures], [0, undefined]);
  t.match(texts, {
    '/index.html': /Moth records[^]*List moths[^]*List traps/,
    '/index.html#/moths/get_moths': /Sorted by family/,
    '/index.html#/moths/get_traps': /Only those in use/,
  });
});

t.test("the Python manual's search page", async (t) => {
  const { origin } = await serveFolder(t, '/usr/share/doc/python3.11/html');
  const path = '/search.html?q=zipapp';
  const { texts } = await crawled(origin, path, `--text full --max-depth 1 --include 'library/zipapp'`);
  const [, found] = /Search finished, found (\d+) page/.exec(texts[path]) ?? [];
  t.ok(Number(found) > 3, `${found} results`);
  t.match(texts[path], /zipapp — Manage executable Python zip archives/);
  t.ok(
    Object.keys(texts).some((url) => url.startsWith('/library/zipapp.html')),
    'its results are followed',
  );
});

t.test('a React application with client routing', async (t) => {
  const { origin, paths } = await serve(t, await reactSite(APPS, 15));
  const { texts } = await crawled(origin, '/moths/0');
  const ids = Array.from({ length: 15 }, (_, id) => id);
  t.same(
    ids.filter((id) => new RegExp(`number ${id} [^]*at dusk`).test(texts[`/moths/${id}`])),
    ids,
  );
  t.same(paths().sort(), ['/app.js', ...ids.flatMap((id) => [`/moths/${id}`, `/api/${id}`])].sort());
});
