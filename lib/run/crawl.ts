/** A crawl: frontier, fetch, links and extract in one process. */
import { InputError, UsageError } from '../base/errors.ts';
import type { Destination } from '../frontier/destination.ts';
import { leaseOf, noteOf, entryOf, keyOf, NO_HOST } from '../frontier/entry.ts';
import { Loop, type LoopOptions } from '../frontier/loop.ts';
import type { FrontierStore } from '../frontier/store.ts';
import { asStart } from '../records/depth.ts';
import { isSentOnce } from '../records/request.ts';
import { givesRows } from '../records/rows.ts';
import type { UrlRecord } from '../records/types.ts';
import { createScope } from '../url/scope.ts';
import extract, { type ExtractOptions } from '../stages/extract/stage.ts';
import { describeExtraction } from '../stages/extract/describe.ts';
import { crawlRequest } from '../stages/fetch/crawl-request.ts';
import { withoutLogin } from '../stages/fetch/request.ts';
import type { LinkOptions } from '../stages/links/find.ts';
import links from '../stages/links/stage.ts';
import { wantsRendering, type RenderOptions } from '../stages/render/options.ts';
import { using } from '../stages/stage.ts';
import { sitemapsOf } from './sitemaps.ts';
import { ChainPool } from './chain.ts';
import { ScopeKeeper } from './scope/keeper.ts';
import { linkScopeOf, onlyScopeOf } from './scope/settings.ts';
import { inProcessEngine, type InProcess } from './in-process.ts';

export interface CrawlOptions
  extends LinkOptions, Omit<ExtractOptions, 'filesIn'>, LoopOptions, RenderOptions {
  /** Leave the start hosts. */
  anyHost?: boolean;
  /** Also start from the sitemaps that robots.txt names, or else from /sitemap.xml or the start page's feeds. */
  sitemaps?: boolean;
}

export interface CrawlSetting extends Pick<InProcess, 'door' | 'amend'> {
  store: FrontierStore;
  destination: Destination;
  /** For `--restart`: forgets the frontier and empties the output. */
  empty?: () => Promise<void>;
  /** Runs the loop and sums it up. */
  run: (loop: Loop) => Promise<void>;
  warn: (message: string) => void;
}

export async function runCrawl(
  given: readonly UrlRecord[],
  { door, store, destination, empty, run, warn, amend }: CrawlSetting,
  options: CrawlOptions,
): Promise<void> {
  if (options.anyHost && (options.sameHost || options.sameSite)) {
    throw new UsageError('--any-host contradicts --same-host and --same-site');
  }
  const starts = given.map((record) => withoutLogin(record, door));
  const sameHost = options.sameHost || !(options.sameSite || options.anyHost);
  const linkOptions = { ...options, sameHost, homeUrls: originsOf(starts), keep: true };
  const scope = await createScope(linkOptions);
  const chain = [using(links, linkOptions), using(extract, options)];
  // A spec says itself which links to follow, and they too have to be in scope.
  if (options.spec) chain.push(using(links, linkOptions));
  await using renderer = wantsRendering(options)
    ? new (await import('../stages/render/in-crawl.ts')).CrawlRenderer(door, options, warn)
    : undefined;
  const isRevisit = options.revisit !== undefined;
  const pool = await ChainPool.open(
    chain,
    {
      as: 'visits',
      encoding: destination.encoding,
      splitsRows: givesRows(options),
      isInLoop: true,
      isRevisit,
    },
    { warn, onBadInput: warn },
  );
  const settings = { links: linkScopeOf(linkOptions), only: onlyScopeOf(options) };
  const keeper = new ScopeKeeper(store, {
    current: () => settings,
    homeUrls: linkOptions.homeUrls,
    isRevisit,
    warn,
  });
  const runner: InProcess = {
    door,
    scope: keeper,
    pool,
    amend,
    requestFor: (record) => crawlRequest(record, scope, door),
  };
  runner.load = renderer?.load.bind(renderer);
  try {
    destination.checkExtraction?.(describeExtraction(options));
    const sitemaps = options.sitemaps ? await sitemapsOf(starts, { door, store, warn }) : [];
    const urls = await startRecords([...starts, ...sitemaps], store, Boolean(options.spec));
    const begin = async (): Promise<void> => {
      await empty?.();
      // While no page has been collected, it is worth asking for the start URLs again.
      if ((await store.counts()).done === 0 && !(await hasFailedPost(store)))
        await store.requeue({ state: 'failed' });
      if (renderer) await store.requeue({ state: 'failed', code: 'needs_javascript' });
      await store.commit({
        entries: urls.map(entryOf).map((entry) => ({ ...entry, host: entry.host || NO_HOST })),
      });
    };
    if (!empty) await begin();
    const restart = empty && { urls, apply: begin };
    await run(new Loop(store, destination, (events) => inProcessEngine(runner, events), options, restart));
    await pool.finish();
  } finally {
    pool.close();
  }
  if (!options.signal?.aborted) await checkStarted(store);
}

/** A URL that release 0.1.0 has queued under a user's `layer` keeps that key, or it would be written twice. */
async function startRecords(
  records: UrlRecord[],
  store: FrontierStore,
  hasSpec: boolean,
): Promise<UrlRecord[]> {
  const layered = hasSpec ? [] : records.filter(({ layer }) => layer !== undefined);
  const rows = await store.find(layered.map((record) => keyOf(record.url, record)));
  const queued = new Set(rows.filter((row) => leaseOf(row).link.layer !== undefined).map(({ key }) => key));
  const isQueued = (record: UrlRecord): boolean => queued.size > 0 && queued.has(keyOf(record.url, record));
  return records.map((record) => asStart(record, hasSpec || isQueued(record)));
}

export function originsOf(records: readonly UrlRecord[]): string[] {
  return [...new Set(records.map(({ url }) => URL.parse(url)?.origin ?? 'null'))].filter(
    (origin) => origin !== 'null',
  );
}

async function hasFailedPost(store: FrontierStore): Promise<boolean> {
  for await (const rows of store.list(['failed']))
    if (rows.some((row) => isSentOnce(leaseOf(row).record))) return true;
  return false;
}

async function checkStarted(store: FrontierStore): Promise<void> {
  const { done, dropped, todo, taken, failed, retryable } = await store.counts();
  if (done + dropped + todo + taken > 0) return;
  // A revisit may find every page failing, but its crawl has started long ago.
  for await (const rows of store.list(['failed', 'retryable']))
    if (rows.some((row) => noteOf(row).digest !== undefined)) return;
  for await (const [row] of store.list(['failed', 'retryable'])) {
    const { record, note } = leaseOf(row!);
    const others = failed + retryable > 1 ? `all ${failed + retryable} start URLs failed; ` : '';
    throw new InputError(`${others}cannot start from ${record.url}: ${note.error?.message}`);
  }
}
