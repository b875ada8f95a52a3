/** Rendering between a crawl's requests and its stages. */
import { Recent } from '../../base/lru.ts';
import { Limiter } from '../../base/limiter.ts';
import { emptinessOf } from '../../html/shell.ts';
import type { Door, WebFailure, WebRequest, WebResponse } from '../../http/types.ts';
import { pageRecord } from '../../page/from-response.ts';
import { Page } from '../../page/page.ts';
import type { PageRecord, UrlRecord } from '../../records/types.ts';
import { hostOf } from '../../url/key.ts';
import { withoutFragment } from '../../url/resolve.ts';
import { routeOf } from '../../url/route.ts';
import type { RenderOptions } from './options.ts';
import { MAX_TABS, Renderer, TABS_PER_HOST } from './renderer.ts';

const HOSTS_KEPT = 10_000;
const APPLICATIONS_KEPT = 16;

const isGet = ({ method = 'GET' }: WebRequest): boolean => method === 'GET';

export interface Loaded {
  response: WebResponse | WebFailure;
  /** If it was rendered: the page, or its failure. */
  page?: PageRecord;
}

export class CrawlRenderer implements AsyncDisposable {
  private readonly renderer: Renderer;
  /** Pages are fetched only a little faster than they are rendered, so that a run that stops has wasted few. */
  private readonly limiter = new Limiter(4 * MAX_TABS, TABS_PER_HOST + 1);
  private readonly renderedHosts = new Recent<true>(HOSTS_KEPT);
  /** By URL: the documents of applications with routes, each of which serves all of its routes. */
  private readonly applications = new Recent<Promise<WebResponse | WebFailure>>(APPLICATIONS_KEPT);

  constructor(
    private readonly door: Door,
    private readonly options: RenderOptions & { revisit?: number },
    warn: (message: string) => void,
  ) {
    this.renderer = new Renderer(door, options, warn, options.revisit !== undefined);
  }

  load(input: UrlRecord, request: WebRequest): Promise<Loaded> {
    const host = hostOf(input.url);
    const work = (): Promise<Loaded> => this.fetchAndRender(input, request, host);
    return this.options.render === 'always' || this.renderedHosts.get(host)
      ? this.limiter.run(host, work)
      : work();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.renderer[Symbol.asyncDispose]();
  }

  private async fetchAndRender(input: UrlRecord, request: WebRequest, host: string): Promise<Loaded> {
    const response = await this.fetch(request);
    if (response.error || response.status === 304 || !this.mayWant(response)) return { response };
    const fetched = new Page(pageRecord({ input, response }));
    if (!this.renderer.wants(fetched)) return { response };
    this.renderedHosts.set(host, true);
    // The door stops while bodies fill its memory, and this page needs the door in order to finish.
    request.reservation?.release();
    const page = await this.renderer.render(fetched);
    if (isGet(request) && /href="[^"#]*#[!/]/.test(page.body ?? ''))
      void this.applications.set(withoutFragment(input.url), Promise.resolve(response));
    return { response, page };
  }

  private async fetch(request: WebRequest): Promise<WebResponse | WebFailure> {
    if (!routeOf(request.url) || !isGet(request)) return this.door.request(request);
    const url = withoutFragment(request.url);
    const asked =
      this.applications.get(url) ??
      this.applications.set(url, this.door.request({ ...request, headers: undefined }));
    const response = await asked;
    if (response.error) this.applications.delete(url);
    // The thread that reads a page takes its bytes.
    return response.error ? response : { ...response, body: Buffer.from(response.body) };
  }

  /** A look at the bytes, so that a plain page is decoded only once, and not on this thread. */
  private mayWant({ body, headers }: WebResponse): boolean {
    if (this.options.render === 'always') return true;
    if (!/html|^$/i.test(String(headers['content-type'] ?? ''))) return false;
    return emptinessOf(body.toString('latin1'), true)?.mayGrow === true;
  }
}
