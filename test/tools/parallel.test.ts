import t from 'tap';
import { EXAMPLES } from '../support/example-site.ts';
import { sh } from '../support/run.ts';
import { ADD_CUT_FILE, warcFolder } from '../support/warc-folder.ts';

t.test('words-parallel.sh gives the counts of one words, or none', async (t) => {
  const { cwd, expected } = await warcFolder(t);
  const script = `${EXAMPLES}/words-parallel.sh 'my warcs' --jobs 2`;
  const { status, stdout, stderr } = await sh(script, { cwd });
  t.strictSame([status, stdout, stderr], [0, expected, '']);
  t.match(await sh(`${ADD_CUT_FILE}; ${script}`, { cwd }), {
    status: 1,
    stdout: /^$/,
    stderr: /cut\.warc\.gz/,
  });
});
