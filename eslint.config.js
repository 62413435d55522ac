import js from '@eslint/js';
import globals from 'globals';

const NODE = ['eslint.config.js', '**/src/test/js/**', '**/src/bench/js/**'];

export default [
  { ignores: ['**/target/', '.sporf/'] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: 'error',
      'no-eval': 'error',
      'no-implied-eval': 'error',
      'no-new-func': 'error',
      'no-var': 'error',
      'prefer-const': ['error', { destructuring: 'all' }],
      // Text from users and servers must stay text.
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({ property })),
        { object: 'document', property: 'write' },
      ],
    },
  },
  {
    // The checks are pure: they reach neither the network nor a clock.
    files: ['sdk-browser/src/main/js/check/**'],
    rules: {
      'no-restricted-globals': ['error', 'fetch', 'Date', 'performance', 'setTimeout', 'setInterval', 'globalThis'],
      'no-restricted-imports': ['error', { patterns: ['../live/*'] }],
    },
  },
  { ignores: NODE, languageOptions: { globals: globals.browser } },
  { files: ['sdk-browser/src/main/extension/**'], languageOptions: { globals: { browser: 'readonly' } } },
  { files: NODE, languageOptions: { globals: globals.nodeBuiltin } },
];
