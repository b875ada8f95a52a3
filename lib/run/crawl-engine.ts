/** Visits a loop's URLs in this process: the door on this thread, links and text on every core. */
import type { Lease } from '../frontier/entry.ts';
import { fetchNote } from '../frontier/fetch-note.ts';
import type { Engine, EngineEvents } from '../frontier/loop.ts';
import { isVagueType, kindOfType, mediaType } from '../page/content-type.ts';
import { failure } from '../records/failures.ts';
import type { Door, ResponseHead, WebFailure, WebResponse } from '../http/types.ts';
import type { Failure, UrlRecord } from '../records/types.ts';
import type { TaskPool } from '../threads/pool.ts';
import type { Scope } from '../url/scope.ts';
import type { CrawlTaskOptions, CrawlTaskResult } from './crawl-task.ts';
import { HostOrder } from './host-order.ts';
import { depthOf } from '../stages/links/index.ts';
import { failureRecord, type RawPage } from '../page/from-response.ts';
import { requestFor } from '../stages/fetch/request.ts';

/** Pages go to a thread together, up to this many bytes, because a message costs as much as a small page. */
const BATCH_BYTES = 300_000;

interface Fetched {
  claim: Lease;
  response: WebResponse | WebFailure;
}

export function crawlEngine(
  door: Door,
  pool: TaskPool<CrawlTaskOptions, RawPage[], CrawlTaskResult>,
  scope: Scope,
  { deliver, fail }: EngineEvents,
  onResult: (result: CrawlTaskResult) => void,
): Engine {
  const order = new HostOrder(gather);
  let batch: Lease[] = [];
  let pages: RawPage[] = [];
  let batchBytes = 0;
  let delivered = Promise.resolve();
  let isStopped = false;

  function gather({ claim, response }: Fetched): void {
    const { record } = claim;
    if (response.error) return deliver({ claim, visit: fetchNote(failureRecord(record, response)) });
    if (response.status === 304) {
      return deliver({ claim, visit: fetchNote({ url: record.url, final_url: response.url, status: 304 }) });
    }
    if (batch.push(claim) === 1) setImmediate(parseBatch);
    pages.push({ input: record, response });
    batchBytes += response.body.length;
    if (batchBytes > BATCH_BYTES) parseBatch();
  }

  function parseBatch(): void {
    const claims = batch;
    if (claims.length === 0) return;
    const bodies = pages.map(({ response }) => response.body);
    const parsed = pool.run(pages, bodies);
    [batch, pages, batchBytes] = [[], [], 0];
    delivered = Promise.all([parsed, delivered])
      .then(([result]) => {
        onResult(result);
        claims.forEach((claim, index) => deliver({ claim, visit: result.visits[index] }));
      })
      .catch(fail);
  }

  async function visit(claim: Lease): Promise<void> {
    const { record } = claim;
    const arrive = order.reserve(claim.host);
    const request = requestFor(record);
    request.checkRedirect = (target) => leavesScope(record, target, scope);
    request.checkHead = refuseMedia;
    const response = await door.request(request);
    if (!isStopped) arrive({ claim, response });
  }

  return {
    submit(claims) {
      for (const claim of claims) visit(claim).catch(fail);
    },
    setPaused: (isPaused) => door.setPaused(isPaused),
    isCapped: () => door.status().isCapped,
    waitingFor: () => door.status().waitingFor,
    async stop() {
      isStopped = true;
      door.setPaused(true);
      order.flush();
      parseBatch();
      await delivered;
    },
  };
}

/** A start URL may lead anywhere. A later page must stay on its own host or on one that the crawl started on. */
function leavesScope(record: UrlRecord, target: URL, scope: Scope): Failure | undefined {
  const home = scope.homeOf(target);
  if (depthOf(record) === 0 || scope.isHome(home) || home === scope.homeOf(new URL(record.url)))
    return undefined;
  return failure('out_of_scope', `redirects out of the crawl's scope, to ${target.origin}`);
}

/** A sitemap may come as gzip, and a PDF under no type at all. */
function refuseMedia({ headers }: ResponseHead): Failure | undefined {
  const type = mediaType(headers['content-type']?.toString() ?? '');
  if (kindOfType(type) !== 'binary' || isVagueType(type) || /gzip|download/.test(type)) return undefined;
  return failure('unsupported_type', `no text can be read from ${type}`);
}
