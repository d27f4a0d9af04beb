// Step 3: edit the design until the checker proves it safe, within the lesson's rules.
import { button, el, fill, icon } from '../../report/page/dom.js';
import { Player } from '../../report/page/player.js';
import { askJudgement, errorText } from './api.js';
import { Editor, Listing } from './listing.js';
import { progressOf, recordProgress } from './progress.js';
import { folded, prose } from './prose.js';

/** @import { Judgement, Problem, StepContext } from './types.js' */

const CRIB = `pools:
  NAME: {threads: 2, max_threads: 8, queue: 0}
  NAME: {threads: 2, on_wait: help}   # or suspend
permits:
  NAME: 3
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

/**
 * @param {string} text
 * @param {Problem | null | undefined} problem Undefined if the rule has not been tried
 */
function ruleItem(text, problem) {
    const [state, shape] = problem
        ? ['broken', 'lost']
        : problem === null
          ? ['kept', 'tick']
          : ['untried', 'pending'];
    const item = el(
        'li',
        state,
        icon(shape),
        el(
            'div',
            '',
            prose(text),
            problem &&
                prose(
                    `${problem.line > 0 ? `Line ${problem.line}: ` : ''}${problem.message}`,
                    'problem',
                ),
        ),
    );
    item.title = state;
    return item;
}

/**
 * @param {string} tone
 * @param {string} heading
 * @param {...(Node | false | null | undefined | '')} rest
 */
function verdictBar(tone, heading, ...rest) {
    const words = el('div', '', el('b', '', heading), ...rest);
    return el('div', `status ${tone}`, icon(tone === 'safe' ? 'tick' : 'lost'), words);
}

class Bench {
    #rules = el('ul', 'rules');
    #verdict = el('div', 'verdict');
    #replay = el('div', 'replay');
    /** Ends the check that is under way or on show. */
    #attempt = new AbortController();
    #context;
    #editor;

    /** @param {StepContext} context */
    constructor(context) {
        const { lesson, side, stage, signal } = context;
        this.#context = context;
        this.#editor = new Editor(progressOf(lesson).draft ?? lesson.design, (draft) => {
            recordProgress(lesson, { draft });
            this.#verdict.classList.add('stale');
            this.#showRules([]);
        });
        this.#verdict.ariaLive = 'polite';
        const check = button('primary check', 'Check', () => this.#check(), 'Ctrl+Enter');
        const reset = button('quiet', 'Reset', () => this.#editor.replaceAll(lesson.design));
        const use = button('use-answer', 'Put it in the editor', () =>
            this.#editor.replaceAll(lesson.fix.answer),
        );
        fill(
            side,
            prose(lesson.fix.task, 'goal'),
            this.#editor.element,
            el('div', 'toolbar', check, reset),
        );
        const help = el(
            'div',
            'help',
            folded('Hint', prose(lesson.fix.hint)),
            folded('What you can write', new Listing(CRIB).element),
            folded('One answer', new Listing(lesson.fix.answer).element, use),
        );
        fill(stage, this.#verdict, el('div', 'brief', this.#rules, help), this.#replay);
        this.#showRules([]);
        signal.addEventListener('abort', () => this.#attempt.abort());
        addEventListener('keydown', (event) => this.#onKey(event), { signal });
    }

    /** @param {KeyboardEvent} event */
    #onKey(event) {
        if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) {
            event.preventDefault();
            this.#check();
        }
    }

    /** @param {(Problem | null)[]} problems */
    #showRules(problems) {
        fill(
            this.#rules,
            ...this.#context.lesson.rules.map((text, i) => ruleItem(text, problems[i])),
        );
    }

    async #check() {
        this.#attempt.abort();
        this.#attempt = new AbortController();
        const { signal } = this.#attempt;
        const design = this.#editor.text;
        this.#verdict.classList.add('stale');
        fill(this.#replay);
        try {
            const judgement = await askJudgement(this.#context.lesson, design);
            if (!signal.aborted && design === this.#editor.text) {
                this.#show(judgement, signal);
            }
        } catch (error) {
            this.#say(verdictBar('stall', errorText(error)));
        }
    }

    /** @param {HTMLElement} bar */
    #say(bar) {
        this.#verdict.classList.remove('stale');
        fill(this.#verdict, bar);
    }

    /**
     * @param {Judgement} judgement
     * @param {AbortSignal} signal
     */
    #show(judgement, signal) {
        const { passed, error, problems, playback } = judgement;
        this.#showRules(problems);
        this.#editor.showProblems([error, ...problems].flatMap((problem) => problem ?? []));
        this.#say(this.#verdictOf(judgement));
        if (passed) {
            recordProgress(this.#context.lesson, { solved: true });
        }
        if (playback) {
            const player = new Player([playback]);
            const freezes = playback.outcome === 'deadlock' || playback.outcome === 'stall';
            const title = freezes
                ? 'The order that the checker found'
                : 'Your design under a burst';
            fill(this.#replay, el('h3', '', title), player.element);
            player.start(signal);
        }
    }

    /** @param {Judgement} judgement */
    #verdictOf({ passed, error, margin, proof, playback }) {
        const { lesson, next } = this.#context;
        if (error) {
            const heading =
                error.line > 0 ? `Line ${error.line} cannot be read` : 'The design cannot be read';
            return verdictBar('stall', heading, el('p', '', error.message));
        }
        if (!playback) {
            return verdictBar('stall', 'That breaks a rule of the lesson');
        }
        if (!passed) {
            return verdictBar('deadlock', 'Not yet', el('p', '', margin));
        }
        const bar = verdictBar(
            'safe',
            `Proved. ${margin}`,
            el('p', '', proof),
            prose(lesson.fix.moral, 'moral'),
        );
        bar.append(button('primary next', 'Next', next));
        return bar;
    }
}

/** @param {StepContext} context */
export function startFix(context) {
    new Bench(context);
}
