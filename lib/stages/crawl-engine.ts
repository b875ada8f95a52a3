/** Visits a loop's URLs in this process: the door on this thread, links and text on every core. */
import type { Claim } from '../frontier/entry.ts';
import { fetchNote } from '../frontier/loop-protocol.ts';
import type { Engine, EngineEvents } from '../frontier/loop.ts';
import type { Visit } from '../frontier/visit.ts';
import { isVagueType, kindOfType, mediaType } from '../html/content-type.ts';
import { failure } from '../http/failures.ts';
import type { Door, ResponseHead } from '../http/types.ts';
import type { Failure, UrlRecord } from '../records/types.ts';
import type { TaskPool } from '../threads/pool.ts';
import type { Scope } from '../url/scope.ts';
import type { CrawlTaskOptions } from './crawl-task.ts';
import { depthOf } from './links.ts';
import { failureRecord, type RawPage } from './page-record.ts';
import { requestFor } from './web-request.ts';

export function crawlEngine(
  door: Door,
  pool: TaskPool<CrawlTaskOptions, RawPage, Visit>,
  scope: Scope,
  { deliver, fail }: EngineEvents,
  onWarning?: (message: string) => void,
): Engine {
  const parsing = new Set<Promise<void>>();
  let isStopped = false;

  async function visit(claim: Claim): Promise<void> {
    const { record } = claim;
    const checkRedirect = (target: URL): Failure | undefined => leavesScope(record, target, scope);
    const response = await door.request({ ...requestFor(record), checkRedirect, checkHead: refuseMedia });
    if (isStopped) return;
    if (response.error) return deliver({ claim, visit: fetchNote(failureRecord(record, response)) });
    if (response.status === 304) {
      return deliver({ claim, visit: fetchNote({ url: record.url, final_url: response.url, status: 304 }) });
    }
    const parsed = pool.run({ input: record, response }).then((visit) => {
      if (visit.warning) onWarning?.(visit.warning);
      deliver({ claim, visit });
    }, fail);
    parsing.add(parsed);
    await parsed;
    parsing.delete(parsed);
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
      await Promise.all(parsing);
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
