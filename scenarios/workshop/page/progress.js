// What a student has done, kept in the browser.

/** @import { Lesson } from './types.js' */

/** @typedef {{guess?: string, frozen?: boolean, draft?: string, solved?: boolean}} Progress */

/** @type {Map<string, Progress>} Stands in where the browser refuses to store anything */
const unsaved = new Map();

/**
 * @param {Lesson} lesson
 * @returns {Progress}
 */
export function progressOf(lesson) {
    try {
        return (
            unsaved.get(lesson.id) ??
            JSON.parse(localStorage.getItem(`lifeguard/${lesson.id}`) ?? '{}')
        );
    } catch {
        return {};
    }
}

/**
 * @param {Lesson} lesson
 * @param {Progress} news
 */
export function recordProgress(lesson, news) {
    const progress = { ...progressOf(lesson), ...news };
    try {
        localStorage.setItem(`lifeguard/${lesson.id}`, JSON.stringify(progress));
    } catch {
        unsaved.set(lesson.id, progress);
    }
    dispatchEvent(new Event('progresschange'));
}

/** @param {Lesson[]} lessons */
export function forgetProgress(lessons) {
    const nothing = { guess: undefined, frozen: undefined, draft: undefined, solved: undefined };
    lessons.forEach((lesson) => recordProgress(lesson, nothing));
}
