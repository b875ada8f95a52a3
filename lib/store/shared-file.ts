/** Appends to a file that other processes append to, such that a kill leaves no half of anything for long. */
import {
  closeSync,
  existsSync,
  fstatSync,
  ftruncateSync,
  openSync,
  readFileSync,
  readSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { InputError } from '../base/errors.ts';
import { waitForLock } from './lock.ts';

/** What `PATH.pending` says while an append is under way. */
interface Pending {
  version: number;
  offset: number;
  /** The first bytes to be written, in hexadecimal, by which another file in its place is recognised. */
  start: string;
}

const VERSION = 1;
const START_BYTES = 256;

/** `take` is called once the file is this process's alone. */
export async function appendWhole(path: string, take: () => Iterable<Buffer>): Promise<void> {
  const unlock = await waitForLock(path);
  const notePath = `${path}.pending`;
  let file: number | undefined;
  try {
    file = openSync(path, 'a+');
    undoPending(file, notePath);
    let pending: Pending | undefined;
    for (const block of take()) {
      if (!pending) {
        pending = {
          version: VERSION,
          offset: fstatSync(file).size,
          start: block.toString('hex', 0, START_BYTES),
        };
        writeFileSync(notePath, JSON.stringify(pending));
      }
      writeFileSync(file, block);
    }
    rmSync(notePath, { force: true });
  } catch (error) {
    if (file !== undefined) undoPending(file, notePath);
    throw error;
  } finally {
    if (file !== undefined) closeSync(file);
    unlock();
  }
}

function undoPending(file: number, notePath: string): void {
  if (!existsSync(notePath)) return;
  // A note that is empty was being written, and the append had not begun.
  const pending = JSON.parse(readFileSync(notePath, 'utf8') || 'null') as Pending | null;
  if (pending && pending.version > VERSION) {
    throw new InputError(`${JSON.stringify(notePath)} is in a newer format; upgrade crawlpipe`);
  }
  if (pending) {
    const found = Buffer.alloc(pending.start.length / 2);
    const length = readSync(file, found, 0, found.length, pending.offset);
    if (length > 0 && pending.start.startsWith(found.toString('hex', 0, length)))
      ftruncateSync(file, pending.offset);
  }
  rmSync(notePath);
}
