/** The text of `-h` and `--help`. */
import { environmentName, flagName, type Option, type OptionTable } from './kinds.ts';

const WIDTH = 80;
const SUMMARY_COLUMN = 24;
const HEADING_COLUMN = 13;
/** Keeps an option and its value on one line. */
const NO_BREAK = '\u00a0';

interface Described {
  name: string;
  usage: string[];
  description: string;
  examples: string[];
}

export function optionSynopsis(key: string, option: Option): string {
  return `--${flagName(key)}${option.placeholder ? ` ${option.placeholder}` : ''}`;
}

export function describeOption(key: string, option: Option): string {
  const fallback = option.fallback === undefined ? '' : ` Default: ${option.fallback}.`;
  const variable = option.fromEnvironment ? ` Also \`${environmentName(key)}\`.` : '';
  return option.summary + fallback + variable;
}

/** The options under each heading. Those that have none come first, under `''`. */
export function byHeading(table: OptionTable): [heading: string, options: [string, Option][]][] {
  const groups = Map.groupBy(Object.entries(table), ([, { heading = '' }]) => heading);
  return [...groups].sort(([a], [b]) => Number(a !== '') - Number(b !== ''));
}

/** Everything, for `--help`. */
export function fullHelp(command: Described, table: OptionTable): string {
  const groups = byHeading(table).map(([heading, options]) => {
    const entries = options.map(([key, option]) =>
      hanging(`  ${optionSynopsis(key, option)}`, describeOption(key, option), SUMMARY_COLUMN),
    );
    return `${heading || 'Options'}:\n${entries.join('\n')}`;
  });
  return [
    usageOf(command),
    ...command.description
      .split('\n\n')
      .map((paragraph) => (isTable(paragraph) ? paragraph : wrap(paragraph))),
    ...groups,
    `Examples:\n${command.examples.map((example) => `  ${example}`).join('\n')}`,
    `More: man ${command.name}\n`,
  ].join('\n\n');
}

/** One screen, for `-h`: what the command does, the names of its options, and an example. */
export function shortHelp(command: Described, table: OptionTable): string {
  const names = Map.groupBy(
    byHeading(table).flatMap(([, options]) => options.filter(([, option]) => !option.isRare)),
    ([, { heading }]) => heading?.split(':')[0] ?? 'Options',
  );
  const groups = [...names].map(([heading, options]) => {
    const synopses = options.map(([key, option]) => optionSynopsis(key, option).replaceAll(' ', NO_BREAK));
    return hanging(`${heading}:`, synopses.join(' '), HEADING_COLUMN).replaceAll(NO_BREAK, ' ');
  });
  const example = command.examples.find((line) => line.includes(command.name) && line.length <= WIDTH - 2);
  return [
    usageOf(command),
    wrap(command.description.split(/(?<=\.)\s/, 1)[0]!),
    ...command.description.split('\n\n').filter(isTable),
    `${groups.join('\n')}\nExample:\n  ${example}`,
    `Every option, explained: ${command.name} --help, or man ${command.name}\n`,
  ].join('\n\n');
}

const isTable = (paragraph: string): boolean => /^ {2}\S/.test(paragraph);

function usageOf({ name, usage }: Described): string {
  return `usage: ${usage.map((form) => `${name} ${form}`).join('\n       ')}`;
}

/** `text` from `column` on, beside `lead`, or under it if that is too long. */
function hanging(lead: string, text: string, column: number): string {
  const indent = ' '.repeat(column);
  return (lead.length + 2 > column ? `${lead}\n${indent}` : lead.padEnd(column)) + wrap(text, indent);
}

function wrap(text: string, indent = ''): string {
  const words = text
    .replaceAll('`', '')
    .replace(/[ \n]+/g, ' ')
    .trim();
  const lines = words.match(new RegExp(`[^ ].{0,${WIDTH - indent.length - 1}}(?= |$)|[^ ]+`, 'g')) ?? [];
  return lines.join(`\n${indent}`);
}
