/** A crawl whose scope changes between runs, and its account of what it left out. */
import { setTimeout } from 'node:timers/promises';
import t from 'tap';
import { crawl } from '../../lib/index.ts';
import { loopOn, RUNNERS, type Options } from '../support/loops.ts';
import { parseNdjson, sh, tempDir } from '../support/run.ts';
import { serve, type Site } from '../support/server.ts';
import { page, pathsOf, recordsIn, treePaths, treeSite } from '../support/site.ts';
import { newFrontier } from '../support/stores.ts';

t.jobs = 2;

const text = (body: string) => ({ headers: { 'content-type': 'text/plain' }, body });

async function crawlOf(t: Parameters<typeof loopOn>[0], runner: (typeof RUNNERS)[number], pages: Site) {
  const loop = await loopOn(t, runner, pages);
  const { site, cwd } = loop;
  return {
    ...loop,
    /** Runs it, and gives the pages that were asked for. */
    async asks(options?: Options) {
      const before = site.paths().length;
      const { status, stderr } = await loop.run(options);
      if (status !== 0) throw new Error(stderr);
      return site.paths().slice(before).sort();
    },
    written: () => pathsOf(recordsIn(cwd, 'c.ndjson')),
    skipped: async () =>
      parseNdjson((await loop.frontier('status', '--skipped')).stdout)
        .map(({ reason, count, example }) => `${reason} ${count} ${example.replace(site.origin, '')}`)
        .sort(),
  };
}

for (const runner of RUNNERS) {
  t.test(`${runner}: each reason is counted, and lifting it fetches only what it had left out`, async (t) => {
    const away = await serve(t, { '/x': page('away') });
    const common = [`${away.origin}/x`, '/moth.png', '/old/1', '/a?action=edit', '/private'];
    const unfollowed = '<a rel=nofollow href=/ad>more</a> <a rel=nofollow href=/b>more</a>';
    const { asks, skipped, written } = await crawlOf(t, runner, {
      '/robots.txt': text('User-agent: *\nDisallow: /private'),
      '/': page('start', '/a', '/tag', ...common) + unfollowed,
      '/a': page('a', '/b', ...common),
      '/b': page('b', '/c'),
      '/tag': page('tag', `/${'x'.repeat(5000)}`),
      '/moth.png': text('no picture'),
      ...Object.fromEntries(['/c', '/ad', '/old/1', '/a?action=edit'].map((path) => [path, page(path)])),
    });
    const narrow = { links: '--exclude /old/ --max-depth 2', extract: "--only-url '^(?!.*/tag)'" };
    t.strictSame(await asks(narrow), ['/', '/a', '/b', '/tag']);
    const [elsewhere, ours] = [
      `other_host 1 ${away.origin}/x`,
      ['robots 1 /private', `trap 1 /${'x'.repeat(5000)}`],
    ];
    const all = ['action 1 /a?action=edit', 'depth 1 /c', 'exclude 1 /old/1', 'media 1 /moth.png'];
    all.push('nofollow 1 /ad', 'only-url 1 /tag', elsewhere, ...ours);
    t.strictSame(await skipped(), all);
    await asks({ ...narrow, loop: '--revisit 0' });
    t.strictSame(await skipped(), all, 'after a revisit');

    t.strictSame(await asks({ ...narrow, links: '--exclude /old/ --max-depth 3' }), ['/c']);
    t.strictSame(await asks({ links: '--ignore-nofollow' }), ['/ad', '/old/1', '/tag']);
    t.strictSame(await asks({ links: '--media --actions' }), ['/a?action=edit', '/moth.png']);
    t.strictSame(await asks(), []);
    t.strictSame(await skipped(), [elsewhere, ...ours]);
    t.strictSame(written(), ['/', '/a', '/a?action=edit', '/ad', '/b', '/c', '/moth.png', '/old/1', '/tag']);
    t.strictSame(away.paths(), []);
  });

  t.test(`${runner}: a narrower scope holds for what is queued, until it is lifted`, async (t) => {
    const queued = ['/a', '/ad', '/a?action=edit', '/moth.png', '/old/1', '/old/2'];
    const { asks, skipped, written, frontier } = await crawlOf(t, runner, {
      '/': '<a rel=nofollow href=/ad>more</a>' + page('start', ...queued.filter((path) => path !== '/ad')),
      ...Object.fromEntries(queued.map((path) => [path, page(path)])),
    });
    const wide = '--media --actions --ignore-nofollow';
    await asks({ links: wide, loop: '--max-pages 1' });
    t.strictSame(await asks({ links: '--max-depth 0 ' + wide }), []);
    t.strictSame(await skipped(), ['depth 6 /ad']);
    t.strictSame(await asks({ links: '--exclude /old/' }), ['/a']);
    t.strictSame(await skipped(), [
      'action 1 /a?action=edit',
      'exclude 2 /old/1',
      'media 1 /moth.png',
      'nofollow 1 /ad',
    ]);
    t.match(await frontier('status', '--check'), { status: 0 });
    t.strictSame(await asks({ links: '--include /old/1' }), ['/old/1']);
    t.strictSame(
      await asks({ links: '--exclude /old/', loop: '--revisit 0' }),
      ['/', '/a'],
      'and for a revisit',
    );
    await asks({ links: wide });
    t.strictSame([written(), await skipped()], [['/', ...queued].sort(), []]);
  });

  t.test(`${runner}: a crawl that ends at its start page says why in one line`, async (t) => {
    const pages: Site = {
      '/': `<meta name=robots content=nofollow>${page('start', '/a', '/b')}`,
      '/a': page('a'),
      '/b': page('b'),
    };
    const { run, site } = await crawlOf(t, runner, pages);
    const name = runner.split(' ')[0];
    t.equal(
      (await run()).stderr.replace('/b (', '/a ('),
      `${name}: ended at its start pages, leaving out 2 links marked nofollow, such as ${site.origin}/a (--ignore-nofollow follows them)\n`,
    );
    t.equal((await run({ links: '--ignore-nofollow' })).stderr, '');

    const portal = await crawlOf(t, runner, { '/': page('start', `${site.origin}/a`) });
    t.match(
      (await portal.run()).stderr,
      /^\w+: ended at its start pages, leaving out 1 link to other hosts, such as \S+ \((--any-host|links without --same-host .*) follows it\)\n$/,
    );
  });

  t.test(`${runner}: the counts are right after kills`, async (t) => {
    const tree = treeSite(200);
    const { launch, asks, skipped, site, written } = await crawlOf(t, runner, (request, ...rest) =>
      request.url === '/'
        ? page('start', '/p/0')
        : `${tree(request, ...rest)}<a href="${request.url}.png">a</a><a href="/logo.png">b</a>`,
    );
    for (const requests of [30, 120]) {
      const { child, finished } = launch();
      while (site.paths().length < requests) await setTimeout(2);
      child.kill('SIGKILL');
      await finished;
    }
    await asks();
    t.strictSame(written(), ['/', ...treePaths(200)]);
    t.match(await skipped(), { length: 1, 0: /^media 201 \S+\.png$/ });
  });
}

t.test('a filter that loses the skipped links has its pages read again, and not written again', async (t) => {
  const { asks, written } = await crawlOf(t, 'frontier run', {
    '/': page('start', '/a'),
    '/a': page('a', '/b'),
    '/b': page('b'),
  });
  const then = `sed 's/"skipped_links"/"other"/'`;
  await asks({ links: '--max-depth 1', then });
  t.strictSame(await asks({ then }), ['/a', '/b']);
  t.strictSame(written(), ['/', '/a', '/b']);
});

t.test('hosts come into scope and leave it, in the library too', async (t) => {
  const away = await serve(t, { '/x': page('x', '/y'), '/y': page('y'), '/ad': page('ad') });
  const site = await serve(t, {
    '/': `${page('start', `${away.origin}/x`)}<a rel=nofollow href=${away.origin}/ad>ad</a>`,
  });
  const warnings: string[] = [];
  const common = {
    state: await newFrontier(),
    stateDir: tempDir(),
    delay: 0,
    onWarning: (line: string) => warnings.push(line),
  };
  const titles = async (options = {}) =>
    (await Array.fromAsync(crawl([`${site.origin}/`], { ...common, ...options }))).map(({ title }) => title);
  t.strictSame(await titles(), ['start']);
  t.match(warnings, { length: 1, 0: /2 links to other hosts.*--any-host/ });
  t.strictSame(await titles({ anyHost: true, maxPages: 1 }), ['x']);
  t.strictSame(await titles(), []);
  t.strictSame(await titles({ anyHost: true }), ['y']);
  t.strictSame(away.paths(), ['/x', '/y']);
});

t.test('links that the user added are fetched whatever the scope becomes', async (t) => {
  const site = await serve(t, { '/a': page('a', '/c'), '/b': page('b'), '/c': page('c') });
  const [cwd, db] = [tempDir(), await newFrontier()];
  const added = ['a', 'b'].map((name) =>
    JSON.stringify({
      url: `${site.origin}/${name}`,
      depth: 1,
      parent: `${site.origin}/list`,
      parent_ip: '127.0.0.1',
    }),
  );
  const { stdout } = await sh(
    `printf '%s\\n' '${added.join("' '")}' | frontier add ${db}
    frontier run ${db} --max-pages 1 'fetch-polite | links --keep | extract'
    frontier run ${db} 'fetch-polite | links --keep --same-host --exclude /b | extract'`,
    { cwd },
  );
  t.strictSame(pathsOf(parseNdjson(stdout)), ['/a', '/b', '/c']);
});

/** A loop by hand notes neither its scope nor what it leaves out, just as 0.1.0 did not. */
async function begunUnnoted(t: Parameters<typeof loopOn>[0], options: string, rounds: number) {
  const loop = await crawlOf(t, 'crawl', {
    '/': page('start', '/a', '/old/1'),
    '/a': page('a', '/b'),
    '/b': page('b'),
    '/old/1': page('old'),
  });
  const { db, cwd, site } = loop;
  const round = `frontier take ${db} | fetch-polite | links --keep ${options} | extract | frontier done ${db} --out c.ndjson;`;
  await sh(`frontier add ${db} ${site.origin}/; ${round.repeat(rounds)}`, { cwd });
  return loop;
}

t.test('a state without notes: a larger depth reads only the deepest pages again', async (t) => {
  const { asks, written } = await begunUnnoted(t, '--max-depth 1', 2);
  t.strictSame(await asks({ links: '--max-depth 2' }), ['/a', '/b', '/old/1']);
  t.strictSame([written(), await asks({ links: '--max-depth 2' })], [['/', '/a', '/b', '/old/1'], []]);
});

t.test(
  'a state without notes: its work is finished first, and then a dropped pattern is found out',
  async (t) => {
    const { run, asks, written } = await begunUnnoted(t, '--exclude /old/', 1);
    t.match((await run()).stderr, /if the scope is wider now, run this again/);
    t.strictSame(await asks(), ['/', '/old/1']);
    t.strictSame([written(), await asks()], [['/', '/a', '/b', '/old/1'], []]);
  },
);
