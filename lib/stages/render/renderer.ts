/** Pages as their scripts leave them. A renderer holds the door and the browser, so it works on the main thread. */
import { availableParallelism } from 'node:os';
import { quote, UsageError } from '../../base/errors.ts';
import { Limiter } from '../../base/limiter.ts';
import { emptinessOf } from '../../html/shell.ts';
import type { Door, WebFailure } from '../../http/types.ts';
import { failureRecord, pageRecord } from '../../page/from-response.ts';
import { Page } from '../../page/page.ts';
import { failure, FailureError, wasUntried } from '../../records/failures.ts';
import { withFields } from '../../records/fields.ts';
import { isFailure, type PageRecord } from '../../records/types.ts';
import { isWeb } from '../../url/key.ts';
import { findBrowser } from './browser.ts';
import { DEFAULT_MAX_STEPS, RENDER_MODES, type RenderOptions } from './options.ts';
import { canFetchAgain, fetchAgain, getCookies } from './page-session.ts';
import { Resources } from './resources.ts';
import type { Rendering } from './tab.ts';
import { Tabs } from './tabs.ts';
import type { Loss } from './traffic.ts';

/** One more than there are cores, so that none rests while a page waits for us. */
export const TABS_PER_HOST = Math.min(availableParallelism(), 7) + 1;
/** With many hosts, most tabs are waiting for a turn. */
export const MAX_TABS = 12;
/** A saved file gets an address on the web, from which no browser lets a page read files. */
const SAVED_ORIGIN = 'http://saved-file.invalid';
/** The session may lapse once more while a page is rendered anew. */
const MAX_RELOADS = 2;

type Outcome = WebFailure | { body: string; rendering: Rendering; error?: undefined };

export class Renderer implements AsyncDisposable {
  /** The pages that are in a tab or waiting for one. */
  pending = 0;
  private readonly limiter = new Limiter(MAX_TABS, TABS_PER_HOST);
  private readonly resources: Resources;
  private readonly tabs: Tabs;
  private readonly incomplete = { count: 0, example: '' };
  private readonly cutShort = { count: 0, example: '' };

  constructor(
    private readonly door: Door,
    private readonly options: RenderOptions,
    private readonly warn: (message: string) => void,
    /** A page changes with its scripts and data, so a revisit takes none of them from the cache. */
    isRevisit = false,
  ) {
    const { render = 'always', browser } = options;
    if (!RENDER_MODES.includes(render)) throw new UsageError(`render: expected ${RENDER_MODES.join(' or ')}`);
    if (render === 'always' || browser !== undefined) findBrowser(browser);
    this.resources = new Resources(door, isRevisit);
    this.tabs = new Tabs(browser, MAX_TABS, warn);
    door.signal?.addEventListener('abort', this.onAbort);
  }

  wants(page: Page): boolean {
    if (page.kind !== 'html' || page.record.rendered === true || isFailure(page.record)) return false;
    return this.options.render !== 'auto' || Boolean(emptinessOf(page.html)?.mayGrow);
  }

  /** The record with its new body, or a failure. It rejects only if the run cannot go on. */
  async render(page: Page): Promise<PageRecord> {
    this.pending++;
    try {
      await getCookies(page.record, this.door);
      for (let reloads = 0; ; reloads++) {
        const losses: Loss[] = [];
        const outcome = await this.bodyOf(page, losses);
        const { links, ...record } = page.record;
        if (!losses.some((loss) => isDenied(loss) && !loss.isStored) || !canFetchAgain(record, this.door))
          return this.recordOf(page, outcome, losses);
        if (reloads === MAX_RELOADS) {
          const error = failure('login_required', 'its session lapses before its scripts have their data');
          return this.recordOf(page, { error }, losses);
        }
        const response = await fetchAgain(record, this.door);
        if (response.error) return this.recordOf(page, response, losses);
        if (response.cookieJar === record.cookie_jar) return this.recordOf(page, outcome, losses);
        page = new Page(pageRecord({ input: record, response }));
      }
    } finally {
      this.pending--;
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const { incomplete, cutShort, options } = this;
    this.door.signal?.removeEventListener('abort', this.onAbort);
    await this.tabs.close();
    if (incomplete.count > 0)
      this.warn(
        `${incomplete.count} rendered without something that they asked for, such as ${incomplete.example}; see the field unfetched`,
      );
    if (cutShort.count > 0)
      this.warn(
        `${cutShort.count} had more to show after ${options.maxSteps ?? DEFAULT_MAX_STEPS} steps, such as ${cutShort.example}; see --max-steps`,
      );
  }

  private readonly onAbort = (): void => void this.tabs.close().catch(() => {});

  private recordOf(page: Page, outcome: Outcome, losses: Loss[]): PageRecord {
    const { links, ...record } = page.record;
    if (outcome.error) {
      const { final_url: url, temporary_redirect: isTemporary } = record;
      return failureRecord(record, { ...outcome, url, isTemporary });
    }
    // A form that scripts built cannot be found again by fetching its page.
    if (record.cookie_jar && !/<form/i.test(page.html)) delete record.cookie_jar;
    return withFields({ ...record, body: outcome.body }, this.fieldsOf(page, outcome.rendering, losses));
  }

  /** Adds to `losses` what the page asked for in vain. */
  private async bodyOf(page: Page, losses: Loss[]): Promise<Outcome> {
    const address = addressOf(page);
    const { Traffic } = await import('./traffic.ts');
    let rendering: Rendering;
    try {
      rendering = await this.limiter.run(address.host, () =>
        this.tabs.use(address, (tab) => {
          const traffic = new Traffic(page.record, address, this.resources, tab.cookies);
          return tab
            .render(page.html, traffic, this.options)
            .finally(() => losses.splice(0, Infinity, ...traffic.losses));
        }),
      );
    } catch (error) {
      this.door.signal?.throwIfAborted();
      if (!(error instanceof FailureError)) throw error;
      // What did not come is the likelier reason why a selector matches nothing.
      return (
        (error.failure.code === 'render_failed' && failureFrom(losses, true)) || { error: error.failure }
      );
    }
    const body = this.door.cookies.blank(rendering.html.toWellFormed(), address);
    return verdictOn(rendering, losses) ?? { body, rendering };
  }

  private fieldsOf({ url }: Page, { hasMore }: Rendering, losses: Loss[]): Partial<PageRecord> {
    if (hasMore && this.cutShort.count++ === 0) this.cutShort.example = url;
    if (losses.length === 0) return { rendered: true };
    const unfetched = losses.map(({ url, error }) => ({ url, code: error.code }));
    unfetched.sort((a, b) => (a.url < b.url ? -1 : 1));
    if (this.incomplete.count++ === 0)
      this.incomplete.example = `${quote(unfetched[0]!.url, 200)} (${unfetched[0]!.code})`;
    return { rendered: true, unfetched };
  }
}

function addressOf(page: Page): URL {
  const url = URL.parse(page.url);
  if (!url || !isWeb(url)) return new URL(`/${url?.pathname.split('/').at(-1) ?? ''}`, SAVED_ORIGIN);
  // As in a browser, the fragment outlasts a redirect.
  url.hash ||= URL.parse(page.record.url)?.hash ?? '';
  url.username = url.password = '';
  return url;
}

const isDenied = ({ error, isSameSite }: Loss): boolean =>
  isSameSite && /^(?:unauthorized|forbidden|login_required)$/.test(error.code);

/** Why a page that has settled is a failure all the same. */
function verdictOn({ html, exception, leavesFor }: Rendering, losses: Loss[]): WebFailure | undefined {
  const emptiness = leavesFor === undefined ? emptinessOf(html) : undefined;
  const lost = failureFrom(
    losses,
    emptiness !== undefined || (leavesFor !== undefined && losses.some(isDenied)),
  );
  if (lost || !emptiness?.isShell) return lost;
  const cause = exception === undefined ? '' : `, which threw ${quote(exception, 200)}`;
  return { error: failure('render_failed', `the page is still empty after its scripts${cause}`) };
}

/**
 * Nearly every real page asks for something that it cannot have, such as a counter that robots.txt forbids. So a page
 * with writing of its own fails only for what a later run can get from its own site.
 */
function failureFrom(losses: Loss[], isSparse: boolean): WebFailure | undefined {
  const isPassing = ({ error: { code, retryable }, isSameSite }: Loss): boolean => {
    // A request that times out may be one that is held open for news, and a public page may ask who its visitor is.
    const isFault = retryable && !/^(?:not_cached|timeout|login_required)$/.test(code);
    return code === 'capped' || (isSameSite && isFault);
  };
  const needed = isSparse ? losses.filter(({ kind }) => kind !== 'style sheet') : [];
  const loss = losses.find(isPassing) ?? needed.find(({ isSameSite }) => isSameSite) ?? needed[0];
  if (!loss) return undefined;
  const { url, kind, error, retryAt, isSameSite } = loss;
  const message = `its ${kind} ${quote(url, 200)}: ${error.message}`;
  // A loop takes these codes to be about the page's own host, and would leave that alone.
  const isOthersHost = !isSameSite && wasUntried(error) && error.code !== 'capped';
  return { error: isOthersHost ? failure('unavailable', message) : { ...error, message }, retryAt };
}
