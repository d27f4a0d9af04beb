// A frame as the usual monitoring tools would show it.
import { counted, el } from '../../report/page/dom.js';

/** @import { Playback, Frame } from '../../report/page/types.js' */

/**
 * @param {string} name
 * @param {string} reading
 * @param {string} detail
 * @param {boolean} isAlarming
 */
function gauge(name, reading, detail, isAlarming = false) {
    const parts = [el('span', '', name), el('b', '', reading), el('span', '', detail)];
    return el('div', isAlarming ? 'gauge alarming' : 'gauge', ...parts);
}

/**
 * @param {Playback} playback
 * @param {Frame} frame
 * @param {boolean} isFrozen
 */
export function dashboard(playback, frame, isFrozen) {
    const pool = frame.pools[0];
    const states = pool.seats.map((seat) => playback.cards[seat?.at(-1) ?? -1]?.state);
    const running = states.filter((state) => state === 'running').length;
    const runnable = running + states.filter((state) => state === 'io').length;
    return el(
        'div',
        'dashboard',
        gauge('CPU', `${Math.round((100 * running) / pool.threads)}%`, `${running} running`),
        gauge('Memory', 'flat', counted(pool.busy + pool.queue.length, 'small task')),
        gauge('Thread dump', `${pool.threads - runnable} WAITING`, `${runnable} RUNNABLE`),
        gauge('Lock detector', 'all clear', 'no locks held'),
        gauge('The pool', `${pool.queue.length} queued`, `${frame.ended} completed`, isFrozen),
    );
}
