// Step 2: the student is the scheduler. The server says which moves there are, and what they do.
import { button, counted, el, fill, icon, isShortcut, moveFocusTo } from '../../report/page/dom.js';
import { STAGE_COLOURS, SceneView, showStatus } from '../../report/page/scene.js';
import { askPosition, errorText } from './api.js';
import { dashboard } from './dashboard.js';
import { Listing } from './listing.js';
import { progressOf, recordProgress } from './progress.js';
import { folded, prose } from './prose.js';

/** @import { Card, Frame } from '../../report/page/types.js' */
/** @import { Choice, Move, Position, StepContext } from './types.js' */

const SHOW_ME_STEP_MS = 750;

/**
 * @param {Position} position
 * @param {Frame} frame Its last
 */
function newsOf({ choices }, { moment, caption, failed }) {
    if (moment === 0) {
        return 'Send a request. Each task that can move then has a button for its next step.';
    }
    if (choices.length > 0) {
        return `${moment}. ${caption}`;
    }
    return failed > 0
        ? `The burst is over, and ${counted(failed, 'request')} failed. Undo, or start again.`
        : 'Every request got through. A test would pass, but that was only one order. Undo, or start again.';
}

class Game {
    /** @type {Move[]} */
    #moves = [];
    /** @type {Move[]} */
    #solution = [];
    /** @type {Choice[]} */
    #choices = [];
    /** @type {SceneView | undefined} */
    #scene;
    /** Counts what the student asks for, so that a reply to anything but the latest is dropped. */
    #turn = 0;
    #hasFrozen = false;
    #words = el('div', 'words');
    #arrivals = el('span', 'arrivals');
    #undo = button('undo', 'Undo', () => this.#go(this.#moves.slice(0, -1)), 'Z');
    #restart = button('restart', 'Start again', () => this.#go([]));
    #status = el('div', 'status');
    #gauges = el('div');
    #context;
    #listing;

    /** @param {StepContext} context */
    constructor(context) {
        const { lesson, side, stage, signal } = context;
        this.#context = context;
        this.#listing = new Listing(lesson.design);
        this.#status.ariaLive = 'polite';
        const showMe = button('quiet show-me', 'Show me', () => this.#demonstrate(0));
        fill(this.#words, prose(lesson.play.goal, 'goal'), folded('Hint', prose(lesson.play.hint)));
        fill(side, this.#words, this.#listing.element);
        fill(
            stage,
            el('div', 'toolbar', this.#arrivals, this.#undo, this.#restart, showMe),
            this.#status,
        );
        addEventListener('keydown', (event) => this.#onKey(event), { signal });
        this.#resume(progressOf(lesson).moves ?? []);
    }

    /** @param {Move[]} moves Those of an earlier visit */
    async #resume(moves) {
        // Only the opening position comes with a solution.
        if ((await this.#go([])) && moves.length > 0) {
            this.#go(moves);
        }
    }

    /** @param {KeyboardEvent} event */
    #onKey(event) {
        if (isShortcut(event) && event.key.toLowerCase() === 'z') {
            this.#undo.click();
        }
    }

    /**
     * @param {Move[]} moves
     * @returns {Promise<boolean>} Whether that position is now on show
     */
    async #go(moves) {
        const turn = ++this.#turn;
        try {
            const position = await askPosition(this.#context.lesson, moves);
            if (turn !== this.#turn || this.#context.signal.aborted) {
                return false;
            }
            this.#moves = moves;
            recordProgress(this.#context.lesson, { moves });
            this.#show(position);
            return true;
        } catch (error) {
            showStatus(this.#status, errorText(error), null);
            this.#status.classList.add('stall');
            return false;
        }
    }

    /** @param {number} count How many moves of the solution to show first */
    async #demonstrate(count) {
        if ((await this.#go(this.#solution.slice(0, count))) && count < this.#solution.length) {
            const turn = this.#turn;
            setTimeout(() => turn === this.#turn && this.#demonstrate(count + 1), SHOW_ME_STEP_MS);
        }
    }

    /** @param {Choice} choice */
    #choiceButton({ move, label, task, left }) {
        const text = left === undefined ? label : `${label} (${left} left)`;
        const element = button(task ? 'move' : 'primary move', text, () =>
            this.#go([...this.#moves, move]),
        );
        element.dataset.owner = task ? `task ${task}` : `move ${move}`;
        return element;
    }

    /** @param {Card} card */
    #controlsOf(card) {
        return this.#choices
            .filter(({ task }) => task === card.id)
            .map((choice) => this.#choiceButton(choice));
    }

    /** @param {Position} position */
    #show(position) {
        const { playback, choices, freeze, solution } = position;
        const { lesson, stage } = this.#context;
        const frame = playback.frames[playback.frames.length - 1];
        const focused =
            document.activeElement instanceof HTMLElement && document.activeElement.dataset.owner;
        this.#solution = solution ?? this.#solution;
        this.#choices = choices;
        this.#undo.disabled = this.#restart.disabled = this.#moves.length === 0;
        fill(
            this.#arrivals,
            ...choices.filter(({ task }) => !task).map((choice) => this.#choiceButton(choice)),
        );

        showStatus(this.#status, newsOf(position, frame), freeze);
        if (!this.#scene) {
            this.#scene = new SceneView(playback, (card) => this.#controlsOf(card));
            stage.append(this.#gauges, this.#scene.element);
        }
        fill(this.#gauges, lesson.play.dashboard && dashboard(playback, frame, freeze !== null));
        this.#scene.show(frame, { isFrozen: freeze !== null, playback });
        this.#markLines(this.#scene.cards);
        if (freeze && !this.#hasFrozen) {
            this.#reveal();
        } else if (focused) {
            this.#refocus(focused);
        }
    }

    /**
     * The buttons are made anew, and someone at the keyboard should stay with the same task.
     * @param {string} owner
     */
    #refocus(owner) {
        const buttons = [...this.#context.stage.querySelectorAll('button')].filter(
            (each) => each.dataset.owner,
        );
        const same = buttons.find((each) => each.dataset.owner === owner);
        const onCard = buttons.find((each) => each.closest('.card'));
        (same ?? onCard ?? buttons[0] ?? this.#undo).focus();
    }

    /** @param {Card[]} cards */
    #markLines(cards) {
        this.#listing.annotate(
            cards.map(({ line, state, stage, number }) => ({
                line,
                kind: state === 'blocked' ? 'blocking' : 'current',
                note: el('span', `pin stage-${stage % STAGE_COLOURS}`, `#${number}`),
            })),
        );
    }

    #reveal() {
        const { lesson, next } = this.#context;
        const { question, answer, reveal } = lesson.predict;
        const { guess } = progressOf(lesson);
        const yours = guess === answer ? 'You called it.' : guess && `You said: ${guess}.`;
        this.#hasFrozen = true;
        recordProgress(lesson, { frozen: true });
        fill(
            this.#words,
            el(
                'div',
                'reveal',
                prose(question, 'asked'),
                el(
                    'h2',
                    '',
                    guess === answer && icon('tick'),
                    `${answer}.`,
                    el('small', '', yours),
                ),
                prose(reveal),
                el(
                    'div',
                    'toolbar',
                    button('primary next', 'Now fix it', next),
                    `Frozen in ${counted(this.#moves.length, 'move')}`,
                ),
            ),
        );
        // The last move's button is gone, and from here the next Tab reaches "Now fix it".
        moveFocusTo(this.#words);
    }
}

/** @param {StepContext} context */
export function startPlay(context) {
    new Game(context);
}
