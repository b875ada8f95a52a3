import { copyFileSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { serveApi } from '../support/apis.ts';
import { exampleApis } from '../support/example-apis.ts';
import { EXAMPLES, exampleSite } from '../support/example-site.ts';
import { root, sh, tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';
import { SCALING_PAGE, shellBlocks } from '../support/shell-blocks.ts';

t.jobs = 3;

/** Hosts that examples name without asking them for anything. */
const ONLY_NAMED = /^http:\/\/(?:example\.com|127\.0\.0\.1)/i;

for (const path of [
  'README.md',
  ...readdirSync('man')
    .filter((file) => file.endsWith('.md'))
    .map((file) => `man/${file}`),
]) {
  // The README's make targets have tests of their own; one of them is running this.
  const blocks = shellBlocks(path).filter((block) => !/^make /m.test(block));
  if (blocks.length === 0 || path === SCALING_PAGE) continue;
  t.test(`the examples in ${path} run, in order`, async (t) => {
    const { origin } = await serve(t, exampleSite);
    const api = await serveApi(t, exampleApis);
    const script = blocks
      .join('\n')
      .replace(/(?<=--base-url )https:\/\/[\w.]+/g, api.origin)
      .replace(/\bfetch-api \w+\b(?! --base-url)/g, `$& --base-url ${api.origin}`)
      .replaceAll('https://example.org', origin);
    const outside = (script.match(/\w+:\/\/\S+/g) ?? []).filter((url) => !ONLY_NAMED.test(url));
    const unpointed = script.match(/\bfetch-api (?!\w+ --base-url).*/g) ?? [];
    if (!t.strictSame([...outside, ...unpointed], [], 'they reach no real site')) return;

    const cwd = tempDir();
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(root, join(cwd, 'node_modules/crawlpipe'));
    copyFileSync(join(EXAMPLES, 'moths.yaml'), join(cwd, 'moths.yaml'));
    // The library does not read the environment, and would keep its two seconds and the real services.
    const options = `{ delay: 0, baseUrl: '${api.origin}', userAgent:`;
    const { status, stdout, stderr } = await sh(`set -e\n${script.replaceAll('{ userAgent:', options)}`, {
      cwd,
      env: { TOKEN: 'an-example-key' },
    });
    t.equal(status, 0, stderr || 'with status 0');
    if (path !== 'man/fetch-api.1.md') return;
    t.same(
      [readdirSync(join(cwd, 'books/item0')), stderr],
      [['item0.pdf'], 'fetch-files: 2 failed: 2 no_file\n'],
    );
    t.match(
      stdout,
      /"path":"pdf\/[^]*"name":"Arctia caja","item":"[^]*^Arctia caja,EXACT,[^]*"id":"speech1"/m,
    );
  });
}
