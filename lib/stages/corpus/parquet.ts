/** Any records as one Parquet file. They wait in a temporary file until the type of every column is known. */
import { dirname } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { InputError } from '../../base/errors.ts';
import type { JsonRecord } from '../../records/types.ts';
import { pickFields } from '../../records/write/encode.ts';
import { TableSpool } from '../../records/write/table-spool.ts';
import { converted, ownField, schemaOf, widenFields, type Fields } from './parquet-types.ts';
import { Target } from './target.ts';

/** A group of rows is held in memory, and ends at the first of these. */
const [GROUP_BYTES, GROUP_CELLS] = [16_000_000, 500_000];
const MAX_COLUMNS = 2000;

/** Resolves to the number of rows. */
export async function writeParquet(
  batches: AsyncIterable<JsonRecord[]>,
  path: string,
  { fields, signal }: { fields?: string[]; signal: AbortSignal },
): Promise<number> {
  using target = await Target.open(path, 'PAR1');
  using spool = new TableSpool(dirname(target.path));
  const columns: Fields = new Map(fields?.map((name) => [name, undefined]));
  let count = 0;
  for await (const batch of batches) {
    const rows = batch
      .filter(({ skip }) => skip !== true)
      .map((record) => (fields ? pickFields(record, fields) : record));
    for (const row of rows) widenFields(columns, row);
    if (columns.size > MAX_COLUMNS)
      throw new InputError(`more than ${MAX_COLUMNS} fields; choose some with --fields`);
    spool.add(rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
    count += rows.length;
  }
  // Readers refuse a file without a column.
  if (columns.size === 0) columns.set('url', 'text');

  const { fileWriter, ParquetWriter } = await import('hyparquet-writer');
  const schema = [
    { name: 'root', num_children: columns.size },
    ...[...columns].flatMap((column) => schemaOf(...column)),
  ];
  const parquet = new ParquetWriter({ writer: fileWriter(target.part), schema });
  let [group, bytes]: [JsonRecord[], number] = [[], 0];
  async function writeGroup(): Promise<void> {
    const columnData = [...columns].map(([name, type]) => ({
      name,
      data: group.map((row) => converted(ownField(row, name), type)),
    }));
    if (group.length > 0) await parquet.write({ columnData, rowGroupSize: group.length });
    [group, bytes] = [[], 0];
    await nextTurn();
    signal.throwIfAborted();
  }
  for await (const { records, size } of spool.batches()) {
    for (const record of records) group.push(record);
    bytes += size;
    if (bytes > GROUP_BYTES || group.length * columns.size > GROUP_CELLS) await writeGroup();
  }
  await writeGroup();
  await parquet.finish();
  target.commit(count);
  return count;
}
