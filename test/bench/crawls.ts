/** The benchmarks that fetch. */
import { readFileSync, writeFileSync } from 'node:fs';
import { bash, checkSameCount, compare, home, library, nodePeer, python, scratch } from './measure.ts';
import { heavySite } from './inputs.ts';
import {
  generatedUrl,
  LATENCY_MS,
  MANY_HOSTS,
  manyHostsLog,
  plainUrl,
  secureUrl,
  SITES,
  slowUrl,
} from './servers.ts';

const HTML_ONLY = String.raw`--include "\.html$"`;
const TEXT = '--text full --fields url,title,text';
const TRUST = `export NODE_EXTRA_CA_CERTS=${home}/server.pem;`;

function crawlers(url: string) {
  const trust = url.startsWith('https') ? TRUST : '';
  return {
    crawl: `${trust} crawl ${url} ${HTML_ONLY} ${TEXT} --quiet --out $S/out`,
    'frontier run': `${trust} frontier add $S/db ${url} &&
      frontier run $S/db --quiet --out $S/out 'fetch-polite | links --keep --same-host ${HTML_ONLY} | extract ${TEXT}'`,
    Scrapy: `${python}/spider.py ${url} $S/out`,
    Crawlee: `${trust} ${nodePeer} crawlee ${url} $S/out`,
  };
}

async function compareCrawlers(title: string, url: string, others = {}) {
  const results = await compare(title, { ...crawlers(url), ...others });
  checkSameCount(results, Object.keys(crawlers(url)));
  return results;
}

export async function scrapy() {
  for (const site of ['pg', 'py', 'hb'] as const) {
    const { Crawlee, ...contestants } = crawlers(plainUrl(site));
    checkSameCount(await compare(`Crawl of ${site}`, contestants), Object.keys(contestants));
  }
}

/** The lines that users run most, beside the same Scrapy. */
export async function defaults() {
  for (const site of ['pg', 'py', 'heavy'] as const) {
    const url = site === 'heavy' ? await heavySite() : plainUrl(site);
    if (!url) continue;
    const { Scrapy, crawl, 'frontier run': loop } = crawlers(url);
    const contestants = {
      Scrapy,
      'crawl, whole text': crawl,
      'crawl, defaults': `crawl ${url} ${HTML_ONLY} --quiet --out $S/out`,
      'frontier run, with jq': loop.replace(/'$/, " | jq -c .'"),
    };
    checkSameCount(await compare(`Crawl of ${site}`, contestants), Object.keys(contestants));
  }
}

export async function crawl() {
  for (const site of SITES) {
    const url = plainUrl(site);
    // Both exit with 8 after a 404.
    const saving = (program: string) => ({
      script: `${program} -q -r -l inf -A html -P $S/files ${url} || [ $? = 8 ]`,
      count: 'find $S/files -name "*.html" | wc -l',
    });
    await compareCrawlers(`Crawl of ${site}`, url, {
      'library, no file of state': `${library} crawl ${url} > $S/out`,
      'crawl, all fields and main text': `crawl ${url} ${HTML_ONLY} --quiet --out $S/out`,
      'wget, saving files': saving('wget'),
      'wget2, saving files': saving('wget2 --max-threads 16'),
    });
  }
}

/** spider-rs finds no links in pages that begin with `<?xml`, as those of pg and hb do. */
export async function linksOnly() {
  const url = plainUrl('py');
  await compare('Following the links of py', {
    crawl: `crawl ${url} ${HTML_ONLY} --fields url --quiet > $S/out`,
    'spider-rs': `${nodePeer} spider ${url} $S/out`,
  });
}

export async function https() {
  for (const site of ['pg', 'py', 'hb'] as const)
    await compareCrawlers(`Crawl of ${site} over HTTPS with gzip`, secureUrl(site));
}

export async function latency() {
  for (const site of ['pg', 'hb'] as const) {
    const { crawl } = await compareCrawlers(`Crawl of ${site} with ${LATENCY_MS} ms latency`, slowUrl(site));
    // robots.txt, the start page, then the rest 16 at a time.
    const floor = ((2 + Math.ceil((crawl!.count - 1) / 16)) * LATENCY_MS) / 1000;
    console.log(
      `\nThe floor is ${floor.toFixed(2)} s; crawl is ${(100 * (crawl!.wall / floor - 1)).toFixed(1)}% over it.`,
    );
  }
}

export async function hosts() {
  const pages = 20;
  const urls = MANY_HOSTS.flatMap((host) => Array.from({ length: pages }, (_, n) => `http://${host}/${n}\n`));
  writeFileSync(`${home}/hosts.txt`, urls.join(''));
  for (const command of ['fetch-polite', 'crawl']) {
    writeFileSync(manyHostsLog, '');
    const script = `${command} --delay 1 --per-host 1 --fields url < hosts.txt > $S/out`;
    const { wall } = (await compare(`${MANY_HOSTS.length} hosts, 1 s delay`, { [command]: script }, 1))[
      command
    ]!;
    const last = new Map<string, number>();
    let shortestGap = Infinity;
    for (const [host, time] of readFileSync(manyHostsLog, 'utf8')
      .trim()
      .split('\n')
      .map((line) => line.split(' '))) {
      shortestGap = Math.min(shortestGap, Number(time) - (last.get(host!) ?? -Infinity));
      last.set(host!, Number(time));
    }
    // With robots.txt first, each host needs one delay for each page.
    console.log(
      `\n${((100 * pages) / wall).toFixed(1)}% of the allowed rate; the shortest gap was ${shortestGap.toFixed(3)} s.`,
    );
  }
}

export async function million() {
  await compare(
    '1,111,111 generated pages',
    { crawl: `crawl ${generatedUrl(6)} --text full --fields url,title,text,fetched_at --out $S/out` },
    1,
  );
  const tenths = await bash(
    `awk -F '"fetched_at":"' 'NR % 111111 == 1 { print substr($2, 1, 24) }' ${scratch}/out`,
  );
  const times = tenths.split('\n').map(Date.parse);
  const rates = times.slice(1).map((time, index) => Math.round(111_111_000 / (time - times[index]!)));
  // The first tenth holds all the pages that have links.
  const [first, second] = rates.map((rate) => Math.round((100 * rates.at(-1)!) / rate));
  console.log(`\nPages a second in each tenth: ${rates.join(', ')}.`);
  console.log(`The last is ${first}% of the first, and ${second}% of the second.`);
}
