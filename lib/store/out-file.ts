/** An output file that a killed run can carry on with: nothing lost, nothing twice. */
import {
  closeSync,
  constants,
  existsSync,
  fdatasync,
  fstatSync,
  ftruncateSync,
  openSync,
  readSync,
  realpathSync,
  statSync,
  writeSync,
} from 'node:fs';
import { promisify } from 'node:util';
import { InputError, reasonOf, TryLaterError } from '../base/errors.ts';
import { tryLock, type Unlock } from './lock.ts';

/** How far the file is known to be good. Its owner stores this with the work that it accounts for. */
export interface OutMark {
  length: number;
  /** The last bytes, by which another file in its place is recognised. */
  ending: string;
}

export const EMPTY_FILE: OutMark = { length: 0, ending: '' };
const ENDING_BYTES = 48;

export class OutFile {
  private length = 0;

  private constructor(
    private readonly name: string,
    private readonly file: number,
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
      return new OutFile(name, openSync(path, constants.O_RDWR | constants.O_CREAT), unlock, advice);
    } catch (error) {
      unlock();
      throw new InputError(`cannot write to ${name}: ${reasonOf(error)}`);
    }
  }

  /**
   * Cuts the file back to the stored mark; pass EMPTY_FILE to start over. With no mark the file must be empty:
   * store the one returned before the first `append`.
   */
  resumeAt(mark: OutMark | undefined): OutMark {
    const { size } = fstatSync(this.file);
    const { length, ending } = mark ?? EMPTY_FILE;
    let problem;
    if (!mark && size > 0) problem = 'exists, and there is no state to carry on from';
    else if (size < length) problem = `is shorter than the last run left it (${size} of ${length} bytes)`;
    else if (this.markAt(length).ending !== ending) problem = 'has changed since the last run';
    if (problem) throw new InputError(`${this.name} ${problem}; ${this.advice}`);
    if (size > length) ftruncateSync(this.file, length);
    this.length = length;
    return { length, ending };
  }

  /** Resolves when whole `lines` are on the disk. If it fails, the file is left as it was. */
  async append(lines: string | Uint8Array): Promise<OutMark> {
    const bytes = typeof lines === 'string' ? Buffer.from(lines) : lines;
    try {
      for (let done = 0; done < bytes.length;) {
        done += writeSync(this.file, bytes, done, bytes.length - done, this.length + done);
      }
      if (bytes.length > 0) await promisify(fdatasync)(this.file);
    } catch (error) {
      ftruncateSync(this.file, this.length);
      throw new InputError(`cannot write to ${this.name}: ${reasonOf(error)}`);
    }
    this.length += bytes.length;
    return this.markAt(this.length);
  }

  close(): void {
    closeSync(this.file);
    this.unlock();
  }

  private markAt(length: number): OutMark {
    const ending = Buffer.alloc(Math.min(length, ENDING_BYTES));
    readSync(this.file, ending, 0, ending.length, length - ending.length);
    return { length, ending: ending.toString('base64') };
  }
}
