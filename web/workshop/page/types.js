// What the workshop's server sends. This file holds only types, and no page includes it.

/** @import { Playback, Freeze } from '../../report/page/types.js' */

/**
 * Text between backticks is code.
 * @typedef {object} Lesson
 * @property {string} id
 * @property {string} title
 * @property {string} story
 * @property {string} design
 * @property {{question: string, choices: string[], answer: string, reveal: string}} predict
 * @property {{goal: string, hint: string, dashboard?: string}} play
 * @property {{task: string, hint: string, answer: string, moral: string}} fix
 * @property {string[]} rules
 */

/** @typedef {[kind: number, subject: number]} Move The page passes these back unread */

/**
 * @typedef {object} Choice
 * @property {Move} move
 * @property {string} label
 * @property {number} [task] The card that it belongs on
 * @property {number} [left] For an arrival, the requests still to come
 */

/**
 * @typedef {object} Position
 * @property {Playback} playback Its last frame is now
 * @property {Choice[]} choices
 * @property {Freeze | null} freeze
 * @property {Move[]} [solution] Before the first move, a way to freeze it
 */

/** @typedef {{line: number, message: string}} Problem The line is 0 if it has none */

/**
 * @typedef {object} Judgement
 * @property {boolean} passed
 * @property {Problem} [error] Why the text is not a scenario
 * @property {(Problem | null)[]} problems One for each rule that was tried
 * @property {string} [margin] These three come if the checker ran
 * @property {string | null} [proof]
 * @property {Playback} [playback]
 */

/**
 * What one step of a lesson is given.
 * @typedef {object} StepContext
 * @property {Lesson} lesson
 * @property {HTMLElement} side For the words and the design
 * @property {HTMLElement} stage For what the student does
 * @property {() => void} next Goes on to the next step or lesson
 * @property {AbortSignal} signal Says that the student has left the step
 */

export {};
