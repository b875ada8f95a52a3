/** The browser of a run and its tabs. It starts when the first page needs it, and again if it dies. */
import { readFile } from 'node:fs/promises';
import { messageOf } from '../../base/errors.ts';
import { FailureError } from '../../records/failures.ts';
import { findBrowser, isRoot, startBrowser, type Browser } from './browser.ts';
import { Tab } from './tab.ts';

/** A tab's process grows with each page, so it is replaced after this many. */
const PAGES_PER_TAB = 250;
/** The limit on the heap covers neither buffers nor elements. */
const MAX_TAB_BYTES = 2e9;
const MEMORY_CHECK_MS = 500;

export class Tabs {
  private browser?: Promise<Browser>;
  private idle: Tab[] = [];
  private readonly busy = new Set<Tab>();
  private watch?: NodeJS.Timeout;
  private isClosed = false;

  constructor(
    private readonly path: string | undefined,
    private readonly maxTabs: number,
    private readonly warn: (message: string) => void,
  ) {}

  /** Lends a tab to `work`. The caller keeps to `maxTabs` at a time. */
  async use<Result extends { isClean: boolean }>(
    address: URL,
    work: (tab: Tab) => Promise<Result>,
  ): Promise<Result> {
    for (let tries = 1; ; tries++) {
      if (this.isClosed) throw new Error('the browser is closed');
      const started = (this.browser ??= this.start());
      const browser = await started;
      let tab: Tab | undefined;
      let isClean = false;
      try {
        this.busy.add((tab = this.takeIdle(address) ?? (await Tab.open(browser.session))));
        const result = await work(tab);
        ({ isClean } = result);
        return result;
      } catch (error) {
        if (this.isClosed) throw error;
        if (browser.isAlive())
          throw browser.isOwnError(error)
            ? new FailureError('render_failed', `the browser lost the page: ${messageOf(error)}`)
            : error;
        if (this.browser === started) [this.browser, this.idle] = [undefined, []];
        // Another page may have been the cause.
        if (tries > 1) throw new FailureError('render_failed', 'the browser died twice with this page open');
      } finally {
        if (tab) this.busy.delete(tab);
        if (tab && isClean && tab.pages < PAGES_PER_TAB) this.idle.push(tab);
        else void tab?.close();
      }
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    const browser = await this.browser?.catch(() => undefined);
    clearInterval(this.watch);
    this.failAll();
    await browser?.close();
  }

  private takeIdle(address: URL): Tab | undefined {
    const index = this.idle.findIndex((tab) => tab.suits(address));
    if (index >= 0) return this.idle.splice(index, 1)[0];
    if (this.idle.length + this.busy.size >= this.maxTabs) void this.idle.shift()?.close();
    return undefined;
  }

  private async start(): Promise<Browser> {
    const path = findBrowser(this.path);
    if (isRoot() && !this.watch)
      this.warn('the browser runs without its sandbox, which it cannot use as root');
    const browser = await startBrowser(path, () => this.failAll());
    clearInterval(this.watch);
    this.watch = setInterval(
      () => this.busy.size > 0 && void endOvergrown(browser).catch(() => {}),
      MEMORY_CHECK_MS,
    ).unref();
    return browser;
  }

  private failAll(): void {
    for (const tab of this.busy) tab.fail(new Error('the browser has ended'));
  }
}

/** Kills the process of any tab that has grown too large, which its tab takes as a crash. Only Linux tells the size. */
async function endOvergrown({ session }: Browser): Promise<void> {
  if (process.platform !== 'linux') return;
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  for (const { id } of processInfo.filter(({ type }) => type === 'renderer')) {
    const status = await readFile(`/proc/${id}/status`, 'utf8');
    // A browser in a container has its own numbers for its processes.
    const isTab = /^Name:.*(?:chrom|headless)/im.test(status);
    if (isTab && 1024 * Number(/^RssAnon:\s*(\d+)/m.exec(status)?.[1]) > MAX_TAB_BYTES)
      process.kill(id, 'SIGKILL');
  }
}
