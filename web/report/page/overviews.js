// The table at the top of a report on several scenarios.
import { counted, el } from './dom.js';
import { facts, figure, table } from './figures.js';
import { conditions, losses, outcomeTone } from './outcomes.js';
import { reliances, toneIcon, toneOf, verdictBar, verdictWords } from './review.js';

/** @import { Child } from './dom.js' */
/** @import { Entry, Playback, Result, Review } from './types.js' */

/**
 * @param {string} tone
 * @param {...Child} words
 */
function badge(tone, ...words) {
    return el('span', `badge ${tone}`, toneIcon(tone), el('span', '', ...words));
}

/**
 * Which of the command's totals a scenario counts toward.
 * @param {Entry} entry
 */
function standingOf(entry) {
    if ('error' in entry) {
        return 'unreadable';
    }
    const { verdict, expect } = /** @type {Review} */ (entry.results.check);
    return verdict === 'unknown'
        ? 'undecided'
        : verdict === expect
          ? 'as expected'
          : 'not as expected';
}

/** @param {Entry} entry */
export function needsAttention(entry) {
    return standingOf(entry) !== 'as expected';
}

/**
 * Those that need attention come first.
 * @param {Entry[]} entries
 * @param {(playback: Playback, label: string) => Node} chooser
 */
export function checksOverview(entries, chooser) {
    const standings = entries.map(standingOf);
    const totals = /** @type {const} */ ([
        'as expected',
        'not as expected',
        'undecided',
        'unreadable',
    ]).map((standing) => `${standings.filter((each) => each === standing).length} ${standing}`);
    const isBad = standings.includes('unreadable') || standings.includes('not as expected');
    const tone = isBad ? 'deadlock' : standings.includes('undecided') ? 'stall' : 'plain';
    const rows = entries
        .toSorted((a, b) => Number(needsAttention(b)) - Number(needsAttention(a)))
        .map((entry) => {
            if ('error' in entry) {
                return [entry.name, badge('deadlock', 'unreadable'), entry.error];
            }
            const review = /** @type {Review} */ (entry.results.check);
            return [
                chooser(entry, review.file),
                badge(toneOf(review.verdict), verdictWords(review)),
                el('div', '', review.margin, ...reliances(review)),
            ];
        });
    return [
        el('h1', '', counted(entries.length, 'scenario')),
        verdictBar(tone, totals.join(', ')),
        table(['Scenario', 'Verdict', 'Margin'], rows, 'prose'),
    ];
}

/** @param {Playback} playback */
function designOf(playback) {
    return /** @type {Result} */ (playback.results.compare);
}

/** @param {Playback} playback */
export function isSound(playback) {
    return designOf(playback).verdict === 'safe';
}

/** @param {Playback} playback */
function verdictBadge(playback) {
    return badge(toneOf(designOf(playback).verdict), designOf(playback).verdict);
}

/** @param {Playback} playback */
function simulationWords(playback) {
    const design = designOf(playback);
    const when = design.froze_at_ms === null ? [] : [' after ', figure(design, 'froze_at_ms')];
    const tone = outcomeTone(playback.outcome, design);
    return el('span', `outcome ${tone}`, playback.outcome, ...when, ...losses(design));
}

/**
 * What stands above one design's scene: the checker's verdict, whatever this run shows.
 * @param {Playback} playback
 */
export function designHeading(playback) {
    const { verdict } = designOf(playback);
    const wasLucky = playback.outcome === 'finished' && ['stall', 'deadlock'].includes(verdict);
    return el(
        'div',
        'heading',
        el('h2', '', playback.name, verdictBadge(playback)),
        el(
            'p',
            '',
            wasLucky
                ? `This run finished, but another order ends in a ${verdict}.`
                : playback.about,
        ),
    );
}

/**
 * @param {Playback[]} playbacks
 * @param {(playback: Playback, label: string) => Node} chooser
 */
export function comparisonOverview(playbacks, chooser) {
    const isOneLoad = playbacks.every(({ loads }) => `${loads}` === `${playbacks[0].loads}`);
    const rows = playbacks.map((playback) => {
        const design = designOf(playback);
        return [
            chooser(playback, playback.name),
            verdictBadge(playback),
            design.margin === null ? 'any' : figure(design, 'margin'),
            simulationWords(playback),
            figure(design, 'requests', 'sent'),
            figure(design, 'requests', 'completed'),
            figure(design, 'latency_ms', 'p50'),
            figure(design, 'latency_ms', 'p99'),
            figure(design, 'threads'),
        ];
    });
    const headings = [
        'Design',
        'Verdict',
        'Margin',
        'This run',
        'Sent',
        'Delivered',
        'p50',
        'p99',
        'Threads',
    ];
    const ownLoads = playbacks.map(({ name, loads }) =>
        el('p', '', `${name}: ${loads.join('; ')}`),
    );
    return [
        el('h1', '', `${counted(playbacks.length, 'design')} compared`),
        table(headings, rows, 'comparison'),
        el(
            'p',
            'aside',
            'Verdict and margin, the requests that are proved safe, cover every schedule. The rest ' +
                'is from one simulation. Press a name to play that design.',
        ),
        facts({
            ...conditions(playbacks[0]),
            Load: isOneLoad && conditions(playbacks[0]).Load,
            'Different loads': !isOneLoad && ownLoads,
        }),
    ];
}
