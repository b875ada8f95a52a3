import { resolve } from 'node:path';
import minimist from 'minimist';
import { UsageError } from '../../base/errors.ts';
import { unknownName } from '../../base/unknown-name.ts';
import { environmentName, flagName, type OptionTable, type OptionValues } from './kinds.ts';

export interface Arguments<Table extends OptionTable> {
  options: OptionValues<Table>;
  /** The keys of the options that were typed on the command line. */
  given: Set<keyof Table>;
  operands: string[];
}

export function parseArguments<Table extends OptionTable>(table: Table, argv: string[]): Arguments<Table> {
  const flags = Object.keys(table).map(flagName);
  const parsed = minimist(disambiguate(table, argv), { string: [...flags, '_'] });
  const options: Record<string, unknown> = {};
  const given = new Set<keyof Table>();

  for (const [key, option] of Object.entries(table)) {
    const typed = parsed[flagName(key)] as string | string[] | undefined;
    const inherited = option.fromEnvironment ? process.env[environmentName(key)] : undefined;
    if (typed !== undefined) given.add(key);
    try {
      options[key] = option.read([typed ?? (inherited || [])].flat());
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      const source = typed === undefined ? environmentName(key) : `--${flagName(key)}`;
      throw new UsageError(`${source}: ${error.message}`);
    }
  }
  checkFilesDiffer(options);
  return { options: options as OptionValues<Table>, given, operands: parsed._ };
}

/** Given one file, two of these would write over each other, or wait for each other's lock. */
const FILE_OPTIONS = ['out', 'state', 'log', 'warc', 'cookies'];

function checkFilesDiffer(options: Record<string, unknown>): void {
  const owners = new Map<string, string>();
  for (const key of FILE_OPTIONS) {
    if (typeof options[key] !== 'string') continue;
    const owner = owners.getOrInsert(resolve(options[key]), key);
    if (owner !== key) throw new UsageError(`--${owner} and --${key} name the same file`);
  }
}

/**
 * Refuses unknown options, on some of which minimist throws, and adds `=` where it would guess wrongly: it takes the
 * operand after a flag for the flag's value, and a value that begins with a dash for an option.
 */
function disambiguate(table: OptionTable, argv: string[]): string[] {
  const byFlag = new Map(Object.entries(table).map(([key, option]) => [`--${flagName(key)}`, option]));
  const words = [...argv];
  for (let at = 0; at < words.length && words[at] !== '--'; at++) {
    const word = words[at] === '-h' ? '--help' : words[at]!;
    const [name = '', value] = [word.split('=', 1)[0], words[at + 1]];
    if (/^-./.test(word) && !byFlag.has(name)) throw unknownName('option', name, [...byFlag.keys()]);
    if (!byFlag.has(word)) continue;
    const { placeholder, bare, choices } = byFlag.get(word)!;
    if (!placeholder) words[at] = `${word}=true`;
    else if (bare && !choices?.includes(value!) && !/^[a-z]+$/i.test(value ?? ''))
      words[at] = `${word}=${bare}`;
    else if (value === undefined || byFlag.has(value)) throw new UsageError(`${word} needs a value`);
    else if (value.startsWith('-')) words.splice(at, 2, `${word}=${value}`);
  }
  return words;
}
