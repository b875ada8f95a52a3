/** Builds dist/: an executable for each command, the script of worker threads, and the library. */
import { chmodSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import manifest from '../../package.json' with { type: 'json' };
import { bytecodePath } from './bytecode.ts';
import { commandNames } from './commands.ts';
import { inlineEnums } from './inline-enums.ts';
import { writeLanguageModel } from './language-model.ts';
import { undiciClientOnly } from './undici.ts';

/** Libraries that nearly every run needs. Inlining them saves start-up time; the rest load on first use. */
const INLINED = new Set([
  'encoding-sniffer/sniffer',
  'css-select',
  'entities',
  'fastest-levenshtein',
  'htmlparser2',
  'ipaddr.js',
  'minimist',
  'nth-check',
  'parse5',
  'robots-parser',
  'undici',
]);

const libraries: Plugin = {
  name: 'libraries',
  setup(bundler) {
    bundler.onResolve({ filter: /^[@\w]/ }, ({ path, importer }) => {
      const isInlined =
        importer.includes('node_modules') || INLINED.has(path) || INLINED.has(path.split('/')[0]!);
      return isInlined || importer === '' ? undefined : { path, external: true };
    });
  },
};

/** Leaves out the parts of inlined libraries that we never run. */
const unusedParts: Plugin = {
  name: 'unused parts',
  setup(bundler) {
    // The sniffer needs the names of encodings, and not their tables.
    bundler.onResolve({ filter: /^@exodus\/bytes\/encoding\.js$/ }, ({ importer, kind, resolveDir }) =>
      importer.includes('encoding-sniffer')
        ? bundler.resolve('@exodus/bytes/encoding-lite.js', { importer, kind, resolveDir })
        : undefined,
    );
  },
};

/** CommonJS, because Node starts it faster than an ES module. */
const script: BuildOptions = {
  bundle: true,
  platform: 'node',
  target: 'node26',
  format: 'cjs',
  // `require` is quicker than `import()`, which has first to start Node's loader for ES modules.
  supported: { 'dynamic-import': false },
  plugins: [undiciClientOnly, unusedParts, inlineEnums, libraries],
  define: { 'import.meta.url': 'bundleUrl' },
  logLevel: 'warning',
};
const prologue = `'use strict';const bundleUrl = require('node:url').pathToFileURL(__filename).href;`;

/** The files in cmd/ only describe their commands, so that the manual can import them. This runs one. */
const commandEntry: Plugin = {
  name: 'command entry',
  setup(bundler) {
    bundler.onResolve({ filter: /^launch:/ }, ({ path }) => ({ path: path.slice(7), namespace: 'launch' }));
    bundler.onLoad({ filter: /./, namespace: 'launch' }, ({ path }) => ({
      resolveDir: '.',
      contents: `import command from './${path}.ts'; import { main } from './lib/cli/main.ts'; main(command);`,
    }));
  },
};

/** Writes `outfile`, and in dist/bundles the bundle that it launches and that bundle's bytecode. */
async function buildLaunched(name: string, entry: string, outfile: string): Promise<void> {
  const bundle = `dist/bundles/${name}.js`;
  await build({
    ...script,
    entryPoints: [entry],
    plugins: [commandEntry, undiciClientOnly, unusedParts, inlineEnums, libraries],
    banner: { js: `(function (require, __filename) {${prologue}` },
    footer: { js: '})' },
    outfile: bundle,
  });
  // Left to itself, V8 would compile each function only when it is first called.
  setFlagsFromString('--no-lazy');
  const compiled = new Script(readFileSync(bundle, 'utf8'), { filename: bundle });
  setFlagsFromString('--lazy');
  writeFileSync(bytecodePath(bundle), compiled.createCachedData());
  await build({
    ...script,
    entryPoints: ['lib/build/launcher.ts'],
    // An old Node must get as far as saying that it is too old.
    target: 'node12',
    define: { BUNDLE_NAME: JSON.stringify(name), LEAST_NODE: manifest.engines.node.replace('>=', '') },
    banner: { js: '#!/usr/bin/env node' },
    outfile,
  });
  chmodSync(outfile, 0o755);
}

for (const folder of ['bin', 'bundles', 'workers'])
  rmSync(`dist/${folder}`, { recursive: true, force: true });
mkdirSync('dist', { recursive: true });
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
await writeLanguageModel();

await Promise.all([
  ...commandNames.map((name) => buildLaunched(name, `launch:cmd/${name}`, `dist/bin/${name}`)),
  build({ bundle: true, entryPoints: ['lib/stages/render/in-page/main.ts'], outfile: 'dist/in-page.js' }),
  buildLaunched('fused', 'launch:lib/cli/fused', 'dist/workers/fused.js'),
  buildLaunched('worker', 'lib/run/worker.ts', 'dist/workers/worker.js'),
  build({ ...script, entryPoints: ['lib/index.ts'], banner: { js: prologue }, outdir: 'dist/library' }),
]);
