/** A page that kills every run fails, and no other does. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { withFrontier } from '../../lib/frontier/open.ts';
import { loopOn } from '../support/loops.ts';
import { root, sh, tempDir, until } from '../support/run.ts';
import { serve } from '../support/server.ts';
import { page, QUIET_AFTER_KILL, treeSite } from '../support/site.ts';
import { newFrontier } from '../support/stores.ts';

t.jobs = 4;

const PAGES = {
  '/': page('start', '/a', '/poison', '/b'),
  '/a': page('a'),
  '/poison': page('poison'),
  '/b': page('b'),
};
const onPoison = (action: string) =>
  `while read -r line; do case $line in *'"title":"poison'*) ${action};; esac; printf '%s\\n' "$line"; done`;

/** Runs until a run ends well, and gives the number of runs. */
async function runsNeeded(run: () => Promise<{ status: number | null }>) {
  let runs = 1;
  while ((await run()).status !== 0 && runs < 10) runs++;
  return runs;
}

for (const [victim, action] of [
  ['a stage', 'kill -9 $BASHPID'],
  ['the whole run', 'sleep 0.3; kill -9 0'],
]) {
  t.test(`a page that kills ${victim} fails, and the others are written`, async (t) => {
    const { run, titles, frontier } = await loopOn(t, 'frontier run', PAGES);
    t.equal(await runsNeeded(() => run({ then: onPoison(action!) })), 5);
    t.strictSame(titles(), ['a', 'b', 'start']);
    const { records } = await frontier('status', '--failures');
    t.strictSame(
      records.map(({ url, error }) => [new URL(url).pathname, error.code]),
      [['/poison', 'crashed']],
    );
    await frontier('retry');
    await run();
    t.strictSame(titles(), ['a', 'b', 'poison', 'start']);
  });
}

t.test('a page that kills a crawl in one process fails', async (t) => {
  const { origin } = await serve(t, PAGES);
  const [cwd, state] = [tempDir(), await newFrontier()];
  writeFileSync(
    join(cwd, 'program.mjs'),
    `import { crawl } from ${JSON.stringify(join(root, 'dist/library/index.js'))};
    const stages = [(document) => (document.title === 'poison' && process.kill(process.pid, 'SIGKILL'), document)];
    for await (const _ of crawl('${origin}/', { state: '${state}', stateDir: '.', delay: 0, stages }));`,
  );
  t.equal(await runsNeeded(() => sh('node program.mjs', { cwd })), 5);
  t.match((await sh(`frontier status ${state}`)).records, [{ done: 3, failed: 1, todo: 0 }]);
  t.match((await sh(`frontier status ${state} --failures`)).records, [
    { url: /poison$/, error: { code: 'crashed' } },
  ]);
});

t.test('runs that are killed while they wait for a server make no page fail', async (t) => {
  const tree = treeSite(5);
  let hangs = true;
  const pages = (request, response) =>
    hangs && request.url === '/p/2' ? undefined : tree(request, response);
  const { launch, run, titles, site } = await loopOn(t, 'crawl', pages, '/p/0');
  for (let round = 1; round <= 7; round++) {
    const { child, finished } = launch();
    await until(() => site.paths().filter((path) => path === '/p/2').length === round);
    child.kill('SIGKILL');
    await finished;
  }
  hangs = false;
  t.match(await run(), QUIET_AFTER_KILL);
  t.equal(titles().length, 5);
});

t.test('nor do those that die just as a page is read, if a run that reads nothing dies too', async (t) => {
  const { run, launch, titles, db } = await loopOn(t, 'frontier run', PAGES);
  const whileReading = { then: onPoison('sleep 0.3; kill -9 0') };
  for (let round = 0; round < 3; round++) await run(whileReading);
  // The next run idles before it reads the page, and a timer would end it there.
  const mostDeaths = () =>
    withFrontier(db, { create: false }, async (store) => {
      const rows = (await Array.fromAsync(store.list(['todo', 'taken']))).flat();
      return Math.max(...rows.map(({ deaths }) => deaths));
    });
  const before = await mostDeaths();
  const idle = launch(whileReading);
  await until(async () => (await mostDeaths()) < before);
  process.kill(-idle.child.pid!, 'SIGKILL');
  await idle.finished;
  await run(whileReading);
  t.match(await run(), QUIET_AFTER_KILL);
  t.strictSame(titles(), ['a', 'b', 'poison', 'start']);
});
