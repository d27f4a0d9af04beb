// The page that --report writes.
import { digits, el, fill, icon, masthead, pageData } from './dom.js';
import { Player } from './player.js';

/** @import { Film } from './types.js' */

const MAX_SIDE_BY_SIDE = 4;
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
        `This page holds ${digits(shown)} of ${digits(moments)} steps: all those just before a ` +
        'freeze and the end, and a sample of the rest. A short peak can fall between samples.';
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
 * Films with a clock play together. A schedule's moves mean nothing beside another's.
 * @param {Film[]} films
 */
function groupFilms(films) {
    const size = films[0].source === 'schedule' ? 1 : MAX_SIDE_BY_SIDE;
    return Array.from({ length: Math.ceil(films.length / size) }, (_, i) =>
        films.slice(i * size, (i + 1) * size),
    );
}

function startReport() {
    const groups = groupFilms(/** @type {Film[]} */ (pageData()));
    const main = el('main', 'report');
    const chooser = el('select');
    let showing = new AbortController();

    const show = () => {
        const films = groups[chooser.selectedIndex];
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

    chooser.ariaLabel = 'Scenario';
    for (const films of groups) {
        chooser.append(
            el('option', '', films.map((film) => `${film.name}: ${film.outcome}`).join(', ')),
        );
    }
    chooser.addEventListener('change', show);
    const keys = el('span', 'keys', 'Space plays · ← → step · drag the timeline');
    document.body.append(masthead('report', groups.length > 1 && chooser, keys), main);
    show();
}

startReport();
