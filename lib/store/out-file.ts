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

const EMPTY_FILE: OutMark = { length: 0, ending: '' };
const ENDING_BYTES = 48;

export class OutFile implements Disposable {
  /** Where the file ends now. */
  mark = EMPTY_FILE;
  private markBefore = EMPTY_FILE;
  private header = '';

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
   * Cuts the file back to the mark that its owner stored, or empties it to `restart`. With no mark the file must be
   * empty, so store one before the first `append`. An empty file gets `header` with its first lines.
   */
  resume(stored: OutMark | undefined, header: string, restart = false): void {
    const mark = restart ? EMPTY_FILE : stored;
    const { size } = fstatSync(this.file);
    const { length, ending } = mark ?? EMPTY_FILE;
    let problem;
    if (!mark && size > 0) problem = 'exists, and there is no state to carry on from';
    else if (size < length) problem = `is shorter than the last run left it (${size} of ${length} bytes)`;
    else if (this.markAt(length).ending !== ending) problem = 'has changed since the last run';
    if (problem) throw new InputError(`${this.name} ${problem}; ${this.advice}`);
    if (size > length) ftruncateSync(this.file, length);
    this.mark = { length, ending };
    this.header = header;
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

  private markAt(length: number): OutMark {
    const ending = Buffer.alloc(Math.min(length, ENDING_BYTES));
    readSync(this.file, ending, 0, ending.length, length - ending.length);
    return { length, ending: ending.toString('base64') };
  }
}
