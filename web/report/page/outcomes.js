// What a command concluded of one scenario. Every figure comes from the command's own JSON.
import { el } from './dom.js';
import { facts, figure, partTable, timeText } from './figures.js';
import {
    reviewBar,
    reviewDetails,
    settingsLine,
    toneOf,
    verdictBar,
    verdictWords,
} from './review.js';

/** @import { Child } from './dom.js' */
/** @import { Playback, Result } from './types.js' */

const NO_PROOF = 'That is no proof that it cannot freeze. “lifeguard check” looks for one.';

const POOL_COLUMNS = {
    Threads: 'threads',
    Active: 'active',
    Completed: 'completed',
    Queued: 'queued',
    'Found full': 'rejected',
};
const PERMIT_COLUMNS = {
    Size: 'size',
    'Peak use': 'peak_in_use',
    'In use': 'in_use',
    Waiters: 'waiters',
    Lost: 'lost',
};

/**
 * ", 4,262 failed, 3 stuck": the requests that did not complete.
 * @param {Result} result
 */
export function losses(result) {
    const words = {
        failed: 'failed',
        rejected: 'rejected',
        dropped: 'dropped',
        unfinished: result.frozen === false ? 'unfinished' : 'stuck',
        unsent: 'not sent',
    };
    return Object.entries(words)
        .filter(([key]) => result.requests[key] > 0)
        .flatMap(([key, word]) => [', ', figure(result, 'requests', key), ` ${word}`]);
}

/**
 * A run that lost requests has not simply finished.
 * @param {string} outcome
 * @param {Result} result
 */
export function outcomeTone(outcome, result) {
    const hasLosses = losses(result).length > 0 || result.lost_tasks > 0;
    return outcome === 'finished' && hasLosses ? 'stall' : toneOf(outcome);
}

/** @param {Playback} playback */
export function conditions({ loads, settings }) {
    return {
        Load: [loads.join('; ')],
        'Changed by': settings.length > 0 && [settingsLine(settings)],
    };
}

/** @param {Result} result */
function requestWords(result) {
    const [sent, completed] = ['sent', 'completed'].map((key) => figure(result, 'requests', key));
    const elapsed = figure(result, 'elapsed_ms');
    return [sent, ' sent in ', elapsed, '; ', completed, ' completed', ...losses(result)];
}

/**
 * @param {Playback} playback
 * @param {Result} result
 * @param {Child[]} when
 */
function outcomeBar({ outcome }, result, when) {
    const remarks = {
        finished: NO_PROOF,
        stall: 'Only a timeout got it moving again.',
        overloaded: 'It cannot keep up, so its load was stopped early.',
    };
    const remark = Object.entries(remarks).find(([key]) => key === outcome)?.[1];
    return verdictBar(
        outcomeTone(outcome, result),
        el('span', '', outcome, ...when, ...losses(result)),
        result.report && el('p', '', `The cause: ${result.report.cause}.`),
        remark && el('p', '', remark),
    );
}

/**
 * @param {Playback} playback
 * @param {Result} result
 */
function simulationOutcome(playback, result) {
    const trouble = ['froze_at_ms', 'stalled_at_ms'].find((key) => result[key] !== null);
    const latencies = ['mean', 'p50', 'p90', 'p99', 'max'].flatMap((key, i) => [
        el('span', 'term', `${i > 0 ? ', ' : ''}${key} `),
        figure(result, 'latency_ms', key),
    ]);
    const queues = { Use: 'utilisation', 'Peak queue': 'peak_queue', 'Mean wait': 'mean_wait_ms' };
    return [
        outcomeBar(playback, result, trouble ? [' after ', figure(result, trouble)] : []),
        facts({
            ...conditions(playback),
            Requests: requestWords(result),
            'Held back': result.requests.held_back > 0 && [
                figure(result, 'requests', 'held_back'),
                ' arrived late because of at_once, which their latency leaves out',
            ],
            'Other tasks': result.lost_tasks > 0 && [
                figure(result, 'lost_tasks'),
                ' that nobody waits for failed or were dropped',
            ],
            Latency: result.latency_ms.max !== null && latencies,
            CPU: result.cpu_utilisation !== null && [
                figure(result, 'cpu_utilisation'),
                ' of the quota',
            ],
            Seed: [figure(result, 'seed')],
        }),
        partTable(result, 'pools', 'Pool', {
            Threads: 'peak_threads',
            'Peak busy': 'peak_busy',
            ...queues,
        }),
        partTable(result, 'permits', 'Permit', {
            Size: 'size',
            'Peak held': 'peak_held',
            ...queues,
            Lost: 'lost',
        }),
    ];
}

/**
 * @param {Result} result
 * @param {string} key
 */
function estimate(result, key) {
    const [value, low, high] = ['value', 'low', 'high'].map((end) => figure(result, key, end));
    const upTo = result[key].high === null ? [' or more'] : [' to ', high];
    return result[key].value !== null && [value, ' (', low, ...upTo, ')'];
}

/**
 * @param {Playback} playback
 * @param {Result} result
 */
function runsOutcome(playback, result) {
    const { earliest, verdict, overloaded } = result;
    const [frozen, runs] = [figure(result, 'frozen'), figure(result, 'runs')];
    const played = earliest ? 'the run that froze soonest' : 'the first run';
    return [
        verdictBar(
            toneOf(verdict === 'finished' && overloaded > 0 ? 'overloaded' : verdict),
            el('span', '', `${verdict}: `, frozen, ' of ', runs, ' runs froze'),
            !earliest && el('p', '', NO_PROOF),
        ),
        facts({
            ...conditions(playback),
            'Chance of a freeze': estimate(result, 'freeze_chance'),
            Earliest: earliest && [
                'after ',
                figure(result, 'earliest', 'froze_at_ms'),
                ', with seed ',
                figure(result, 'earliest', 'seed'),
            ],
            'Half freeze within': earliest && estimate(result, 'median_freeze_ms'),
            'One freeze in': earliest && estimate(result, 'mean_freeze_ms'),
            Stalled: result.stalled > 0 && [figure(result, 'stalled'), ' runs'],
            'Could not keep up': overloaded > 0 && [figure(result, 'overloaded'), ' runs'],
        }),
        el('p', 'aside term', `In brackets: 95% confidence intervals. The player shows ${played}.`),
    ];
}

/**
 * @param {Playback} playback
 * @param {Result} result
 */
function runOutcome(playback, result) {
    const mark = playback.frames.find(({ freeze }) => freeze?.verdict === result.verdict);
    const marked = mark ? [' after ', el('time', '', timeText(mark.time / 1e6))] : [];
    const probes = Object.keys(result.probes)
        .filter((key) => result.probes[key] > 0)
        .flatMap((key, i) => [i > 0 && ', ', figure(result, 'probes', key), ` ${key}`]);
    const { completed, failed } = result.requests;
    return [
        outcomeBar(
            playback,
            result,
            result.frozen ? [' after ', figure(result, 'elapsed_ms')] : marked,
        ),
        facts({
            ...conditions(playback),
            Requests: requestWords(result),
            Slowest: completed + failed > 0 && [figure(result, 'requests', 'slowest_ms')],
            Probes: probes.length > 0 && probes,
            'Deadlocks broken': result.deadlocks_broken > 0 && [figure(result, 'deadlocks_broken')],
        }),
        partTable(result, 'pools', 'Pool', POOL_COLUMNS),
        partTable(result, 'permits', 'Permits', PERMIT_COLUMNS),
        partTable(result, 'stages', 'Stage', {
            Tasks: 'sent',
            Completed: 'completed',
            Failed: 'failed',
            Rejected: 'rejected',
            Dropped: 'dropped',
            Unfinished: 'unfinished',
            'Peak at once': 'peak_concurrency',
        }),
    ];
}

/**
 * @param {Playback} playback
 * @returns {Child[]}
 */
export function outcomeOf(playback) {
    const { check, simulate, runs, run } = playback.results;
    if (check) {
        return [
            reviewBar(check, verdictWords(check)),
            facts(conditions(playback)),
            ...reviewDetails(check),
        ];
    }
    if (simulate) {
        return simulationOutcome(playback, simulate);
    }
    return runs ? runsOutcome(playback, runs) : run ? runOutcome(playback, run) : [];
}
