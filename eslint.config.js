import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';
import noImportCycle from './lint/no-import-cycle.js';

/** Imports point down only. Each folder lists the folders that it may import. */
const mayImport = {
  'packages/core': [],
  'packages/semantics': ['core'],
  machines: ['core'],
  'packages/sim': ['semantics', 'core'],
  'packages/inspect': ['semantics', 'core'],
  'packages/render': ['semantics', 'core'],
  'packages/formats': ['core'],
  'packages/check': ['render', 'sim', 'semantics', 'core'],
  'packages/cluster': ['inspect', 'machines', 'semantics', 'core'],
  'packages/lab': [
    'cluster',
    'check',
    'formats',
    'render',
    'inspect',
    'sim',
    'machines',
    'semantics',
    'core',
  ],
  'packages/cli': [
    'cluster',
    'check',
    'formats',
    'render',
    'inspect',
    'sim',
    'machines',
    'semantics',
    'core',
  ],
};
const nameOf = (folder) => folder.split('/').at(-1);

const importDirection = Object.entries(mayImport).map(([folder, allowed]) => {
  const banned = Object.keys(mayImport)
    .map(nameOf)
    .filter((name) => name !== nameOf(folder) && !allowed.includes(name));
  const patterns = [
    {
      regex: `^(\\.\\./)+(packages/)?(${banned.join('|')})/`,
      message: `${folder} may import only: ${allowed.join(', ') || 'xstate and immer'}.`,
    },
    { regex: '^quorate(/|$)', message: 'Inside the package, import by relative path.' },
  ];
  if (folder !== 'packages/cli') {
    patterns.push({ regex: '^node:', message: 'This folder also runs in a browser.' });
  }
  return {
    files: [`${folder}/**/*.{ts,tsx}`],
    ignores: ['**/vite.config.ts', 'packages/cluster/transports/{local.ts,local/*,postgres/*}'],
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  };
});

const useAfter = 'A machine has no clock. Use `after` with a named delay.';
const useDraw = 'A machine has no randomness. Use `draw`.';
const useSend = 'A machine does no I/O. Use `send`.';
const ambient = {
  Date: useAfter,
  performance: useAfter,
  setTimeout: useAfter,
  setInterval: useAfter,
  queueMicrotask: useAfter,
  crypto: useDraw,
  fetch: useSend,
  process: useSend,
  console: useSend,
  globalThis: useSend,
};

const isInternal = 'Only packages/core/xstate may rely on this. Add a function there.';
const xstateInternals = [
  "ImportDeclaration[source.value=/^xstate/][importKind!='type']",
  'Identifier[name=/^(_(actorScope|bookId|logger|nodes|parent|processingStatus|relay|send|snapshot|stop|syncSnapshot|transitions)|getTransitionData)$/]',
  String.raw`Literal[value=/(^|[^@\w])xstate[.$]\w/]`,
  String.raw`Literal[regex.pattern=/xstate\\[.$]/]`,
  String.raw`TemplateElement[value.raw=/(^|[^@\w])xstate[.$]\w/]`,
].map((selector) => ({ selector, message: isInternal }));

export default defineConfig(
  { ignores: ['dist', 'coverage'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { files: ['**/*.{js,mjs}'], languageOptions: { globals: globals.node } },
  {
    files: ['{packages,machines}/**/*.{ts,tsx}'],
    plugins: { quorate: { rules: { 'no-import-cycle': noImportCycle } } },
    rules: {
      'quorate/no-import-cycle': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      eqeqeq: 'error',
    },
  },
  importDirection,
  {
    files: ['packages/**/*.{ts,tsx}'],
    ignores: ['packages/core/xstate/**'],
    rules: { 'no-restricted-syntax': ['error', ...xstateInternals] },
  },
  {
    files: ['machines/**/*.ts'],
    rules: {
      'no-restricted-globals': [
        'error',
        ...Object.entries(ambient).map(([name, message]) => ({ name, message })),
      ],
      'no-restricted-properties': [
        'error',
        { object: 'Math', property: 'random', message: useDraw },
      ],
    },
  },
);
