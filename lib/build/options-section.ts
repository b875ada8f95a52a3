import { optionsOf, type Command } from '../cli/command.ts';
import { describeOption, optionSynopsis } from '../cli/options/help.ts';

/** A command's manual page, with its OPTIONS section written from the option table. */
export function withOptionsSection(page: string, command: Command): string {
  const entries = Object.entries(optionsOf(command)).map(
    ([key, option]) => `* \`${optionSynopsis(key, option)}\`:\n  ${describeOption(key, option)}\n`,
  );
  return page.replace(/^## OPTIONS\n[^]*?(?=^## )/m, () => `## OPTIONS\n\n${entries.join('\n')}\n`);
}
