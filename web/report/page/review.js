// What the checker concluded of one design: the verdict, what it leans on, the fixes and the story.
import { copyButton, el, folded, icon } from './dom.js';

/** @import { Child } from './dom.js' */
/** @import { Advice, Review } from './types.js' */

const OPEN_STORY_SENTENCES = 4;

/**
 * Only a proof is green. A run that finished is one schedule of many.
 * @param {string} verdict
 */
export function toneOf(verdict) {
    return { safe: 'safe', finished: 'plain', deadlock: 'deadlock' }[verdict] ?? 'stall';
}

/** @param {string} tone */
export function toneIcon(tone) {
    return icon(tone === 'safe' || tone === 'plain' ? 'tick' : 'blocked');
}

/**
 * The bar that a conclusion opens with.
 * @param {string} tone
 * @param {Child} heading
 * @param {...Child} rest
 */
export function verdictBar(tone, heading, ...rest) {
    const words = el('div', '', el('b', '', heading), ...rest);
    return el('div', `status verdict-bar ${tone}`, toneIcon(tone), words);
}

/**
 * Options to paste after a command.
 * @param {string[]} settings
 */
export function settingsLine(settings) {
    // Commands quote some values as YAML that need no quotes.
    const plain = settings.map((setting) => setting.replace(/='([\w./]+)'$/, '=$1'));
    const quoted = plain.map((setting) =>
        /^[\w.=/-]*$/.test(setting) ? setting : `'${setting.replaceAll("'", "'\\''")}'`,
    );
    const options = quoted.map((word) => `--set ${word}`);
    const text = options.join(' ');
    return el(
        'div',
        'settings',
        el('code', '', ...options.flatMap((option) => [el('span', 'option', option), ' '])),
        copyButton('Copy', () => text),
    );
}

/**
 * What a `safe` leans on.
 * @param {Review} review
 */
export function reliances(review) {
    return review.relies_on.map(({ text }) => el('p', 'reliance', text));
}

/**
 * @param {string} title
 * @param {Advice[]} list
 * @param {(advice: Advice) => Child} action
 */
function adviceList(title, list, action) {
    const items = list.map((advice) =>
        el(
            'li',
            '',
            el('p', '', advice.text),
            action(advice),
            advice.set.length > 0 && settingsLine(advice.set),
        ),
    );
    return list.length > 0 && el('section', 'advice', el('h2', '', title), el('ul', '', ...items));
}

/** @param {Review} review */
function storyOf({ story, verdict }) {
    const steps = el('ol', '', ...story.map((sentence) => el('li', '', sentence)));
    const fold = folded(verdict === 'stall' ? 'How it stalls' : 'How it freezes', steps);
    fold.className = 'story';
    fold.open = story.length <= OPEN_STORY_SENTENCES;
    return story.length > 0 && fold;
}

/**
 * "deadlock, but expected safe".
 * @param {{verdict: string, expect: string}} review
 */
export function verdictWords({ verdict, expect }) {
    if (verdict === 'unknown' || (verdict === 'safe' && expect === 'safe')) {
        return verdict;
    }
    return verdict === expect ? `${verdict}, as expected` : `${verdict}, but expected ${expect}`;
}

/**
 * @param {Review} review
 * @param {string} heading
 */
export function reviewBar(review, heading) {
    return verdictBar(
        toneOf(review.verdict),
        heading,
        el('p', 'margin', review.margin),
        ...reliances(review),
        el('p', 'reason', review.reason),
    );
}

/**
 * All that follows the verdict.
 * @param {Review} review
 * @param {(advice: Advice) => Child} action What to add to a fix
 */
export function reviewDetails(review, action = () => null) {
    const lacksFix = review.story.length > 0 && review.fixes.length === 0;
    return [
        adviceList('What this freeze needs of the runtime', review.freedoms, () => null),
        adviceList('Fixes, each one checked', review.fixes, action),
        lacksFix && el('p', '', 'No fix was found. Change what the story’s steps wait for.'),
        storyOf(review),
    ];
}
