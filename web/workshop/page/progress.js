// What a student has done, kept in the browser.
import { store, stored } from '../../report/page/storage.js';

/** @import { Lesson, Move } from './types.js' */

/**
 * @typedef {object} Progress
 * @property {string} [guess]
 * @property {Move[]} [moves]
 * @property {boolean} [frozen]
 * @property {string} [draft]
 * @property {boolean} [solved]
 */

/**
 * @param {Lesson} lesson
 * @returns {Progress}
 */
export function progressOf(lesson) {
    return stored(lesson.id) ?? {};
}

/**
 * @param {Lesson} lesson
 * @param {Progress} news
 */
export function recordProgress(lesson, news) {
    store(lesson.id, { ...progressOf(lesson), ...news });
    dispatchEvent(new Event('progresschange'));
}

/** @param {Lesson[]} lessons */
export function forgetProgress(lessons) {
    lessons.forEach((lesson) => store(lesson.id, {}));
}
