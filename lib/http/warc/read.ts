/** Splits a WARC file (ISO 28500), already unzipped, into its records. */
import type { Input, InputContext } from '../../records/read/input.ts';

/** Names are in lower case. */
export type WarcFields = Record<string, string>;

export interface WarcRecord {
  fields: WarcFields;
  /** Only its start, if the record is larger than the reader's limit. */
  block: Uint8Array;
  isTooLarge: boolean;
}

const MAX_HEADER_BYTES = 1 << 20;
const RECORD_START = 'WARC/1.';
const BLANK_LINE = '\r\n\r\n';

export function isWarc(start: string): boolean {
  return /^WARC\/\d/.test(start);
}

/** Gives the wanted records in batches of whatever has arrived. After a damaged one it seeks the next. */
export async function* readWarc(
  { name, chunks }: Input,
  isWanted: (fields: WarcFields) => boolean,
  maxBlockBytes: number,
  { onBadInput }: InputContext,
): AsyncGenerator<WarcRecord[]> {
  const splitter = new Splitter(isWanted, maxBlockBytes, (number, problem) =>
    onBadInput(`${name ?? 'stdin'}: record ${number}: ${problem}`),
  );
  for await (const chunk of chunks) {
    const records = splitter.add(chunk);
    if (records.length > 0) yield records;
  }
  yield splitter.end();
}

/** A record whose block has not all arrived. */
interface OpenRecord {
  fields: WarcFields;
  isWanted: boolean;
  length: number;
  received: number;
  parts: Buffer[];
}

class Splitter {
  private pending: Buffer = Buffer.alloc(0);
  private open?: OpenRecord;
  private count = 0;
  private isSeeking = false;

  constructor(
    private readonly isWanted: (fields: WarcFields) => boolean,
    private readonly maxBlockBytes: number,
    private readonly onDamage: (number: number, problem: string) => void,
  ) {}

  add(chunk: Buffer): WarcRecord[] {
    const records: WarcRecord[] = [];
    this.pending = this.pending.length > 0 ? Buffer.concat([this.pending, chunk]) : chunk;
    while (this.open ? this.readBlock(this.open, records) : this.readHeader());
    return records;
  }

  end(): WarcRecord[] {
    const { open, pending } = this;
    if (open && open.received === open.length && BLANK_LINE.startsWith(pending.toString('latin1'))) {
      return this.add(Buffer.from(BLANK_LINE.slice(pending.length)));
    }
    if (open) this.onDamage(this.count, 'the file is cut short');
    else if (!this.isSeeking && pending.toString('latin1').trim() !== '') {
      this.onDamage(this.count + 1, 'the file is cut short');
    }
    return [];
  }

  /** This and `readBlock` return whether they got anywhere with the bytes at hand. */
  private readHeader(): boolean {
    if (this.isSeeking) {
      const start = this.pending.indexOf(RECORD_START);
      this.take(start >= 0 ? start : Math.max(0, this.pending.length - RECORD_START.length));
      if (start < 0) return false;
    }
    let blanks = 0;
    while (this.pending[blanks]! <= 0x20) blanks++;
    this.take(blanks);
    const end = this.pending.subarray(0, MAX_HEADER_BYTES).indexOf(BLANK_LINE);
    if (end < 0 && this.pending.length < MAX_HEADER_BYTES) return false;
    const header = this.take(end < 0 ? MAX_HEADER_BYTES : end + BLANK_LINE.length).toString();
    const fields: WarcFields = Object.fromEntries(headerFields(header));
    const isSound = end >= 0 && isWarc(header) && /^\d{1,15}$/.test(fields['content-length'] ?? '');
    if (isSound) {
      const length = Number(fields['content-length']);
      this.open = { fields, isWanted: this.isWanted(fields), length, received: 0, parts: [] };
      this.count++;
    } else if (!this.isSeeking) this.onDamage(++this.count, 'not a WARC header');
    this.isSeeking = !isSound;
    return true;
  }

  private readBlock(open: OpenRecord, records: WarcRecord[]): boolean {
    const { fields, length, parts } = open;
    const isTooLarge = length > this.maxBlockBytes;
    const part = this.take(open.length - open.received);
    if (open.isWanted && part.length > 0 && !(isTooLarge && open.received > MAX_HEADER_BYTES))
      parts.push(part);
    open.received += part.length;
    if (open.received < length || this.pending.length < BLANK_LINE.length) return false;

    this.open = undefined;
    // Some old writers end a record with a single line break.
    this.isSeeking = !/^(?:\r\n(?:\r\n|WA)|\n\n)/.test(this.pending.toString('latin1', 0, BLANK_LINE.length));
    if (this.isSeeking) this.onDamage(this.count, 'it does not end where its Content-Length says');
    else if (open.isWanted) {
      records.push({ fields, block: parts.length === 1 ? parts[0]! : Buffer.concat(parts), isTooLarge });
    }
    return true;
  }

  private take(length: number): Buffer {
    const taken = this.pending.subarray(0, length);
    this.pending = this.pending.subarray(taken.length);
    return taken;
  }
}

/** The fields under the first line of a WARC or HTTP header, with names in lower case and folded lines joined. */
export function headerFields(header: string): [name: string, value: string][] {
  const fields: [string, string][] = [];
  for (const line of header
    .replace(/\r?\n[ \t]+/g, ' ')
    .split('\n')
    .slice(1)) {
    const colon = line.indexOf(':');
    if (colon > 0) fields.push([line.slice(0, colon).trim().toLowerCase(), line.slice(colon + 1).trim()]);
  }
  return fields;
}
