/** A file of a corpus. It is written under another name, and takes its own only when it is whole. */
import {
  closeSync,
  existsSync,
  fsyncSync,
  openSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { InputError, quote } from '../../base/errors.ts';
import { tryLock, type Unlock } from '../../store/lock.ts';

export class Target implements Disposable {
  private constructor(
    readonly path: string,
    /** Where to write. The name is always the same, so that the next run removes what a kill has left. */
    readonly part: string,
    private readonly unlock: Unlock,
  ) {}

  /** Refuses a file that is there and does not begin with `start`, as ours do. It may be the user's input. */
  static async open(given: string, start: string): Promise<Target> {
    const path = existsSync(given) ? realpathSync(given) : given;
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats && !(stats.isFile() && (stats.size === 0 || startOf(path, start.length) === start))) {
      throw new InputError(`will not replace ${quote(given, 200)}, which is not what to-corpus writes there`);
    }
    const part = join(dirname(path), `.${basename(path)}.part`);
    const unlock = await tryLock(part);
    if (!unlock) throw new InputError(`another to-corpus is writing ${quote(given, 200)}`);
    return new Target(path, part, unlock);
  }

  /** An empty input is more likely a failed command before this one than a wish for an empty corpus. */
  commit(documents: number): void {
    if (documents === 0 && statSync(this.path, { throwIfNoEntry: false })?.size) {
      throw new InputError(`no documents, so ${quote(this.path, 200)} is left as it was`);
    }
    const file = openSync(this.part, 'a');
    fsyncSync(file);
    closeSync(file);
    renameSync(this.part, this.path);
  }

  [Symbol.dispose](): void {
    rmSync(this.part, { force: true });
    this.unlock();
  }
}

function startOf(path: string, length: number): string {
  const [file, bytes] = [openSync(path, 'r'), Buffer.alloc(length)];
  readSync(file, bytes);
  closeSync(file);
  return bytes.toString();
}
