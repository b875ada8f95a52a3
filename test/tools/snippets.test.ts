import { copyFileSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { serveApi } from '../support/apis.ts';
import { exampleApis } from '../support/example-apis.ts';
import { EXAMPLES, exampleSite } from '../support/example-site.ts';
import { pdfOf } from '../support/pdf.ts';
import { root, sh, tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';
import { examplesIn, SCALING_PAGE } from '../support/shell-blocks.ts';

t.jobs = 3;

/** Hosts that examples name without asking them for anything. */
const ONLY_NAMED = /^http:\/\/(?:example\.com|127\.0\.0\.1)/i;
/** Set around what a command prints, where the page shows that. */
const MARK = '\x1e';

/** The rest of the tutorial runs in the shell that it starts, on a free port. */
const inTutorialShell = (script: string) =>
  script.replace(/^PORT=8000 (node serve.mjs bash)\n([^]*)/m, (_, shell, rest) => {
    const commands = rest.replaceAll('http://127.0.0.1:8000/', () => '${URL}');
    return `cat > rest.sh <<'TUTORIAL'\n${commands}\nTUTORIAL\n${shell} -eo pipefail rest.sh`;
  });

for (const path of [
  'README.md',
  ...readdirSync('man')
    .filter((file) => file.endsWith('.md'))
    .map((file) => `man/${file}`),
]) {
  // The README's make targets have tests of their own; one of them is running this.
  const examples = examplesIn(path).filter(({ script }) => !/^make /m.test(script));
  if (examples.length === 0 || path === SCALING_PAGE) continue;
  t.test(`the examples in ${path} run, in order`, async (t) => {
    const { origin } = await serve(t, exampleSite);
    const api = await serveApi(t, exampleApis);
    const script = examples
      .map(({ script, shown }) =>
        shown === undefined ? script : `printf '${MARK}'\n{ ${script}} 2>&1\nprintf '${MARK}'`,
      )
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
    symlinkSync(join(root, 'man'), join(cwd, 'man'));
    writeFileSync(join(cwd, 'monograph.pdf'), pdfOf([['Pieridae', '1. Aporia crataegi (L., 1758)']]));
    // The library does not read the environment, and would keep its two seconds and the real services.
    const options = `{ delay: 0, baseUrl: '${api.origin}', userAgent:`;
    const { status, stdout, stderr } = await sh(
      `set -e\n${inTutorialShell(script).replaceAll('{ userAgent:', options)}`,
      {
        cwd,
        env: { TOKEN: 'an-example-key' },
      },
    );
    t.equal(status, 0, stderr || 'with status 0');
    const printed = stdout
      .replace(/^.*runs without its sandbox.*\n/gm, (line) => line.slice(0, line.lastIndexOf(MARK) + 1))
      .replaceAll(origin, 'https://example.org')
      .replace(/(?<=127\.0\.0\.1:)\d+/g, '8000')
      .split(MARK)
      .filter((_, index) => index % 2);
    for (const [index, { script, shown }] of examples.filter(({ shown }) => shown !== undefined).entries())
      t.match(printed[index], new RegExp(`^${shown!.split('…').map(RegExp.escape).join('.*')}$`), script);
    if (path === 'README.md') {
      const titles = await sh('cat members.ndjson diary.ndjson | jq -r .title', { cwd });
      t.strictSame(titles.lines, ['Members', 'Trap diary']);
      t.match(stdout, /,Peppered moth,19 June 2024,3,21\r?\n[^]*"text":"/);
    }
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
