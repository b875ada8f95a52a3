/** Undoes a body's content codings as it arrives. */
import { FailureError } from '../../records/failures.ts';
import { SMALL_BODY_BYTES } from '../memory.ts';
import { beginsAsGzip, Gunzip, gunzipWhole } from './gzip.ts';
import { through, zlib, type Sink } from './zlib-sink.ts';

/** zstd is read if it comes, but not asked for: many readers of web archives do not know it. */
export const ACCEPTED_CODINGS = 'gzip, deflate, br';
const MAX_CODINGS = 3;
/** Enough to tell a compressed body from a plain one that is labelled as compressed. */
const SNIFF_BYTES = 16;
/** A body within these limits is decoded in one call, which saves a stream's trips to another thread. */
const MAX_HELD_BYTES = 1 << 17;
const MAX_AT_ONCE_BYTES = SMALL_BODY_BYTES;
const SYNC_DECODERS = {
  ZstdDecompress: 'zstdDecompressSync',
  BrotliDecompress: 'brotliDecompressSync',
  Inflate: 'inflateSync',
  InflateRaw: 'inflateRawSync',
} as const;

type Format = 'Gunzip' | keyof typeof SYNC_DECODERS;

/** The codings that a Content-Encoding header lists, in the order in which they were applied. */
export function codingsOf(header: string | string[] | undefined): string[] {
  // Servers also put a charset or "none" here, and browsers pass over it.
  return header
    ? (String(header)
        .toLowerCase()
        .match(/\b(?:gzip|deflate|br|zstd|compress)\b/g) ?? [])
    : [];
}

type MakeRoom = (bytes: number) => Promise<void> | void;

/** Each of its calls must have settled before the next. */
export function decodingInto(sink: Sink, codings: readonly string[], makeRoom: MakeRoom): Sink {
  if (codings.length > MAX_CODINGS)
    throw new FailureError('bad_encoding', `more than ${MAX_CODINGS} content codings`);
  return codings.reduce<Sink>((next, coding) => new Decoder(coding, next, makeRoom), sink);
}

class Decoder implements Sink {
  private readonly held: Buffer[] = [];
  private heldBytes = 0;
  private target?: Sink;

  constructor(
    private readonly coding: string,
    private readonly next: Sink,
    private readonly makeRoom: MakeRoom,
  ) {}

  write(chunk: Buffer): Promise<void> | void {
    if (this.target) return this.target.write(chunk);
    this.held.push(chunk);
    this.heldBytes += chunk.length;
    if (this.heldBytes > MAX_HELD_BYTES) return this.stream(Buffer.concat(this.held.splice(0)));
  }

  async end(): Promise<void> {
    if (this.held.length > 0) await this.writeWhole(Buffer.concat(this.held.splice(0)));
    await (this.target ?? this.next).end?.();
  }

  private writeWhole(body: Buffer): Promise<void> | void {
    let decoded;
    try {
      decoded = decodeWhole(this.coding, body, MAX_AT_ONCE_BYTES);
    } catch {
      // A stream takes any size, and gives what comes before the damage.
      return this.stream(body);
    }
    return this.next.write(decoded);
  }

  private async stream(start: Buffer): Promise<void> {
    const format = formatOf(this.coding, start);
    // These fill a window of megabytes before they give anything, so the body cannot count as a small one.
    if (format === 'BrotliDecompress' || format === 'ZstdDecompress')
      await this.makeRoom(SMALL_BODY_BYTES + 1);
    if (format === 'Gunzip') this.target = new Gunzip(this.next);
    else
      this.target = format
        ? through(zlib()[`create${format}`]({ chunkSize: 1 << 16 }), this.next)
        : this.next;
    return this.target.write(start);
  }
}

/** Throws zlib's errors. */
export function decodeWhole(coding: string, body: Buffer, maxOutputLength: number): Buffer {
  const format = body.length > 0 && formatOf(coding, body);
  if (format === 'Gunzip') return gunzipWhole(body, { maxOutputLength });
  return format ? zlib()[SYNC_DECODERS[format]](body, { maxOutputLength }) : body;
}

/** What zlib calls the decoder that a body needs. Undefined for a body that is plain, whatever its label. */
function formatOf(coding: string, start: Buffer): Format | undefined {
  const head = start.toString('latin1', 0, SNIFF_BYTES);
  if (coding === 'gzip') return beginsAsGzip(start) ? 'Gunzip' : undefined;
  // RFC 8878, 3.1: a frame, or one that is to be skipped.
  if (coding === 'zstd') return /^(?:\(\xb5\/\xfd|[P-_]\*M\cX)/.test(head) ? 'ZstdDecompress' : undefined;
  if (/^(?:\xef\xbb\xbf)?[\t\r\n -~]{12}/.test(head)) return undefined;
  if (coding === 'br') return 'BrotliDecompress';
  if (coding !== 'deflate') throw new FailureError('bad_encoding', `${coding} was not asked for`);
  // The standard wants zlib's header before the data, and some servers leave it out.
  const hasHeader = start.length > 1 && (start[0]! & 0x0f) === 8 && start.readUInt16BE() % 31 === 0;
  return hasHeader ? 'Inflate' : 'InflateRaw';
}
