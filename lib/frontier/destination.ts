/** Where a loop's records go. */
import { randomInt } from 'node:crypto';
import { InputError } from '../base/errors.ts';
import { createEncoder, fileStart, wantedFields, type Encoding } from '../records/write/encode.ts';
import type { OutFile, OutMark } from '../store/out-file.ts';
import { indexOldFile, namesUrl, unnamedPage } from './history/old-file.ts';
import { cutHistory, historyLength, partVersions } from './history/rewrite.ts';
import type { Version } from './ledger.ts';
import type { FrontierStore, Setting } from './store.ts';

export interface Destination {
  encoding: Encoding;
  /** Resolves when the lines are safe, with what the frontier must note in the transaction that marks them done. */
  write(lines: string): Promise<Setting | undefined>;
  /** Takes back the last `write`, where that can be done. */
  retract?(): void;
  /** Only a file has these. They tell where the pages of the last `write` lie. */
  place?(written: readonly { page: string; lines: string }[]): Version[];
  /** Call before a version is added or ended, or a page is compared with what was written. */
  index?(): Promise<void>;
  /** What stands for the page of the lines that an earlier release wrote without their URLs, while there are any. */
  unnamedPage?: string;
  endUnnamed?(): Promise<void>;
  /** Told the options of `extract` that shape the records. It throws if earlier records were made with others. */
  checkExtraction?(options: string): void;
}

/** What must stay the same through a file. A part that is not known is not compared. */
interface Shape {
  /** The format and header. */
  layout?: string;
  fields?: string;
  extraction?: string;
}

/** How the ledger knows a file. */
interface Account {
  /** Undefined until the lines that an earlier release wrote are in the ledger. */
  file?: number;
  /** How many bytes have gone to the history. */
  removed?: number;
  unnamedPage?: string;
  /** Set while the file is rewritten: the history's length before, and in the end the mark of the new file. */
  rewrite?: { historyLength: number; mark?: OutMark };
}

const newFileNumber = (): number => randomInt(1, 2 ** 48);

/** How far ahead the limit of a file is set, besides four batches: an eighth of its length, within these bounds. */
const [MIN_HEADROOM, MAX_HEADROOM] = [1 << 16, 1 << 24];

/** A file whose length the frontier notes under `name`. Call `resume` or `empty` before the first `write`. */
export class FileDestination implements Destination {
  private begunAs: Shape = {};
  private limit = 0;
  private account: Account = { file: newFileNumber() };

  private constructor(
    private readonly file: OutFile,
    private readonly store: FrontierStore,
    private readonly name: string,
    readonly encoding: Encoding,
    private readonly shape: Shape,
  ) {}

  static async create(
    file: OutFile,
    store: FrontierStore,
    name: string,
    encoding: Encoding,
  ): Promise<FileDestination> {
    const { header } = await createEncoder(encoding);
    file.header = fileStart(encoding) + header;
    const fields = wantedFields(encoding);
    const shape = { layout: `${encoding.format} ${header}`.trim(), fields: fields?.join() ?? '' };
    return new FileDestination(file, store, name, encoding, shape);
  }

  /** Carries on from where the frontier last noted the file. */
  async resume(warn: (message: string) => void): Promise<void> {
    const stored = await this.store.setting(this.name);
    const noted =
      stored === undefined ? undefined : (JSON.parse(stored) as OutMark & Shape & { account?: Account });
    if (noted?.length) this.begunAs = noted;
    this.shape.extraction = this.begunAs.extraction;
    this.check('layout', this.shape.layout!, (layout) => `as ${layout}`);
    this.check('fields', this.shape.fields!, (list) => (list ? `with --fields ${list}` : 'without --fields'));
    if (noted?.length) this.account = noted.account ?? {};
    else this.account = noted?.account ?? this.account;
    const { rewrite } = this.account;
    const isRewritten = rewrite?.mark !== undefined && rewrite.mark.length === this.file.size;
    this.file.resume(isRewritten ? rewrite.mark : noted, warn);
    if (isRewritten) await this.endRewrite(noted!.length);
    else if (rewrite) {
      cutHistory(this.file, rewrite.historyLength);
      this.account.rewrite = undefined;
    }
    if (!noted || rewrite) await this.noteEnd();
    if (!namesUrl(this.encoding)) await this.index();
  }

  get unnamedPage(): string | undefined {
    return this.account.unnamedPage;
  }

  async endUnnamed(): Promise<void> {
    const ended = [{ page: this.account.unnamedPage!, ending: 'replaced' as const }];
    this.account.unnamedPage = undefined;
    await this.store.commit({ ledger: { ended }, setting: this.setting() });
  }

  async index(): Promise<void> {
    if (this.account.file !== undefined) return;
    const file = newFileNumber();
    const hasRows = this.shape.extraction?.includes('--each') ?? true;
    await indexOldFile(this.file, file, this.store, this.encoding, hasRows);
    this.account = { file, unnamedPage: namesUrl(this.encoding) ? undefined : unnamedPage(file) };
    await this.noteEnd();
  }

  place(written: readonly { page: string; lines: string }[]): Version[] {
    const { file, removed = 0 } = this.account;
    let position = removed + this.file.mark.length;
    const versions = written.toReversed().map(({ page, lines }) => {
      const length = Buffer.byteLength(lines);
      return { file: file!, position: (position -= length), length, page };
    });
    return versions.reverse();
  }

  async empty(): Promise<void> {
    this.file.empty();
    this.account = { file: newFileNumber() };
    await this.noteEnd();
  }

  checkExtraction(options: string): void {
    this.check('extraction', options, (begun) => `with ${begun || 'the default extraction'}`);
  }

  async write(lines: string): Promise<Setting> {
    const { length } = this.file.mark;
    const bytes = Buffer.byteLength(this.file.header) + Buffer.byteLength(lines);
    if (length + bytes > this.limit) {
      // A power cut can undo the commits since the last durable one, so that one must allow for all of them.
      this.limit =
        length + 4 * bytes + Math.min(Math.max(Math.floor(length / 8), MIN_HEADROOM), MAX_HEADROOM);
      await this.store.commit({ setting: this.setting(), isDurable: true });
    }
    await this.file.append(lines);
    return this.setting();
  }

  retract(): void {
    this.file.retract();
  }

  /** Moves the versions that have ended to the history. All that was written must be committed. */
  async finish(): Promise<void> {
    await this.index();
    await this.noteEnd();
    const { file, store, account } = this;
    if ((await store.ledger.markLeaving(account.file!)) === 0) return;
    // Each step is noted before it is taken, so that the next run can tell how far a dead one came.
    const { length } = file.mark;
    account.rewrite = { historyLength: historyLength(file) };
    await store.commit({ setting: this.setting(), isDurable: true });
    await partVersions(file, account.file!, store.ledger, this.encoding.format);
    await file.takeSuccessor(async (mark) => {
      account.rewrite!.mark = mark;
      await store.commit({ setting: this.setting(), isDurable: true });
    });
    await this.endRewrite(length);
  }

  private async endRewrite(lengthBefore: number): Promise<void> {
    const { account } = this;
    this.limit = this.file.mark.length;
    account.removed = (account.removed ?? 0) + lengthBefore - this.limit;
    account.rewrite = undefined;
    await this.store.commit({ ledger: { leftFile: account.file }, setting: this.setting(), isDurable: true });
  }

  /** Notes that nothing beyond the file's present end is a run's. */
  private async noteEnd(): Promise<void> {
    this.limit = this.file.mark.length;
    await this.store.commit({ setting: this.setting() });
  }

  private check(part: keyof Shape, value: string, describe: (begun: string) => string): void {
    const begun = this.begunAs[part] ?? value;
    if (begun !== value) {
      throw new InputError(
        `the output was begun ${describe(begun)}; keep to that, or start over with --restart`,
      );
    }
    this.shape[part] = value;
  }

  private setting(): Setting {
    return {
      name: this.name,
      value: JSON.stringify({ ...this.file.mark, limit: this.limit, ...this.shape, account: this.account }),
    };
  }
}
