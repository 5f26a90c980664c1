import js from '@eslint/js';

export default [
  {ignores: ['**/vendor/']},
  js.configs.recommended,
  {
    rules: {
      'curly': 'error',
      'eqeqeq': 'error',
      'max-len': ['error', 100],
      'max-lines': ['error', 500],
      'max-lines-per-function': ['error', 60],
      'no-shadow': 'error',
      'prefer-const': 'error',
      // tsc finds undefined names, and knows those that the page's scripts share.
      'no-undef': 'off',
    },
  },
  {
    files: ['src/**/*.js'],
    languageOptions: {sourceType: 'script'},
    rules: {
      'no-unused-vars': ['error', {vars: 'local'}],
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) =>
          ({property, message: 'Names come from input files and must stay text.'})),
      ],
    },
  },
];
