import t from 'tap';
import { seeded } from '../support/random.ts';
import { sh, start, tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';
import { pathsOf, PIPELINE, recordsIn, treePaths, treeSite } from '../support/site.ts';
import { newFrontier } from '../support/stores.ts';

t.jobs = 2;

const PAGES = 1500;
const env = { CRAWLPIPE_PER_HOST: '8' };
const withoutCut = (stderr: string) => stderr.replace(/^\w+: moved the last .* to "c.ndjson.cut"\n/, '');
const LINES = {
  crawl: (db: string, url: string) =>
    `crawl ${url} --state ${db} --out c.ndjson --text full --fields url,text`,
  'frontier run': (db: string) =>
    `frontier run ${db} --out c.ndjson '${PIPELINE} --text full --fields url,text'`,
};

for (const [name, lineFor] of Object.entries(LINES)) {
  t.test(`${name}, killed at random moments, writes each page exactly once`, async (t) => {
    const random = seeded(name);
    const site = await serve(t, treeSite(PAGES));
    const [cwd, db] = [tempDir(), await newFrontier()];
    const line = lineFor(db, `${site.origin}/p/0`);
    await sh(`frontier add ${db} ${site.origin}/p/0`, { cwd });

    for (let round = 0; round < 8; round++) {
      const signal = round % 2 ? 'SIGTERM' : 'SIGKILL';
      const moment = site.requests.length + 1 + random.below(PAGES / 12);
      const { child, finished } = start(`exec ${line}`, { cwd, env });
      const killAtMoment = () =>
        site.requests.length === moment && process.kill(round % 4 < 2 ? child.pid! : -child.pid!, signal);
      site.server.on('request', killAtMoment);
      const result = await finished;
      site.server.off('request', killAtMoment);
      t.strictSame(
        [result.signal ?? result.status, withoutCut(result.stderr)],
        [signal === 'SIGKILL' ? signal : 143, ''],
      );
    }
    const { status, stderr } = await sh(line, { cwd, env });
    t.strictSame([status, withoutCut(stderr)], [0, '']);
    t.strictSame(pathsOf(recordsIn(cwd, 'c.ndjson')), treePaths(PAGES));
    t.ok(site.paths().length <= PAGES + 8 * 128, 'only what was under way is asked again');
  });

  t.test(`${name} reports a full disk, and resumes`, async (t) => {
    const tree = treeSite(60);
    const site = await serve(t, (request, response) => {
      const reply = tree(request, response);
      return typeof reply === 'string' ? reply + 'filler '.repeat(3000) : reply;
    });
    const [cwd, db] = [tempDir(), await newFrontier()];
    const line = lineFor(db, `${site.origin}/p/0`);
    await sh(`frontier add ${db} ${site.origin}/p/0`, { cwd });
    // A limit on the size of files fails a write as a full disk does: first the frontier's, then the output's.
    for (const [kilobytes, file] of [
      [64, /s\.db|c\.ndjson|state/],
      [700, /c\.ndjson/],
    ] as const) {
      const result = await sh(`ulimit -f ${kilobytes}; ${line}`, { cwd, env });
      t.match(result, { signal: null, status: 1, stderr: file });
      t.notMatch(result.stderr, /\n\s+at /);
    }
    t.match(await sh(line, { cwd, env }), { status: 0 });
    t.strictSame(pathsOf(recordsIn(cwd, 'c.ndjson')), treePaths(60));
  });
}
