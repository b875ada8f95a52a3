import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { root, sh, tempDir } from '../support/run.ts';

/** The compiler fails on a line marked as an error that is none, so this checks both ways. */
const PROGRAM = `
import { crawl, dedupe, extract, fetchPolite, isFailure, links, openSession } from '${root}lib/index.ts';

await using session = await openSession({ delay: 1 });
for await (const page of fetchPolite([{ url: 'u', plot: 7 }], { session })) {
  page.error?.code satisfies string | undefined;
  if (isFailure(page)) page.error.code satisfies string;
  page.plot satisfies number;
}
for await (const document of dedupe(extract(fetchPolite(links(fetchPolite('u'))), { markdown: true }))) {
  document.markdown satisfies string | undefined;
  document.anchor satisfies string | undefined;
  // @ts-expect-error
  document.titel;
}
for await (const row of crawl('u', { select: ['name=td', 'tags[]=a'] })) {
  row.name satisfies string | null | undefined;
  row.tags satisfies string[] | undefined;
  // @ts-expect-error
  row.nmae;
}
crawl('u', { stages: [(document) => (document.lang === 'de' ? document : undefined), async (document) => ({ ...document, mine: 1 })] });
// @ts-expect-error
crawl('u', { stages: [(document) => (document.titel ? document : undefined)] });
${['soFar', 'sessionFile', 'resolve', 'env', 'onVisit', 'homeUrls', 'try', 'isInLoop']
  .map((name) => `// @ts-expect-error\ncrawl('u', { ${name}: undefined });`)
  .join('\n')}
`;

t.test('the types name real fields and public options, and no others', async (t) => {
  const cwd = tempDir();
  const compilerOptions = { rootDir: '/', typeRoots: [`${root}node_modules/@types`] };
  const config = {
    extends: `${root}tsconfig.json`,
    compilerOptions,
    include: ['program.mts', `${root}lib/**/*.d.ts`],
  };
  writeFileSync(join(cwd, 'program.mts'), PROGRAM);
  writeFileSync(join(cwd, 'tsconfig.json'), JSON.stringify(config));
  const { stdout, status } = await sh(`${root}node_modules/.bin/tsc`, { cwd });
  t.same({ stdout, status }, { stdout: '', status: 0 });
});
