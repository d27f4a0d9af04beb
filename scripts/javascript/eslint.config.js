import js from '@eslint/js';
import globals from 'globals';

// A scenario's text must stay text, so no page may turn a string into markup.
const markup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({ property }));

export default [
    js.configs.recommended,
    {
        languageOptions: { globals: globals.browser },
        rules: {
            curly: 'error',
            eqeqeq: 'error',
            'max-lines-per-function': ['error', 50],
            'no-restricted-properties': ['error', ...markup],
            'no-shadow': 'error',
            'prefer-const': 'error',
        },
    },
];
