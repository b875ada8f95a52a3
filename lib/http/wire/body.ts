/** Receives the body of one response: decoded, within its limit, into memory or a request's sink. */
import { codingsOf, decodingInto } from './decode.ts';
import type { Sink } from './zlib-sink.ts';
import { FailureError } from '../../records/failures.ts';
import type { Reservation } from '../memory.ts';
import type { BodySink, ResponseHead } from '../types.ts';

/** Thrown to stop reading a body that `truncates` at its limit. */
export class BodyTruncated extends Error {}

export interface BodyPlan {
  maxBytes: number;
  /** A longer body is cut at the limit, and is no failure. */
  truncates?: boolean;
  /** The body is wanted as it comes, with its content coding. */
  keepsCoding?: boolean;
  openSink?: (head: ResponseHead) => BodySink;
  reservation?: Reservation;
}

export class Body {
  /** Bytes as they came, before decoding. */
  received = 0;
  readonly declaredLength: number;
  private readonly chunks: Buffer[] = [];
  private length = 0;
  private readonly usersSink?: BodySink;
  private readonly sink: Sink;
  private writing?: Promise<void>;
  private isAbandoned = false;
  /** After decoding, if the head tells. */
  private readonly knownLength?: number;

  constructor(
    head: ResponseHead,
    private readonly plan: BodyPlan,
    private readonly waitFor: (room: Promise<void>, maxWaitMs: number) => Promise<void>,
  ) {
    const { headers } = head;
    const codings = plan.keepsCoding ? [] : codingsOf(headers['content-encoding']);
    this.declaredLength = Number(headers['content-length']);
    if (this.declaredLength > plan.maxBytes && !plan.truncates) throw this.tooLarge();
    if (plan.openSink && codings.length > 0) delete headers['content-length'];
    if (codings.length === 0 && this.declaredLength >= 0) this.knownLength = this.declaredLength;
    this.sink = decodingInto({ write: (chunk) => this.keep(chunk) }, codings, (bytes) =>
      this.makeRoom(bytes),
    );
    this.usersSink = plan.openSink?.(head);
  }

  /** Returns a promise while the chunk, or one before it, is still being dealt with. */
  write(chunk: Buffer): Promise<void> | void {
    this.received += chunk.length;
    // Empty compressed blocks could go on for ever without reaching the limit.
    if (this.received > 2 * this.plan.maxBytes + (1 << 20)) throw this.tooLarge();
    return this.inTurn(() => this.sink.write(chunk));
  }

  end(): Promise<void> | void {
    return this.inTurn(() => this.sink.end?.());
  }

  /** Resolves when nothing more will be written to the sink. */
  async abandon(): Promise<void> {
    this.isAbandoned = true;
    this.plan.reservation?.release();
    try {
      await this.end();
    } catch {
      // The reason for giving up came first.
    }
  }

  /** Can be called once. */
  takeBytes(): Buffer {
    return Buffer.concat(
      this.chunks.splice(0),
      this.usersSink ? 0 : Math.min(this.length, this.plan.maxBytes),
    );
  }

  private inTurn(step: () => Promise<void> | void): Promise<void> | void {
    const result = this.writing ? this.writing.then(step) : step();
    if (result) return (this.writing = result);
  }

  private keep(chunk: Buffer): Promise<void> | void {
    this.length += chunk.length;
    if (!this.usersSink) this.chunks.push(chunk);
    if (this.length > this.plan.maxBytes) throw this.tooLarge();
    return this.usersSink ? this.usersSink.write(chunk) : this.makeRoom(this.knownLength ?? this.length);
  }

  private makeRoom(size: number): Promise<void> | void {
    const { reservation, maxBytes } = this.plan;
    if (!reservation) return;
    if (this.isAbandoned) throw new BodyTruncated();
    const room = reservation.grow(size, this.knownLength ?? maxBytes);
    return room && this.waitFor(room, reservation.maxWaitMs);
  }

  private tooLarge(): Error {
    if (this.plan.truncates) return new BodyTruncated();
    return new FailureError(
      'too_large',
      `the body is larger than ${this.plan.maxBytes} bytes; see --max-bytes`,
    );
  }
}
