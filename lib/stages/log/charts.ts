/** The report's charts, as inline SVG. */
import { formatDuration } from '../../base/quantities.ts';
import { formatCount, markup, type Markup } from './markup.ts';
import { OUTCOMES, type Site } from './summary.ts';

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [1000, 230, 70, 30, 10, 26];
const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const MAX_BARS = 120;
const MAX_TIME_LABELS = 8;
const STEPS = [
  ...[1, 2, 5, 10, 30].flatMap((count) => [count * SECOND, count * MINUTE]),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14, 28, 91, 364].map((count) => count * DAY),
].sort((a, b) => a - b);
/** The least gap of each bar. */
const GAP_EDGES = [0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 3, 5, 10, 30, 120, 600, 7200].map(
  (s) => s * SECOND,
);

interface Bar {
  /** Stacked from the bottom, each with its CSS class. */
  parts: [style: string, count: number][];
  title: string;
}

/** Equal spans of time that cover a log. */
export class Timeline {
  readonly step: number;
  private readonly start: number;
  private readonly length: number;

  constructor(first: number, last: number) {
    this.step =
      STEPS.find((step) => (last - first) / step < MAX_BARS) ?? Math.ceil((last - first) / MAX_BARS);
    this.start = first - (first % this.step);
    this.length = Math.max(12, Math.floor((last - this.start) / this.step) + 1);
  }

  chart(sites: Site[]): Markup {
    const counts = OUTCOMES.map((outcome) => this.counts(sites.map((site) => site.times[outcome])));
    const starts = Array.from({ length: this.length }, (_, index) => this.start + index * this.step);
    const bars = starts.map((time, index): Bar => {
      const parts = OUTCOMES.map((outcome, row): [string, number] => [outcome, counts[row]![index]!]);
      const listed = parts.flatMap(([outcome, count]) =>
        count > 0 ? `${formatCount(count)} ${outcome}` : [],
      );
      return { parts, title: `${formatTime(time)}: ${listed.join(', ')}` };
    });
    const fits = (step: number): boolean =>
      step % this.step === 0 && (this.length * this.step) / step <= MAX_TIME_LABELS;
    const labelStep = STEPS.find(fits) ?? this.step * Math.ceil(this.length / MAX_TIME_LABELS);
    const from = labelStep >= DAY ? 0 : this.length * this.step > DAY ? 5 : 11;
    const to = labelStep >= DAY ? 10 : labelStep < MINUTE ? 19 : 16;
    const labels = starts.map((time) => (time % labelStep === 0 ? formatTime(time).slice(from, to) : ''));
    return barChart('Requests over time', bars, labels);
  }

  /** When one site was visited, on its own scale. */
  sparkline(site: Site): Markup {
    const counts = this.counts(Object.values(site.times));
    const most = Math.max(...counts);
    const strokes = counts.map((count, x) =>
      count > 0 ? `M${x + 0.5} 16v-${Math.ceil((16 * count) / most)}` : '',
    );
    return markup`<svg class="spark" viewBox="0 0 ${this.length} 16" preserveAspectRatio="none" aria-hidden="true"><path d="${strokes}"/></svg>`;
  }

  private counts(lists: number[][]): number[] {
    const counts = new Array<number>(this.length).fill(0);
    for (const times of lists)
      for (const time of times) counts[Math.floor((time - this.start) / this.step)]!++;
    return counts;
  }
}

export function formatTime(time: number): string {
  return new Date(time).toISOString().slice(0, 19).replace('T', ' ');
}

export function gapChart(sites: Site[]): Markup {
  const counts = GAP_EDGES.map(() => 0);
  for (const site of sites) {
    let bar = 0;
    for (const gap of site.gaps()) {
      while (gap >= GAP_EDGES[bar + 1]!) bar++;
      counts[bar]!++;
    }
  }
  const labels = GAP_EDGES.map(formatDuration);
  const bars = counts.map((count, index): Bar => {
    const range = labels[index + 1] ? `to under ${labels[index + 1]}` : 'or more';
    return { parts: [['succeeded', count]], title: `${labels[index]} ${range}: ${formatCount(count)}` };
  });
  return barChart('Gaps between requests to one site', bars, labels);
}

/** Each label marks the left edge of its bar. */
function barChart(name: string, bars: Bar[], labels: string[]): Markup {
  const most = Math.max(1, ...bars.map(({ parts }) => parts.reduce((sum, [, count]) => sum + count, 0)));
  const magnitude = 10 ** Math.max(0, Math.floor(Math.log10(most / 4)));
  const tick = [1, 2, 5, 10].map((factor) => factor * magnitude).find((step) => most / step <= 5)!;
  const ticks = Array.from({ length: Math.ceil(most / tick) + 1 }, (_, index) => index * tick);
  const [floor, slot] = [HEIGHT - BOTTOM, (WIDTH - LEFT - RIGHT) / bars.length];
  const scale = (floor - TOP) / ticks.at(-1)!;
  const xOf = (index: number): string => (LEFT + index * slot).toFixed(1);

  const grid = ticks.map((count) => {
    const y = Math.round(floor - count * scale);
    return markup`<path class="grid" d="M${LEFT} ${y}H${WIDTH - RIGHT}"/><text x="${LEFT - 8}" y="${y + 4}" text-anchor="end">${formatCount(count)}</text>`;
  });
  const columns = bars.map(({ parts, title }, index) => {
    let y = floor;
    const rectangles = parts
      .filter(([, count]) => count > 0)
      .map(([style, count], level) => {
        // One request among a million must still show.
        const height = Math.max(count * scale, level === 0 ? 1 : 0.4);
        y -= height;
        return markup`<rect class="${style}" x="${xOf(index + 0.07)}" y="${y.toFixed(1)}" width="${(slot * 0.86).toFixed(1)}" height="${height.toFixed(1)}"/>`;
      });
    return rectangles.length > 0 && markup`<g><title>${title}</title>${rectangles}</g>`;
  });
  const axis = labels.map(
    (label, index) =>
      label !== '' &&
      markup`<path class="tick" d="M${xOf(index)} ${floor}v5"/><text x="${xOf(index)}" y="${floor + 19}" text-anchor="middle">${label}</text>`,
  );
  return markup`<div class="wide"><svg class="chart" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${name}">${grid}${columns}${axis}</svg></div>`;
}
