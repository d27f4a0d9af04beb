// What the shapes of a scene mean.
import { el, icon } from './dom.js';

export function legend() {
    /** @type {[HTMLElement, string][]} */
    const entries = [
        [el('i', 'swatch idle'), 'idle thread'],
        [el('i', 'swatch busy'), 'busy thread'],
        [el('i', 'swatch blocked'), 'thread held by a waiting task'],
        [el('i', 'swatch stage-0'), 'task, coloured by stage'],
        [icon('held'), 'permit that is held'],
        [el('i', 'stroke'), 'waits for'],
        [el('i', 'stroke dashed'), 'needs one of these threads'],
        [el('i', 'stroke bad'), 'part of the freeze'],
    ];
    const list = el('ul', 'legend', ...entries.map((entry) => el('li', '', ...entry)));
    list.ariaLabel = 'Legend';
    return list;
}
