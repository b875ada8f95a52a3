/** A page whose `canonical` is another page of the crawl, with the same text, is an alias of that page. */
import { keyOf, noteOf } from './entry.ts';
import type { LedgerChanges } from './ledger.ts';
import type { Result } from './outcomes.ts';
import type { FrontierStore, Row } from './store.ts';
import type { Visit } from './visit.ts';

type Changes = { [Part in 'ended' | 'claims' | 'amended']: NonNullable<LedgerChanges[Part]>[number][] };

interface Page {
  result: Result;
  visit: Visit;
  key: string;
  /** Only if it is another page's key. */
  canonical?: string;
}

/**
 * Sets `twin` on the visits that are not to be written, and returns what becomes of earlier pages. Where their
 * lines cannot be taken back, the later of two pages is the alias.
 */
export async function findTwins(
  results: readonly Result[],
  store: FrontierStore,
  canTakeBack: boolean,
): Promise<Changes> {
  const changes: Changes = { ended: [], claims: [], amended: [] };
  const pages = new Map(results.flatMap(pageOf).map((page) => [page.key, page]));
  if (pages.size === 0) return changes;
  const claims = await store.ledger.claimsOn([...pages.keys()]);
  const keys = [
    ...claims.map(({ key }) => key),
    ...pages.values().flatMap(({ canonical }) => (canonical ? [canonical] : [])),
  ];
  if (keys.length === 0) return changes;
  const rows = new Map((await store.find(keys)).map((row) => [row.key, row]));

  for (const page of pages.values()) {
    const { visit, key, canonical } = page;
    if (!canonical) continue;
    visit.twin = twinOf(page, pages.get(canonical), rows.get(canonical));
    if (visit.twin?.id === undefined) changes.claims.push({ canonical, key });
  }
  for (const { canonical, key } of claims) {
    const [{ visit, result }, row] = [pages.get(canonical)!, rows.get(key)];
    if (row?.state !== 'done' || visit.twin || pages.has(key)) continue;
    const { content, digest, isWaiting } = noteOf(row);
    if (content !== visit.content || !(digest ?? isWaiting)) continue;
    if (digest && !canTakeBack) {
      if (!result.lease.note.digest && !visit.final_url) visit.twin = { id: row.id, url: visit.url };
      continue;
    }
    const note = JSON.stringify({ final_url: visit.final_url ?? visit.url });
    changes.amended.push({ key, state: 'alias', sameAs: result.lease.id, note, due: null });
    changes.ended.push({ page: key, ending: 'replaced' });
  }
  return changes;
}

function pageOf(result: Result): Page[] {
  const { lease, visit } = result;
  if (visit?.line === undefined || visit.error || visit.content === undefined) return [];
  visit.twin = undefined;
  if (visit.final_url) return [{ result, visit, key: keyOf(visit.final_url, lease.record) }];
  // A page with a layer is one that taxa-join must find under the URL that led to it.
  const canonical = visit.canonical && !visit.aliasLine ? keyOf(visit.canonical, lease.record) : undefined;
  return [{ result, visit, key: lease.key, canonical: canonical === lease.key ? undefined : canonical }];
}

/** `visited` is the canonical page if it is in the same batch, and `row` its row if it has one. */
function twinOf({ result, visit, canonical }: Page, visited?: Page, row?: Row): Visit['twin'] {
  const [{ id, note }, url] = [result.lease, visit.canonical!];
  if (visited) {
    const isSame = visited.visit.content === visit.content && !visited.visit.twin;
    return isSame ? { id: visited.result.lease.id, url } : undefined;
  }
  const other = row ? noteOf(row) : {};
  const owner = row?.sameAs ?? row?.id;
  if (other.digest && other.content === visit.content && row!.state !== 'failed' && owner !== id)
    return { id: owner, url };
  const isToCome = row
    ? (row.state === 'todo' || row.state === 'taken') && !other.isWaiting
    : visit.entries?.some(({ key }) => key === canonical);
  return isToCome && !note.digest && !note.isWaiting ? { url } : undefined;
}
