import { closeSync, fchmodSync, fdatasyncSync, openSync, writeFileSync } from 'node:fs';
import { InputError, reasonOf } from '../base/errors.ts';

const BLOCK_BYTES = 1 << 20;

/** Writes a file in large blocks. Only what `sync` has followed is sure to be in it. */
export class BlockWriter implements Disposable {
  private readonly file: number;
  private readonly held: Buffer[] = [];
  private heldBytes = 0;

  constructor(
    private readonly path: string,
    flags: 'a' | 'w',
    mode: number,
  ) {
    this.file = this.attempt(() => openSync(path, flags, mode));
    // The umask has no say in a file that takes another's place.
    if (flags === 'w') this.attempt(() => fchmodSync(this.file, mode));
  }

  write(data: Buffer | string): void {
    const bytes = typeof data === 'string' ? Buffer.from(data) : data;
    this.held.push(bytes);
    if ((this.heldBytes += bytes.length) >= BLOCK_BYTES) this.flush();
  }

  sync(): void {
    this.flush();
    this.attempt(() => fdatasyncSync(this.file));
  }

  [Symbol.dispose](): void {
    closeSync(this.file);
  }

  private flush(): void {
    this.heldBytes = 0;
    this.attempt(() => writeFileSync(this.file, Buffer.concat(this.held.splice(0))));
  }

  private attempt<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw new InputError(`cannot write to ${JSON.stringify(this.path)}: ${reasonOf(error)}`);
    }
  }
}
