/** Installs the package in each way that the manual gives, outside the checkout, and uses what was installed. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import manifest from '../../package.json' with { type: 'json' };
import { pdfOf } from '../support/pdf.ts';
import { root, sh, tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';

/** The user's own PATH, without the checkout's commands and tools. */
const PATH = process.env
  .PATH!.split(':')
  .filter((folder) => !folder.startsWith(root))
  .join(':');

async function run(script: string, cwd: string, env = {}) {
  const result = await sh(`set -e; ${script}`, { cwd, env: { PATH, ROOT: root, ...env } });
  if (result.status !== 0) throw new Error(`${script}\n${result.stdout}${result.stderr}`);
  return result;
}

const work = tempDir();
const npmEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(?:_?TAP|NODE_OPTIONS|MAKE)/.test(name)),
  ),
  PATH,
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  // Nothing is compiled, so node-gyp, which needs Python, must never start.
  npm_config_python: '/no/python',
  NODE_GYP_FORCE_PYTHON: '/no/python',
};

// A repository of the working files, so that what is not yet committed is tested too.
await run(
  `mkdir source; git -C "$ROOT" ls-files -z --cached --others --exclude-standard |
     tar c -C "$ROOT" --null --ignore-failed-read -T - | tar x -C source
   cd source; git init -q; git add -A; git -c user.name=test -c user.email=test@example.org commit -qm source
   npm pack --pack-destination ..`,
  work,
  npmEnv,
);
const SOURCES = {
  'a tarball': join(work, `crawlpipe-${manifest.version}.tgz`),
  'a git URL': `git+file://${work}/source`,
};

const STORY =
  'The moths come to the lamp in the garden every night, and we count them until the morning. '.repeat(4);
const site = await serve(t, {
  '/': {
    headers: { 'set-cookie': 'visit=1' },
    body: `<title>Moths</title><nav><a href="/old">Menu</a> <a href="/paper.pdf">Paper</a></nav>
      <article><h1>At the lamp</h1><p>${STORY}</p></article>`,
  },
  '/old': {
    headers: { 'content-type': 'text/html; charset=windows-1251' },
    body: Buffer.from('<title>\xe4\xe0</title><p>\xe4\xe0', 'latin1'),
  },
  '/paper.pdf': { headers: { 'content-type': 'application/pdf' }, body: pdfOf([['On moths']]) },
});

async function checkCommands(t, bin: string) {
  const cwd = tempDir();
  const use = (script: string) => run(script, cwd, { PATH: `${bin}:${PATH}`, SITE: site.origin });
  const versions = Object.keys(manifest.bin).map((name) => `${name} ${manifest.version}`);
  t.same(
    (
      await use(
        Object.keys(manifest.bin)
          .map((name) => `${name} --version`)
          .join(';'),
      )
    ).lines,
    versions,
  );

  const { records } = await use('crawl $SITE/ --same-site --out corpus; cat corpus');
  const page = (path: string) => records.find(({ url }) => url === site.origin + path);
  t.match(
    page('/'),
    { lang: 'en', text: /^At the lamp\s+The moths come[^]*morning\.$/ },
    'main text, language',
  );
  t.equal(page('/old').title, 'да', 'a legacy charset');
  const pdf = await use(
    'fetch-files --dir files $SITE/paper.pdf >&2; extract --plain "$(find files -name "*.pdf")"',
  );
  t.same(pdf.lines, ['On moths']);
  const selected = await use(`frontier add site.db $SITE/
    frontier run site.db 'fetch-polite | extract --select head=h1' | crawlpipe dedupe --format csv --fields head`);
  t.same(selected.lines, ['head', 'At the lamp']);
  const stored = await use('to-sql sqlite:corpus.db --table pages --pass --plain corpus');
  t.same(
    stored.lines,
    records.map(({ url }) => url),
  );
  t.match(readFileSync(join(cwd, 'corpus.db'), 'latin1'), 'The moths come', 'rows in SQLite');
}

const PROGRAM = `import { crawl, type DocumentRecord } from 'crawlpipe';
const pages: DocumentRecord[] = [];
for await (const page of crawl(process.argv[2]!, { delay: 0, maxPages: 1, stateDir: 'state' })) pages.push(page);
console.log(pages[0]?.title);
// @ts-expect-error -- the types are real
void (() => crawl('', { maxPages: 'many' }));
`;

for (const [name, source] of Object.entries(SOURCES)) {
  t.test(`globally, from ${name}`, async (t) => {
    const prefix = tempDir();
    // Given a git URL, npm would install it twice into one folder at the same time.
    const pack = source.startsWith('git') ? `npm pack ${source}` : `cp ${source} .`;
    await run(`${pack}; npm install -g --prefix ${prefix} ./crawlpipe-*.tgz`, tempDir(), npmEnv);
    await checkCommands(t, `${prefix}/bin`);
    const pages = readdirSync(join(root, 'man')).flatMap((file) => /^(.+\.\d)\.md$/.exec(file)?.[1] ?? []);
    const found = await run(`man -w ${pages.join(' ')}; man crawl`, prefix, {
      PATH: `${prefix}/bin:${PATH}`,
    });
    t.equal(
      found.lines.filter((line) => line.startsWith(prefix)).length,
      pages.length,
      'man finds every page',
    );
    t.match(found.stdout, /--max-pages/);
  });

  t.test(`in a project, from ${name}`, async (t) => {
    const project = tempDir();
    writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
    await run(`npm install ${source}`, project, npmEnv);
    await checkCommands(t, `${project}/node_modules/.bin`);
    writeFileSync(join(project, 'titles.ts'), PROGRAM);
    const compile = `"$ROOT/node_modules/.bin/tsc" --strict --module nodenext --target es2022 \
      --typeRoots "$ROOT/node_modules/@types" --types node titles.ts`;
    t.same((await run(`${compile}; node titles.js ${site.origin}/`, project)).lines, ['Moths']);
  });
}

t.test('a global installation from git that npm would leave broken says what to type', async (t) => {
  const install = run(`npm install -g --prefix ${tempDir()} ${SOURCES['a git URL']}`, tempDir(), npmEnv);
  await t.rejects(install, /run npm pack on the URL/);
});

t.test('the package holds the licences of the libraries that it inlines', async (t) => {
  const { stdout } = await run(`tar xzOf ${SOURCES['a tarball']} package/dist/bundled.LICENSE`, work);
  for (const name of ['htmlparser2', 'entities', 'undici', 'minimist', 'robots-parser'])
    t.match(stdout, new RegExp(`^${name}\\n\\n\\S`, 'm'), name);
});
