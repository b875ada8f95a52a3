import { environmentName, flagName, type Option, type OptionTable } from './kinds.ts';

const WIDTH = 100;
const SUMMARY_COLUMN = 28;

export function optionSynopsis(key: string, option: Option): string {
  return `--${flagName(key)}${option.placeholder ? ` ${option.placeholder}` : ''}`;
}

export function describeOption(key: string, option: Option): string {
  const fallback = option.fallback === undefined ? '' : ` Default: ${option.fallback}.`;
  const variable = option.fromEnvironment ? ` Also \`${environmentName(key)}\`.` : '';
  return option.summary + fallback + variable;
}

export function helpText(
  command: { name: string; usage: string[]; description: string; examples: string[] },
  table: OptionTable,
): string {
  const indent = ' '.repeat(SUMMARY_COLUMN);
  const options = Object.entries(table).map(([key, option]) => {
    const synopsis = `  ${optionSynopsis(key, option)}  `;
    const lead = synopsis.length > SUMMARY_COLUMN ? `${synopsis.trimEnd()}\n${indent}` : synopsis;
    return lead.padEnd(SUMMARY_COLUMN) + wrap(describeOption(key, option), indent);
  });
  return [
    `usage: ${command.usage.map((form) => `${command.name} ${form}`).join('\n       ')}`,
    ...command.description
      .split('\n\n')
      .map((paragraph) => (/^ /.test(paragraph) ? paragraph : wrap(paragraph, ''))),
    `options:\n${options.join('\n')}`,
    `examples:\n${command.examples.map((example) => `  ${example}`).join('\n')}`,
    `More: man ${command.name}\n`,
  ].join('\n\n');
}

function wrap(text: string, indent: string): string {
  const words = text.replaceAll('`', '').replace(/\s+/g, ' ').trim();
  const lines = words.match(new RegExp(`\\S.{0,${WIDTH - indent.length - 1}}(?= |$)|\\S+`, 'g')) ?? [];
  return lines.join(`\n${indent}`);
}
