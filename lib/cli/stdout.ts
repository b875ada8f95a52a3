import { isAscii } from 'node:buffer';
import { fstatSync, writeSync } from 'node:fs';
import { codeOf, InputError, reasonOf } from '../base/errors.ts';
import { withVisibleControls } from '../base/terminal.ts';

const STDOUT = 1;
export const CLOSED_PIPE_STATUS = 141;
/** Small writes are gathered up to this size, or until the command next waits. */
const GATHER_LENGTH = 1 << 16;
const MAX_HELD_BYTES = 1 << 26;

/** Standard output with backpressure. A closed pipe ends the process at once and silently. */
export class Stdout {
  /** When a write last completed, to tell a slow reader from one that has stopped. */
  lastProgress = 0;
  private gathered = '';
  /** The start of a file, which waits until it is known whether it needs `mark` before it. */
  private held?: { mark: string; parts: Uint8Array[]; length: number };
  private failure?: InputError;
  private lastWrite: Promise<void> = Promise.resolve();
  private readonly isFile = fstatSync(STDOUT).isFile();

  constructor(private readonly beforeWrite: () => void) {
    // Each write's own callback reports its error.
    if (!this.isFile) process.stdout.on('error', () => {});
  }

  /** If the output begins a file and is not all ASCII, it is to start with `mark`. */
  markUnlessAscii(mark: string): void {
    const isEmptyFile = this.isFile && this.gathered === '' && fstatSync(STDOUT).size === 0;
    if (mark !== '' && isEmptyFile) this.held ??= { mark, parts: [], length: 0 };
  }

  /** `data` must end on a whole line. Resolves when there is room for more. */
  async write(data: string | Uint8Array): Promise<void> {
    if (typeof data === 'string') {
      if (this.gathered === '') setImmediate(() => this.sendGathered());
      this.gathered += data;
      if (this.gathered.length >= GATHER_LENGTH) this.sendGathered();
    } else {
      this.sendGathered();
      this.send(data);
    }
    if (!this.isFile && process.stdout.writableLength > 16 * GATHER_LENGTH) await this.lastWrite;
    if (this.failure) throw this.failure;
  }

  /** Resolves when everything written so far has left the process. */
  async flush(isLast = false): Promise<void> {
    this.sendGathered();
    this.release(!isLast);
    await this.lastWrite;
    if (this.failure) throw this.failure;
  }

  private sendGathered(): void {
    if (this.gathered !== '') this.send(Buffer.from(this.gathered));
    this.gathered = '';
  }

  private release(isMarked: boolean): void {
    if (!this.held) return;
    const { mark, parts } = this.held;
    this.held = undefined;
    this.send(Buffer.concat([Buffer.from(isMarked ? mark : ''), ...parts]));
  }

  private send(bytes: Uint8Array): void {
    if (this.failure) return;
    if (this.held) {
      this.held.parts.push(bytes);
      if (!isAscii(bytes) || (this.held.length += bytes.length) > MAX_HELD_BYTES) this.release(true);
      return;
    }
    if (this.isFile) {
      // Node's own stream for files drops the rest of a short write, which would hide a full disk.
      try {
        for (let offset = 0; offset < bytes.length;) offset += writeSync(STDOUT, bytes, offset);
      } catch (error) {
        this.fail(error);
      }
      return;
    }
    if (process.stdout.isTTY) {
      this.beforeWrite();
      bytes = Buffer.from(withVisibleControls(Buffer.from(bytes).toString()));
    }
    this.lastWrite = new Promise((resolve) => {
      process.stdout.write(bytes, (error) => {
        if (error) this.fail(error);
        this.lastProgress = performance.now();
        resolve();
      });
    });
  }

  private fail(error: unknown): void {
    if (codeOf(error) === 'EPIPE' || codeOf(error) === 'ECONNRESET') process.exit(CLOSED_PIPE_STATUS);
    this.failure ??= new InputError(`cannot write the output: ${reasonOf(error)}`);
  }
}
