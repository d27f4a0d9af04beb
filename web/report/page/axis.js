// One axis for several playbacks: their frames in a single order, and where each lies on a timeline.
import { digits } from './dom.js';

/** @import { Playback } from './types.js' */

/** Room after the last frame, in which a freeze is seen to last. */
const FROZEN_TAIL = 0.3;
const PLAIN_TAIL = 0.03;

/** @type {[string, number][]} In nanoseconds */
export const UNITS = [
    ['d', 864e11],
    ['h', 36e11],
    ['m', 6e10],
    ['s', 1e9],
    ['ms', 1e6],
    ['us', 1e3],
];

/**
 * The last index whose value is at most `limit`, or 0.
 * @param {number[]} ascending
 * @param {number} limit
 */
function lastUpTo(ascending, limit) {
    return Math.max(
        ascending.findLastIndex((value) => value <= limit),
        0,
    );
}

/** @param {number} time */
function unitOf(time) {
    return UNITS.find(([, size]) => time >= size) ?? UNITS[UNITS.length - 1];
}

/**
 * The least of 1, 2 and 5 times a power of ten that is at least `least`.
 * @param {number} least
 */
function roundStep(least) {
    const power = 10 ** Math.floor(Math.log10(least));
    return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** A position counts the frames of all the playbacks, in order of time. They share position 0. */
export class Axis {
    /** Whether positions are evenly spaced, which spreads out what happens in an instant. */
    isEven = false;
    /** @type {number[][]} For each playback, the position of each frame */
    positions;
    #times = [0];
    hasClock;
    #tail;
    /** The part on view, as fractions of the whole. */
    #view = { start: 0, width: 1 };

    /** @param {Playback[]} playbacks */
    constructor(playbacks) {
        this.positions = playbacks.map(() => [0]);
        playbacks
            .flatMap(({ frames }, playback) =>
                frames.slice(1).map(({ time }) => ({ time, playback })),
            )
            .sort((a, b) => a.time - b.time)
            .forEach(({ time, playback }) =>
                this.positions[playback].push(this.#times.push(time) - 1),
            );
        this.hasClock = playbacks[0].source !== 'schedule';
        const freezes = playbacks.length === 1 && playbacks[0].frames.at(-1)?.freeze;
        this.#tail = freezes ? FROZEN_TAIL : PLAIN_TAIL;
    }

    get last() {
        return this.#times.length - 1;
    }

    /**
     * @param {number} playback
     * @param {number} position
     */
    frameAt(playback, position) {
        return lastUpTo(this.positions[playback], position);
    }

    get #span() {
        return Math.max(this.isEven ? this.last : this.#times[this.last], 1) * (1 + this.#tail);
    }

    /** @param {number} value A time, or on an even axis a position */
    #offset(value) {
        return (value / this.#span - this.#view.start) / this.#view.width;
    }

    /**
     * From 0 at the left of the view to 1 at its right.
     * @param {number} position
     */
    offsetOf(position) {
        return this.#offset(this.isEven ? position : this.#times[position]);
    }

    /** @param {number} offset */
    positionAt(offset) {
        const value = (this.#view.start + offset * this.#view.width) * this.#span;
        return this.isEven ? Math.round(value) : lastUpTo(this.#times, value);
    }

    /** @param {number} playback */
    edgesOf(playback) {
        return [
            ...this.positions[playback].map((at) => this.offsetOf(at)),
            this.#offset(this.#span),
        ];
    }

    /**
     * Centres the view on a position, as far as the ends allow.
     * @param {number} position
     * @param {number} factor How much closer to look
     */
    focus(position, factor) {
        const centre = this.#view.start + this.offsetOf(position) * this.#view.width;
        const width = Math.min(Math.max(this.#view.width / factor, 4 / this.#span), 1);
        this.#view = { start: Math.min(Math.max(centre - width / 2, 0), 1 - width), width };
    }

    /** @param {number} position */
    label(position) {
        return this.#timeText(this.#times[position], unitOf(this.#times[position]), 2);
    }

    /**
     * @param {number} time
     * @param {[string, number]} unit
     * @param {number} decimals
     */
    #timeText(time, [name, size], decimals) {
        return this.hasClock
            ? `${Number((time / size).toFixed(decimals))} ${name}`
            : `move ${digits(time)}`;
    }

    /** @param {number} most */
    ticks(most) {
        const [start, width] = [this.#view.start * this.#span, this.#view.width * this.#span];
        const unit = unitOf(start + width);
        const size = this.hasClock && !this.isEven ? unit[1] : 1;
        const step = Math.max(roundStep(width / most / size) * size, 1);
        const decimals = Math.max(Math.ceil(-Math.log10(step / size) - 1e-9), 0);
        const end = Math.min(start + width, this.isEven ? this.last : this.#times[this.last]);
        const ticks = [];
        for (let value = Math.ceil(start / step) * step; value <= end; value += step) {
            const label = this.isEven ? this.label(value) : this.#timeText(value, unit, decimals);
            ticks.push({ at: this.#offset(value), label });
        }
        return ticks;
    }
}
