// A lesson's words.
import { el } from '../../report/page/dom.js';

/**
 * @param {string} text With code between backticks
 * @param {string} classes
 */
export function prose(text, classes = '') {
    return el(
        'p',
        classes,
        ...text.split('`').map((part, i) => (i % 2 ? el('code', '', part) : part)),
    );
}
