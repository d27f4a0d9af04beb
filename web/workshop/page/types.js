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
 * @property {{task: string, hint: string, answer: string, why: string, moral: string}} fix
 * @property {string[]} rules
 */

/** @typedef {number[]} Move The page passes these back unread */

/**
 * @typedef {object} Choice
 * @property {Move} move
 * @property {string} label
 * @property {number} [task] The card that it belongs on
 */

/**
 * @typedef {object} Position
 * @property {Playback} playback Its last frame is now
 * @property {Choice[]} choices
 * @property {(Choice & {left: number})[]} arrivals One for each load, even if it is no choice now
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
 * @property {string | null} [advice] On a fix that cannot work
 * @property {Playback} [playback]
 */

/**
 * What the checker found in a design of one's own.
 * @typedef {object} Findings
 * @property {Problem} [error] Why the text is not a scenario
 * @property {Playback} [playback]
 * @property {(string | null)[]} [fixed] The design's text with each of the review's fixes made
 */

/**
 * @typedef {object} WorkshopData
 * @property {Lesson[]} lessons
 * @property {Record<string, string>} library The built-in scenarios, by name
 * @property {{name: string, text: string} | null} file What the command was told to open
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
