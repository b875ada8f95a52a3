import { readFileSync } from 'node:fs';
import t from 'tap';
import { ndjson, root, sh } from '../support/run.ts';

t.test("the architecture page's two files make a command", async (t) => {
  const page = readFileSync(`${root}man/crawlpipe-architecture.7.md`, 'utf8');
  const [STAGE, COMMAND] = [...page.matchAll(/^```ts\n([^]*?)^```/gm)].map(([, code]) => code);
  // Enough pages for a worker thread to have to find the stage.
  const titles = Array.from({ length: 20_000 }, (_, n) => `Moth ${n}`);
  const { lines, stderr } = await sh(
    `set -e; cp -r "$ROOT"/{lib,package.json,tsconfig.json} .; ln -s "$ROOT/node_modules" .
    mkdir cmd lib/stages/headings; echo "$STAGE" > lib/stages/headings/stage.ts; echo "$COMMAND" > cmd/headings.ts
    cat > pages; node_modules/.bin/tsc >&2; node_modules/.bin/tsx lib/build/bundle.ts; cat pages | dist/bin/headings --plain`,
    {
      env: { ROOT: root, STAGE, COMMAND },
      input: ndjson(titles.map((title) => ({ url: 'http://127.0.0.1/', body: `<title>${title}</title>` }))),
    },
  );
  t.equal(stderr, '');
  t.equal(lines.join(), titles.join());
});
