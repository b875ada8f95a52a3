/** Builds what is installed beside the commands: the manual for `man`, the completions and licences. */
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
// @ts-expect-error -- it ships no types
import markedMan from 'marked-man';
import { commandNames, loadCommand } from './commands.ts';
import { completionScript } from './completions.ts';

// marked-man works only with the release of marked that it depends on.
const { Marked } = createRequire(import.meta.resolve('marked-man'))('marked') as typeof import('marked');
const toRoff = new Marked({ ...(markedMan as object), breaks: false });

/** Inlined libraries are not installed, so their licences travel with us. esbuild names each file that it inlines. */
function bundledLicences(): string {
  const bundles = readdirSync('dist/bundles').filter((name) => name.endsWith('.js'));
  const folders = bundles.flatMap(
    (name) =>
      readFileSync(`dist/bundles/${name}`, 'utf8').match(
        /(?<=^\/\/ )\S*node_modules\/(?:@[^/]+\/)?[^/]+/gm,
      ) ?? [],
  );
  const notices = [...new Set(folders)].sort().map((folder) => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.split('node_modules/').at(-1)}\n\n${readFileSync(`${folder}/${file}`, 'utf8')}`;
  });
  return notices.join('\n\n');
}

rmSync('dist/man', { recursive: true, force: true });
mkdirSync('dist/man', { recursive: true });
for (const file of readdirSync('man').filter((name) => name.endsWith('.md'))) {
  // Only `<br>` and the term that begins a list item end a line; two spaces say so in Markdown.
  const markdown = readFileSync(`man/${file}`, 'utf8').replace(/<br>$|(?<=^\* `.*`:)$/gm, '  ');
  writeFileSync(`dist/man/${file.replace(/\.md$/, '')}`, toRoff.parse(markdown) as string);
}
writeFileSync('dist/bundled.LICENSE', bundledLicences());
writeFileSync('dist/completions.sh', completionScript(await Promise.all(commandNames.map(loadCommand))));
