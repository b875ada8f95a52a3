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
  const parsed = minimist(attachValues(table, argv), { string: [...flags, '_'] });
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
  return { options: options as OptionValues<Table>, given, operands: parsed._ };
}

/**
 * Spells every option as `--name=value`. Left to itself, minimist would accept unknown options, take the
 * operand after a flag for its value, and take a value that begins with a dash for an option.
 */
function attachValues(table: OptionTable, argv: string[]): string[] {
  const byFlag = new Map(Object.entries(table).map(([key, option]) => [`--${flagName(key)}`, option]));
  const words: string[] = [];
  const rest = [...argv];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') return [...words, word, ...rest];
    if (word === '-h') word = '--help';
    if (/^-./.test(word)) {
      const name = word.split('=', 1)[0]!;
      const option = byFlag.get(name);
      if (!option) throw unknownName('option', name, [...byFlag.keys()]);
      if (name === word) {
        const value = option.placeholder ? rest.shift() : 'true';
        if (value === undefined || byFlag.has(value)) throw new UsageError(`${name} needs a value`);
        word = `${name}=${value}`;
      }
    }
    words.push(word);
  }
  return words;
}
