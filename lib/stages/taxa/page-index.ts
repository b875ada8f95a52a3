/** The pages of a layered crawl, found again by URL and layer whatever order they came in. */
import { InputError } from '../../base/errors.ts';
import { scalarText } from '../../records/exact-json.ts';
import { isFailure, type JsonRecord } from '../../records/types.ts';
import { requestKey, splitRequestKey } from '../../records/request.ts';
import { urlKey } from '../../url/key.ts';
import type { LayerRecord, LayerRow } from './types.ts';

export interface LayerPage {
  url: string;
  layer: number;
  childLayer: number;
  depth: number;
  rows: LayerRow[];
  next: string[];
}

function keyOf(name: string, layer: number): string {
  const [url, request] = splitRequestKey(name);
  return `${layer} ${urlKey(url)}${request}`;
}
const isTexts = (value: unknown): boolean =>
  Array.isArray(value) && value.every((item) => typeof item === 'string');
const isRow = (row: LayerRow | null): boolean => typeof row === 'object' && !!row && isTexts(row.urls ?? []);

/** Refuses a record that `extract --spec` cannot have written. */
export function checkLayerRecord(record: JsonRecord): LayerRecord {
  const { url, final_url: finalUrl, rows, next, alias } = record;
  const isPage = Array.isArray(rows) && rows.every(isRow) && (!Array.isArray(next) || isTexts(next));
  if (typeof url !== 'string' || typeof (finalUrl ?? '') !== 'string') {
    throw new InputError('no url in this record');
  }
  if (isPage || alias === true || isFailure(record)) return record as LayerRecord;
  throw new InputError('no rows in this record; expected the output of extract --spec or crawl --spec');
}

export class PageIndex {
  readonly fields = new Set<string>();
  /** By the URL at which each really is. */
  private readonly pages = new Map<string, LayerPage>();
  private readonly redirects = new Map<string, string>();
  private readonly failedStarts: string[] = [];

  /** Of two records for one page, the later counts; a failure never replaces a page. */
  add(record: LayerRecord): void {
    const layer = Number(scalarText(record.layer)) || 1;
    const request = requestKey(record);
    const url = request ? record.url + request : (record.final_url ?? record.url);
    if (isFailure(record)) {
      if (record.parent === undefined && layer === 1) this.failedStarts.push(record.url);
      return;
    }
    if (url !== record.url && !request) this.redirects.set(keyOf(record.url, layer), keyOf(url, layer));
    if (!record.rows) return;
    for (const row of record.rows) for (const field in row) this.fields.add(field);
    this.pages.set(keyOf(url, layer), {
      url,
      layer,
      childLayer: Number(scalarText(record.child_layer)) || layer + 1,
      depth: Number(scalarText(record.depth)) || 0,
      rows: record.rows,
      next: Array.isArray(record.next) ? record.next : [],
    });
  }

  find(url: string, layer: number): LayerPage | undefined {
    const key = keyOf(url, layer);
    return this.pages.get(key) ?? this.pages.get(this.redirects.get(key) ?? '');
  }

  /** The start URLs that only failed. */
  missingStarts(): string[] {
    return this.failedStarts.filter((url) => !this.find(url, 1)).sort();
  }

  /** Every page, those likeliest to be start pages first. */
  startsFirst(): LayerPage[] {
    const linked = new Set<LayerPage | undefined>();
    for (const { rows, next, layer, childLayer } of this.pages.values()) {
      for (const url of next) linked.add(this.find(url, layer));
      if (childLayer > layer) continue;
      for (const row of rows) for (const url of row.urls ?? []) linked.add(this.find(url, childLayer));
    }
    // Padding numbers puts `?page=2` before `?page=10`.
    const sortable = (url: string): string => url.replace(/\d+/g, (digits) => digits.padStart(12, '0'));
    return [...this.pages.values()]
      .map((page) => ({ page, isLinked: Number(linked.has(page)), url: sortable(page.url) }))
      .sort(
        (a, b) =>
          a.page.layer - b.page.layer ||
          a.page.depth - b.page.depth ||
          a.isLinked - b.isLinked ||
          (a.url < b.url ? -1 : 1),
      )
      .map(({ page }) => page);
  }
}
