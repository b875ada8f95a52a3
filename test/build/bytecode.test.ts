import { cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { root, sh, tempDir } from '../support/run.ts';

t.test('Node accepts the bytecode that the build made', async (t) => {
  const check = `const file = process.argv[1], cachedData = fs.readFileSync(file + ".bytecode");
    new vm.Script(fs.readFileSync(file, "utf8"), { cachedData }).cachedDataRejected`;
  t.equal((await sh(`node -p '${check}' ${root}/dist/bundles/links.js`)).stdout, 'false\n');
});

t.test('a command runs with bytecode that is of no use to this Node', async (t) => {
  const cwd = tempDir();
  for (const file of ['package.json', 'bin/dedupe', 'bundles/dedupe.js'])
    cpSync(join(root, 'dist', file), join(cwd, file));
  symlinkSync(join(root, 'node_modules'), join(cwd, 'node_modules'));
  writeFileSync(join(cwd, 'bundles/dedupe.js.bytecode'), 'from another version');
  t.match(await sh('bin/dedupe', { cwd, input: 'a\na\n' }), { status: 0, stdout: /^a\n$/ });
});
