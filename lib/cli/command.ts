import type { Messages } from '../stages/stage.ts';
import { FORMATS } from '../records/write/encode.ts';
import { choice, flag, names, rareExcept, under, withDefault, type OptionTable } from './options/kinds.ts';
import type { Output } from './output.ts';
import type { Arguments } from './options/parse.ts';
import type { Report } from './report.ts';

export const commonOptions = rareExcept(
  ['format', 'plain', 'fields', 'quiet'],
  under('Output', {
    format: withDefault('ndjson', choice(FORMATS, 'How to write records.')),
    plain: flag('Write the main field alone, one a line.'),
    fields: names('A,B', 'Write only these fields, in this order. A failure keeps its `error`.'),
    quiet: flag('Write no progress, warnings or summary to stderr.'),
    help: flag('Show the usage with every option, and exit. `-h` shows one screen of it.'),
    version: flag('Show the version and exit.'),
  }),
);

/** What a running command is given. It can be passed as it is to the readers in lib/records, and to `runFilter`. */
export interface Context<Table extends OptionTable = OptionTable>
  extends Arguments<Table & Omit<typeof commonOptions, keyof Table>>, Messages {
  /** Whether the command is in the pipeline of a `frontier run`. */
  isInLoop: boolean;
  onFailure: (code: string) => void;
  output: Output;
  report: Report;
  /** Aborted by SIGINT, SIGTERM and SIGHUP: save what you have, and return. */
  signal: AbortSignal;
}

export interface Command<Table extends OptionTable = OptionTable> {
  name: string;
  /** What follows the name, one entry for each form of the command. */
  usage: string[];
  /** What it reads, what it writes, and what that costs in time and memory. */
  description: string;
  examples: string[];
  /** The field that `--plain` writes. */
  mainField: string;
  /** Whether failure records can be among its output. */
  writesFailures?: boolean;
  options: Table;
  /** The path of another command, if that one should have the process and the arguments after the first. */
  delegate?(argv: string[]): string | undefined;
  run(context: Context<Table>): Promise<void>;
}

export function defineCommand<Table extends OptionTable>(command: Command<Table>): Command<Table> {
  return command;
}

/** A command's own options, then the common ones that it does not redefine. */
export function optionsOf<Table extends OptionTable>(command: Command<Table>): Table & typeof commonOptions {
  return { ...command.options, ...commonOptions, ...command.options };
}
