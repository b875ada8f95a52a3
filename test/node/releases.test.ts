/** Runs one build on the releases of Node that `make test-node` has installed. */
import { join } from 'node:path';
import t from 'tap';
import manifest from '../../package.json' with { type: 'json' };
import { pdfOf } from '../support/pdf.ts';
import { root, sh } from '../support/run.ts';
import { serve } from '../support/server.ts';

const names = Object.keys(manifest.bin);
const { origin } = await serve(t, {
  '/': '<title>Moths</title><p>The moths come to the lamp. <a href="/next">Next</a>',
  '/next': '<title>Next</title>',
  '/paper.pdf': { headers: { 'content-type': 'application/pdf' }, body: pdfOf([['On moths']]) },
});

for (const release of process.env.NODES!.split(' ')) {
  t.test(`Node ${release}`, async (t) => {
    const PATH = [join(process.env.NODES_DIR!, release, 'bin'), join(root, 'dist/bin'), process.env.PATH];
    const run = async (script: string) =>
      (await sh(`{ ${script}; } 2>&1`, { env: { PATH: PATH.join(':') } })).lines;
    const [version] = await run('node --version');
    t.ok(version!.startsWith(`v${release}.`), version);
    const isTooOld = parseInt(release) < 26;
    t.same(
      await run(names.map((name) => `${name} --version; echo $?`).join(';')),
      names.flatMap((name) =>
        isTooOld
          ? [`${name}: Node ${version} is too old; install Node 26 or later`, '1']
          : [`${name} ${manifest.version}`, '0'],
      ),
    );
    if (isTooOld) return;
    t.same(
      await run(`crawl ${origin}/ --out corpus; to-sql sqlite:corpus.db --table pages --pass corpus | extract --plain --fields title
        fetch-polite ${origin}/paper.pdf | extract | words --plain | sort`),
      ['Moths', 'Next', 'moths', 'on'],
      'the network, SQLite and a worker thread',
    );
  });
}
