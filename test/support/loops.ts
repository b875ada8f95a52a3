/** One crawl of a site, by `crawl` or by `frontier run`, for the tests that hold for both. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sh, start, tempDir } from './run.ts';
import { serve, type Site } from './server.ts';
import { PIPELINE, recordsIn } from './site.ts';
import { newFrontier } from './stores.ts';

export const RUNNERS = ['crawl', 'frontier run'] as const;

/** Options of the loop, of the fetcher, of `links` and of `extract`, and what follows `extract` in a pipeline. */
export type Options = { loop?: string; fetch?: string; links?: string; extract?: string; then?: string };

export async function loopOn(
  t: Parameters<typeof serve>[0],
  runner: (typeof RUNNERS)[number],
  pages: Site,
  path = '/',
) {
  const site = await serve(t, pages);
  const [cwd, db] = [tempDir(), await newFrontier()];
  if (runner !== 'crawl') await sh(`frontier add ${db} ${site.origin}${path}`, { cwd });

  function launch({ loop = '', fetch = '', links = '', extract = '', then }: Options = {}) {
    const pipeline = `${PIPELINE.replace('fetch-polite', `$& ${fetch}`).replace('--same-host', `$& ${links}`)} ${extract}${then ? ` | ${then}` : ''}`;
    const line =
      runner === 'crawl'
        ? `crawl ${site.origin}${path} --state ${db} --out c.ndjson ${loop} ${fetch} ${links} ${extract}`
        : `frontier run ${db} --out c.ndjson ${loop} "$PIPELINE"`;
    return start(`exec ${line}`, { cwd, env: { PIPELINE: pipeline, CRAWLPIPE_MAX_TRIES: '1' } });
  }
  return {
    site,
    cwd,
    db,
    launch,
    run: (options?: Options) => launch(options).finished,
    frontier: (action: string, options = '') => sh(`frontier ${action} ${db} ${options}`, { cwd }),
    read: (name = 'c.ndjson') => readFileSync(join(cwd, name), 'utf8'),
    titles: () =>
      recordsIn(cwd, 'c.ndjson')
        .map(({ title }) => title)
        .sort(),
  };
}
