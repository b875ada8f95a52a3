import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ESLint } from 'eslint';
import t from 'tap';
import typescript from 'typescript-eslint';
import { root, tempDir } from '../support/run.ts';

/** For each file: its text, and what the linter must say of it. */
const PLANTED: Record<string, [text: string, message?: string]> = {
  'lib/cli/fine.ts': ["import '../base/fine.ts';"],
  'lib/base/fine.ts': [''],
  'lib/base/up.ts': ["import '../cli/fine.ts';", 'Upward import: lib/base → lib/cli.'],
  'lib/url/late.ts': ["void import('../../cmd/x.ts');", 'Upward import: lib → cmd.'],
  'lib/text/a.ts': [
    "export type { B } from './b.ts';",
    'Cycle: lib/text/a.ts → lib/text/b.ts → lib/text/a.ts.',
  ],
  'lib/text/b.ts': ["import './a.ts';", 'Cycle: lib/text/b.ts → lib/text/a.ts → lib/text/b.ts.'],
  'lib/html/x/a.ts': ["import '../y/b.ts';", 'Cycle: lib/html/x → lib/html/y → lib/html/x.'],
  'lib/html/y/c.ts': ["import '../x/d.ts';", 'Cycle: lib/html/y → lib/html/x → lib/html/y.'],
  'lib/new/a.ts': ['', 'Give this folder a place in LAYERS.'],
  'lib/run/net.ts': ["import 'node:https';", 'Only lib/http opens a connection to the web.'],
  'lib/http/door.ts': ["import 'undici';", 'Only lib/http/wire imports undici.'],
};

const cwd = tempDir();
for (const [file, [text]] of Object.entries(PLANTED)) {
  mkdirSync(join(cwd, dirname(file)), { recursive: true });
  writeFileSync(join(cwd, file), text);
}
const eslint = new ESLint({
  cwd,
  overrideConfigFile: join(root, '.eslint.config.js'),
  overrideConfig: typescript.configs.disableTypeChecked,
});
for (const [file, [, expected]] of Object.entries(PLANTED)) {
  const [{ messages }] = await eslint.lintFiles(file);
  t.same(
    messages.map(({ message }) => message.replace(/.* by a pattern\. /, '')),
    expected ? [expected] : [],
    file,
  );
}
