/** Brings the OPTIONS section of every command's manual page up to date. */
import { readFileSync, writeFileSync } from 'node:fs';
import { commandNames, loadCommand } from './commands.ts';
import { withOptionsSection } from './options-section.ts';

for (const name of commandNames) {
  const path = `man/${name}.1.md`;
  writeFileSync(path, withOptionsSection(readFileSync(path, 'utf8'), await loadCommand(name)));
}
