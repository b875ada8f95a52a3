import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { commandNames, loadCommand } from '../../lib/build/commands.ts';
import { completionScript } from '../../lib/build/completions.ts';
import { linesOf, start, tempDir, until } from '../support/run.ts';

const script = completionScript(await Promise.all(commandNames.map(loadCommand)));

/** What is typed before Tab, and the line after it. */
const LINES = {
  'crawl --max-pa': 'crawl --max-pages',
  'crawl --text f': 'crawl --text full',
  'crawl --format=c': 'crawl --format=csv',
  'frontier st': 'frontier status',
  'fetch-api op': 'fetch-api openalex',
  'crawlpipe ded': 'crawlpipe dedupe',
  'crawlpipe frontier ret': 'crawlpipe frontier retry',
  'crawlpipe words --sort c': 'crawlpipe words --sort count',
  'words --stop-words eng': 'words --stop-words english.txt',
  'true | extract --text main pag': 'true | extract --text main pages.ndjson',
};

for (const shell of ['bash --norc', 'zsh -f']) {
  t.test(`Tab in ${shell}`, async (t) => {
    const cwd = tempDir();
    writeFileSync(join(cwd, 'completions.sh'), script);
    for (const file of ['english.txt', 'pages.ndjson']) writeFileSync(join(cwd, file), '');
    // script(1) gives the shell a terminal.
    const { child, output, finished } = start(`script -qc '${shell} -i' /dev/null`, {
      cwd,
      env: { TERM: 'xterm' },
    });
    child.stdin.write('set -o emacs; source ./completions.sh; echo ready$?\n');
    await until(() => /ready\d/.test(output.stdout));
    // Ctrl-A and Ctrl-E put quotes around the completed line.
    for (const typed of Object.keys(LINES)) child.stdin.write(`${typed}\t\x01echo '\x05' >> lines\n`);
    child.stdin.write('exit\n');
    await finished;
    t.same(
      linesOf(readFileSync(join(cwd, 'lines'), 'utf8')).map((line) => line.trimEnd()),
      Object.values(LINES),
    );
  });
}
