// What the C code sends to a page. This file holds only types, and no page includes it.

/**
 * A task at one moment.
 * @typedef {object} Card
 * @property {number} id
 * @property {number} parent The task that may wait for it, or 0
 * @property {number} stage
 * @property {number} number
 * @property {number} line Of its step in the scenario, or 0
 * @property {'pending' | 'running' | 'io' | 'hosting' | 'blocked'} state
 * @property {string} doing
 * @property {boolean} [pinned]
 * @property {boolean} [timed]
 * @property {number} [awaitsStage]
 * @property {number} [awaitsPermit]
 * @property {[permit: number, count: number][]} holds
 */

/**
 * The first few of `length` tasks, as indexes into the playback's cards.
 * @typedef {{length: number, cards: number[]}} Line
 */

/**
 * @typedef {object} PoolState
 * @property {number} threads
 * @property {number} busy
 * @property {number} blocked
 * @property {(number[] | null)[]} seats The first few threads, each with its tasks from the
 *     outermost in, or null if it has retired
 * @property {Line} queue
 * @property {Line} door Tasks whose submit is blocked
 */

/** @typedef {{held: number, lost: number, waiting: number}} PermitState */

/**
 * @typedef {{verdict: 'stall' | 'deadlock', cause: string, summary: string, report: string}} Freeze
 */

/**
 * @typedef {object} Frame
 * @property {number} moment Its place among all moments; a gap means that some were left out
 * @property {number} time In nanoseconds, or for a schedule in moves
 * @property {string} caption
 * @property {PoolState[]} pools
 * @property {PermitState[]} permits
 * @property {Line} delayed
 * @property {Line} suspended
 * @property {Line} own
 * @property {number} ended
 * @property {number} failed
 * @property {Freeze} [freeze]
 */

/**
 * A null limit is unlimited.
 * @typedef {object} PoolDesign
 * @property {string} name
 * @property {number} core
 * @property {number | null} max
 * @property {number | null} queue
 * @property {boolean} carriers
 * @property {boolean} drops Whether it discards tasks when it is full
 */

/** @typedef {{text: string, set: string[]}} Advice A sentence, and its values for --set */

/**
 * What `check --json` prints, as far as a page uses it.
 * @typedef {object} Review
 * @property {string} file
 * @property {string} verdict
 * @property {string} expect
 * @property {string} margin
 * @property {string} reason
 * @property {number | null} line
 * @property {string[]} story
 * @property {{text: string}[]} relies_on
 * @property {Advice[]} freedoms
 * @property {Advice[]} fixes
 */

/**
 * The JSON of another command, as its page of the manual describes it.
 * @typedef {Record<string, any>} Result
 */

/**
 * A playback has at most one of these. `compare` is one of that command's designs.
 * @typedef {{check?: Review, run?: Result, simulate?: Result, runs?: Result, compare?: Result}} Results
 */

/** @typedef {Playback | {name: string, error: string}} Entry One scenario of a report */

/**
 * @typedef {object} Playback
 * @property {string} name
 * @property {string | null} about
 * @property {'schedule' | 'simulation' | 'run'} source
 * @property {string} outcome
 * @property {Results} results
 * @property {string[]} loads
 * @property {string[]} settings
 * @property {string[]} notes
 * @property {PoolDesign[]} pools
 * @property {{name: string, size: number}[]} permits
 * @property {{name: string, pool: number, once: boolean}[]} stages The pool is -1 for none
 * @property {Card[]} cards
 * @property {Frame[]} frames
 */

export {};
