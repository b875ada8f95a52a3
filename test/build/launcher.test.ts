import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { root, sh, tempDir } from '../support/run.ts';

/** Runs dedupe as if on this release of Node, and says on stderr what became of its bytecode. */
function runAs(release: string) {
  const cwd = tempDir();
  writeFileSync(
    join(cwd, 'pretend.cjs'),
    `Object.defineProperty(process, 'version', { value: 'v${release}' });
    Object.defineProperty(process.versions, 'node', { value: '${release}' });
    const vm = require('node:vm');
    vm.Script = class extends vm.Script {
      constructor(code, options) {
        super(code, options);
        console.error(!options.cachedData ? 'not offered' : this.cachedDataRejected ? 'rejected' : 'accepted');
      }
    };`,
  );
  return sh(`node -r ./pretend.cjs ${root}/dist/bin/dedupe`, { cwd, input: 'a\na\n' });
}

for (const [release, status, stdout, stderr] of [
  [process.versions.node, 0, 'a\n', 'accepted\n'],
  ['26.0.99', 0, 'a\n', 'not offered\n'],
  ['100.0.0', 0, 'a\n', 'not offered\n'],
  ['24.1.0', 1, '', 'dedupe: Node v24.1.0 is too old; install Node 26 or later\n'],
] as const) {
  t.same({ ...(await runAs(release)) }, { status, signal: null, stdout, stderr }, `on Node ${release}`);
}
