// Step 3: edit the design until the checker proves it safe, within the lesson's rules.
import { button, el, fill, folded, icon } from '../../report/page/dom.js';
import { reliances, verdictBar } from '../../report/page/review.js';
import { answerListing } from './answer.js';
import { askJudgement } from './api.js';
import { Bench, CRIB, unreadableBar } from './bench.js';
import { Draft } from './draft.js';
import { Listing } from './listing.js';
import { progressOf, recordProgress } from './progress.js';
import { prose } from './prose.js';

/** @import { Judgement, Problem, StepContext } from './types.js' */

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

class FixStep {
    #rules = el('ul', 'rules');
    #context;
    #bench;
    #draft;

    /** @param {StepContext} context */
    constructor(context) {
        const { lesson, side, stage, signal } = context;
        const { task, hint, answer, why } = lesson.fix;
        this.#context = context;
        this.#bench = new Bench((attempt) => this.#check(attempt), signal);
        this.#draft = new Draft(lesson, [lesson.design, answer], () => {
            this.#bench.outdate();
            this.#showRules([]);
        });
        const reset = button('quiet reset', 'Reset', () => this.#draft.replace(lesson.design));
        const use = button('use-answer', 'Put it in the editor', () => this.#draft.replace(answer));
        const toolbar = el('div', 'toolbar', this.#bench.button, reset);
        fill(side, prose(task, 'goal'), toolbar, this.#draft.editor.element, this.#draft.history);
        const help = el(
            'div',
            'help',
            folded('Hint', prose(hint)),
            folded('What you can write', new Listing(CRIB).element),
            folded('One answer', answerListing(lesson.design, answer), prose(why, 'why'), use),
        );
        fill(stage, this.#bench.verdict, el('div', 'brief', this.#rules, help), this.#bench.replay);
        this.#showRules([]);
        if (progressOf(lesson).solved) {
            this.#bench.check();
        }
    }

    /** @param {(Problem | null)[]} problems */
    #showRules(problems) {
        fill(
            this.#rules,
            ...this.#context.lesson.rules.map((text, i) => ruleItem(text, problems[i])),
        );
    }

    /** @param {AbortSignal} signal */
    async #check(signal) {
        const { lesson } = this.#context;
        const { editor } = this.#draft;
        const judgement = await askJudgement(lesson, editor.text, signal);
        signal.throwIfAborted();
        const { passed, error, problems, playback } = judgement;
        this.#showRules(problems);
        editor.showProblems([error, ...problems].flatMap((problem) => problem ?? []));
        this.#bench.say(error ? unreadableBar(error) : this.#verdictOf(judgement));
        if (passed) {
            recordProgress(lesson, { solved: true });
        }
        if (playback) {
            this.#bench.play(playback);
        }
    }

    /** @param {Judgement} judgement */
    #verdictOf({ passed, margin, advice, playback }) {
        const { lesson, next } = this.#context;
        const review = playback?.results.check;
        if (!review) {
            return verdictBar('stall', 'That breaks a rule of the lesson');
        }
        if (!passed) {
            const needs = review.freedoms.map(({ text }) => el('p', '', text));
            return verdictBar(
                'deadlock',
                'Not yet',
                el('p', '', margin),
                advice && prose(advice),
                ...needs,
            );
        }
        const bar = verdictBar(
            'safe',
            `Proved. ${margin}`,
            ...reliances(review),
            el('p', '', review.reason),
            prose(lesson.fix.moral, 'moral'),
        );
        bar.append(button('primary next', 'Next', next));
        return bar;
    }
}

/** @param {StepContext} context */
export function startFix(context) {
    new FixStep(context);
}
