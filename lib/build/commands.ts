import { readdirSync } from 'node:fs';
import { optionsOf, type Command } from '../cli/command.ts';
import { describeOption, optionSynopsis } from '../cli/options/help.ts';

export const commandNames: string[] = readdirSync('cmd').map((file) => file.replace(/\.ts$/, ''));

export const loadCommand = async (name: string): Promise<Command> =>
  ((await import(`../../cmd/${name}.ts`)) as { default: Command }).default;

/** A command's manual page, with its OPTIONS section written from the option table. */
export function withOptionsSection(page: string, command: Command): string {
  const entries = Object.entries(optionsOf(command)).map(
    ([key, option]) => `* \`${optionSynopsis(key, option)}\`:\n  ${describeOption(key, option)}\n`,
  );
  return page.replace(/^## OPTIONS\n[^]*?(?=^## )/m, () => `## OPTIONS\n\n${entries.join('\n')}\n`);
}
