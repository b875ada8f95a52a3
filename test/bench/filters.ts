/** The benchmarks that read files. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { heavySite, input, pagesOf, urlList } from './inputs.ts';
import { bash, checkSameCount, compare, library, nodePeer, python, root } from './measure.ts';
import { plainUrl } from './servers.ts';

export async function filters() {
  const three = `${await pagesOf('pg')} ${await pagesOf('py')} ${await pagesOf('hb')}`;
  const inputs = {
    '550 MB of pg, py and hb': await input('large.ndjson', `cat ${three} ${three} ${three} ${three}`),
    sqlite: await pagesOf('sqlite'),
  };
  const commands = {
    links: 'links',
    text: 'extract --text full --fields url,title,text',
    words: 'words',
    select: "extract --select 'heading=h1, h2' --select 'code=p > code' --fields url,heading,code",
  };
  for (const [title, file] of Object.entries(inputs)) {
    for (const [peer, command] of Object.entries(commands)) {
      await compare(`${command} on ${title}`, {
        'from a file': `${command} ${file} > $S/out`,
        'from a pipe': `cat ${file} | ${command} | cat > $S/out`,
        ...(peer !== 'select' && { library: `${library} ${peer} ${file} > $S/out` }),
        [peer === 'select' ? 'parsel' : 'lxml']: `${python}/filters.py ${peer} < ${file} > $S/out`,
      });
    }
  }
}

/** The filters on an input of the usual size, and the selectors that read a whole page. */
export async function small() {
  const file = await input('small.ndjson', `head -c 20000000 ${await pagesOf('py')} | head -n -1`);
  const jobs = { links: 'links', text: 'extract --text full --fields url,title,text', words: 'words' };
  const selectors = { paragraphs: "extract --select 'p[]=p' --fields url,p", table: 'extract --table table' };
  const heavy = await heavySite();
  const news =
    heavy && (await input('heavy.ndjson', `crawl ${heavy} --fields url --plain --quiet | fetch-polite`));
  for (const [commands, pages] of [
    [jobs, file],
    [selectors, await pagesOf('pg')],
    [selectors, news],
  ] as const) {
    for (const [peer, command] of Object.entries(pages ? commands : {})) {
      await compare(`${command} on ${pages}`, {
        crawlpipe: `${command} --quiet ${pages} > $S/out`,
        lxml: `${python}/filters.py ${peer} < ${pages} > $S/out`,
      });
    }
  }
}

export async function mainText() {
  const inputs = [await pagesOf('pg')];
  const articles = join(process.env.SHARED ?? join(root, '../shared'), 'corpora/articles');
  if (existsSync(articles)) {
    const once = await input('articles.ndjson', `links --keep --fields url,body ${articles}/*.html.gz`);
    inputs.push(once, await input('articles-10.ndjson', `cat${` ${once}`.repeat(10)}`));
  }
  for (const file of inputs) {
    const results = await compare(`Main text of ${file}`, {
      extract: `extract --fields url,title,text ${file} > $S/out`,
      'extract, all fields': `extract ${file} > $S/out`,
      'Readability on linkedom': `${nodePeer} readability < ${file} > $S/out`,
    });
    checkSameCount(results, Object.keys(results));
  }
}

export async function dedupe() {
  const file = await urlList(5_000_000, 2_500_000);
  const results = await compare('5 million URLs, half of them repeats', {
    dedupe: `dedupe < ${file} > $S/out`,
    'sort -u': `LC_ALL=C sort -u ${file} > $S/out`,
  });
  checkSameCount(results, Object.keys(results));
}

export async function frontier() {
  const script = `rm -f large.db* && frontier add large.db < ${await urlList(10_000_000, 10_000_000)}`;
  await compare(
    '10 million URLs',
    { 'frontier add': { script, count: 'frontier status large.db --plain' } },
    1,
  );
  await compare('A frontier of 10 million', {
    'frontier take': 'frontier take large.db > $S/out',
    'frontier status': 'frontier status large.db > $S/out',
  });
  await bash('rm large.db*');
}

export async function startUp() {
  const url = plainUrl('pg').replace('index', 'legalnotice');
  const page = await input('one.ndjson', `fetch-polite ${url}`);
  const filters = [
    'links',
    'extract --text full --fields url,title,text',
    'extract',
    'words',
    'dedupe',
    'to-sql sqlite:$S/db --table t --pass',
  ];
  const fetchers = [
    'fetch-polite',
    'robots-check',
    'fetch-files --dir $S/files',
    'crawl --max-depth 0 --text full --fields url,text',
    'crawl --max-depth 0',
  ];
  await compare(
    'One small page',
    Object.fromEntries([
      ['bare Node', 'node -e 0 > $S/out'],
      ...filters.map((command) => [command, `${command} < ${page} > $S/out`]),
      ...fetchers.map((command) => [command, `echo ${url} | ${command} > $S/out`]),
    ]),
    21,
  );
}
