import { exampleSite } from './example-site.ts';
import { sh, tempDir } from './run.ts';
import { serve } from './server.ts';
import { treeSite } from './site.ts';

/** A folder `my warcs` of archives from real crawls, with awkward names, and their word list from one `words`. */
export async function warcFolder(t) {
  const cwd = tempDir();
  const [moths, tree] = [await serve(t, exampleSite), await serve(t, treeSite(30))];
  const { stdout, status, stderr } = await sh(
    `set -e; mkdir -p 'my warcs/2024'; cd 'my warcs'; echo 'no archive' > notes.txt
    crawl ${moths.origin}/ --warc "the moths' $.warc.gz" > /dev/null
    crawl ${moths.origin}/ --max-pages 2 --warc 2024/écaille.warc > /dev/null
    crawl ${tree.origin}/p/0 --warc tree.warc.gz > /dev/null
    extract *.warc.gz 2024/*.warc | words`,
    { cwd },
  );
  if (status !== 0) throw new Error(stderr);
  t.match(stdout, /"écaille"/);
  return { cwd, expected: stdout };
}

export const ADD_CUT_FILE = `head -c 3000 'my warcs/tree.warc.gz' > 'my warcs/cut.warc.gz'`;
