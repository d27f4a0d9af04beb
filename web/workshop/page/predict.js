// Step 1: commit to a guess. The answer waits until the student has seen it happen.
import { button, el, fill } from '../../report/page/dom.js';
import { Listing } from './listing.js';
import { progressOf, recordProgress } from './progress.js';
import { prose } from './prose.js';

/** @import { StepContext } from './types.js' */

/** @param {StepContext} context */
export function startPredict({ lesson, side, stage, next }) {
    const onward = button('primary next', 'Now find out', next);
    const choices = lesson.predict.choices.map((choice) =>
        button('choice', choice, () => {
            recordProgress(lesson, { guess: choice });
            showGuess();
        }),
    );

    function showGuess() {
        const { guess } = progressOf(lesson);
        choices.forEach((each) => (each.ariaPressed = String(each.textContent === guess)));
        onward.disabled = guess === undefined;
    }

    fill(side, prose(lesson.story), new Listing(lesson.design).element);
    fill(stage, el('div', 'quiz', el('h2', '', lesson.predict.question), ...choices, onward));
    showGuess();
}
