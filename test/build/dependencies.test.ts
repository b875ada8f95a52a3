import { globSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import t from 'tap';
import lock from '../../package-lock.json' with { type: 'json' };
import manifest from '../../package.json' with { type: 'json' };

const NAME = '(?:@[\\w.-]+/)?[\\w-][\\w.:-]*';
const found = (files: string[], pattern: string) =>
  new Set(
    files
      .flatMap((file) => readFileSync(file, 'utf8').match(new RegExp(pattern, 'gm')) ?? [])
      .filter((name) => !isBuiltin(name)),
  );

const bundles = globSync('dist/{bundles,library}/*.js');
const inlinedFolders = found(bundles, `(?<=^// )(?:node_modules/${NAME}/)+`);
const loaded = found(bundles, `(?<=\\b(?:require|import|loadLibrary)\\(")${NAME}`);
const imported = found(
  globSync('{cmd,lib}/**/*.ts', { exclude: ['lib/build/**'] }),
  `(?<=(?:^(?:import|export|\\}).* from |\\bimport\\()')${NAME}`,
);
const listed = Object.keys(manifest.dependencies);
/** The build packs the data of the first into dist/languages.bin, and unpdf reads the fonts of the second. */
const DATA = ['eld', 'pdfjs-dist'];

t.ok(inlinedFolders.has('node_modules/minimist/') && loaded.has('better-sqlite3'), 'the bundles were read');
t.same(
  [...loaded, ...imported].filter((name) => !listed.includes(name)),
  [],
  'every library that the code names is under dependencies',
);
t.same(
  [...inlinedFolders].filter((folder) => lock.packages[folder.slice(0, -1)].dev),
  [],
  'no tool of the build is inlined',
);
t.same(
  listed.filter((name) => !loaded.has(name) && !inlinedFolders.has(`node_modules/${name}/`)),
  DATA,
  'every dependency is used',
);
