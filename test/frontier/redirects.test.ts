import t from 'tap';
import { crawl } from '../../lib/index.ts';
import { loopOn, RUNNERS } from '../support/loops.ts';
import { sh, tempDir } from '../support/run.ts';
import { redirect, serve, type Site } from '../support/server.ts';
import { page } from '../support/site.ts';
import { newFrontier } from '../support/stores.ts';

t.jobs = 3;

const FIVE = ['a', 'b', 'c', 'd', 'e'];
function siteUnderRepair(status = 302) {
  const pages: Site = {
    '/': page('start', ...FIVE.map((name) => `/${name}`)),
    '/maintenance': page('maintenance'),
  };
  const close = () => FIVE.forEach((name) => (pages[`/${name}`] = redirect('/maintenance', status)));
  const open = () => FIVE.forEach((name) => (pages[`/${name}`] = page(name)));
  close();
  return { pages, close, open };
}
const ALL = [...FIVE, 'maintenance', 'start'];

for (const [index, runner] of RUNNERS.entries()) {
  t.test(
    `${runner}: pages that were redirected for one run come with the next, even with a cache`,
    async (t) => {
      const { pages, open } = siteUnderRepair([302, 307][index]);
      const { run, titles, site } = await loopOn(t, runner, pages);
      const options = { fetch: '--cache use --cache-dir cache' };
      t.match(await run(options), {
        status: 0,
        stderr: /5 URLs were redirected to .*maintenance for the time being/,
      });
      open();
      t.match(await run(options), { status: 0, stderr: /^$/ });
      t.strictSame(titles(), ALL);
      const asked = site.paths().length;
      await run(options);
      t.equal(site.paths().length, asked);
      await run({ loop: '--revisit 0' });
      t.strictSame(titles(), ALL);
    },
  );

  t.test(`${runner}: a night of maintenance replaces no page that is written`, async (t) => {
    const { pages, open, close } = siteUnderRepair(303);
    const { run, titles, read } = await loopOn(t, runner, pages);
    for (const change of [open, close, open]) {
      change();
      await run({ loop: '--revisit 0' });
    }
    t.strictSame(titles(), ALL);
    t.match(read(), /"url":"[^"]*\/maintenance"/);
  });
}

t.test('the library asks again too', async (t) => {
  const { pages, open } = siteUnderRepair();
  const { origin } = await serve(t, pages);
  const options = { state: await newFrontier(), stateDir: tempDir(), delay: 0, onWarning: () => {} };
  const titles = () => Array.fromAsync(crawl(`${origin}/`, options), ({ title }) => title);
  t.strictSame(await titles(), ['start', 'maintenance']);
  open();
  t.strictSame(await titles(), FIVE);
});

t.test('a redirect that stays is written once, and asked for less often; retry asks at once', async (t) => {
  let served = 0;
  const pages: Site = {
    '/': page('start', '/latest', '/moved', '/closed'),
    '/latest': redirect('/news'),
    '/news': () => page(`news ${++served}`),
    '/moved': redirect('/here', 301),
    '/here': page('here'),
    '/closed': redirect('/nothing'),
  };
  const { run, titles, site, frontier } = await loopOn(t, 'crawl', pages);
  for (let round = 0; round < 6; round++) await run();
  const asked = (path: string) => site.paths().filter((each) => each === path).length;
  t.strictSame(['/latest', '/closed', '/moved'].map(asked), [5, 5, 1]);
  t.strictSame(titles(), ['here', 'news 1', 'start']);
  Object.assign(pages, { '/latest': page('latest'), '/closed': page('opened') });
  t.strictSame((await frontier('retry')).records, [{ requeued: 2 }]);
  await run();
  t.strictSame(titles(), ['here', 'latest', 'news 1', 'opened', 'start']);
});

t.test('"not modified" from another page than the last time hides nothing', async (t) => {
  const dated =
    (title: string, year: number) =>
    ({ headers }) => {
      const modified = new Date(Date.UTC(year, 0));
      if (Date.parse(headers['if-modified-since']) >= modified.getTime()) return { status: 304 };
      return { headers: { 'last-modified': modified.toUTCString() }, body: page(title) };
    };
  const pages: Site = { '/': redirect('/maintenance'), '/maintenance': dated('maintenance', 2020) };
  const { run, titles } = await loopOn(t, 'crawl', pages);
  await run();
  pages['/'] = dated('old', 2010);
  await run();
  t.strictSame(titles(), ['maintenance', 'old']);
});

t.test('a link that is signed anew each time is one page', async (t) => {
  let signature = 0;
  const { run, titles } = await loopOn(t, 'crawl', ({ url }) =>
    url === '/' ? redirect(`/file?sig=${++signature}`) : page('file'),
  );
  await run();
  await run();
  t.strictSame([titles(), signature], [['file'], 2]);
});

t.test('the loop by hand asks again after a lease', async (t) => {
  const { pages, open } = siteUnderRepair();
  const { cwd, db, titles } = await loopOn(t, 'frontier run', pages);
  const round = (lease: string) =>
    sh(
      `frontier take ${db} --lease ${lease} | fetch-polite | links --keep | extract | frontier done ${db} --out c.ndjson`,
      { cwd },
    );
  await round('1h');
  await round('1h');
  open();
  await round('0');
  t.strictSame(titles(), ALL);
});
