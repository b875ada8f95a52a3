/** A request log as one page that needs nothing else: no script, no link, no file beside it. */
import { formatBytes, formatDuration } from '../../base/quantities.ts';
import { formatTime, gapChart, Timeline } from './charts.ts';
import { formatCount, markup, Markup } from './markup.ts';
import { STYLE } from './style.ts';
import { FAILURE_KINDS, type Site, type SiteSummary } from './summary.ts';

const SITES_SHOWN = 25;
/** A browser is slow to lay out a longer table. */
const MAX_SITES_LISTED = 10_000;
const MAX_ROWS = 40;

type Column<Row> = [header: string, cell: (row: Row) => Markup | string, isText?: boolean];
type SiteRow = SiteSummary & { site: Site };
/** A count that is spread over sites. */
type Tally = { key: string; total: number; sites: [host: string, count: number][] };

const NONE = markup`<span class="none">–</span>`;
const countCell = (count: number): Markup | string => (count > 0 ? formatCount(count) : NONE);
const durationCell = (ms: number | null): Markup | string => (ms === null ? NONE : formatDuration(ms));
const key = (outcome: string): Markup => markup`<span class="key ${outcome}">${outcome}</span>`;

export function htmlReport(sites: Site[]): string {
  const rows = sites.map((site): SiteRow => ({ ...site.summary(), site }));
  const asked = rows.filter(({ requests }) => requests > 0);
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Collection report</title>
<style>${new Markup(STYLE)}</style>
<h1>Collection report</h1>
${asked.length > 0 ? sections(asked) : markup`<p>The log holds no requests.</p>`}
<footer><p>Made by crawlpipe's fetch-log from the log of the collection. Every request counts: of the
${formatCount(sum(rows, 'requests'))}, ${formatCount(sum(rows, 'robots'))} were for robots.txt,
${formatCount(sum(rows, 'redirects'))} followed a redirect and ${formatCount(sum(rows, 'retries'))} were retries.
Another ${formatCount(sum(rows, 'cache_hits'))} answers came from the cache, with no request.</p></footer>
</html>
`.source;
}

function sum(rows: SiteRow[], field: keyof SiteSummary): number {
  return rows.reduce((total, row) => total + Number(row[field]), 0);
}

function sections(rows: SiteRow[]): Markup {
  const sites = rows.map(({ site }) => site);
  const first = rows.reduce((time, row) => Math.min(time, Date.parse(row.first!)), Infinity);
  const last = rows.reduce((time, row) => Math.max(time, Date.parse(row.last!)), -Infinity);
  const timeline = new Timeline(first, last);
  const [closest] = rows
    .filter((row) => row.min_gap_ms !== null)
    .sort((a, b) => a.min_gap_ms! - b.min_gap_ms!);
  const [requests, failures] = [sum(rows, 'requests'), sum(rows, 'failures')];
  const figures: [string, Markup | string][] = [
    ['Requests', formatCount(requests)],
    ['Sites', formatCount(rows.length)],
    [`Failed (${((100 * failures) / requests).toFixed(1)}%)`, formatCount(failures)],
    ['Received', formatBytes(sum(rows, 'bytes'))],
    ['Shortest gap', durationCell(closest?.min_gap_ms ?? null)],
  ];
  return markup`<p>${formatTime(first)} to ${formatTime(last)} UTC</p>
<dl>${figures.map(([name, value]) => markup`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>
${table(tally(sites, 'userAgents').slice(0, MAX_ROWS), [
  ['User agent', ({ key }) => key || NONE, true],
  ['Requests', ({ total }) => formatCount(total)],
])}
<h2>Requests over time</h2>
<p>Each bar is ${formatDuration(timeline.step)}; times are UTC.</p>
${timeline.chart(sites)}
<p>${key('succeeded')} Failed: ${FAILURE_KINDS.map((kind) => markup`${key(kind)} `)}</p>
<h2>Gaps kept</h2>
${
  closest
    ? markup`<p>Gaps between the starts of successive requests to one site, counted by their length.
The shortest was ${formatDuration(closest.min_gap_ms!)}, at ${closest.host}.</p>${gapChart(sites)}`
    : markup`<p>No site was asked twice.</p>`
}
<h2>Failures</h2>
${failures > 0 ? failureTable(tally(sites, 'failures')) : markup`<p>No request failed.</p>`}
<h2>Sites</h2>
${siteTables(rows, timeline)}`;
}

/** The largest first, as are the sites of each. */
function tally(sites: Site[], field: 'failures' | 'userAgents'): Tally[] {
  const tallies = new Map<string, Tally>();
  for (const site of sites) {
    for (const [key, count] of site[field]) {
      const entry = tallies.get(key) ?? { key, total: 0, sites: [] };
      entry.total += count;
      entry.sites.push([site.host, count]);
      tallies.set(key, entry);
    }
  }
  for (const entry of tallies.values()) entry.sites.sort(([, a], [, b]) => b - a);
  return [...tallies.values()].sort((a, b) => b.total - a.total);
}

function failureTable(tallies: Tally[]): Markup {
  const kindOf = (failure: Tally): string => failure.key.split(' ', 1)[0]!;
  const share = (failure: Tally): Markup =>
    markup`<svg class="share" aria-hidden="true"><rect class="${kindOf(failure)}" height="100%" width="${Math.max(1, (100 * failure.total) / tallies[0]!.total).toFixed(1)}%"/></svg>`;
  return markup`<p>A permanent failure would happen again, a blocked request was refused, and a transient failure may pass.</p>
${table(tallies.slice(0, MAX_ROWS), [
  ['Kind', (failure) => key(kindOf(failure)), true],
  ['Reason', (failure) => failure.key.slice(kindOf(failure).length + 1), true],
  ['Most often at', ({ sites: [top] }) => `${top![0]} (${formatCount(top![1])})`, true],
  ['Sites', ({ sites }) => formatCount(sites.length)],
  ['Requests', ({ total }) => formatCount(total)],
  ['', share],
])}`;
}

function siteTables(rows: SiteRow[], timeline: Timeline): Markup {
  const name: Column<SiteRow> = ['Site', ({ host }) => host, true];
  const figures: Column<SiteRow>[] = [
    ['Requests', ({ requests }) => formatCount(requests)],
    ['Permanent', ({ permanent }) => countCell(permanent)],
    ['Blocked', ({ blocked }) => countCell(blocked)],
    ['Transient', ({ transient }) => countCell(transient)],
    ['Received', ({ bytes }) => formatBytes(bytes)],
    ['Median latency', (row) => durationCell(row.median_latency_ms)],
    ['Shortest gap', (row) => durationCell(row.min_gap_ms)],
    ['Median gap', (row) => durationCell(row.median_gap_ms)],
  ];
  const rest = rows.slice(SITES_SHOWN, MAX_SITES_LISTED);
  const unlisted = rows.length - MAX_SITES_LISTED;
  return markup`<p>The most visited first, with its requests over the same time as above and its failures by kind.</p>
${table(rows.slice(0, SITES_SHOWN), [name, ['', ({ site }) => timeline.sparkline(site)], ...figures])}
${rest.length > 0 && markup`<details><summary>${formatCount(rest.length)} more</summary>${table(rest, [name, ...figures])}</details>`}
${unlisted > 0 && markup`<p>${formatCount(unlisted)} more are counted above and not listed; fetch-log --format csv lists them all.</p>`}`;
}

function table<Row>(rows: Row[], columns: Column<Row>[]): Markup {
  const style = (isText = false): Markup | false => isText && markup` class="text"`;
  const headers = columns.map(([header, , isText]) => markup`<th${style(isText)}>${header}</th>`);
  const body = rows.map(
    (row) =>
      markup`<tr>${columns.map(([, cell, isText]) => markup`<td${style(isText)}>${cell(row)}</td>`)}</tr>\n`,
  );
  return markup`<div class="wide"><table><thead><tr>${headers}</tr></thead><tbody>${body}</tbody></table></div>`;
}
