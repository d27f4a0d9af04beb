// The page that --report writes.
import { button, digits, el, fill, icon, masthead, pageData } from './dom.js';
import { Player } from './player.js';

/** @import { Playback } from './types.js' */

const PLAYBACK_PIXELS = 420;
const SOURCES = {
    run: 'A run on real threads',
    simulation: 'A simulation in virtual time',
    schedule: 'A schedule from the checker',
};

/** @param {Playback} playback */
function playbackHeading(playback) {
    const isGood = playback.outcome === 'safe' || playback.outcome === 'finished';
    const badge = el(
        'span',
        `badge ${playback.outcome}`,
        icon(isGood ? 'tick' : 'blocked'),
        playback.outcome,
    );
    return el(
        'div',
        'heading',
        el('h1', '', playback.name, badge),
        playback.about && el('p', '', playback.about),
    );
}

/** @param {Playback} playback */
function playbackNotes(playback) {
    const moments = playback.frames[playback.frames.length - 1].moment;
    const shown = playback.frames.length - 1;
    const folding =
        `This page holds ${digits(shown)} of ${digits(moments)} steps: the opening, the run-up to a ` +
        'freeze or the end, and a sample of the rest. A short peak can fall between samples.';
    const notes = [
        `${SOURCES[playback.source]}.`,
        ...playback.notes,
        ...(shown < moments ? [folding] : []),
    ];
    return el(
        'div',
        'notes',
        el('ul', '', ...notes.map((note) => el('li', '', note))),
        ...playback.frames.map(({ freeze }) => freeze && el('pre', '', freeze.report)),
    );
}

/**
 * Schedules are shown one at a time: the moves of one mean nothing beside another's.
 * @param {Playback[]} playbacks
 * @param {(shown: Playback[]) => void} show
 */
function oneAtATime(playbacks, show) {
    const chooser = el(
        'select',
        '',
        ...playbacks.map((playback) => el('option', '', `${playback.name}: ${playback.outcome}`)),
    );
    chooser.ariaLabel = 'Scenario';
    chooser.addEventListener('change', () => show([playbacks[chooser.selectedIndex]]));
    show([playbacks[0]]);
    return chooser;
}

/**
 * If not all designs fit, starts with the first, beside one that finishes.
 * @param {Playback[]} playbacks
 * @param {(shown: Playback[]) => void} show
 */
function sideBySide(playbacks, show) {
    const rival =
        playbacks.slice(1).find((playback) => playback.outcome === 'finished') ?? playbacks[1];
    const room = Math.max(Math.floor(innerWidth / PLAYBACK_PIXELS), 1);
    const chosen = new Set(
        playbacks.length <= room ? playbacks : [playbacks[0], rival].slice(0, room),
    );
    const toggles = playbacks.map((playback) =>
        button('', playback.name, () => {
            if (chosen.size === 1 || !chosen.delete(playback)) {
                chosen.add(playback);
            }
            update();
        }),
    );

    function update() {
        toggles.forEach((toggle, i) => (toggle.ariaPressed = String(chosen.has(playbacks[i]))));
        show(playbacks.filter((playback) => chosen.has(playback)));
    }

    update();
    return el('div', 'toggles', ...toggles);
}

function startReport() {
    const all = /** @type {Playback[]} */ (pageData());
    const main = document.body.appendChild(el('main', 'report'));
    let showing = new AbortController();

    /** @param {Playback[]} playbacks */
    const show = (playbacks) => {
        const player = new Player(playbacks);
        showing.abort();
        showing = new AbortController();
        document.title = `${playbacks.map((playback) => playback.name).join(', ')} · lifeguard`;
        main.classList.toggle('several', playbacks.length > 1);
        fill(
            main,
            el('div', 'columns', ...playbacks.map(playbackHeading)),
            player.element,
            el('div', 'columns', ...playbacks.map(playbackNotes)),
        );
        player.start(showing.signal);
    };

    const chooser = (all[0].source === 'schedule' ? oneAtATime : sideBySide)(all, show);
    const keys = el('span', 'keys', 'Space plays · ← → step · drag the timeline');
    main.before(masthead('report', all.length > 1 ? chooser : keys));
}

startReport();
