// The workshop's frame: the list of lessons, and the way from step to step.
import {
    button,
    el,
    fill,
    icon,
    keepKeysAfterClicks,
    masthead,
    moveFocusTo,
    pageData,
} from '../../report/page/dom.js';
import { DesignPage, OWN_DESIGN } from './design.js';
import { startFix } from './fix.js';
import { startPlay } from './play.js';
import { startPredict } from './predict.js';
import { forgetProgress, progressOf } from './progress.js';

/** @import { WorkshopData } from './types.js' */

const DATA = /** @type {WorkshopData} */ (pageData());
const LESSONS = DATA.lessons;

const STEPS = /** @type {const} */ ([
    { id: 'predict', title: 'Predict', start: startPredict, doneBy: 'guess' },
    { id: 'play', title: 'Freeze it', start: startPlay, doneBy: 'frozen' },
    { id: 'fix', title: 'Fix it', start: startFix, doneBy: 'solved' },
]);

const lessonLinks = el('nav', 'lesson-links');
const stepLinks = el('nav', 'step-links');
const mainArea = el('main');
let visit = new AbortController();

/** The address is "#LESSON/STEP" or "#design/PACKED". Without a lesson in it, `index` is -1. */
function whereNow() {
    const [lessonId, stepId] = location.hash.slice(1).split('/');
    return {
        isOwn: lessonId === OWN_DESIGN.id,
        packed: stepId,
        index: LESSONS.findIndex(({ id }) => id === lessonId),
        step: Math.max(
            STEPS.findIndex(({ id }) => id === stepId),
            0,
        ),
    };
}

/**
 * @param {string} hash
 * @param {{isCurrent?: boolean, isDone?: boolean}} state
 * @param {...(Node | string)} label
 */
function linkTo(hash, { isCurrent = false, isDone = false }, ...label) {
    const link = el('a', isDone ? 'done' : '', ...label, isDone && icon('tick'));
    link.href = `#${hash}`;
    link.ariaCurrent = String(isCurrent);
    return link;
}

function showLinks() {
    const { index, step, isOwn } = whereNow();
    const numbers = LESSONS.map((lesson, i) => {
        const link = linkTo(
            lesson.id,
            { isCurrent: i === index, isDone: progressOf(lesson).solved },
            `${i + 1}`,
        );
        return Object.assign(link, { title: lesson.title });
    });
    fill(
        lessonLinks,
        linkTo('', { isCurrent: index < 0 && !isOwn }, 'Lessons'),
        ...numbers,
        linkTo(OWN_DESIGN.id, { isCurrent: isOwn }, 'Your design'),
    );
    if (index >= 0) {
        const lesson = LESSONS[index];
        const links = STEPS.map(({ id, title, doneBy }, i) =>
            linkTo(
                `${lesson.id}/${id}`,
                { isCurrent: i === step, isDone: Boolean(progressOf(lesson)[doneBy]) },
                title,
            ),
        );
        fill(stepLinks, ...links);
    }
}

function showContents() {
    const tiles = LESSONS.map((lesson, i) => {
        const { solved } = progressOf(lesson);
        const teaser = solved ? lesson.fix.moral : lesson.predict.question;
        return linkTo(
            lesson.id,
            { isDone: solved },
            el('b', '', `${i + 1}. ${lesson.title}`),
            el('span', '', teaser),
        );
    });
    const own = linkTo(
        OWN_DESIGN.id,
        {},
        el('b', '', 'Your own design'),
        el('span', '', 'Check any design, apply a fix, and share it.'),
    );
    const forget = button('quiet', 'Forget my progress', () => {
        if (confirm('Forget your guesses and designs in every lesson?')) {
            forgetProgress(LESSONS);
            route();
        }
    });
    document.title = 'lifeguard workshop';
    mainArea.className = 'contents';
    fill(
        mainArea,
        el('h1', '', 'How to freeze a thread pool'),
        el(
            'p',
            '',
            'In each lesson you predict what will happen, play the scheduler to make it happen, and then prove a fix.',
        ),
        el('div', 'tiles', ...tiles, own),
        forget,
    );
}

/**
 * @param {number} index
 * @param {number} step
 */
function showStep(index, step) {
    const lesson = LESSONS[index];
    const [side, stage] = [el('div', 'side'), el('div', 'stage')];
    const next = () => {
        location.hash =
            step + 1 < STEPS.length
                ? `${lesson.id}/${STEPS[step + 1].id}`
                : (LESSONS[index + 1]?.id ?? OWN_DESIGN.id);
    };
    document.title = `${lesson.title} · lifeguard workshop`;
    mainArea.className = `lesson step-${STEPS[step].id}`;
    fill(mainArea, el('h1', '', `${index + 1}. ${lesson.title}`), stepLinks, side, stage);
    STEPS[step].start({ lesson, side, stage, next, signal: visit.signal });
}

/** @param {string} [packed] */
function showOwnDesign(packed) {
    const [side, stage] = [el('div', 'side'), el('div', 'stage')];
    document.title = 'Your own design · lifeguard workshop';
    mainArea.className = 'lesson own-design';
    fill(mainArea, el('h1', '', 'Your own design'), side, stage);
    new DesignPage(DATA, { side, stage, signal: visit.signal }).start(packed);
}

function route() {
    const { index, step, isOwn, packed } = whereNow();
    visit.abort();
    visit = new AbortController();
    showLinks();
    if (isOwn) {
        showOwnDesign(packed);
    } else if (index < 0) {
        showContents();
    } else {
        showStep(index, step);
    }
    scrollTo(0, 0);
    moveFocusTo(mainArea);
}

document.body.append(masthead('workshop', lessonLinks), mainArea);
addEventListener('hashchange', route);
addEventListener('progresschange', showLinks);
addEventListener('storage', showLinks); // in another tab
keepKeysAfterClicks();
if (DATA.file && location.hash === '') {
    history.replaceState(null, '', `#${OWN_DESIGN.id}`);
}
route();
