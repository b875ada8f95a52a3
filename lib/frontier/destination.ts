/** Where a loop's records go. */
import { InputError } from '../base/errors.ts';
import { createEncoder, fileStart, wantedFields, type Encoding } from '../records/write/encode.ts';
import type { OutFile, OutMark } from '../store/out-file.ts';
import type { FrontierStore, Setting } from './store.ts';

export interface Destination {
  encoding: Encoding;
  /** Resolves when the lines are safe, with what the frontier must note in the transaction that marks them done. */
  write(lines: string): Promise<Setting | undefined>;
  /** Takes back the last `write`, where that can be done. */
  retract?(): void;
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

/** How far ahead the limit of a file is set, besides four batches: an eighth of its length, within these bounds. */
const [MIN_HEADROOM, MAX_HEADROOM] = [1 << 16, 1 << 24];

/** A file whose length the frontier notes under `name`. Call `resume` or `empty` before the first `write`. */
export class FileDestination implements Destination {
  private begunAs: Shape = {};
  private limit = 0;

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
    const noted = stored === undefined ? undefined : (JSON.parse(stored) as OutMark & Shape);
    if (noted?.length) this.begunAs = noted;
    this.shape.extraction = this.begunAs.extraction;
    this.check('layout', this.shape.layout!, (layout) => `as ${layout}`);
    this.check('fields', this.shape.fields!, (list) => (list ? `with --fields ${list}` : 'without --fields'));
    this.file.resume(noted, warn);
    if (!noted) await this.finish();
  }

  async empty(): Promise<void> {
    this.file.empty();
    await this.finish();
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

  /** Notes that nothing beyond the file's present end is a run's. All that was written must be committed. */
  async finish(): Promise<void> {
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
      value: JSON.stringify({ ...this.file.mark, limit: this.limit, ...this.shape }),
    };
  }
}
