/** Brings the OPTIONS section of each manual page up to date, and the list of pages in package.json. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { pagesWithOptions } from './options-sections.ts';

for (const [path, page] of await pagesWithOptions()) writeFileSync(path, page);

// From a tarball or git, npm links only the pages that are listed, and not those of `directories.man`.
const manifest = JSON.parse(readFileSync('package.json', 'utf8')) as { man: string[] };
manifest.man = readdirSync('man')
  .filter((file) => file.endsWith('.md'))
  .map((file) => `dist/man/${file.replace(/\.md$/, '')}`);
writeFileSync('package.json', `${JSON.stringify(manifest, null, 2)}\n`);
