// The questions that the page asks the server. It works out no move or verdict itself.

/** @import { Findings, Judgement, Lesson, Move, Position } from './types.js' */

const FIRST_PAUSE_MS = 15;
const LONGEST_PAUSE_MS = 400;

/**
 * @param {string} path
 * @param {object} [question]
 */
function send(path, question) {
    const options = question && { method: 'POST', body: JSON.stringify(question) };
    return fetch(path, options).catch(() => {
        throw new Error(
            'The server does not answer. Start "lifeguard workshop" again, and go on. Your work is kept.',
        );
    });
}

/**
 * For a check, the server gives a ticket to ask again with, or says that it is busy.
 * @param {string} path
 * @param {object} question
 * @param {AbortSignal} [signal] Ends the asking
 */
async function post(path, question, signal) {
    let response = await send(path, question);
    let pause = FIRST_PAUSE_MS;
    while (response.status === 202 || response.status === 503) {
        const ticket = response.status === 202 && (await response.text());
        await new Promise((resolve) => setTimeout(resolve, pause));
        signal?.throwIfAborted();
        pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS);
        response = await (ticket ? send(`api/tickets/${ticket}`) : send(path, question));
    }
    if (response.status === 413) {
        throw new Error('That is too long. A scenario may have 1 MiB.');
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
 * @param {AbortSignal} signal
 * @returns {Promise<Judgement>}
 */
export function askJudgement(lesson, design, signal) {
    return post('api/check', { lesson: lesson.id, design }, signal);
}

/**
 * @param {string} design
 * @param {AbortSignal} signal
 * @returns {Promise<Findings>}
 */
export function askFindings(design, signal) {
    return post('api/design', { design }, signal);
}

/** @param {unknown} error */
export function errorText(error) {
    return error instanceof Error ? error.message : String(error);
}
