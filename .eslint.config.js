import js from '@eslint/js';
import typescript from 'typescript-eslint';

const source = ['cmd/**/*.ts', 'lib/**/*.ts'];

/** The folders of lib/, lowest layer first. A folder may import its own layer and those before it. */
const layers = [
  ['url', 'records', 'threads'],
  ['html', 'http', 'text'],
  ['stages', 'frontier', 'files', 'apis', 'taxa', 'sql'],
  ['cli'],
  ['build'],
];

const networkModules = '^(undici(/.*)?|(node:)?(https?|http2|tls|dns(/promises)?))$';

function importRules(folder, higherFolders) {
  const patterns = [
    {
      regex: `^(\\.\\./)+(${[...higherFolders, 'cmd'].join('|')})/`,
      message: 'Imports run one way: cmd → cli → stages → http, html, text → url, records.',
    },
  ];
  if (folder !== 'http') {
    patterns.push({ regex: networkModules, message: 'Only lib/http opens a connection to the web.' });
  }
  return { files: [`lib/${folder}/**/*.ts`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default typescript.config(
  { ignores: ['dist/', '.tap/', '.cache/'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    files: source,
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  layers.flatMap((folders, level) =>
    folders.map((folder) => importRules(folder, layers.slice(level + 1).flat())),
  ),
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
);
