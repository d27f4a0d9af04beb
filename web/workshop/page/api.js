// The two questions that the page asks the server. It works out no move or verdict itself.

/** @import { Judgement, Lesson, Move, Position } from './types.js' */

/**
 * @param {string} path
 * @param {object} question
 */
async function post(path, question) {
    const response = await fetch(path, { method: 'POST', body: JSON.stringify(question) }).catch(
        () => {
            throw new Error(
                'The server does not answer. Start "lifeguard workshop" again, and reload this page. Your work is kept.',
            );
        },
    );
    if (response.status === 413) {
        throw new Error('That is too long for a lesson. Try it with "lifeguard check".');
    }
    if (!response.ok) {
        throw new Error(`The server says: ${await response.text()}.`);
    }
    return response.json();
}

/**
 * @param {Lesson} lesson
 * @param {Move[]} moves
 * @returns {Promise<Position>}
 */
export function askPosition(lesson, moves) {
    return post('api/play', { lesson: lesson.id, moves });
}

/**
 * @param {Lesson} lesson
 * @param {string} design
 * @returns {Promise<Judgement>}
 */
export function askJudgement(lesson, design) {
    return post('api/check', { lesson: lesson.id, design });
}

/** @param {unknown} error */
export function errorText(error) {
    return error instanceof Error ? error.message : String(error);
}
