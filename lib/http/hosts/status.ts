/** What the shared state knows of hosts. */
import { UsageError, quote } from '../../base/errors.ts';
import { clearBackoff, type HostState } from './pace.ts';
import { isGroupKey } from './servers.ts';
import type { HostStore, StoredHost } from './store.ts';
import type { JsonRecord } from '../../records/types.ts';
import { hostOf } from '../../url/key.ts';

const PAGE_SIZE = 10_000;

/** The key of a host that was typed as a name or as a URL. */
export function typedHost(text: string): string {
  const host = hostOf(text.includes('://') ? text.trim() : `https://${text.trim()}`);
  if (host === '') throw new UsageError(`not a host: ${quote(text)}`);
  return host;
}

/** One record for each host, by name. */
export async function* listHosts(store: HostStore): AsyncGenerator<JsonRecord[], void> {
  let page = await store.list('', PAGE_SIZE);
  for (; page.length > 0; page = await store.list(page.at(-1)!.host, PAGE_SIZE))
    yield page.filter(({ host }) => !isGroupKey(host)).map(hostRecord);
}

/** Lifts the host's stop or back-off, and drops its robots.txt. Returns whether anything was known of it. */
export async function forgetHost(store: HostStore, host: string): Promise<boolean> {
  const hadRobots = await store.forgetRobots(host);
  const hadState = await store.update(host, (state) => {
    const isKnown = Object.keys(state).length > 0;
    clearBackoff(state);
    return isKnown;
  });
  return hadRobots || hadState;
}

function hostRecord({ host, state: json, robotsFetchedAt, now }: StoredHost): JsonRecord {
  const state = JSON.parse(json) as HostState;
  const { stoppedUntil = 0, notBefore = 0, delay = 0, slowdown = 0, strikes = 0 } = state;
  const time = (ms?: number | null): string | undefined => (ms ? new Date(ms).toISOString() : undefined);
  const retryAt = Math.max(stoppedUntil, notBefore);
  const held = stoppedUntil > now ? 'stopped' : 'waiting';
  const status = retryAt > now ? held : slowdown > delay ? 'slowed' : 'ok';
  return {
    host,
    state: status,
    delay: Math.max(delay, slowdown) / 1000,
    failures_in_a_row: strikes,
    reason: status === 'ok' ? undefined : state.reason,
    retry_at: retryAt > now ? time(retryAt) : undefined,
    last_request_at: time(state.lastStart),
    robots_fetched_at: time(robotsFetchedAt),
  };
}
