import t from 'tap';
import { root, sh } from '../support/run.ts';

t.test('a message and the progress line show control codes as text', async (t) => {
  const program = `import tty from 'node:tty'; import { syncBuiltinESMExports } from 'node:module';
    tty.isatty = () => true; syncBuiltinESMExports();
    const { Report } = await import('./lib/cli/report.ts');
    const report = new Report('x'), text = 'a\\x1b]0;b\\x07\\x9b';
    report.warn(text);
    const write = process.stderr.write.bind(process.stderr), timer = setTimeout(() => {}, 60000);
    process.stderr.write = (line) => (write(line), line.includes('x: ') && clearTimeout(timer));
    report.showProgress(() => 'now\\n' + text);`;
  const { stderr } = await sh('node --import tsx --input-type module -e "$P"', {
    cwd: root,
    env: { P: program },
  });
  t.same(stderr.match(/x: .*/g), ['x: a\\u001b]0;b\\u0007\\u009b', 'x: now a\\u001b]0;b\\u0007\\u009b']);
});
