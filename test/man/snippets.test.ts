import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { exampleSite } from '../support/example-site.ts';
import { root, sh, tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';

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
  const blocks = [...readFileSync(path, 'utf8').matchAll(/^```sh\n([^]*?)^```/gm)]
    .map(([, block]) => block!)
    .filter((block) => !/^make /m.test(block));
  if (blocks.length === 0) continue;
  t.test(`the examples in ${path} run, in order`, async (t) => {
    const { origin } = await serve(t, exampleSite);
    const script = blocks.join('\n').replaceAll('https://example.org', origin);
    const outside = (script.match(/https?:\/\/\S+/gi) ?? []).filter((url) => !ONLY_NAMED.test(url));
    if (!t.strictSame(outside, [], 'they reach no real site')) return;

    const cwd = tempDir();
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(root, join(cwd, 'node_modules/crawlpipe'));
    // The library does not read the environment, and would keep its two seconds.
    const { status, stderr } = await sh(
      `set -e\n${script.replace('{ userAgent:', '{ delay: 0, userAgent:')}`,
      { cwd },
    );
    t.equal(status, 0, stderr || 'with status 0');
  });
}
