import { appendFileSync, closeSync, createReadStream } from 'node:fs';
import { openTempFile } from '../../store/temp-file.ts';
import { createEncoder, type Encoding } from './encode.ts';
import { parseOwn } from '../exact-json.ts';
import { namesOf } from '../order.ts';
import { lineBlocks } from '../read/lines.ts';
import type { JsonRecord } from '../types.ts';

/** Keeps NDJSON in a temporary file until all of a table's columns are known. */
export class TableSpool implements Disposable {
  private readonly file: number;

  constructor(folder?: string) {
    this.file = openTempFile(folder);
  }

  add(lines: string | Uint8Array): void {
    appendFileSync(this.file, lines);
  }

  /** The header, then the rows. */
  async *table(encoding: Encoding): AsyncGenerator<string> {
    const columns = new Set(encoding.fields);
    for await (const { records } of this.batches()) {
      for (const record of records) for (const field of namesOf(record)) columns.add(field);
    }
    if (columns.size > 0) {
      const { header, encode } = await createEncoder({ ...encoding, fields: [...columns] });
      yield header;
      for await (const { records } of this.batches()) yield records.map(encode).join('');
    }
  }

  [Symbol.dispose](): void {
    closeSync(this.file);
  }

  /** `size` is the bytes that the records took. */
  async *batches(): AsyncGenerator<{ records: JsonRecord[]; size: number }> {
    const chunks = createReadStream('', { fd: this.file, start: 0, autoClose: false });
    for await (const { bytes } of lineBlocks({ name: 'the table', chunks })) {
      const lines = bytes.toString().split('\n').filter(Boolean);
      yield { records: lines.map(parseOwn<JsonRecord>), size: bytes.length };
    }
  }
}
