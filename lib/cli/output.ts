import { createEncoder, fileStart, isTable, type Encoder, type Encoding } from '../records/write/encode.ts';
import { TableSpool } from '../records/write/table-spool.ts';
import type { JsonRecord } from '../records/types.ts';
import type { Stdout } from './stdout.ts';

/** A command's records, on stdout in the format that the user chose. */
export class Output {
  private encoder?: Encoder;
  private spool?: TableSpool;

  /** `asked` may be changed until the first write. */
  constructor(
    readonly asked: Encoding,
    private readonly writesFailures: boolean,
    private readonly stdout: Stdout,
    private readonly warn?: (message: string) => void,
  ) {}

  /** How to encode records elsewhere, such as on another thread, for `writeEncoded`. */
  get encoding(): Encoding {
    return this.needsSpool ? { ...this.asked, format: 'ndjson' } : this.asked;
  }

  /** A table's header comes first, so rows must wait while a later record could still add a column. */
  private get needsSpool(): boolean {
    const { format, fields } = this.asked;
    return isTable(format) && (!fields || (this.writesFailures && !fields.includes('error')));
  }

  async write(records: readonly JsonRecord[]): Promise<void> {
    const { encode } = this.encoder ?? (await this.start());
    let lines = '';
    for (const record of records) {
      lines += encode(record);
      if (lines.length > 1 << 16) {
        await this.writeEncoded(lines);
        lines = '';
      }
    }
    await this.writeEncoded(lines);
  }

  /** Writes whole lines that are already in `encoding`. */
  async writeEncoded(lines: string | Uint8Array): Promise<void> {
    if (!this.encoder) await this.start();
    if (lines.length === 0) return;
    if (this.spool) this.spool.add(lines);
    else await this.stdout.write(lines);
  }

  /** Writes text that is not records, such as a report. */
  writeText(text: string | Uint8Array): Promise<void> {
    return this.stdout.write(text);
  }

  /** Writes a table's text, which is marked for spreadsheets if it begins a file and needs it, and never in a pipe. */
  writeTable(text: string, encoding = this.asked): Promise<void> {
    this.stdout.markUnlessAscii(fileStart(encoding));
    return this.stdout.write(text);
  }

  /** Resolves when what was written has left the process, a table that waits for its header aside. */
  flush(): Promise<void> {
    return this.stdout.flush();
  }

  async close(): Promise<void> {
    const spool = this.spool;
    this.spool = undefined;
    if (spool) for await (const lines of spool.table(this.asked)) await this.writeTable(lines);
    spool?.[Symbol.dispose]();
    await this.stdout.flush(true);
  }

  private async start(): Promise<Encoder> {
    const encoder = await createEncoder(this.encoding, this.warn);
    if (this.encoder) return this.encoder;
    this.encoder = encoder;
    if (this.needsSpool) this.spool = new TableSpool();
    else if (encoder.header) await this.writeTable(encoder.header);
    return encoder;
  }
}
