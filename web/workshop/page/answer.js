// A lesson's answer, with the lines that differ from its design marked.
import { el } from '../../report/page/dom.js';
import { Listing } from './listing.js';

/**
 * Both texts as one, around their longest common run of lines.
 * @param {string[]} was
 * @param {string[]} now
 */
function mergeLines(was, now) {
    const common = Array.from({ length: was.length + 1 }, () => new Array(now.length + 1).fill(0));
    for (let i = was.length - 1; i >= 0; i--) {
        for (let j = now.length - 1; j >= 0; j--) {
            common[i][j] =
                was[i] === now[j]
                    ? common[i + 1][j + 1] + 1
                    : Math.max(common[i + 1][j], common[i][j + 1]);
        }
    }
    const lines = [];
    for (let i = 0, j = 0; i < was.length || j < now.length;) {
        if (was[i] === now[j]) {
            lines.push({ text: was[i++], kind: 'unchanged' });
            j++;
        } else if (i < was.length && common[i + 1][j] === common[i][j]) {
            lines.push({ text: was[i++], kind: 'removed' });
        } else {
            lines.push({ text: now[j++], kind: 'added' });
        }
    }
    return lines;
}

/**
 * @param {string} design
 * @param {string} answer
 */
export function answerListing(design, answer) {
    const lines = mergeLines(design.trimEnd().split('\n'), answer.trimEnd().split('\n'));
    const listing = new Listing(lines.map(({ text }) => text).join('\n'));
    listing.annotate(lines.map(({ kind }, i) => ({ line: i + 1, kind })));
    return el('div', 'answer', listing.element);
}
