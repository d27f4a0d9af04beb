// The page that --report writes: what the command concluded, and below that the player.
import { button, digits, el, fill, keepKeysAfterClicks, masthead, pageData } from './dom.js';
import { outcomeOf } from './outcomes.js';
import {
    checksOverview,
    comparisonOverview,
    designHeading,
    isSound,
    needsAttention,
} from './overviews.js';
import { Player } from './player.js';

/** @import { Entry, Playback } from './types.js' */

const SOURCES = {
    run: 'The run on real threads',
    simulation: 'The simulation, in virtual time',
    schedule: 'A schedule from the checker',
};

/**
 * @param {Playback} playback
 * @param {boolean} isNamed
 */
function playbackNotes(playback, isNamed) {
    const moments = playback.frames[playback.frames.length - 1].moment;
    const shown = playback.frames.length - 1;
    const folding =
        `The player holds ${digits(shown)} of ${digits(moments)} steps: the opening, the run-up to ` +
        'a freeze or the end, and a sample of the rest. The figures at the top cover every step.';
    const notes = [...playback.notes, ...(shown < moments ? [folding] : [])];
    return el(
        'div',
        'notes',
        isNamed && el('h3', '', playback.name),
        ...notes.map((note) => el('p', 'aside', note)),
        ...playback.frames.map(({ freeze }) => freeze && el('pre', '', freeze.report)),
    );
}

/** @param {Playback} playback */
function conclusionOf(playback) {
    const about = playback.about && el('p', '', playback.about);
    const heading = el('div', 'heading', el('h1', '', playback.name), about);
    return el('section', 'conclusion', heading, ...outcomeOf(playback));
}

class Report {
    element = el('main', 'report');
    #chosenPart = el('div', 'chosen');
    /** @type {Map<Playback, HTMLElement>} */
    #choosers = new Map();
    /** @type {Playback[]} */
    #chosen = [];
    #showing = new AbortController();
    #playbacks;
    #isComparison;

    /** @param {Entry[]} entries */
    constructor(entries) {
        const playbacks = entries.flatMap((entry) => ('error' in entry ? [] : entry));
        const chooser = this.#chooser.bind(this);
        this.#playbacks = playbacks;
        this.#isComparison = playbacks[0]?.results.compare !== undefined;
        const overview = this.#isComparison
            ? comparisonOverview(playbacks, chooser)
            : (entries.length > 1 || playbacks.length === 0) && checksOverview(entries, chooser);
        fill(this.element, overview && el('section', 'overview', ...overview), this.#chosenPart);
        document.title = `${entries.map(({ name }) => name).join(', ')} · lifeguard`;
    }

    /** Opens with a design beside a sound rival, or with the first check that needs attention. */
    start() {
        const [first, ...others] = this.#playbacks;
        if (others.length === 0) {
            this.#show(this.#playbacks);
        } else if (this.#isComparison) {
            this.#show([first, others.find(isSound) ?? others[0]]);
        } else {
            this.#show([this.#playbacks.find(needsAttention) ?? first]);
        }
    }

    /**
     * Schedules are shown one at a time: the moves of one mean nothing beside another's.
     * @param {Playback} playback
     * @param {string} label
     */
    #chooser(playback, label) {
        const element = button('choose', label, () => {
            const toggled = this.#playbacks.filter(
                (each) => this.#chosen.includes(each) !== (each === playback),
            );
            this.#show(this.#isComparison && toggled.length > 0 ? toggled : [playback]);
            if (!this.#isComparison) {
                this.#chosenPart.scrollIntoView();
            }
        });
        this.#choosers.set(playback, element);
        return element;
    }

    /** @param {Playback[]} chosen */
    #show(chosen) {
        if (chosen.length === 0) {
            return;
        }
        const player = new Player(chosen, this.#isComparison ? designHeading : undefined);
        this.#chosen = chosen;
        this.#showing.abort();
        this.#showing = new AbortController();
        this.#choosers.forEach(
            (element, each) => (element.ariaPressed = String(chosen.includes(each))),
        );
        this.element.classList.toggle('several', chosen.length > 1);
        fill(
            this.#chosenPart,
            !this.#isComparison && conclusionOf(chosen[0]),
            el('h2', 'source', SOURCES[chosen[0].source]),
            player.element,
            ...chosen.map((playback) => playbackNotes(playback, chosen.length > 1)),
        );
        player.start(this.#showing.signal);
    }
}

const report = new Report(/** @type {Entry[]} */ (pageData()));
const keys = el('span', 'keys', 'Space plays · ← → step · drag the timeline');
document.body.append(masthead('report', keys), report.element);
keepKeysAfterClicks();
report.start();
