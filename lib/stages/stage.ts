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
  /** The same for a link that is left out, with these marks. */
  isKnownSkip?: (url: string, depth: number, marks: number) => boolean;
}

/**
 * A stage at work on one thread. A page that takes too long is broken off at any point and read again in another thread,
 * so a step changes nothing that outlasts the page, but in `count`. Only what it does before it returns is timed.
 */
export interface Step<Tally = unknown> {
  (page: Page): Page[] | Promise<Page[]>;
  /** Called before any stage has the page, so that the fullest parse comes first and all can share it. */
  prepare?: (page: Page) => void;
  /** Whether a page may take long however small it is, and so is read in the thread apart from the first. */
  isHeavy?: (page: Page) => boolean;
  /** Adds a page of the input to the tally, once every stage has read it. */
  count?(page: Page): void;
  /** Hands over what this thread has gathered, for another thread to `absorb`. */
  tally?(): Tally;
  absorb?(tally: Tally): void;
  /** Runs once, with every thread's tally absorbed. It may return batches of records to write last. */
  finish?(messages: Messages): Iterable<JsonRecord[]> | void;
}

/** Options and tallies cross between threads, so both are plain data. */
export interface Stage<Options = unknown, Tally = unknown> {
  /** Its folder in lib/stages, whose stage.ts exports it as the default. A worker thread finds it there. */
  name: string;
  create(options: Options, env: StageEnv): Step<Tally> | Promise<Step<Tally>>;
}

/** Stages with their options, in the order in which a page passes through them. */
export type Chain = { stage: Stage; options: unknown }[];

/** A link of a chain, whose options are checked against its stage. */
export function using<Options, Tally>(stage: Stage<Options, Tally>, options: Options): Chain[number] {
  return { stage, options };
}
