import t from 'tap';
import { sh } from '../support/run.ts';

const READ = `Rscript -e 'writeLines(ape::read.tree(file("stdin"))$tip.label, useBytes = TRUE)'`;

t.test("R's ape reads our Newick with the right tips", async (t) => {
  for (const [input, tips] of [
    [
      'Gyrinidae\nGyrinus minutus Fabricius, 1798\nGyrinus sp. 1\nHaliplidae\nMentha x piperita L.\nPoa annua var. crispa Gray',
      ['Gyrinus_minutus', 'Gyrinus_sp._1', 'Mentha_×piperita', 'Poa_annua_crispa'],
    ],
    ['Gyrinidae', ['Gyrinidae']],
  ] as const) {
    const { lines } = await sh(`taxa-join --text --format newick | LC_ALL=C.UTF-8 ${READ}`, { input });
    t.strictSame(lines, tips);
  }
});
