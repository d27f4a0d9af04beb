// A playback over time: a lane for each thread, and a chart for each status figure.
import { digits, el } from './dom.js';
import { openPanels } from './panels.js';
import { STAGE_COLOURS, cardName } from './scene.js';

/** @import { Card, Playback, Frame } from './types.js' */

/**
 * What a row is painted with. `edges` has the left edge of each frame, and then the right of the
 * last.
 * @typedef {object} Brush
 * @property {CanvasRenderingContext2D} context
 * @property {number} width
 * @property {number} height
 * @property {number[]} edges
 * @property {Record<string, string>} colours
 */

/**
 * @typedef {object} Row
 * @property {HTMLCanvasElement} canvas
 * @property {(brush: Brush) => void} paint
 * @property {(frame: Frame) => void} [update]
 */

const MAX_TALL_LANES = 12;
const COLOUR_NAMES = ['ink', 'muted', 'bad', 'bad-soft', 'accent', 'accent-soft', 'line'].concat(
    Array.from({ length: STAGE_COLOURS }, (_, i) => `stage-${i}`),
);

/**
 * A canvas cannot read a CSS variable, so an element does it.
 * @param {HTMLElement} parent
 */
function resolveColours(parent) {
    const probe = parent.appendChild(el('span'));
    const pairs = COLOUR_NAMES.map((name) => {
        probe.style.color = `var(--${name})`;
        return [name, getComputedStyle(probe).color];
    });
    probe.remove();
    return Object.fromEntries(pairs);
}

/**
 * Clears and sizes a canvas. It is kept off the GPU, which can lose what is painted only once.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
function blank(canvas, width, height) {
    Object.assign(canvas, { width, height });
    const context = canvas.getContext('2d', { willReadFrequently: true });
    return /** @type {CanvasRenderingContext2D} */ (context);
}

/**
 * Stripes, which say "blocked" without colour.
 * @param {Brush} brush
 */
function hatching({ context, colours }) {
    const tile = el('canvas');
    const pen = blank(tile, 8, 8);
    pen.fillStyle = colours['bad-soft'];
    pen.fillRect(0, 0, 8, 8);
    pen.strokeStyle = colours.bad;
    pen.globalAlpha = 0.45;
    pen.stroke(new Path2D('M-1 1L1 -1M0 8L8 0M7 9L9 7'));
    return context.createPattern(tile, 'repeat') ?? colours['bad-soft'];
}

/**
 * Joins frames in a row that show one task doing one thing.
 * @param {(Card | undefined)[]} cards One for each frame
 */
function stretchesOf(cards) {
    /** @type {{card: Card, first: number, end: number}[]} */
    const stretches = [];
    cards.forEach((card, i) => {
        const last = stretches[stretches.length - 1];
        const goesOn = last?.end === i && last.card.id === card?.id;
        if (goesOn && (last.card.state === 'blocked') === (card.state === 'blocked')) {
            last.end++;
        } else if (card) {
            stretches.push({ card, first: i, end: i + 1 });
        }
    });
    return stretches;
}

/**
 * @param {Brush} brush
 * @param {Playback} playback
 * @param {(Card | undefined)[]} cards
 */
function paintLane(brush, playback, cards) {
    const { context, height, edges, colours } = brush;
    const stripes = hatching(brush);
    for (const { card, first, end } of stretchesOf(cards)) {
        const left = Math.max(edges[first], -1);
        const width = edges[end] - left;
        if (width < 0) {
            continue;
        }
        const isBlocked = card.state === 'blocked';
        context.fillStyle = isBlocked ? stripes : colours[`stage-${card.stage % STAGE_COLOURS}`];
        context.fillRect(left, 0, Math.max(width - 1, 1), height);
        const name = cardName(playback, card);
        const label = [isBlocked ? `${name} ${card.doing}` : name, name].find(
            (text) => height > 12 && width > 30 && context.measureText(text).width + 8 < width,
        );
        context.fillStyle = colours.ink;
        context.fillText(label ?? '', left + 4, height / 2 + 1);
    }
}

/**
 * @param {Brush} brush
 * @param {number[]} values One for each frame
 * @param {boolean} isBad
 */
function paintChart(brush, values, isBad) {
    const { context, width, height, edges, colours } = brush;
    const top = Math.max(1, ...values.filter((_, i) => edges[i + 1] >= 0 && edges[i] <= width));
    const outline = new Path2D();
    outline.moveTo(edges[0], height + 1);
    values.forEach((value, i) => {
        const y = value === 0 ? height + 1 : height - (value / top) * (height - 2);
        outline.lineTo(edges[i], y);
        outline.lineTo(edges[i + 1], y);
    });
    outline.lineTo(edges[values.length], height + 1);
    context.fillStyle = isBad ? hatching(brush) : colours['accent-soft'];
    context.fill(outline);
    context.strokeStyle = isBad ? colours.bad : colours.accent;
    context.stroke(outline);
}

export class Timeline {
    element = el('div', 'timeline');
    /** The part that time runs across. */
    track = el('div', 'track');
    #playhead = el('div', 'playhead');
    /** @type {Row[]} */
    #rows = [];
    #playback;

    /** @param {Playback} playback */
    constructor(playback) {
        this.#playback = playback;
        for (const pool of openPanels(playback, 'pools')) {
            this.#addPool(pool);
        }
        for (const permit of openPanels(playback, 'permits')) {
            this.element.append(el('h4', '', playback.permits[permit].name));
            this.#addChart('held', (frame) => frame.permits[permit].held);
            this.#addChart('waiting', (frame) => frame.permits[permit].waiting, true);
            this.#addChart('lost', (frame) => frame.permits[permit].lost, true);
        }
        this.element.append(el('h4', '', 'all tasks'));
        this.#addChart('completed', (frame) => frame.ended, false, true);
        this.#addChart('failed', (frame) => frame.failed, true);
        this.element.classList.toggle(
            'thin',
            this.element.querySelectorAll('.lane').length > MAX_TALL_LANES,
        );
        this.element.append(this.track);
    }

    /** @param {number} pool */
    #addPool(pool) {
        const { frames, cards, pools } = this.#playback;
        this.element.append(el('h4', '', pools[pool].name));
        const lanes = Math.max(...frames.map((frame) => frame.pools[pool].seats.length));
        for (let seat = 0; seat < lanes; seat++) {
            const sitters = frames.map(
                (frame) => cards[frame.pools[pool].seats[seat]?.at(-1) ?? -1],
            );
            const canvas = el('canvas', 'lane');
            const name = `${pools[pool].carriers ? 'carrier' : 'thread'} ${seat + 1}`;
            this.element.append(el('span', 'name seat-name', name), canvas);
            this.#rows.push({
                canvas,
                paint: (brush) => paintLane(brush, this.#playback, sitters),
            });
        }
        this.#addChart('active', (frame) => frame.pools[pool].busy);
        this.#addChart('blocked', (frame) => frame.pools[pool].blocked, true);
        this.#addChart('queued', (frame) => frame.pools[pool].queue.length);
    }

    /**
     * @param {string} name
     * @param {(frame: Frame) => number} read
     * @param {boolean} isBad
     * @param {boolean} showsZero Whether a figure that stays at zero is news
     */
    #addChart(name, read, isBad = false, showsZero = false) {
        const values = this.#playback.frames.map(read);
        if (Math.max(...values) === 0 && !showsZero) {
            return;
        }
        const [canvas, value] = [el('canvas', 'chart'), el('b')];
        this.element.append(el('span', 'name', name, value), canvas);
        this.#rows.push({
            canvas,
            paint: (brush) => paintChart(brush, values, isBad),
            update: (frame) => (value.textContent = digits(read(frame))),
        });
    }

    /**
     * Every place is a fraction of the width, and may lie outside it.
     * @param {number[]} edges
     * @param {{at: number, label: string}[]} ticks
     */
    paint(edges, ticks) {
        const colours = resolveColours(this.element);
        const { fontFamily, fontSize } = getComputedStyle(this.element);
        const width = this.track.clientWidth;
        const heights = this.#rows.map((row) => row.canvas.clientHeight);
        const pixels = edges.map((edge) => edge * width);
        this.#rows.forEach(({ canvas, paint }, i) => {
            const context = blank(canvas, width * devicePixelRatio, heights[i] * devicePixelRatio);
            context.scale(devicePixelRatio, devicePixelRatio);
            context.font = `600 ${fontSize} ${fontFamily}`;
            context.textBaseline = 'middle';
            paint({ context, width, height: heights[i], edges: pixels, colours });
        });
        const marks = this.#playback.frames.flatMap(({ freeze }, i) =>
            freeze ? [pinned(`mark ${freeze.verdict}`, edges[i], freeze.verdict)] : [],
        );
        const labels = ticks.map(({ at, label }) => pinned('tick', at, label));
        this.track.replaceChildren(...labels, ...marks, this.#playhead);
        /** @param {HTMLElement} pin */
        const isCut = (pin) => pin.offsetLeft <= width && pin.offsetLeft + pin.scrollWidth > width;
        marks.filter(isCut).forEach((mark) => mark.classList.add('leftward'));
        labels.filter(isCut).forEach((label) => label.replaceChildren());
    }

    /**
     * @param {Frame} frame
     * @param {number} at
     */
    show(frame, at) {
        this.#playhead.style.left = `${at * 100}%`;
        this.#rows.forEach((row) => row.update?.(frame));
    }
}

/**
 * @param {string} classes
 * @param {number} at
 * @param {string} label
 */
function pinned(classes, at, label) {
    const element = el('div', classes, el('span', '', label));
    element.style.left = `${at * 100}%`;
    return element;
}
