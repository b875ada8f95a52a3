/**
 * Reads gzip member by member (RFC 1952). Browsers pass over what a script prints after the last one, where Node's
 * Gunzip fails and drops the end of its output.
 */
import { FailureError } from '../../records/failures.ts';
import { through, zlib, type Sink } from './zlib-sink.ts';

const TRAILER_BYTES = 8;
const MAX_HEADER_BYTES = 1 << 17;
const [HAS_CHECKSUM, HAS_EXTRA, HAS_NAME, HAS_COMMENT] = [2, 4, 8, 16];

export function beginsAsGzip(bytes: Buffer): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

/** Undefined if the header is not all there. */
function lengthOfHeader(bytes: Buffer): number | undefined {
  if (bytes.length < 12) return undefined;
  const flags = bytes[3]!;
  let length = flags & HAS_EXTRA ? 12 + bytes.readUInt16LE(10) : 10;
  for (const text of [HAS_NAME, HAS_COMMENT])
    if (flags & text) length = bytes.indexOf(0, length) + 1 || Infinity;
  if (flags & HAS_CHECKSUM) length += 2;
  return length <= bytes.length ? length : undefined;
}

/** Throws zlib's errors. */
export function gunzipWhole(body: Buffer, options: { maxOutputLength: number }): Buffer {
  try {
    return zlib().gunzipSync(body, options);
  } catch (error) {
    let end = 0;
    for (let { maxOutputLength } = options; beginsAsGzip(body.subarray(end));) {
      const header = lengthOfHeader(body.subarray(end));
      if (header === undefined || maxOutputLength <= 0 || error instanceof RangeError) throw error;
      const { buffer, engine } = zlib().inflateRawSync(body.subarray(end + header), {
        maxOutputLength,
        info: true,
      }) as unknown as { buffer: Buffer; engine: { bytesWritten: number } };
      maxOutputLength -= buffer.length;
      end += header + engine.bytesWritten + TRAILER_BYTES;
    }
    return zlib().gunzipSync(body.subarray(0, end), options);
  }
}

export class Gunzip implements Sink {
  private awaited: 'header' | 'data' | 'trailer' | 'nothing' = 'header';
  /** The start of a header or a trailer. */
  private held: Buffer = Buffer.alloc(0);
  private member!: { stream: { bytesWritten: number }; sink: Sink; checksum: number; size: number };

  constructor(private readonly next: Sink) {}

  async write(chunk: Buffer): Promise<void> {
    let rest = this.held.length > 0 ? Buffer.concat([this.held, chunk]) : chunk;
    for (let used; this.awaited !== 'nothing' && (used = await this.read(rest)) !== undefined;)
      rest = rest.subarray(used);
    this.held = this.awaited === 'nothing' ? Buffer.alloc(0) : rest;
  }

  async end(): Promise<void> {
    if (this.awaited === 'data') await this.member.sink.end!();
    if (this.awaited === 'data' || this.awaited === 'trailer' || beginsAsGzip(this.held))
      throw new FailureError('truncated', 'the compressed body is cut short');
    await this.next.end?.();
  }

  /** Returns how many of the bytes it has used, or undefined if it needs more. */
  private async read(bytes: Buffer): Promise<number | undefined> {
    if (bytes.length === 0) return undefined;
    if (this.awaited === 'header') return this.readHeader(bytes);
    const { stream, sink } = this.member;
    if (this.awaited === 'data') {
      const before = stream.bytesWritten;
      await sink.write(bytes);
      const used = stream.bytesWritten - before;
      if (used < bytes.length) {
        this.awaited = 'trailer';
        await sink.end!();
      }
      return used;
    }
    if (bytes.length < TRAILER_BYTES) return undefined;
    if (bytes.readUInt32LE() !== this.member.checksum || bytes.readUInt32LE(4) !== this.member.size >>> 0)
      throw new FailureError('bad_encoding', 'cannot decompress the body: its checksum is wrong');
    this.awaited = 'header';
    return TRAILER_BYTES;
  }

  private readHeader(bytes: Buffer): number | undefined {
    if (bytes.length > 1 && !beginsAsGzip(bytes)) {
      this.awaited = 'nothing';
      return undefined;
    }
    const length = lengthOfHeader(bytes);
    if (length === undefined) {
      if (bytes.length < MAX_HEADER_BYTES) return undefined;
      throw new FailureError('bad_encoding', 'cannot decompress the body: its header has no end');
    }
    const stream = zlib().createInflateRaw({ chunkSize: 1 << 16 });
    const sink = through(stream, {
      write: (chunk) => {
        this.member.checksum = zlib().crc32(chunk, this.member.checksum);
        this.member.size += chunk.length;
        return this.next.write(chunk);
      },
    });
    this.member = { stream, sink, checksum: 0, size: 0 };
    this.awaited = 'data';
    return length;
  }
}
