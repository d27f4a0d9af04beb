// Which pools and permits a scene draws in full. Among many, the quiet ones get a line each.
import { button, el, icon } from './dom.js';

/** @import { Playback } from './types.js' */
/** @typedef {'pools' | 'permits'} Kind */

const MAX_LISTED = 40;
const ALWAYS_OPEN = 3;

/**
 * The indexes of the pools or permits, from those where most tasks wait: in the last freeze, if
 * there is one.
 * @param {Playback} playback
 * @param {Kind} kind
 */
function byPressure(playback, kind) {
    const freeze = playback.frames.findLast((frame) => frame.freeze);
    const pressure = playback[kind].map((_, i) =>
        (freeze ? [freeze] : playback.frames).reduce((sum, frame) => {
            const state = frame[kind][i];
            return sum + ('queue' in state ? state.blocked + state.queue.length : state.waiting);
        }, 0),
    );
    const ranked = [...pressure.keys()].sort((a, b) => pressure[b] - pressure[a]);
    return { ranked, pressure, isFrozen: freeze !== undefined };
}

/**
 * The indexes of those that start open: all of a few, or else the troubled ones.
 * @param {Playback} playback
 * @param {Kind} kind
 */
export function openPanels(playback, kind) {
    const { ranked, pressure, isFrozen } = byPressure(playback, kind);
    const troubled = isFrozen
        ? ranked.filter((i) => pressure[i] > 0).slice(0, ALWAYS_OPEN)
        : ranked.slice(0, 1);
    return (ranked.length <= ALWAYS_OPEN ? ranked : troubled).sort((a, b) => a - b);
}

export class Panels {
    #playback;
    #open;
    #onToggle;

    /**
     * @param {Playback} playback
     * @param {boolean} opensAll
     * @param {() => void} onToggle
     */
    constructor(playback, opensAll, onToggle) {
        /** @param {Kind} kind */
        const list = (kind) =>
            byPressure(playback, kind)
                .ranked.slice(0, MAX_LISTED)
                .sort((a, b) => a - b);
        /** @param {Kind} kind */
        const open = (kind) => new Set(opensAll ? list(kind) : openPanels(playback, kind));
        this.listed = { pools: list('pools'), permits: list('permits') };
        this.#open = { pools: open('pools'), permits: open('permits') };
        this.#playback = playback;
        this.#onToggle = onToggle;
    }

    /**
     * @param {Kind} kind
     * @param {number} index
     */
    isOpen(kind, index) {
        return this.#open[kind].has(index);
    }

    /**
     * A panel with only its heading.
     * @param {Kind} kind
     * @param {number} index
     * @param {string} detail
     * @param {string} figures
     */
    panel(kind, index, detail, figures) {
        const isOpen = this.isOpen(kind, index);
        const name = el('b', '', this.#playback[kind][index].name);
        const toggle = button('quiet fold', icon(isOpen ? 'hosting' : 'running'), () => {
            this.#open[kind][isOpen ? 'delete' : 'add'](index);
            this.#onToggle();
        });
        toggle.ariaExpanded = String(isOpen);
        toggle.append(name);
        const title = this.#playback[kind].length > ALWAYS_OPEN ? toggle : name;
        return el(
            'section',
            `panel ${kind === 'pools' ? 'pool' : 'permits'}${isOpen ? '' : ' folded'}`,
            el('h3', '', title, el('span', '', detail), el('span', 'figures', figures)),
        );
    }
}
