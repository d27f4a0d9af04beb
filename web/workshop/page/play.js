// Step 2: the student is the scheduler. The server says which moves there are, and what they do.
import {
    button,
    counted,
    el,
    fill,
    folded,
    icon,
    isShortcut,
    moveFocusTo,
} from '../../report/page/dom.js';
import { legend } from '../../report/page/legend.js';
import { STAGE_COLOURS, SceneView, showStatus } from '../../report/page/scene.js';
import { askPosition, errorText } from './api.js';
import { dashboard } from './dashboard.js';
import { Listing } from './listing.js';
import { progressOf, recordProgress } from './progress.js';
import { prose } from './prose.js';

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
    /** @type {Move[] | undefined} */
    #solution;
    /** @type {Choice[]} */
    #choices = [];
    /** @type {SceneView | undefined} */
    #scene;
    /** Counts what the student asks for, so that a reply to anything but the latest is dropped. */
    #turn = 0;
    /** Whether the moves on show are those of Show me, and so nobody's work. */
    #isDemonstration = false;
    #revealed = el('div', 'revealed');
    #otherMoves = el('div', 'toolbar');
    #arrivals = el('span', 'arrivals');
    #undo = button('undo', 'Undo', () => this.#go(this.#moves.slice(0, -1)), 'Z');
    #restart = button('restart', 'Start again', () => this.#startAgain());
    #back = button('back-to-game', 'Back to my game', () => this.#resumeSetAside());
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
        const showMe = button('quiet show-me', 'Show me', () => this.#showMe());
        const hint = folded('Hint', prose(lesson.play.hint));
        fill(
            side,
            el('div', 'words', prose(lesson.play.goal, 'goal'), hint),
            this.#revealed,
            this.#listing.element,
        );
        fill(
            stage,
            el('div', 'toolbar', this.#undo, this.#restart, showMe, this.#back),
            this.#arrivals,
            this.#status,
        );
        addEventListener('keydown', (event) => this.#onKey(event), { signal });
        this.#moves = progressOf(lesson).moves ?? [];
        this.#go(this.#moves);
    }

    /** @param {KeyboardEvent} event */
    #onKey(event) {
        if (isShortcut(event) && event.key.toLowerCase() === 'z') {
            this.#undo.click();
        }
    }

    /**
     * @param {Move[]} moves
     * @param {boolean} isDemonstration
     * @returns {Promise<boolean>} Whether that position is now on show
     */
    async #go(moves, isDemonstration = false) {
        const turn = ++this.#turn;
        try {
            const position = await askPosition(this.#context.lesson, moves);
            if (turn !== this.#turn || this.#context.signal.aborted) {
                return false;
            }
            this.#moves = moves;
            this.#isDemonstration = isDemonstration;
            if (!isDemonstration) {
                recordProgress(this.#context.lesson, { moves });
            }
            this.#show(position);
            return true;
        } catch (error) {
            showStatus(this.#status, errorText(error), null);
            this.#status.classList.add('stall');
            this.#status.append(button('retry', 'Try again', () => this.#go(this.#moves)));
            return false;
        }
    }

    #setGameAside() {
        if (!this.#isDemonstration && this.#moves.length > 0) {
            recordProgress(this.#context.lesson, { setAside: this.#moves });
        }
    }

    #startAgain() {
        this.#setGameAside();
        this.#go([]);
    }

    /** Changes places with the game that was set aside, so that neither is lost. */
    async #resumeSetAside() {
        const { lesson } = this.#context;
        const leaving = this.#isDemonstration ? [] : this.#moves;
        if ((await this.#go(progressOf(lesson).setAside ?? [])) && leaving.length > 0) {
            recordProgress(lesson, { setAside: leaving });
        }
    }

    #showMe() {
        this.#setGameAside();
        this.#demonstrate(0);
    }

    /** @param {number} count How many moves of the solution, which the opening brings, to show */
    async #demonstrate(count) {
        const isShown = await this.#go(this.#solution?.slice(0, count) ?? [], true);
        if (isShown && count < (this.#solution?.length ?? 0)) {
            const turn = this.#turn;
            setTimeout(() => turn === this.#turn && this.#demonstrate(count + 1), SHOW_ME_STEP_MS);
        }
    }

    /** @param {Choice} choice */
    #choiceButton({ move, label, task }) {
        const element = button(task ? 'move' : 'primary move', label, () =>
            this.#go([...this.#moves, move]),
        );
        element.dataset.owner = task ? `task ${task}` : `move ${move}`;
        return element;
    }

    /**
     * Every load keeps its button, so that none slides under the pointer.
     * @param {Position} position
     */
    #showControls({ choices, arrivals }) {
        /** @type {(list: Choice[], choice: Choice) => boolean} */
        const has = (list, { move }) => list.some((each) => `${each.move}` === `${move}`);
        const buttons = arrivals.map((arrival) => {
            const element = this.#choiceButton(arrival);
            element.append(el('span', 'left', `${arrival.left} left`));
            element.disabled = !has(choices, arrival);
            return element;
        });
        const others = choices.filter((choice) => !choice.task && !has(arrivals, choice));
        fill(this.#arrivals, ...buttons);
        fill(this.#otherMoves, ...others.map((choice) => this.#choiceButton(choice)));
        this.#undo.disabled = this.#restart.disabled = this.#moves.length === 0;
        this.#back.disabled = progressOf(this.#context.lesson).setAside === undefined;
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
        this.#showControls(position);
        showStatus(this.#status, newsOf(position, frame), freeze);
        if (!this.#scene) {
            this.#scene = new SceneView(playback, (card) => this.#controlsOf(card));
            stage.append(this.#gauges, this.#scene.element, this.#otherMoves, legend());
        }
        fill(this.#gauges, lesson.play.dashboard && dashboard(playback, frame, freeze !== null));
        this.#scene.show(frame, { isFrozen: freeze !== null, playback });
        this.#markLines(this.#scene.cards);
        if (this.#moves.length === 0) {
            fill(this.#revealed);
        }
        if (freeze && !this.#revealed.hasChildNodes()) {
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
            (each) => each.dataset.owner && !each.disabled,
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
        recordProgress(lesson, { frozen: true });
        fill(
            this.#revealed,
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
        moveFocusTo(this.#revealed);
    }
}

/** @param {StepContext} context */
export function startPlay(context) {
    new Game(context);
}
