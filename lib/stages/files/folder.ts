/** A folder of downloads. A file has its own name only once it is whole and verified. */
import { existsSync, lstatSync, mkdirSync, realpathSync, renameSync, statSync, type Stats } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError, quote, reasonOf } from '../../base/errors.ts';
import { failure, FailureError } from '../../records/failures.ts';
import { Queue } from '../../base/queue.ts';
import { mayStartRequest } from '../../http/open-files.ts';
import { waitForLock } from '../../store/lock.ts';
import type { Failure } from '../../records/types.ts';
import { NO_LEDGER, openLedger, type KnownFile, type FileLedger } from './ledger.ts';
import { placeIn, shortHash, WORK_FOLDER } from './names.ts';
import { inspect, verify } from './verify.ts';
import type { Algorithm, Expectation } from './wanted.ts';

export interface Target {
  /** Its path from the folder. */
  place: string;
  /** The `urlKey` of its URL; empty if there is none. */
  source: string;
  expected: Expectation;
}

/** Each takes a file descriptor. */
const MAX_LOCKS = 400;

export class Folder {
  private locks = 0;
  private readonly waitingToLock = new Queue<() => void>();

  private constructor(
    /** As it was named. */
    readonly dir: string,
    private readonly root: string,
    readonly ledger: FileLedger,
    private readonly signal?: AbortSignal,
  ) {}

  static async open(dir: string, signal?: AbortSignal): Promise<Folder> {
    try {
      mkdirSync(join(dir, WORK_FOLDER), { recursive: true });
    } catch (error) {
      throw new InputError(`cannot write to ${JSON.stringify(dir)}: ${reasonOf(error)}`);
    }
    return Folder.openExisting(dir, signal);
  }

  /** Leaves no trace in a folder that has had no download. */
  static async openExisting(dir: string, signal?: AbortSignal): Promise<Folder> {
    if (!existsSync(dir)) throw new InputError(`no folder ${JSON.stringify(dir)}`);
    const work = join(dir, WORK_FOLDER);
    const ledger = existsSync(work) ? await openLedger(join(work, 'ledger.db')) : NO_LEDGER;
    return new Folder(dir, realpathSync(dir), ledger, signal);
  }

  placeOf(dest: string): string {
    return placeIn(this.root, dest);
  }

  partialPath(place: string): string {
    return join(this.root, WORK_FOLDER, `${shortHash(place)}.part`);
  }

  /** Runs `work` when no other record, in any process, is working on this place. */
  async exclusively<Result>(place: string, work: () => Promise<Result>): Promise<Result> {
    if (!mayStartRequest(this.locks++) || this.locks > MAX_LOCKS)
      await new Promise<void>((resolve) => this.waitingToLock.push(resolve));
    let unlock;
    try {
      unlock = await waitForLock(this.partialPath(place), this.signal);
      return await work();
    } finally {
      unlock?.();
      this.locks--;
      this.waitingToLock.shift()?.();
    }
  }

  /** The file, if it was verified for this target and has not changed since. Its content is not read. */
  alreadyVerified({ place, source, expected }: Target): KnownFile | undefined {
    const known = this.ledger.files.get(place);
    const stats = known?.source === source ? this.statsOf(place) : undefined;
    if (!known || !stats || stats.mtimeMs !== known.changedAt || stats.size !== known.facts.size)
      return undefined;
    const hasDigests = Object.keys(expected.digests).every((name) => known.facts.digests[name as Algorithm]);
    return hasDigests && !verify(known.facts, place, expected) ? known : undefined;
  }

  /** Reads what is at the target's place, and notes it if it is the file that is wanted. */
  async examine({ place, source, expected }: Target): Promise<KnownFile | { error: Failure }> {
    const stats = this.statsOf(place);
    if (!stats) return { error: failure('missing_file', `no file ${quote(place)}`) };
    const known = this.ledger.files.get(place);
    const facts = await inspect(join(this.root, place), expected, this.signal);
    const hasChecksum = Object.keys(expected.digests).length > 0;
    const hasChanged = known !== undefined && known.facts.digests.sha256 !== facts.digests.sha256;
    let error = verify(facts, place, expected);
    if (known?.source && source && known.source !== source && (error || !hasChecksum)) {
      throw new FailureError('dest_taken', `${quote(place)} holds the file of ${quote(known.source, 200)}`);
    }
    if (hasChanged && !hasChecksum)
      error ??= failure('wrong_checksum', 'it has changed since it was verified');
    if (error) {
      if (hasChanged) this.ledger.files.set(place, { ...known, changedAt: undefined });
      return { error };
    }
    const origin = hasChanged ? undefined : known?.origin;
    const file = { source: known?.source || source, facts, changedAt: stats.mtimeMs, origin };
    this.ledger.files.set(place, file);
    return file;
  }

  /** Gives a verified partial file its name. What had that name is kept beside it, as a numbered backup. */
  async admit(place: string, file: KnownFile): Promise<KnownFile> {
    const [partial, path] = [this.partialPath(place), join(this.root, place)];
    const handle = await open(partial, 'r+');
    await handle.datasync().finally(() => handle.close());
    // Its folders may have changed while the file came.
    this.placeOf(place);
    const isTaken = this.statsOf(place) !== undefined;
    mkdirSync(dirname(path), { recursive: true });
    if (isTaken) {
      let number = 1;
      while (lstatSync(`${path}.~${number}~`, { throwIfNoEntry: false })) number++;
      renameSync(path, `${path}.~${number}~`);
    }
    const admitted = { ...file, changedAt: statSync(partial).mtimeMs };
    this.ledger.files.set(place, admitted);
    renameSync(partial, path);
    this.ledger.partials.delete(place);
    return admitted;
  }

  private statsOf(place: string): Stats | undefined {
    let stats;
    try {
      stats = lstatSync(join(this.root, place), { throwIfNoEntry: false });
    } catch (error) {
      throw new FailureError('bad_dest', `${reasonOf(error)}: ${quote(place)}`);
    }
    if (stats && !stats.isFile()) throw new FailureError('bad_dest', `not a regular file: ${quote(place)}`);
    return stats;
  }
}
