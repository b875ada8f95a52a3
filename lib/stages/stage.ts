/** What a stage is. The runners in lib/run drive any stage through this interface, and know none by name. */
import type { Page } from '../page/page.ts';
import type { JsonRecord } from '../records/types.ts';

export interface Messages {
  warn: (message: string) => void;
  /** Names input that was passed over. A command goes on and exits with 1; the library throws. */
  onBadInput: (message: string) => void;
}

export interface StageEnv extends Messages {
  /** The fields that will be written, so that the work for others can be skipped. Undefined means all. */
  fields?: string[];
  /** A frontier reads the result, and needs one record for each page, with its `url` and `links`. */
  isInLoop: boolean;
  /** Whether the frontier already has this link, so that its record need not be made. */
  isKnownLink?: (url: string, depth: number) => boolean;
}

/** A stage at work on one thread. */
export interface Step<Tally = unknown> {
  (page: Page): Promise<Page[]>;
  /** Called before any stage has the page, so that the fullest parse comes first and all can share it. */
  prepare?: (page: Page) => void;
  /** What this thread has gathered, for `finish`. */
  tally?: () => Tally;
}

/** Options and tallies cross between threads, so both are plain data. */
export interface Stage<Options = unknown, Tally = unknown> {
  /** Its folder in lib/stages, whose stage.ts exports it as the default. A worker thread finds it there. */
  name: string;
  create(options: Options, env: StageEnv): Promise<Step<Tally>>;
  /** Runs once, after the last page, with every thread's tally. It may return batches of records to write last. */
  finish?(tallies: Tally[], options: Options, messages: Messages): Iterable<JsonRecord[]> | void;
}

/** Stages with their options, in the order in which a page passes through them. */
export type Chain = { stage: Stage; options: unknown }[];

/** A link of a chain, whose options are checked against its stage. */
export function using<Options, Tally>(stage: Stage<Options, Tally>, options: Options): Chain[number] {
  return { stage, options };
}
