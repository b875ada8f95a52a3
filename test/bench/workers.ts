/** The benchmarks of a frontier in PostgreSQL. They start a server of their own, with its default settings. */
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { startPostgres, type TestDatabase } from '../support/databases.ts';
import { NOT_FOUND, serve, type Handler } from '../support/server.ts';
import { home, timeOnce } from './measure.ts';

/** Long enough that four workers, their server and the sites together leave two cores mostly idle. */
const LATENCY_MS = 600;
const SECONDS = 30;
const LINKS = 20;
const EARLIER_PAGES = 1_000_000;

const pathOf = (n: number) => `/articles/2024/a-title-of-a-few-words-${n}.html`;

/** Each page links to ten children, as far as there are any, and otherwise to pages that are known. */
function site(size: number, latencyMs: number): Handler {
  return async ({ url }) => {
    const n = Number(/(\d+)\.html$/.exec(url!)?.[1]);
    if (Number.isNaN(n)) return NOT_FOUND;
    if (latencyMs > 0) await setTimeout(latencyMs);
    const links = Array.from({ length: LINKS }, (_, link) => {
      const child = 10 * n + link + 1;
      return `<a href="${pathOf(link < 10 && child < size ? child : (link * (n + 1)) % size)}">A title of a few words</a>`;
    });
    return {
      headers: { etag: `"65a1b2c3-${n}"` },
      body: `<title>Page ${n}</title><p>Some words.</p>${links.join('')}`,
    };
  };
}

/** Runs `count` workers on so many sites of their own. */
async function crawl({ url }: TestDatabase, count: number, hosts: number, pages: Handler, options: string) {
  const closers = [];
  const owner = { teardown: (close) => closers.push(close) };
  const sites = await Promise.all(Array.from({ length: hosts }, () => serve(owner, pages)));
  writeFileSync(`${home}/starts.txt`, sites.map(({ origin }) => `${origin}${pathOf(0)}\n`).join(''));
  const worker = `crawl --state ${url} --out $S/{}.out --per-host 1 --text full --fields url,title,text ${options} < starts.txt`;
  const script = `seq ${count} | xargs -P 0 -I {} sh -c '${worker}'`;
  return timeOnce({ script, count: 'cat $S/*.out | wc -l' }).finally(() =>
    closers.forEach((close) => close()),
  );
}

async function withServer(work: (server: Awaited<ReturnType<typeof startPostgres>>) => Promise<void>) {
  let stop;
  await work(await startPostgres({ teardown: (close) => (stop = close) })).finally(() => stop());
}

export const workers = () =>
  withServer(async (server) => {
    console.log(`\n### Workers on 200 hosts: ${LATENCY_MS} ms latency, 16 connections each, ${SECONDS} s\n`);
    console.log('| workers | pages | ratio | CPU s |\n| --- | --- | --- | --- |');
    let alone;
    for (const count of [1, 4]) {
      const options = `--delay 100ms --concurrency 16 --for ${SECONDS}`;
      const run = await crawl(await server.newDatabase(), count, 200, site(1e6, LATENCY_MS), options);
      alone ??= run.count;
      console.log(`| ${count} | ${run.count} | ${(run.count / alone).toFixed(2)} | ${run.cpu.toFixed(1)} |`);
    }
  });

/** What the server has used so far. */
async function usageOf({ query }: TestDatabase) {
  const [{ pid, wal, bytes }] = await query(`
    SELECT split_part(pg_read_file('postmaster.pid'), E'\\n', 1) AS pid, (pg_current_wal_lsn() - '0/0')::bigint AS wal,
      pg_total_relation_size('crawlpipe_frontier.urls') AS bytes`);
  // The server counts a connection's time as its own once that has ended.
  await setTimeout(500);
  const pids = [pid, ...readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim().split(' ')];
  const ticks = pids.flatMap((pid) =>
    readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ').slice(11, 15),
  );
  return {
    ms: 10 * ticks.reduce((sum, field) => sum + Number(field), 0),
    wal: Number(wal),
    bytes: Number(bytes),
  };
}

export const pageCost = () =>
  withServer(async (server) => {
    console.log(
      `\n### The cost of a page with ${LINKS} links, four workers, ${EARLIER_PAGES} pages done before\n`,
    );
    console.log('| crawl | pages | server CPU ms | stored bytes | WAL bytes | worker CPU ms |');
    console.log('| --- | --- | --- | --- | --- | --- |');
    for (const [title, hosts, pages, delay] of [
      ['1,000 hosts, 2 s delay', 1000, 40, 2],
      ['100 hosts, no delay', 100, 400, 0],
    ] as const) {
      const database = await server.newDatabase();
      await timeOnce({ script: `frontier add ${database.url}`, count: 'echo 0' });
      await database.query(`INSERT INTO crawlpipe_frontier.urls (key, host, depth, state, time, record)
        SELECT substr(sha256(n::text::bytea), 1, 14), 'earlier.example', 1, 'done', 0, repeat('x', 250)
        FROM generate_series(1, ${EARLIER_PAGES}) AS n`);
      await database.query('VACUUM ANALYZE');
      await database.query('CHECKPOINT');
      const before = await usageOf(database);
      const { count, cpu } = await crawl(database, 4, hosts, site(pages, 0), `--delay ${delay}`);
      const after = await usageOf(database);
      const each = (field: keyof typeof after) => (after[field] - before[field]) / count;
      const figures = [each('ms').toFixed(2), each('bytes').toFixed(0), each('wal').toFixed(0)];
      console.log(`| ${title} | ${count} | ${figures.join(' | ')} | ${((1000 * cpu) / count).toFixed(2)} |`);
    }
  });
