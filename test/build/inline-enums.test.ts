import { build, type Plugin } from 'esbuild';
import t from 'tap';
import { inlineEnums } from '../../lib/build/inline-enums.ts';

for (const library of ['htmlparser2', 'encoding-sniffer/sniffer']) {
  t.test(`the states of ${library} become numbers`, async (t) => {
    const casesWith = async (plugins: Plugin[]) => {
      const { outputFiles } = await build({ entryPoints: [library], bundle: true, write: false, plugins });
      return outputFiles[0]!.text.match(/case State\d*\./g)?.length ?? 0;
    };
    t.ok((await casesWith([])) > 20);
    t.equal(await casesWith([inlineEnums]), 0);
  });
}
