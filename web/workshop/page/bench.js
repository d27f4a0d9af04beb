// What the two pages with an editor share: asking for a check, and showing that it is under way.
import { button, el, fill, icon } from '../../report/page/dom.js';
import { Player } from '../../report/page/player.js';
import { verdictBar } from '../../report/page/review.js';
import { errorText } from './api.js';

/** @import { Child } from '../../report/page/dom.js' */
/** @import { Playback } from '../../report/page/types.js' */
/** @import { Problem } from './types.js' */

export const CRIB = `pools:
  NAME: {threads: 2, max_threads: 8, queue: 0}
  NAME: {threads: 2, on_wait: help}   # or help-own, suspend
permits:
  NAME: 3                 # or lock
stages:
  NAME:
    pool: POOL
    steps:
      - submit: STAGE     # start a task, go on
      - wait: STAGE       # until those have ended
      - call: STAGE       # run it on this thread
      - acquire: PERMIT   # held until the end,
      - release: PERMIT   # or until this
load:
  - {stage: STAGE, requests: 9, at_once: 3}`;

/** @param {Problem} error */
export function unreadableBar({ line, message }) {
    const heading = line > 0 ? `Line ${line} cannot be read` : 'The design cannot be read';
    return verdictBar('stall', heading, el('p', '', message));
}

export class Bench {
    verdict = el('div', 'verdict');
    replay = el('div', 'replay');
    button = button('primary check', 'Check', () => this.check(), 'Ctrl+Enter');
    /** Ends the check that is under way. */
    #attempt = new AbortController();
    #playing = new AbortController();
    #run;

    /**
     * @param {(signal: AbortSignal) => Promise<void>} run Asks the server, and shows the answer
     * @param {AbortSignal} signal Says that the page has been left
     */
    constructor(run, signal) {
        this.#run = run;
        this.verdict.ariaLive = 'polite';
        signal.addEventListener('abort', () => {
            this.#attempt.abort();
            this.#playing.abort();
        });
        addEventListener('keydown', (event) => this.#onKey(event), { signal });
    }

    /** @param {KeyboardEvent} event */
    #onKey(event) {
        if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) {
            event.preventDefault();
            this.check();
        }
    }

    async check() {
        this.#attempt.abort();
        this.#playing.abort();
        this.#attempt = new AbortController();
        const { signal } = this.#attempt;
        fill(this.replay);
        this.say(el('div', 'status working', icon('ring'), 'Checking every order…'));
        await this.#run(signal).catch((error) => {
            if (!signal.aborted) {
                this.say(verdictBar('stall', errorText(error)));
            }
        });
    }

    /** What is on show, or on its way, is about a text that has since changed. */
    outdate() {
        this.#attempt.abort();
        this.verdict.querySelector('.working')?.remove();
        this.verdict.classList.add('stale');
        this.verdict
            .querySelectorAll('button')
            .forEach((each) => (each.disabled ||= each.matches('.apply')));
    }

    /** @param {...Child} parts */
    say(...parts) {
        this.verdict.classList.remove('stale');
        fill(this.verdict, ...parts);
    }

    /** @param {Playback} playback */
    play(playback) {
        const player = new Player([playback]);
        const freezes = playback.outcome === 'deadlock' || playback.outcome === 'stall';
        const title = freezes ? 'The order that the checker found' : 'Your design under a burst';
        this.#playing = new AbortController();
        fill(this.replay, el('h3', '', title), player.element);
        player.start(this.#playing.signal);
    }
}
