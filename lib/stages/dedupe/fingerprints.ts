/** Reduces lines to prints, which are fingerprints or sketches. Any thread can do this part of the work. */
import { isAscii, isUtf8 } from 'node:buffer';
import { InputError } from '../../base/errors.ts';
import { NOT_UTF8, placeOf, type LineBlock } from '../../records/read/lines.ts';
import { parseRecord } from '../../records/exact-json.ts';
import { keyOf } from '../../frontier/entry.ts';
import { requestKey } from '../../records/request.ts';
import type { PageRecord } from '../../records/types.ts';
import { FINGERPRINT_LENGTH, fingerprint, fingerprintText, viewOf } from '../../text/fingerprint.ts';
import { SKETCH_LENGTH } from '../../text/sketch-index.ts';
import { BINS, sketchText } from '../../text/sketch.ts';
import { withRoom } from '../../base/typed-arrays.ts';
import {
  addressKey,
  FAILED,
  IGNORED,
  KEYED,
  KEYLESS,
  isDoiField,
  isPlaceholder,
  passingFailureOf,
  isUrlField,
  comparisonKey,
  valueKey,
  type Comparison,
} from './keys.ts';
import { printParagraphs } from './paragraph-prints.ts';

export interface Fingerprints {
  /** One for each line. */
  kinds: Uint8Array;
  ends: Int32Array;
  prints: Int32Array;
  /** For sketches and in a loop, the `url` or `id` of each line's record. */
  labels: (string | null)[];
  /** In a loop, the frontier's key of each line's page. */
  pageKeys: string[];
  /** For a file of what is done already, the fingerprints of the URLs that its pages were redirected to. */
  targets: number[];
  /** The lines that are listings. Their sketches are stored backwards, where no article can match them. */
  listings: Set<number>;
  /** With `paragraphs`, what `printParagraphs` gave for each `KEYED` line. */
  paragraphs: Int32Array;
  badInputs: string[];
}

export interface PrintJob {
  block: LineBlock;
  /** The block is from a file of what is done already. */
  isSeen?: boolean;
}

const [TAB, RETURN, SPACE, OPENING_BRACE] = [0x09, 0x0d, 0x20, 0x7b];
const BYTE_ORDER_MARK = '\xef\xbb\xbf';

export function printLength({ near }: Comparison): number {
  return near === undefined ? FINGERPRINT_LENGTH : SKETCH_LENGTH;
}

export class Fingerprinter {
  private readonly bytes: Buffer;
  private readonly view: DataView;
  /** The bytes as characters: slicing this costs far less than decoding each line. */
  private readonly latin1: string;
  private readonly isAllAscii: boolean;
  private readonly bareField: 'url' | 'doi' | undefined;
  private readonly labels: Fingerprints['labels'] = [];
  private readonly pageKeys: string[] = [];
  private readonly targets: number[] = [];
  private readonly paragraphs: number[] = [];
  private readonly listings = new Set<number>();
  private readonly printLength: number;
  private prints = new Int32Array(1 << 10);
  private line = 0;

  constructor(
    private readonly comparison: Comparison,
    private readonly job: PrintJob,
  ) {
    const { bytes } = job.block;
    this.bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.view = viewOf(bytes);
    this.latin1 = this.bytes.toString('latin1');
    this.isAllAscii = isAscii(bytes);
    this.printLength = printLength(comparison);
    const [field = ''] = comparison.by;
    this.bareField = isUrlField(field) ? 'url' : isDoiField(field) ? 'doi' : undefined;
  }

  printAll(): Fingerprints {
    const { latin1, job } = this;
    let kinds = new Uint8Array(1 << 8);
    let ends = new Int32Array(1 << 8);
    const badInputs: string[] = [];
    for (let start = 0; start < latin1.length; start = ends[this.line++]!) {
      if (this.line === ends.length || this.line === 0) {
        kinds = withRoom(kinds, this.line + 1);
        ends = withRoom(ends, this.line + 1);
        this.prints = withRoom(this.prints, ends.length * this.printLength);
      }
      const end = latin1.indexOf('\n', start);
      ends[this.line] = end + 1;
      try {
        kinds[this.line] = this.printLine(start, end);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        badInputs.push(`${placeOf(job.block.source, job.block.firstLine + this.line)}: ${error.message}`);
      }
    }
    const prints = this.prints.slice(0, this.line * this.printLength);
    return {
      kinds: kinds.subarray(0, this.line),
      ends,
      prints,
      labels: this.labels,
      pageKeys: this.pageKeys,
      targets: this.targets,
      listings: this.listings,
      paragraphs: Int32Array.from(this.paragraphs),
      badInputs,
    };
  }

  private printLine(start: number, end: number): number {
    const { bytes, latin1, bareField } = this;
    if (bytes[start] === 0xef && latin1.startsWith(BYTE_ORDER_MARK, start)) start += BYTE_ORDER_MARK.length;
    if (bytes[end - 1] === RETURN) end--;
    let first = start;
    while (bytes[first] === SPACE || bytes[first] === TAB) first++;
    if (first >= end) return IGNORED;
    const { by, paragraphs } = this.comparison;
    if (paragraphs || (bytes[first] === OPENING_BRACE && by.length > 0)) return this.printRecord(first, end);
    if (this.comparison.near !== undefined) return this.printKey(bytes.toString('utf8', start, end));
    if (bareField && (this.isAllAscii || isUtf8(bytes.subarray(start, end)))) {
      const text = this.isAllAscii ? latin1.slice(start, end) : bytes.toString('utf8', start, end);
      const key = bareField === 'url' ? addressKey(text) : valueKey(bareField, text);
      if (key !== text) return this.printKey(key);
    }
    fingerprint(this.view, start, end, this.prints, this.line * FINGERPRINT_LENGTH);
    return KEYED;
  }

  private printRecord(start: number, end: number): number {
    if (!this.isAllAscii && !isUtf8(this.bytes.subarray(start, end))) throw new InputError(NOT_UTF8);
    const record = parseRecord(this.bytes.toString('utf8', start, end));
    const { by, near, isInLoop } = this.comparison;
    if (!this.job.isSeen && isPlaceholder(record)) return KEYLESS;
    const failure = this.job.isSeen && passingFailureOf(record);
    if (failure === 'untried') return IGNORED;
    if (failure && this.comparison.paragraphs) return KEYLESS;
    if (failure) return this.printKey(comparisonKey(record, by)) === KEYED ? FAILED : KEYLESS;
    if (isInLoop && typeof record.url === 'string') {
      const { url, final_url: finalUrl } = record as PageRecord;
      const request = requestKey(record);
      const page = typeof finalUrl === 'string' && !request ? finalUrl : url;
      this.labels[this.line] = page === url ? url + request : `${url}\n${page}`;
      this.pageKeys[this.line] = keyOf(page, record);
    } else if (near !== undefined) this.labels[this.line] = valueKey('', record.url ?? record.id) || null;
    if (this.comparison.paragraphs) {
      const text = record[by[0]!];
      if (typeof text !== 'string') return KEYLESS;
      // A listing repeats its articles, and must not take their paragraphs from them.
      if ((record.page_genre ?? record.genre) === 'listing') this.listings.add(this.line);
      printParagraphs(text, near !== undefined, this.paragraphs);
      return KEYED;
    }
    if (
      this.job.isSeen &&
      near === undefined &&
      by.join() === 'url' &&
      this.printKey(comparisonKey(record, ['final_url'])) === KEYED
    ) {
      const at = this.line * FINGERPRINT_LENGTH;
      this.targets.push(...this.prints.subarray(at, at + FINGERPRINT_LENGTH));
    }
    const kind = this.printKey(comparisonKey(record, by));
    if (near !== undefined && kind === KEYED && (record.page_genre ?? record.genre) === 'listing') {
      this.prints.subarray(this.line * SKETCH_LENGTH, (this.line + 1) * SKETCH_LENGTH).reverse();
      this.listings.add(this.line);
    }
    return kind;
  }

  private printKey(key: string | undefined): number {
    if (key === undefined) return KEYLESS;
    if (this.comparison.near !== undefined) {
      return sketchText(key, new Uint8Array(this.prints.buffer, this.line * BINS, BINS)) ? KEYED : KEYLESS;
    }
    fingerprintText(key, this.prints, this.line * FINGERPRINT_LENGTH);
    return KEYED;
  }
}
