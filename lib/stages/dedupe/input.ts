/** Reads lines unparsed, and the rows of a table both as records and as they were written. */
import { readInputs, type InputContext } from '../../records/read/input.ts';
import { jsonOf, withNames } from '../../records/order.ts';
import { lineBlocks, type LineBlock } from '../../records/read/lines.ts';
import { sniffTable } from '../../records/read/lists.ts';
import { tableRows } from '../../records/read/table.ts';
import { asText } from '../../records/read/encoding.ts';
import type { JsonRecord } from '../../records/types.ts';
import { isAddress } from '../../url/typed.ts';

export interface Lines {
  /** A table's rows are NDJSON here. */
  block: LineBlock;
  table?: { header: string; rows: string[] };
}

export function blockOf(records: readonly JsonRecord[]): LineBlock {
  return {
    bytes: Buffer.from(records.map((record) => `${jsonOf(record)}\n`).join('')),
    firstLine: 1,
  };
}

export function readLinesOrRows(
  paths: readonly string[],
  context: InputContext,
  by: readonly string[],
): AsyncGenerator<Lines> {
  // A list of words may well hold the word "url".
  const isItem = (line: string): boolean => isAddress(line) || /^[^\s,;|]+$/.test(line);
  return readInputs(paths, context, async function* ({ name, chunks }) {
    const [header, input] =
      by.length > 0
        ? await sniffTable({ name, chunks }, { columns: by, isItem })
        : [undefined, asText({ name, chunks })];
    if (!header) {
      for await (const block of lineBlocks(input)) yield { block };
      return;
    }
    const parsed = tableRows(input, header, context.onBadInput, (record, raw) => ({
      record: respelt(record, by),
      raw,
    }));
    for await (const rows of parsed) {
      if (rows.length === 0) continue;
      const table = { header: asLine(rows[0]!.raw.header), rows: rows.map(({ raw }) => asLine(raw.row)) };
      yield { block: blockOf(rows.map(({ record }) => record)), table };
    }
  });
}

/** A header may spell the fields in any case. */
function respelt(row: JsonRecord, fields: readonly string[]): JsonRecord {
  return withNames(row, (name) => fields.find((field) => field.toLowerCase() === name.toLowerCase()) ?? name);
}

/** The parser's raw text has only the first half of a CRLF. */
function asLine(raw: string): string {
  return raw.endsWith('\n') ? raw : `${raw}\n`;
}
