import { createRequire } from 'node:module';
import { build } from 'esbuild';
import t from 'tap';
import { CLIENT_FILE, UNUSED_FILES, undiciClientOnly } from '../../lib/build/undici.ts';

t.test("the file that stands in for undici's index holds its public Client", async (t) => {
  const require = createRequire(import.meta.url);
  t.equal(require(CLIENT_FILE), require('undici').Client);
});

t.test(
  "the files left out are the expected ones, and no other part of undici's fetch comes in",
  async (t) => {
    const { metafile } = await build({
      entryPoints: ['undici'],
      bundle: true,
      platform: 'node',
      write: false,
      metafile: true,
      plugins: [undiciClientOnly],
    });
    const namesOf = (pattern: RegExp) =>
      Object.keys(metafile.inputs)
        .filter((path) => pattern.test(path))
        .map((path) => path.split('undici/lib/')[1])
        .sort();
    const web = ['web/fetch/body.js', 'web/fetch/formdata.js', 'web/webidl/index.js'];
    t.same(namesOf(UNUSED_FILES), ['dispatcher/client-h2.js', 'milo/no-simd.js', 'milo/simd.js', ...web]);
    t.same(namesOf(/undici.lib.web/), web);
  },
);
