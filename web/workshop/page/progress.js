// What a student has done, kept in the browser.
import { store, stored } from '../../report/page/storage.js';

/** @import { Lesson, Move } from './types.js' */

/**
 * @typedef {object} Progress
 * @property {string} [guess]
 * @property {Move[]} [moves]
 * @property {Move[]} [setAside] The game that Show me or Start again replaced
 * @property {boolean} [frozen]
 * @property {string} [draft]
 * @property {string[]} [earlier] Drafts that were replaced, the latest first
 * @property {boolean} [solved]
 * @property {string} [name] Of a design of one's own
 * @property {string} [opened] The last text that the command was given for it
 */

/**
 * @param {{id: string}} lesson
 * @returns {Progress}
 */
export function progressOf(lesson) {
    return stored(lesson.id) ?? {};
}

/**
 * @param {{id: string}} lesson
 * @param {Progress} news
 */
export function recordProgress(lesson, news) {
    store(lesson.id, { ...progressOf(lesson), ...news });
    dispatchEvent(new Event('progresschange'));
}

/** @param {Lesson[]} lessons */
export function forgetProgress(lessons) {
    lessons.forEach((lesson) => {
        store(lesson.id, {});
        store(`tab/${lesson.id}`, null, 'sessionStorage');
    });
}
