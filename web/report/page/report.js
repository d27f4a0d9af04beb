// The page that --report writes.
import { button, digits, el, fill, icon, masthead, pageData } from './dom.js';
import { Player } from './player.js';

/** @import { Film } from './types.js' */

const FILM_PIXELS = 420;
const SOURCES = {
    run: 'A run on real threads',
    simulation: 'A simulation in virtual time',
    schedule: 'A schedule from the checker',
};

/** @param {Film} film */
function filmHeading(film) {
    const isGood = film.outcome === 'safe' || film.outcome === 'finished';
    const badge = el(
        'span',
        `badge ${film.outcome}`,
        icon(isGood ? 'tick' : 'blocked'),
        film.outcome,
    );
    return el(
        'div',
        'heading',
        el('h1', '', film.name, badge),
        film.about && el('p', '', film.about),
    );
}

/** @param {Film} film */
function filmNotes(film) {
    const moments = film.frames[film.frames.length - 1].moment;
    const shown = film.frames.length - 1;
    const folding =
        `This page holds ${digits(shown)} of ${digits(moments)} steps: the opening, the run-up to a ` +
        'freeze or the end, and a sample of the rest. A short peak can fall between samples.';
    const notes = [
        `${SOURCES[film.source]}.`,
        ...film.notes,
        ...(shown < moments ? [folding] : []),
    ];
    return el(
        'div',
        'notes',
        el('ul', '', ...notes.map((note) => el('li', '', note))),
        ...film.frames.map(({ freeze }) => freeze && el('pre', '', freeze.report)),
    );
}

/**
 * Schedules are shown one at a time: the moves of one mean nothing beside another's.
 * @param {Film[]} films
 * @param {(shown: Film[]) => void} show
 */
function oneAtATime(films, show) {
    const chooser = el(
        'select',
        '',
        ...films.map((film) => el('option', '', `${film.name}: ${film.outcome}`)),
    );
    chooser.ariaLabel = 'Scenario';
    chooser.addEventListener('change', () => show([films[chooser.selectedIndex]]));
    show([films[0]]);
    return chooser;
}

/**
 * If not all designs fit, starts with the first, beside one that finishes.
 * @param {Film[]} films
 * @param {(shown: Film[]) => void} show
 */
function sideBySide(films, show) {
    const rival = films.slice(1).find((film) => film.outcome === 'finished') ?? films[1];
    const room = Math.max(Math.floor(innerWidth / FILM_PIXELS), 1);
    const chosen = new Set(films.length <= room ? films : [films[0], rival].slice(0, room));
    const toggles = films.map((film) =>
        button('', film.name, () => {
            if (chosen.size === 1 || !chosen.delete(film)) {
                chosen.add(film);
            }
            update();
        }),
    );

    function update() {
        toggles.forEach((toggle, i) => (toggle.ariaPressed = String(chosen.has(films[i]))));
        show(films.filter((film) => chosen.has(film)));
    }

    update();
    return el('div', 'toggles', ...toggles);
}

function startReport() {
    const all = /** @type {Film[]} */ (pageData());
    const main = document.body.appendChild(el('main', 'report'));
    let showing = new AbortController();

    /** @param {Film[]} films */
    const show = (films) => {
        const player = new Player(films);
        showing.abort();
        showing = new AbortController();
        document.title = `${films.map((film) => film.name).join(', ')} · lifeguard`;
        main.classList.toggle('several', films.length > 1);
        fill(
            main,
            el('div', 'columns', ...films.map(filmHeading)),
            player.element,
            el('div', 'columns', ...films.map(filmNotes)),
        );
        player.start(showing.signal);
    };

    const chooser = (all[0].source === 'schedule' ? oneAtATime : sideBySide)(all, show);
    const keys = el('span', 'keys', 'Space plays · ← → step · drag the timeline');
    main.before(masthead('report', all.length > 1 ? chooser : keys));
}

startReport();
