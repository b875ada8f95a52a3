import { globSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript';
import typescript from 'typescript-eslint';

const SOURCE = ['cmd/**/*.ts', 'lib/**/*.ts'];

/** cmd/, then what lib/ holds. Imports run down this list. */
const LAYERS =
  'cmd build index.ts library cli run stages frontier page html http text threads records url store base';

const layerOf = (file) => LAYERS.split(' ').indexOf(file.replace(/^lib\//, '').split('/')[0]);

/** The project's own files that a file imports: as values, as types, or on first use. */
function importsOf(file, text) {
  return ts
    .preProcessFile(text)
    .importedFiles.filter(({ fileName }) => /^\..*\.ts$/.test(fileName))
    .map(({ fileName, pos }) => ({ target: join(dirname(file), fileName), pos }));
}

/** The two entries of one folder that an import joins. Every cycle, of files or of folders, is a cycle of these. */
function siblings(file, target) {
  const [from, to] = [file.split('/'), target.split('/')];
  const depth = from.findIndex((name, index) => name !== to[index]) + 1;
  return [from, to].map((names) => names.slice(0, depth || undefined).join('/'));
}

/** For each file or folder, the siblings that it imports. An upward import is reported as that, and left out. */
function readGraph(root) {
  const graph = new Map();
  for (const file of globSync(SOURCE, { cwd: root })) {
    for (const { target } of importsOf(file, readFileSync(join(root, file), 'utf8'))) {
      const [from, to] = siblings(file, target);
      if (layerOf(target) >= layerOf(file)) graph.set(from, (graph.get(from) ?? new Set()).add(to));
    }
  }
  return graph;
}

function shortestPath(graph, start, goal) {
  const paths = new Map([[start, [start]]]);
  for (const [node, path] of paths) {
    for (const next of graph.get(node) ?? []) if (!paths.has(next)) paths.set(next, [...path, next]);
  }
  return paths.get(goal);
}

let graph;
const importOrder = {
  create: ({ cwd, filename, sourceCode, report }) => ({
    Program(node) {
      graph ??= readGraph(cwd);
      const file = relative(cwd, filename);
      if (layerOf(file) < 0) return report({ node, message: 'Give this folder a place in LAYERS.' });
      for (const { target, pos } of importsOf(file, sourceCode.text)) {
        const loc = sourceCode.getLocFromIndex(pos);
        const [from, to] = siblings(file, target);
        const back = shortestPath(graph, to, from);
        if (layerOf(target) < layerOf(file)) report({ loc, message: `Upward import: ${from} → ${to}.` });
        else if (back) report({ loc, message: `Cycle: ${[from, ...back].join(' → ')}.` });
      }
    },
  }),
};

const refuseImports = (regex, message) => ({
  'no-restricted-imports': ['error', { patterns: [{ regex, message }] }],
});

export default defineConfig(
  { ignores: ['dist/', '.tap/', '.cache/'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    files: SOURCE,
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { layout: { rules: { 'import-order': importOrder } } },
    rules: {
      'layout/import-order': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  {
    files: SOURCE,
    ignores: ['lib/http/**'],
    rules: refuseImports(
      '^(undici(/.*)?|(node:)?(https?|http2|tls|dns(/promises)?))$',
      'Only lib/http opens a connection to the web.',
    ),
  },
  {
    files: ['lib/http/**/*.ts'],
    ignores: ['lib/http/wire/**'],
    rules: refuseImports('^undici(/.*)?$', 'Only lib/http/wire imports undici.'),
  },
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
);
