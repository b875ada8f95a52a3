/** The manual's OPTIONS sections, from the option tables. Options that commands share are described once. */
import { readFileSync } from 'node:fs';
import { commonOptions, type Command } from '../cli/command.ts';
import { byHeading, describeOption, optionSynopsis } from '../cli/options/help.ts';
import { doorOptions } from '../cli/options/http.ts';
import type { OptionTable } from '../cli/options/kinds.ts';
import { commandNames, loadCommand } from './commands.ts';

/** Each page that has an OPTIONS section, by its path, as it should be. */
export async function pagesWithOptions(): Promise<[path: string, page: string][]> {
  const commands = await Promise.all(commandNames.map(loadCommand));
  const sections: [string, string[]][] = [
    ['crawlpipe.7', ['Every command takes these.', ...paragraphsOf(commonOptions)]],
    ['crawlpipe-requests.7', paragraphsOf(doorOptions)],
    ...commands.map((command): [string, string[]] => [`${command.name}.1`, sectionOf(command)]),
  ];
  return sections.map(([name, paragraphs]) => {
    const path = `man/${name}.md`;
    const section = `## OPTIONS\n\n${paragraphs.join('\n\n')}\n\n`;
    return [path, readFileSync(path, 'utf8').replace(/^## OPTIONS\n[^]*?(?=^## )/m, () => section)];
  });
}

function sectionOf({ options }: Command): string[] {
  const shared = new Set<unknown>(Object.values(doorOptions));
  const own = Object.entries(options).filter(([, option]) => !shared.has(option));
  const pointers = ['The options of every command, such as `--format`, are described in crawlpipe(7).'];
  if (own.length < Object.keys(options).length)
    pointers.push(
      'Those for requests, such as `--user-agent` and `--delay`, are described in crawlpipe-requests(7).',
    );
  return [pointers.join('\n'), ...paragraphsOf(Object.fromEntries(own))];
}

function paragraphsOf(table: OptionTable): string[] {
  const groups = byHeading(table);
  return groups.flatMap(([heading, options]) => [
    ...(heading && groups.length > 1 ? [`### ${heading}`] : []),
    ...options.map(
      ([key, option]) => `* \`${optionSynopsis(key, option)}\`:\n  ${describeOption(key, option)}`,
    ),
  ]);
}
