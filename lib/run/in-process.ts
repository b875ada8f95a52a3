/** The runner for a crawl in one process: the door on this thread, and a chain of stages on every core. */
import { within } from '../base/within.ts';
import type { Result } from '../frontier/outcomes.ts';
import type { Lease } from '../frontier/entry.ts';
import { fetchNote } from '../frontier/fetch-note.ts';
import type { Engine, EngineEvents, LoopScope } from '../frontier/loop.ts';
import type { Visit } from '../frontier/visit.ts';
import type { Reservation } from '../http/memory.ts';
import type { Door, WebRequest } from '../http/types.ts';
import { ZIP_START } from '../page/content-type.ts';
import { failureRecord, pageRecord, type RawPage } from '../page/from-response.ts';
import type { PageBatch } from '../page/read.ts';
import type { UrlRecord } from '../records/types.ts';
import type { Loaded } from '../stages/render/in-crawl.ts';
import { LARGE_PAGE_LENGTH } from './budget.ts';
import type { ChainPool, Ran } from './chain.ts';
import { HostOrder, PATIENCE_MS } from './host-order.ts';

/** Pages go to a thread together, up to this many bytes, because a message and a clock each cost as much as a small page. */
const BATCH_BYTES = 300_000;
/** How long a batch waits for the pages that are still on their way. */
const BATCH_WAIT_MS = 15;

interface Fetched extends Loaded {
  lease: Lease;
  reservation: Reservation;
}

export interface InProcess {
  door: Door;
  scope: LoopScope;
  pool: ChainPool<'visits'>;
  requestFor: (record: UrlRecord) => WebRequest;
  /** Takes the door's place, to render what it fetches. */
  load?: (record: UrlRecord, request: WebRequest) => Promise<Loaded>;
  /** Has the last word on each visit, on this thread, before it is committed. */
  amend?: (visit: Visit) => Promise<void>;
}

export function inProcessEngine(
  { door, scope, pool, requestFor, load, amend }: InProcess,
  { deliver, fail, willRead, willSendOnce }: EngineEvents,
): Engine {
  const order = new HostOrder(gather);
  let batch: Result[] = [];
  let pages: RawPage[] = [];
  let batchBytes = 0;
  let batchTimer: NodeJS.Timeout | undefined;
  let underWay = 0;
  let delivered = Promise.resolve();
  let latest = 0;
  /** The numbers of the batches that are not yet delivered, oldest first. */
  const open = new Set<number>();
  let isStopped = false;

  function gather({ lease, response, page, reservation }: Fetched): void {
    const { record } = lease;
    if (page) return parseAlone({ lease, reservation }, { records: [page] });
    if (response.error) return deliver({ lease, visit: fetchNote(failureRecord(record, response)) });
    if (response.status === 304) {
      return deliver({ lease, reservation, visit: fetchNote(pageRecord({ input: record, response })) });
    }
    const { body } = response;
    if (
      body.length > LARGE_PAGE_LENGTH ||
      body.subarray(0, 1024).includes('%PDF-') ||
      body.subarray(0, 4).includes(ZIP_START)
    ) {
      return parseAlone({ lease, reservation }, [{ input: record, response }]);
    }
    if (batch.push({ lease, reservation }) === 1) batchTimer = setTimeout(parseBatch, BATCH_WAIT_MS);
    pages.push({ input: record, response });
    batchBytes += body.length;
    if (batchBytes > BATCH_BYTES) parseBatch();
  }

  function parseAlone(result: Result, page: PageBatch): void {
    parseBatch();
    parse([result], page, true);
  }

  function parseBatch(): void {
    clearTimeout(batchTimer);
    if (batch.length > 0) parse(batch, pages);
    [batch, pages, batchBytes] = [[], [], 0];
  }

  /** Batches are delivered in order, but a slow one is not waited for: it joins the line when it is ready. */
  function parse(results: Result[], pages: PageBatch, mayBeSlow = false): void {
    const number = ++latest;
    const [oldest] = open.add(number);
    const wantsAll = results.some(({ lease }) => lease.note.horizon !== undefined);
    const parsed = pool.run(pages, mayBeSlow, { latest, delivered: oldest! - 1, wantsAll });
    async function handOver({ packed: visits, tell }: Ran<'visits'>): Promise<void> {
      tell();
      for (const [index, visit] of visits.entries()) {
        if (amend) await amend(visit);
        deliver({ ...results[index]!, visit });
      }
      open.delete(number);
    }
    const enqueue = (work: () => Promise<void>): void => void (delivered = delivered.then(work).catch(fail));
    const inTime = within(PATIENCE_MS, parsed);
    inTime.catch(() => {});
    enqueue(async () => {
      const ran = await inTime;
      if (ran) return handOver(ran);
      parsed.then((late) => isStopped || enqueue(() => handOver(late)), fail);
    });
  }

  async function visit(lease: Lease): Promise<void> {
    const arrive = order.reserve(lease.host);
    const reservation = door.reserve();
    underWay++;
    const request = { ...requestFor(lease.record), reservation, willSendOnce: () => willSendOnce(lease) };
    const { response, page } = (await load?.(lease.record, request)) ?? {
      response: await door.request(request),
    };
    if (lease.deaths > 0 && !response.error) await willRead(lease);
    if (isStopped) return;
    arrive({ lease, response, page, reservation });
    if (--underWay === 0) parseBatch();
  }

  return {
    scope,
    submit(leases) {
      for (const lease of leases) visit(lease).catch(fail);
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
