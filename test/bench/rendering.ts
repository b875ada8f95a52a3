/** Rendering beside Crawlee, on the same browser. Needs chromium-headless-shell. */
import { globSync, readFileSync } from 'node:fs';
import { findBrowser } from '../../lib/stages/render/browser.ts';
import { reactSite } from '../support/react-site.ts';
import { serve } from '../support/server.ts';
import { bash, checkSameCount, compare, home, nodePeer, scratch } from './measure.ts';
import { plainUrl } from './servers.ts';

const PAGES = Number(process.env.PAGES ?? 100);
const MANY_PAGES = Number(process.env.MANY_PAGES ?? 2000);

async function withSite(size: number, work: (start: string) => Promise<void>) {
  using closers = new DisposableStack();
  const { origin } = await serve({ teardown: (close) => closers.defer(close) }, await reactSite(home, size));
  await work(`${origin}/moths/0`);
}

/** Crawlee is timed without the late paragraph, for which it would have to wait in real time. */
export const render = () =>
  withSite(PAGES, async (start) => {
    const crawlee = (tabs: number) =>
      `TABS=${tabs} WAIT=h1 BROWSER=${findBrowser()} ${nodePeer} crawlee-browser ${start} $S/out`;
    const contestants = {
      '`crawl --render`': {
        script: `crawl ${start} --render --quiet --text full > $S/out`,
        count: `grep -c 'at dusk' $S/out`,
      },
      'PlaywrightCrawler, 2 at once': crawlee(2),
      'PlaywrightCrawler, 4 at once': crawlee(4),
    };
    checkSameCount(
      await compare(`${PAGES} pages of a React application`, contestants),
      Object.keys(contestants),
    );
  });

/** What `--render auto` costs where no page needs it. The search page does, and is left out. */
export async function renderAuto() {
  for (const site of ['pg', 'py'] as const) {
    const crawl = `crawl ${plainUrl(site)} --quiet --exclude search.html`;
    const contestants = {
      '`crawl`': `${crawl} > $S/out`,
      '`crawl --render auto`': `${crawl} --render auto --browser false > $S/out`,
    };
    checkSameCount(
      await compare(`${site}, a plain site`, contestants, Number(process.env.ROUNDS ?? 9)),
      Object.keys(contestants),
    );
  }
}

/** The proportional set size of a process and all below it, in megabytes. */
function megabytesOf(pid: string): number {
  try {
    const own =
      Number(/^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))![1]) * 0.001024;
    const children = globSync(`/proc/${pid}/task/*/children`).flatMap(
      (path) => readFileSync(path, 'utf8').match(/\d+/g) ?? [],
    );
    return children.reduce((sum, child) => sum + megabytesOf(child), own);
  } catch {
    return 0;
  }
}

export const renderMemory = () =>
  withSite(MANY_PAGES, async (start) => {
    const peaks = [0, 0, 0, 0];
    const pagesDone = () => readFileSync(`${scratch}/out`, 'latin1').split('\n').length - 1;
    await bash(': > $S/out; : > $S/pid');
    const sampler = setInterval(() => {
      const quarter = Math.min(Math.floor((4 * pagesDone()) / MANY_PAGES), 3);
      peaks[quarter] = Math.max(peaks[quarter]!, megabytesOf(readFileSync(`${scratch}/pid`, 'utf8').trim()));
    }, 500);
    await bash(`echo $$ > $S/pid; exec crawl ${start} --render --quiet > $S/out`).finally(() =>
      clearInterval(sampler),
    );
    console.log(`\n### Memory of \`crawl --render\` and its browser, over ${pagesDone()} pages\n`);
    console.log('| quarter of the run | 1 | 2 | 3 | 4 |\n| --- | --- | --- | --- | --- |');
    console.log(`| peak MB | ${peaks.map(Math.round).join(' | ')} |`);
  });
