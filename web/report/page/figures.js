// The figures of a command's JSON, in the words that the terminal has for them.
import { UNITS } from './axis.js';
import { digits, el } from './dom.js';

/** @import { Child } from './dom.js' */
/** @import { Result } from './types.js' */

const NS_PER_MS = 1e6;

/** @param {number} ms */
export function timeText(ms) {
    const [name, size] = UNITS.find(([, ns]) => ms >= ns / NS_PER_MS) ?? ['', 0];
    if (size === 0) {
        return '0';
    }
    const number = ms / (size / NS_PER_MS);
    return `${number < 100 ? Number(number.toPrecision(3)) : number.toFixed(0)} ${name}`;
}

/**
 * With decimals near the ends, so that only none and all read 0% and 100%.
 * @param {number} fraction
 */
function percentText(fraction) {
    const fromEnd = 100 * Math.min(fraction, 1 - fraction);
    const decimals = fromEnd > 1e-6 && fromEnd < 1 ? Math.ceil(-Math.log10(fromEnd)) : 0;
    return `${(100 * fraction).toFixed(decimals)}%`;
}

/**
 * One number of a result. Its path says how to word it, and stays on the element.
 * @param {Result} result
 * @param {...string} path
 */
export function figure(result, ...path) {
    /** @type {any} */
    const value = path.reduce((part, key) => part[key], result);
    const measure = path[0] === 'pools' || path[0] === 'permits' ? path.slice(2) : path;
    const isTime = path[0] !== 'stages' && measure.some((key) => key.endsWith('_ms'));
    const isShare = /utilisation$/.test(measure.join()) || path[0] === 'freeze_chance';
    const format = isTime ? timeText : isShare ? percentText : digits;
    const element = el('data', '', value === null ? '–' : format(value));
    element.dataset.path = JSON.stringify(path);
    return element;
}

/**
 * A table that scrolls sideways where it does not fit. Each row's first cell names it.
 * @param {string[]} headings
 * @param {Child[][]} rows
 * @param {string} classes
 */
export function table(headings, rows, classes = '') {
    const head = el('tr', '', ...headings.map((heading) => el('th', '', heading)));
    const body = rows.map((cells) =>
        el('tr', '', ...cells.map((cell, i) => el(i === 0 ? 'th' : 'td', '', cell))),
    );
    const whole = el('table', '', el('thead', '', head), el('tbody', '', ...body));
    return el('div', `table ${classes}`, whole);
}

/**
 * A row for each member of one part of a result, or nothing if it has none.
 * @param {Result} result
 * @param {string} part
 * @param {string} title
 * @param {Record<string, string>} columns The key under each heading
 */
export function partTable(result, part, title, columns) {
    const rows = Object.keys(result[part]).map((name) => [
        name,
        ...Object.values(columns).map((key) => figure(result, part, name, key)),
    ]);
    return rows.length > 0 && table([title, ...Object.keys(columns)], rows);
}

/**
 * Lines of the form "Load: 5 requests". One with no words is left out.
 * @param {Record<string, Child[] | false>} lines
 */
export function facts(lines) {
    const pairs = Object.entries(lines).flatMap(([name, words]) =>
        words ? [el('dt', '', name), el('dd', '', ...words)] : [],
    );
    return el('dl', 'facts', ...pairs);
}
