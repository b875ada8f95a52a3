/** Keeps one copy of each document that was collected more than once: as HTML, and as PDF. */
import { closeSync, readSync, writeFileSync } from 'node:fs';
import { fieldOf } from '../../records/write/encode.ts';
import { jsonOf } from '../../records/order.ts';
import { parseOwn } from '../../records/exact-json.ts';
import { isEmpty } from '../../records/fields.ts';
import { isFailure, type DocumentRecord } from '../../records/types.ts';
import { openTempFile } from '../../store/temp-file.ts';
import { bareDoi } from '../../url/doi.ts';

/** A landing page with an abstract is shorter than this, and nearly any paper is longer. */
export const SUBSTANTIAL_LENGTH = 5000;

/** The best copy so far, which waits in a file because a PDF's text is large. */
interface Waiting {
  rank: number;
  position: number;
  length: number;
}

export class BestCopies {
  /** Null once a copy has been let through. */
  private readonly groups = new Map<string, Waiting | null>();
  private readonly file = openTempFile();
  private fileLength = 0;

  constructor(
    private readonly field: string,
    private readonly substantialLength = SUBSTANTIAL_LENGTH,
  ) {}

  /** Whether to write this record now: substantial HTML, or what belongs to no group. Others may come in `rest`. */
  admit(record: DocumentRecord): boolean {
    const value = fieldOf(record, this.field);
    if (isEmpty(value) || typeof record.text !== 'string' || isFailure(record)) return true;
    const name = typeof value === 'string' ? value.trim() : JSON.stringify(value);
    const key = bareDoi(name) ?? name;
    const best = this.groups.get(key);
    if (best === null) return false;
    const isPdf = record.content_type === 'application/pdf';
    if (!isPdf && record.text.length >= this.substantialLength) {
      this.groups.set(key, null);
      return true;
    }
    const rank = record.text.length + (isPdf ? this.substantialLength : 0);
    if (best === undefined || rank > best.rank) {
      const bytes = Buffer.from(jsonOf(record));
      writeFileSync(this.file, bytes);
      this.groups.set(key, { rank, position: this.fileLength, length: bytes.length });
      this.fileLength += bytes.length;
    }
    return false;
  }

  /** For each group without substantial HTML, its longest PDF, or else its longest text. */
  *rest(): Generator<DocumentRecord> {
    for (const waiting of this.groups.values()) {
      if (!waiting) continue;
      const bytes = Buffer.alloc(waiting.length);
      readSync(this.file, bytes, { position: waiting.position });
      yield parseOwn<DocumentRecord>(bytes.toString());
    }
    closeSync(this.file);
  }
}
