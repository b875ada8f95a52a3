/** What a layer found on a page, for a person who is writing a spec. */
import { quote } from '../../../base/errors.ts';
import { isFailure } from '../../../records/types.ts';
import { ROW_KEYS, type LayerRecord } from '../../taxa/types.ts';

export function previewLines(record: LayerRecord): string[] {
  if (isFailure(record)) return [`${record.url}: ${record.error.message}`];
  const { url, layer, rows = [], next = [] } = record;
  const linkCount = new Set(rows.flatMap(({ urls }) => urls ?? [])).size;
  const lines = [
    `${url}: layer ${layer ?? 1}, ${counted(rows.length, 'row')}, ${counted(linkCount, 'link')}`,
  ];
  let previous: string[] = [];
  for (const row of rows) {
    const values = Object.keys(row)
      .filter((field) => !ROW_KEYS.includes(field))
      .map((field) => {
        const label = row.labels?.[field];
        return `${field}: ${quote(String(row[field]), 200)}${label ? ` (labelled ${label})` : ''}`;
      });
    const firstNew = values.findIndex(
      (value, depth) => value !== previous[depth] || depth === values.length - 1,
    );
    for (const [depth, value] of values.entries()) if (depth >= firstNew) lines.push(indented(depth, value));
    for (const target of row.urls ?? []) lines.push(indented(values.length, `-> ${target}`));
    previous = values;
  }
  return lines.concat(next.map((target) => indented(0, `next -> ${target}`)));
}

const indented = (depth: number, text: string): string => '  '.repeat(depth + 1) + text;
const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
