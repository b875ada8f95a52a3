/**
 * A site that changes between runs, against runs that are killed, moved, retried, revisited and mistyped. At the end
 * each page is in the output once. MODEL_SEEDS=1-200 runs more seeds.
 */
import { existsSync, readFileSync, renameSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { seeded } from '../support/random.ts';
import { sh, start, tempDir } from '../support/run.ts';
import { NOT_FOUND, redirect, serve, type Handler, type Reply } from '../support/server.ts';
import { PIPELINE, recordsIn } from '../support/site.ts';
import { newFrontier } from '../support/stores.ts';

t.jobs = 2;

const [PAGES, TWINS, DOORS, STEPS] = [9, 3, 4, 10];
const range = (length: number) => Array.from({ length }, (_, n) => n);
type Random = ReturnType<typeof seeded>;

/** `/p/N` is a tree of pages, `/twin/N` repeats the text of one of the last, and `/door/N` only ever redirects. */
function changingSite(random: Random) {
  const editions = range(PAGES).map(() => 0);
  const trouble = new Map<string, Reply>();
  const withdrawn = new Set<string>();
  const anyPage = () => `/p/${random.below(PAGES)}`;
  const anyDoor = () =>
    random.pick([redirect(anyPage(), 301), redirect(anyPage()), redirect(anyPage(), 303), NOT_FOUND]);
  const doors = range(DOORS).map(anyDoor);
  const twinned = range(TWINS).map((n) => PAGES - 1 - n);
  let clock = 0;

  const titleOf = (n: number) => `page ${n} edition ${editions[n]}`;
  const html = (title: string, hrefs: string[] = []) =>
    `<title>${title}</title><p>${range(30)
      .map((word) => `${title.replaceAll(' ', '')}w${word}`)
      .join(' ')}</p>` + hrefs.map((href) => `<a href="${href}"></a>`).join('');
  const handler: Handler = ({ url, headers }) => {
    const [, kind, number] = url!.split('/');
    const n = Number(number);
    if (withdrawn.has(url!)) return NOT_FOUND;
    if (trouble.has(url!)) return trouble.get(url!);
    if (kind === 'maintenance') return html('maintenance');
    if (kind === 'door') return doors[n];
    if (kind !== 'p' && kind !== 'twin') return NOT_FOUND;
    const modified = Date.UTC(2020, 0, 1 + editions[n]!);
    if (Date.parse(headers['if-modified-since'] ?? '') >= modified) return { status: 304 };
    const children = [2 * n + 1, 2 * n + 2].filter((child) => child < PAGES).map((child) => `/p/${child}`);
    const twins = n === 1 ? twinned.map((twin) => `/twin/${twin}`) : [];
    return {
      headers: n % 2 ? { 'last-modified': new Date(modified).toUTCString() } : {},
      body: html(titleOf(n), [`/door/${n % DOORS}`, ...twins, ...children]),
    };
  };

  function change(mayWithdraw: boolean) {
    for (const path of trouble.keys()) if (random.below(2)) trouble.delete(path);
    for (let count = random.below(4); count > 0; count--) {
      const replies = [
        redirect('/maintenance'),
        redirect(anyPage(), 307),
        redirect('/nothing'),
        { status: 500 },
        NOT_FOUND,
      ];
      trouble.set(`/p/${1 + random.below(PAGES - 1)}`, random.pick(replies));
    }
    if (random.below(2)) doors[random.below(DOORS)] = anyDoor();
    if (random.below(3) === 0) editions[random.below(PAGES - TWINS)] = ++clock;
    if (mayWithdraw && random.below(4) === 0) withdrawn.add(`/twin/${random.pick(twinned)}`);
  }
  const live = () => [
    ...range(PAGES).map((n) => ({ path: `/p/${n}`, title: titleOf(n) })),
    ...twinned
      .map((n) => ({ path: `/twin/${n}`, title: titleOf(n) }))
      .filter(({ path }) => !withdrawn.has(path)),
  ];
  return { handler, change, live, recover: () => trouble.clear() };
}

const DEDUPED = `${PIPELINE} | dedupe --near --state texts.db`;
const PIPELINES = [undefined, DEDUPED, PIPELINE, `${DEDUPED} | sort`];
const TYPOS = [
  '--select "a=p["',
  '--header colonless',
  '--cookies no/file',
  '--log no/folder/log',
  '--dealy 1',
];

const [first, last = first] = (process.env.MODEL_SEEDS ?? '1-4').split('-').map(Number);
for (let seed = first!; seed <= last!; seed++) {
  const pipeline = PIPELINES[seed % PIPELINES.length];
  t.test(`seed ${seed}, ${pipeline ?? 'crawl'}`, async (t) => {
    const random = seeded(seed);
    const model = changingSite(random);
    const site = await serve(t, model.handler);
    const server = await newFrontier();
    const db = server.startsWith('postgres') ? server : 'c.ndjson.state';
    // A state that goes back in time makes a crawl ask again for what it had, so that must still be there.
    const leavesLogBehind = random.below(2) === 0;
    const env = { CRAWLPIPE_MAX_TRIES: '1', CRAWLPIPE_PER_HOST: String(1 + random.below(4)) };
    const history: string[] = [];
    let cwd = tempDir();
    const output = () => join(cwd, 'c.ndjson');

    const lineWith = (options = '', typo = '') =>
      pipeline
        ? `frontier run ${db} --out c.ndjson ${options} '${pipeline.replace(/^\S+/, `$& ${typo}`)}'`
        : `crawl ${site.origin}/p/0 --state ${db} --out c.ndjson ${options} ${typo}`;

    async function run(options = '', signal?: string) {
      const { child, finished } = start(`exec ${lineWith(options)}`, { cwd, env });
      const [moment, lateMs] = [
        site.requests.length + 2 + random.below(8),
        random.below(3) * random.below(40),
      ];
      const kill = () => child.exitCode ?? child.signalCode ?? process.kill(-child.pid!, signal);
      const onRequest = () => signal && site.requests.length === moment && setTimeout(kill, lateMs);
      site.server.on('request', onRequest);
      const { status, stderr } = await finished;
      site.server.off('request', onRequest);
      history.push(`run ${options} ${signal ?? ''}: ${status} ${stderr}`);
      const accounted = /more than its state knows of.* first (\d+) bytes/.exec(stderr)?.[1];
      const isWithoutState = /no state to carry on from|no frontier at/.test(stderr);
      if (leavesLogBehind && (accounted ?? isWithoutState)) {
        truncateSync(output(), Number(accounted ?? 0));
        await sh(`frontier add ${db} ${site.origin}/p/0`, { cwd });
        return run(options, signal);
      }
      if (!signal) t.ok(status === 0 || status === 75, 'runs', { history });
    }

    const steps = {
      resume: () => run(),
      cap: () => run(`--max-pages ${1 + random.below(4)}`),
      kill: () => run(random.pick(['', '', '--revisit 0']), random.pick(['SIGKILL', 'SIGKILL', 'SIGTERM'])),
      revisit: () => run('--revisit 0'),
      retry: () => sh(`frontier retry ${db}`, { cwd }),
      move() {
        const names = ['c.ndjson', 'c.ndjson.worker', 'c.ndjson.state', 'texts.db', 'texts.db-wal'];
        const to = tempDir();
        for (const name of leavesLogBehind ? names : [...names, 'c.ndjson.state-wal'])
          if (existsSync(join(cwd, name))) renameSync(join(cwd, name), join(to, name));
        cwd = to;
      },
      async mistype() {
        const read = () => (existsSync(output()) ? readFileSync(output(), 'utf8') : '');
        const before = read();
        const { status } = await sh(lineWith('--restart', random.pick(TYPOS)), { cwd, env });
        t.same([status === 1 || status === 2, read()], [true, before], 'a mistake changes nothing', {
          history,
        });
      },
    };

    await sh(`frontier add ${db} ${site.origin}/p/0`, { cwd });
    for (let step = 0; step < STEPS; step++) {
      model.change(!leavesLogBehind);
      const name = random.pick(step < 2 ? ['kill', 'cap'] : ['kill', ...Object.keys(steps)]);
      history.push(name);
      await steps[name]();
    }

    const isDeduped = pipeline?.includes('dedupe');
    const nameOf = ({ path, title }) => (isDeduped ? title : `${path} ${title}`);
    function check(simplify: (name: string) => string, when: string) {
      const records = recordsIn(cwd, 'c.ndjson');
      const names = records.map(({ final_url, title }) =>
        nameOf({ path: new URL(final_url).pathname, title }),
      );
      const repeated = names.filter((name, index) => names.indexOf(name) < index);
      const missing = model
        .live()
        .map(nameOf)
        .filter((name) => !names.map(simplify).includes(simplify(name)));
      const written = records.map(({ url, final_url, title }) => `${url} ${final_url} ${title}`);
      t.strictSame({ repeated, missing }, { repeated: [], missing: [] }, when, { history, written });
    }
    model.recover();
    await steps.retry();
    await steps.resume();
    check((name) => name.replace(/ edition \d+/, ''), 'every page once');
    await steps.revisit();
    check((name) => name, 'and after a revisit, as it is now');
    const stale = recordsIn(cwd, 'c.ndjson').filter(
      ({ final_url, title }) =>
        final_url.includes('/p/') && !model.live().some((live) => live.title === title),
    );
    t.strictSame(stale, [], 'and no earlier text is left', { history });
  });
}
