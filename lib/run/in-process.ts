/** The runner for a crawl in one process: the door on this thread, and a chain of stages on every core. */
import type { Lease } from '../frontier/entry.ts';
import { fetchNote } from '../frontier/fetch-note.ts';
import type { Engine, EngineEvents } from '../frontier/loop.ts';
import type { Visit } from '../frontier/visit.ts';
import type { Door, WebFailure, WebRequest, WebResponse } from '../http/types.ts';
import { failureRecord, type RawPage } from '../page/from-response.ts';
import type { UrlRecord } from '../records/types.ts';
import type { ChainPool } from './chain.ts';
import { HostOrder } from './host-order.ts';

/** Pages go to a thread together, up to this many bytes, because a message costs as much as a small page. */
const BATCH_BYTES = 300_000;

interface Fetched {
  claim: Lease;
  response: WebResponse | WebFailure;
}

export interface InProcess {
  door: Door;
  pool: ChainPool<'visits'>;
  requestFor: (record: UrlRecord) => WebRequest;
  /** Has the last word on each visit, on this thread, before it is committed. */
  amend?: (visit: Visit) => Promise<void>;
}

export function inProcessEngine(
  { door, pool, requestFor, amend }: InProcess,
  { deliver, fail }: EngineEvents,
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
    const parsed = pool.run(pages);
    [batch, pages, batchBytes] = [[], [], 0];
    delivered = Promise.all([parsed, delivered])
      .then(async ([{ packed: visits, tell }]) => {
        tell();
        for (const [index, visit] of visits.entries()) {
          if (amend) await amend(visit);
          deliver({ claim: claims[index]!, visit });
        }
      })
      .catch(fail);
  }

  async function visit(claim: Lease): Promise<void> {
    const arrive = order.reserve(claim.host);
    const response = await door.request(requestFor(claim.record));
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
