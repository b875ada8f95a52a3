/** The records of an output file, as bytes. */
import type { Format } from '../../records/write/encode.ts';
import type { Ending } from '../ledger.ts';

const [NEWLINE, QUOTE] = [0x0a, 0x22];

/** Each record with its line break. In CSV, a line break within quotes ends nothing. */
export function* recordsIn(blocks: Iterable<Buffer>, format: Format): Generator<Buffer> {
  let parts: Buffer[] = [];
  let isQuoted = false;
  for (const block of blocks) {
    for (let start = 0; start < block.length;) {
      const end = block.indexOf(NEWLINE, start) + 1 || block.length;
      const line = block.subarray(start, end);
      for (let at = -1; format === 'csv' && (at = line.indexOf(QUOTE, at + 1)) >= 0;) isQuoted = !isQuoted;
      parts.push(line);
      start = end;
      if (isQuoted || line.at(-1) !== NEWLINE) continue;
      yield Buffer.concat(parts);
      parts = [];
    }
  }
  if (parts.length > 0) yield Buffer.concat(parts);
}

/** A line of a table, with two more cells. */
export function withCells(line: string, format: Format, first: string, second: string): string {
  return `${[line.slice(0, -1), first, second].join(format === 'csv' ? ',' : '\t')}\n`;
}

/** A record's line as the history has it. */
export function stamped(line: string, format: Format, ending: Ending, time: number): string {
  const when = new Date(time).toISOString();
  if (format === 'ndjson')
    return `${line.slice(0, -2)}${line === '{}\n' ? '' : ','}"${ending}_at":"${when}"}\n`;
  return ending === 'replaced' ? withCells(line, format, when, '') : withCells(line, format, '', when);
}
