/** Joins the segments of WARC records (ISO 28500, section 7), which may lie in several files. */
import type { WarcRecord } from './read.ts';

interface Unfinished {
  /** By their number. */
  segments: Map<number, WarcRecord>;
  /** Known once the last one has come. */
  count?: number;
  isTooLarge: boolean;
}

export class Segments {
  /** By the ID of the first segment. */
  private readonly unfinished = new Map<string | undefined, Unfinished>();
  private heldBytes = 0;

  /** `maxBytes` is for all the records that are unfinished at one time. */
  constructor(private readonly maxBytes: number) {}

  /** The records that are whole with this one. */
  add(record: WarcRecord): WarcRecord[] {
    const { fields } = record;
    const isContinuation = fields['warc-type'] === 'continuation';
    if (!isContinuation && !fields['warc-segment-number']) return [record];
    const id = fields[isContinuation ? 'warc-segment-origin-id' : 'warc-record-id'];
    const number = Number(fields['warc-segment-number']);
    const open = this.unfinished.getOrInsert(id, { segments: new Map(), isTooLarge: false });
    if (open.segments.has(number)) return [];
    open.isTooLarge ||= record.isTooLarge || this.heldBytes + record.block.length > this.maxBytes;
    // Of a record that is too large, only the start is needed, for its status.
    const block = open.isTooLarge ? Buffer.from(record.block.subarray(0, 4096)) : record.block;
    open.segments.set(number, { ...record, block });
    this.heldBytes += block.length;
    if (fields['warc-segment-total-length']) open.count = number;
    if (open.segments.size !== open.count) return [];
    this.unfinished.delete(id);
    return [this.join(open)];
  }

  /** The records of which a segment never came, marked as truncated. */
  end(): WarcRecord[] {
    return [...this.unfinished.values()].map((open) => this.join(open));
  }

  private join({ segments, isTooLarge }: Unfinished): WarcRecord {
    const sorted = [...segments].sort(([a], [b]) => a - b).map(([, segment]) => segment);
    const block = Buffer.concat(sorted.map((segment) => segment.block));
    this.heldBytes -= block.length;
    const last = sorted.at(-1)!.fields;
    const isWhole = Number(last['warc-segment-total-length']) === block.length && !last['warc-truncated'];
    return {
      fields: { ...sorted[0]!.fields, ...(!isWhole && { 'warc-truncated': 'unspecified' }) },
      block,
      isTooLarge,
    };
  }
}
