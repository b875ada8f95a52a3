/** Sums up request logs for each site. Rows may come in any order, so it keeps three numbers for each. */
import ndjson from 'ndjson';
import { InputError, quote } from '../../base/errors.ts';
import type { LogRow } from '../../http/types.ts';
import { checkDepth } from '../../records/exact-json.ts';
import type { ListFormat } from '../../records/read/lists.ts';
import type { FailureKind, JsonRecord } from '../../records/types.ts';

export const FAILURE_KINDS = ['permanent', 'blocked', 'transient'] as const;
export const OUTCOMES = ['succeeded', ...FAILURE_KINDS] as const;
export type LogOutcome = (typeof OUTCOMES)[number];

export type SiteSummary = ReturnType<Site['summary']>;

/** With these failures no request reached the site, so they open and close no gap. */
const UNSENT = /^(?:dns_\w+|connection_failed|proxy_failed|tls_failed|bad_certificate|private_address)$/;

/** A row with its time parsed. */
export type TimedRow = JsonRecord & Partial<LogRow> & { host: string; at: number };

const parser = ndjson.parse({ strict: false });

export const LOG_LIST: ListFormat<TimedRow> = {
  columns: ['time'],
  isItem: () => false,
  // The parser gets a line at a time, because it cannot say which line was bad.
  parse(line) {
    parser.write(`${line}\n`);
    const row = parser.read() as JsonRecord | null;
    if (!row) throw new InputError(`not JSON: ${quote(line)}`);
    checkDepth(row);
    return row;
  },
  check(row) {
    const { time, host, kind } = row;
    if (typeof host !== 'string' || host === '')
      throw new InputError('not a row of a request log: no "host"');
    // Any other form of date would be read by this machine's time zone and customs.
    row.at =
      typeof time === 'string' && /^\d{4}-\d\d-\d\dT.*(?:Z|[+-]\d\d:?\d\d)$/.test(time)
        ? Date.parse(time)
        : NaN;
    if (Number.isNaN(row.at)) throw new InputError('its time is not in ISO 8601, with a zone');
    if (kind && !FAILURE_KINDS.includes(kind as FailureKind))
      throw new InputError('its kind is not one of failure');
    for (const field of ['bytes', 'latency_ms']) {
      const value = row[field];
      if (!(typeof value === 'number' ? value >= 0 : typeof value === 'string' && /^\d+$/.test(value))) {
        throw new InputError(`its ${field} is missing, or not a whole number`);
      }
    }
    return row as TimedRow;
  },
};

function quantile(sorted: ArrayLike<number>, fraction: number): number | null {
  return sorted[Math.max(0, Math.ceil(sorted.length * fraction) - 1)] ?? null;
}

function count<Key>(counts: Map<Key, number>, key: Key): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

export class Site {
  /** When each request began, in milliseconds since 1970. */
  readonly times: Record<LogOutcome, number[]> = { succeeded: [], permanent: [], blocked: [], transient: [] };
  /** By kind and code, with a space between them. */
  readonly failures = new Map<string, number>();
  readonly userAgents = new Map<string, number>();
  private readonly sentTimes: number[] = [];
  private readonly latencies: number[] = [];
  private readonly purposes = new Map<unknown, number>();
  private cacheHits = 0;
  private bytes = 0;

  constructor(readonly host: string) {}

  add(row: TimedRow): void {
    const { at, status, kind, code = '' } = row;
    if (row.cache === 'hit') return void this.cacheHits++;
    this.times[kind || 'succeeded'].push(at);
    if (kind) count(this.failures, `${kind} ${code}`);
    if (status || !UNSENT.test(code)) this.sentTimes.push(at);
    if (status) this.latencies.push(Number(row.latency_ms));
    this.bytes += Number(row.bytes);
    count(this.purposes, row.purpose);
    count(this.userAgents, String(row.user_agent ?? ''));
  }

  /** Between the starts of successive requests, shortest first. */
  gaps(): Float64Array {
    const times = Float64Array.from(this.sentTimes).sort();
    return times
      .subarray(1)
      .map((time, index) => time - times[index]!)
      .sort();
  }

  // eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- `SiteSummary` is read from it
  summary() {
    const { succeeded, permanent, blocked, transient } = this.times;
    const times = new Float64Array(succeeded.concat(permanent, blocked, transient)).sort();
    const [latencies, gaps] = [new Float64Array(this.latencies).sort(), this.gaps()];
    const iso = (time?: number): string | null => (time === undefined ? null : new Date(time).toISOString());
    return {
      host: this.host,
      requests: times.length,
      failures: times.length - succeeded.length,
      permanent: permanent.length,
      blocked: blocked.length,
      transient: transient.length,
      codes: Object.fromEntries(
        [...this.failures].map(([key, total]) => [key.slice(key.indexOf(' ') + 1), total]),
      ),
      robots: this.purposes.get('robots') ?? 0,
      redirects: this.purposes.get('redirect') ?? 0,
      retries: this.purposes.get('retry') ?? 0,
      cache_hits: this.cacheHits,
      bytes: this.bytes,
      median_latency_ms: quantile(latencies, 0.5),
      p95_latency_ms: quantile(latencies, 0.95),
      min_gap_ms: quantile(gaps, 0),
      median_gap_ms: quantile(gaps, 0.5),
      first: iso(times[0]),
      last: iso(times.at(-1)),
      user_agents: [...this.userAgents.keys()],
    };
  }

  get requests(): number {
    return OUTCOMES.reduce((sum, outcome) => sum + this.times[outcome].length, 0);
  }
}

/** The busiest site first. */
export async function sitesOf(batches: AsyncIterable<TimedRow[]>): Promise<Site[]> {
  const sites = new Map<string, Site>();
  for await (const rows of batches) {
    for (const row of rows) {
      let site = sites.get(row.host);
      if (!site) sites.set(row.host, (site = new Site(row.host)));
      site.add(row);
    }
  }
  return [...sites.values()].sort((a, b) => b.requests - a.requests || (a.host < b.host ? -1 : 1));
}
