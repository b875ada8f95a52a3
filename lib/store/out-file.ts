/** An output file that a killed run can carry on with: nothing lost, nothing twice. */
import {
  closeSync,
  constants,
  copyFileSync,
  existsSync,
  fdatasync,
  fdatasyncSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  readSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { InputError, reasonOf, TryLaterError } from '../base/errors.ts';
import { tryLock, type Unlock } from './lock.ts';

/** How far the file is known to be good. Its owner stores this with the work that it accounts for. */
export interface OutMark {
  length: number;
  /** The last bytes, by which another file in its place is recognised. */
  ending: string;
  /** The most that the file can have grown to before a later mark was stored, where that is known. */
  limit?: number;
}

const EMPTY_FILE: OutMark = { length: 0, ending: '' };
const ENDING_BYTES = 48;
const BLOCK_BYTES = 1 << 20;

export class OutFile implements Disposable {
  /** Where the file ends now. */
  mark = EMPTY_FILE;
  private markBefore = EMPTY_FILE;
  /** Goes before the first lines of an empty file. */
  header = '';

  private constructor(
    readonly path: string,
    private file: number,
    private readonly unlock: Unlock,
    private readonly advice: string,
  ) {}

  /** Makes this process the file's one owner. It changes nothing in the file. `advice` ends the message that refuses it. */
  static async open(
    path: string,
    advice = 'name another file, or start over with --restart',
  ): Promise<OutFile> {
    const name = JSON.stringify(path);
    const exists = existsSync(path);
    if (exists && !statSync(path).isFile())
      throw new InputError(`cannot write to ${name}: not a regular file`);
    const unlock = await tryLock(exists ? realpathSync(path) : path);
    if (!unlock) throw new TryLaterError(`another run is writing ${name}`);
    try {
      return new OutFile(path, openSync(path, constants.O_RDWR | constants.O_CREAT), unlock, advice);
    } catch (error) {
      unlock();
      throw new InputError(`cannot write to ${name}: ${reasonOf(error)}`);
    }
  }

  get size(): number {
    return fstatSync(this.file).size;
  }

  get mode(): number {
    return fstatSync(this.file).mode & 0o777;
  }

  /** Where to write the file that is to take this one's place. */
  get successorPath(): string {
    return `${realpathSync(this.path)}.rewritten`;
  }

  /** Puts the successor in the file's place in one step, once `store` has been given its mark. */
  async takeSuccessor(store: (mark: OutMark) => Promise<void>): Promise<void> {
    const [from, to] = [this.successorPath, realpathSync(this.path)];
    closeSync(this.file);
    this.file = openSync(from, 'r+');
    const mark = this.markAt(this.size);
    await store(mark);
    renameSync(from, to);
    using opened = new DisposableStack();
    fsyncSync(opened.adopt(openSync(dirname(to), 'r'), closeSync));
    this.mark = mark;
  }

  private get name(): string {
    return JSON.stringify(this.path);
  }

  /**
   * Cuts the file back to the mark that its owner stored, and keeps what is cut in PATH.cut. With no mark the file
   * must be empty, so store one before the first `append`.
   */
  resume(mark: OutMark | undefined, warn: (message: string) => void): void {
    const { size } = fstatSync(this.file);
    const { length, ending, limit = Infinity } = mark ?? EMPTY_FILE;
    let problem;
    if (!mark && size > 0) problem = 'exists, and there is no state to carry on from';
    else if (size < length) problem = `is shorter than the last run left it (${size} of ${length} bytes)`;
    else if (this.markAt(length).ending !== ending) problem = 'has changed since the last run';
    else if (size > limit && this.blocksFrom(length).some((block) => block.includes('\n'))) {
      throw new InputError(
        `${this.name} has ${size - length} bytes more than its state knows of; bring the state's -wal file if it was left behind, or else move away all after the first ${length} bytes`,
      );
    }
    if (problem) throw new InputError(`${this.name} ${problem}; ${this.advice}`);
    if (size > length) {
      this.keepFrom(length);
      ftruncateSync(this.file, length);
      warn(
        `moved the last ${size - length} bytes of ${this.name}, which no run had committed, to ${JSON.stringify(`${this.path}.cut`)}`,
      );
    }
    this.mark = { length, ending };
  }

  /** Keeps what it had as PATH.old, since a pattern with a slip in it may match nothing, and that shows only at the end. */
  empty(): void {
    try {
      if (fstatSync(this.file).size > 0)
        copyFileSync(this.path, `${this.path}.old`, constants.COPYFILE_FICLONE);
    } catch (error) {
      throw new InputError(`cannot write beside ${this.name}: ${reasonOf(error)}`);
    }
    ftruncateSync(this.file, 0);
    this.mark = EMPTY_FILE;
  }

  /** Resolves when whole `lines` are on the disk. If it fails, the file is left as it was. */
  async append(lines: string): Promise<OutMark> {
    const { length } = (this.markBefore = this.mark);
    const bytes = Buffer.from(length === 0 ? this.header + lines : lines);
    try {
      for (let done = 0; done < bytes.length;) {
        done += writeSync(this.file, bytes, done, bytes.length - done, length + done);
      }
      if (bytes.length > 0) await promisify(fdatasync)(this.file);
    } catch (error) {
      this.retract();
      throw new InputError(`cannot write to ${this.name}: ${reasonOf(error)}`);
    }
    return (this.mark = this.markAt(length + bytes.length));
  }

  /** Takes back the last `append`. */
  retract(): void {
    this.mark = this.markBefore;
    ftruncateSync(this.file, this.mark.length);
  }

  [Symbol.dispose](): void {
    closeSync(this.file);
    this.unlock();
  }

  *blocksFrom(position: number, end = this.size): Generator<Buffer> {
    while (position < end) {
      const block = Buffer.allocUnsafe(Math.min(BLOCK_BYTES, end - position));
      const length = readSync(this.file, block, { position });
      if (length === 0) return;
      position += length;
      yield block.subarray(0, length);
    }
  }

  private keepFrom(position: number): void {
    try {
      using opened = new DisposableStack();
      const kept = opened.adopt(openSync(`${this.path}.cut`, 'a', fstatSync(this.file).mode), closeSync);
      let isWholeLine = true;
      for (const block of this.blocksFrom(position)) {
        writeFileSync(kept, block);
        isWholeLine = block.at(-1) === 0x0a;
      }
      if (!isWholeLine) writeFileSync(kept, '\n');
      fdatasyncSync(kept);
    } catch (error) {
      throw new InputError(`cannot write beside ${this.name}: ${reasonOf(error)}`);
    }
  }

  private markAt(length: number): OutMark {
    const ending = Buffer.alloc(Math.min(length, ENDING_BYTES));
    readSync(this.file, ending, 0, ending.length, length - ending.length);
    return { length, ending: ending.toString('base64') };
  }
}
