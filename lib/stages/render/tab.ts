/** One tab, with a process and storage of its own, which renders one page after another. */
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CDPSession } from 'puppeteer-core';
import { quote, UsageError } from '../../base/errors.ts';
import { builtPath } from '../../base/paths.ts';
import { FailureError } from '../../records/failures.ts';
import { withoutFragment } from '../../url/resolve.ts';
import { Deadline } from './deadline.ts';
import { AGENT_NAME, type Progress, type Snapshot, type Turn } from './in-page/types.ts';
import { DEFAULT_MAX_STEPS, type RenderOptions } from './options.ts';
import type { Paused, Reply, Traffic } from './traffic.ts';

/** Of real time, for loading and for each step after that. */
const DEADLINE_SECONDS = 20;
/** The page's clock runs this far at a time. It jumps from one timer to the next, and stands during requests. */
const SLICE_MS = 5000;
const SCROLL_PAUSE_MS = 300;
const MAX_SETTLING_MS = 30_000;
const MAX_WAIT_MS = 60_000;
/** While a worker or the like is busy, the page is looked at this often, in real time, and for this long. */
const WORK_CHECK_MS = 50;
const MAX_WORK_MS = 10_000;
/** Tasks that keep each other going would otherwise hold the clock for ever. */
const MAX_TASKS_PER_TICK = 1000;
const MAX_BODY_LENGTH = 50e6;
const VIEWPORT = { width: 1280, height: 1024 };

export interface Rendering extends Snapshot {
  /** `maxSteps` ended the clicking or scrolling. */
  hasMore: boolean;
}

interface Job {
  traffic: Traffic;
  deadline: Deadline;
  /** Until the browser has asked for it. */
  html?: string;
  /** The requests that are being answered. */
  open: Set<Promise<void>>;
  fail: (error: unknown) => void;
}

export class Tab {
  pages = 0;
  /** Each `name=value` that the browser has been given, or has given us. */
  readonly cookies = new Set<string>();
  private job?: Job;
  private origin?: string;
  private onBudgetSpent?: () => void;

  private constructor(
    private readonly browser: CDPSession,
    private readonly session: CDPSession,
    private readonly browserContextId: string,
  ) {
    session.on('Fetch.requestPaused', (paused) => this.onRequest(paused));
    session.on('Emulation.virtualTimeBudgetExpired', () => this.onBudgetSpent?.());
    session.on('Page.javascriptDialogOpening', ({ type }) => {
      session.send('Page.handleJavaScriptDialog', { accept: type === 'beforeunload' }).catch(() => {});
    });
    session.on('Inspector.targetCrashed', () =>
      this.fail(new FailureError('too_complex', 'the page crashed its tab, or ran out of memory')),
    );
  }

  static async open(browser: CDPSession): Promise<Tab> {
    const { browserContextId } = await browser.send('Target.createBrowserContext');
    const { targetId } = await browser.send('Target.createTarget', {
      url: 'about:blank',
      browserContextId,
      ...VIEWPORT,
    });
    const { targetInfo } = await browser.send('Target.getTargetInfo', { targetId });
    const session = await browser.connection()!.createSession(targetInfo);
    await Promise.all([
      browser.send('Browser.setDownloadBehavior', { behavior: 'deny', browserContextId }),
      session.send('Fetch.enable'),
      session.send('Page.enable'),
      session.send('Page.addScriptToEvaluateOnNewDocument', {
        source: readFileSync(builtPath('in-page.js'), 'utf8'),
      }),
    ]);
    return new Tab(browser, session, browserContextId);
  }

  /** A tab stays with one origin, whose cookies and scripts it has. */
  suits({ origin }: URL): boolean {
    return this.origin === origin;
  }

  /** If it rejects, the tab is of no further use. */
  async render(html: string, traffic: Traffic, options: RenderOptions): Promise<Rendering> {
    const { promise: failed, reject: fail } = Promise.withResolvers<never>();
    using deadline = new Deadline(DEADLINE_SECONDS * 1000, () =>
      fail(new FailureError('too_complex', `the page's scripts run for more than ${DEADLINE_SECONDS} s`)),
    );
    this.pages++;
    this.origin = traffic.address.origin;
    this.job = { traffic, deadline, html, open: new Set(), fail };
    try {
      return await Promise.race([this.drive(this.job, options), failed]);
    } finally {
      this.job = undefined;
    }
  }

  /** Ends the page that it is rendering, if any. */
  fail(error: unknown): void {
    this.job?.fail(error);
  }

  async close(): Promise<void> {
    const { browser, browserContextId } = this;
    // The browser may be gone already.
    await browser.send('Target.disposeBrowserContext', { browserContextId }).catch(() => {});
  }

  private async drive(job: Job, options: RenderOptions): Promise<Rendering> {
    await this.load(job);
    const { click, scroll, maxSteps = DEFAULT_MAX_STEPS } = options;
    let { wait } = options;
    let [steps, pageMs, workMs] = [0, 0, 0];
    for (let sliceMs = SLICE_MS; ;) {
      await this.runClock(sliceMs);
      pageMs += sliceMs;
      sliceMs = SLICE_MS;
      // A worker's requests do not stop the page's clock.
      while (job.open.size > 0) await Promise.all(job.open);
      const mayWait = pageMs < MAX_SETTLING_MS && workMs < MAX_WORK_MS;
      const progress = await this.takeTurn({ wait, click, scroll, mayWait, mayStep: steps < maxSteps });
      switch (progress.state) {
        case 'bad_selector':
          throw new UsageError(
            `--${progress.option}: not a CSS selector: ${quote(options[progress.option]!)}`,
          );
        case 'waiting':
          if (pageMs < MAX_WAIT_MS) break;
          throw new FailureError('render_failed', `nothing matches --wait ${quote(wait!)}`);
        case 'working':
          await sleep((sliceMs = WORK_CHECK_MS));
          workMs += WORK_CHECK_MS;
          break;
        case 'scrolling':
          [sliceMs, pageMs] = [SCROLL_PAUSE_MS, 0];
          break;
        case 'stepped':
          sliceMs = SCROLL_PAUSE_MS;
          [steps, pageMs, workMs, wait] = [steps + 1, 0, 0, undefined];
          job.deadline.renew();
          break;
        case 'done':
          if (job.open.size > 0 && mayWait) break;
          if (progress.snapshot.html.length <= MAX_BODY_LENGTH)
            return { ...progress.snapshot, hasMore: progress.hasMore };
          throw new FailureError('too_large', `the rendered page is larger than ${MAX_BODY_LENGTH / 1e6} MB`);
      }
    }
  }

  private async load({ traffic: { address } }: Job): Promise<void> {
    const { session } = this;
    if (this.pages === 1) await session.send('Emulation.setVirtualTimePolicy', { policy: 'pause' });
    // From one fragment of a URL to another, the browser would keep the document that it has.
    else if (address.href !== withoutFragment(address.href))
      await session.send('Page.navigate', { url: 'about:blank' });
    const { errorText } = await session.send('Page.navigate', { url: address.href });
    if (errorText) throw new FailureError('render_failed', `the browser cannot show the page: ${errorText}`);
  }

  private async runClock(budget: number): Promise<void> {
    const spent = new Promise<void>((resolve) => (this.onBudgetSpent = resolve));
    await this.session.send('Emulation.setVirtualTimePolicy', {
      policy: 'pauseIfNetworkFetchesPending',
      budget,
      maxVirtualTimeTaskStarvationCount: MAX_TASKS_PER_TICK,
    });
    await spent;
  }

  private async takeTurn(turn: Turn): Promise<Progress> {
    const { result, exceptionDetails } = await this.session.send('Runtime.evaluate', {
      expression: `${AGENT_NAME}(${JSON.stringify(turn)})`,
      awaitPromise: true,
      returnByValue: true,
    });
    if (!exceptionDetails) return result.value as Progress;
    const [reason = ''] = (exceptionDetails.exception?.description ?? '').split('\n');
    throw new FailureError('render_failed', `the rendered page cannot be read: ${quote(reason, 200)}`);
  }

  private onRequest(paused: Paused): void {
    const { job } = this;
    if (!job) return this.reply(paused);
    const { html, traffic, deadline, open } = job;
    if (html !== undefined) {
      // What comes before the page itself is from the page before.
      if (paused.resourceType !== 'Document') return this.reply(paused);
      job.html = undefined;
      return this.reply(paused, traffic.document(html));
    }
    const answered = deadline
      .standDuring(traffic.answer(paused))
      .then((reply) => this.reply(paused, reply))
      .catch(job.fail)
      .finally(() => open.delete(answered));
    open.add(answered);
  }

  private reply({ requestId }: Paused, reply?: Reply): void {
    const refuse = (): Promise<unknown> =>
      this.session.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    const sent = reply
      ? this.session
          .send('Fetch.fulfillRequest', {
            requestId,
            responseCode: reply.status,
            responsePhrase: 'OK',
            responseHeaders: reply.headers.map(([name, value]) => ({ name, value })),
            body: reply.body.toString('base64'),
          })
          .catch(refuse)
      : refuse();
    // The page may have withdrawn the request, or the tab may be closed.
    sent.catch(() => {});
  }
}
