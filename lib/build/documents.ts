/** Builds what is installed beside the commands: the manual for `man`, and the completions. */
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { Marked, type MarkedExtension } from 'marked';
// @ts-expect-error -- it ships no types
import markedMan from 'marked-man';
import { commandNames, loadCommand } from './commands.ts';
import { completionScript } from './completions.ts';

const toRoff = new Marked({ ...(markedMan as MarkedExtension), breaks: false });

rmSync('dist/man', { recursive: true, force: true });
mkdirSync('dist/man', { recursive: true });
for (const file of readdirSync('man').filter((name) => name.endsWith('.md'))) {
  // Only `<br>` and the term that begins a list item end a line; two spaces say so in Markdown.
  const markdown = readFileSync(`man/${file}`, 'utf8').replace(/<br>$|(?<=^\* `.*`:)$/gm, '  ');
  writeFileSync(`dist/man/${file.replace(/\.md$/, '')}`, toRoff.parse(markdown) as string);
}
writeFileSync('dist/completions.sh', completionScript(await Promise.all(commandNames.map(loadCommand))));
