// Draws one frame: threads as seats, each queue as a line, and waits as arrows.
import { drawArrows } from './arrows.js';
import { counted, digits, el, fill, icon } from './dom.js';

/** @import { Arrow } from './arrows.js' */
/** @import { Card, Playback, Frame, Freeze, Line, PoolDesign, PoolState } from './types.js' */

export const STAGE_COLOURS = 6;
const MAX_PANELS = 12;
const MAX_ARROWS = 8;
const MAX_TOKENS = 24;

/** @type {['delayed' | 'suspended' | 'own', string][]} */
const ASIDES = [
    ['suspended', 'Off their carriers'],
    ['own', 'On threads of their own'],
    ['delayed', 'Scheduled for later'],
];

/**
 * The indexes of the pools or permits to draw: all of them, or else those where most tasks wait,
 * in the last freeze if there is one.
 * @param {Playback} playback
 * @param {'pools' | 'permits'} kind
 */
export function panelsOf(playback, kind) {
    const freeze = playback.frames.findLast((frame) => frame.freeze);
    const pressure = playback[kind].map((_, i) =>
        (freeze ? [freeze] : playback.frames).reduce((sum, frame) => {
            const state = frame[kind][i];
            return sum + ('queue' in state ? state.blocked + state.queue.length : state.waiting);
        }, 0),
    );
    const ranked = [...pressure.keys()].sort((a, b) => pressure[b] - pressure[a]);
    return ranked.slice(0, MAX_PANELS).sort((a, b) => a - b);
}

/**
 * @param {Playback} playback
 * @param {Card} card
 */
export function cardName(playback, card) {
    return `${playback.stages[card.stage].name} #${card.number}`;
}

/** @param {PoolDesign} pool */
function poolSizes(pool) {
    const threads = counted(pool.core, pool.carriers ? 'carrier' : 'thread');
    const growth = pool.max === pool.core ? '' : `, max ${pool.max ?? 'unlimited'}`;
    return `${threads}${growth}${pool.queue === null ? '' : `, queue ${digits(pool.queue)}`}`;
}

/**
 * @param {string} name
 * @param {string} detail
 * @param {string} figures
 */
function panelHeading(name, detail, figures) {
    return el('h3', '', el('b', '', name), el('span', '', detail), el('span', 'figures', figures));
}

/** @param {number} count */
function moreChip(count) {
    return count > 0 && el('span', 'more', `+${digits(count)} more`);
}

/**
 * The line above a scene: what has just happened, or why nothing can.
 * @param {HTMLElement} bar
 * @param {string} caption
 * @param {Freeze | null | undefined} freeze
 */
export function showStatus(bar, caption, freeze) {
    bar.className = `status ${freeze?.verdict ?? ''}`;
    if (!freeze) {
        fill(bar, el('span', '', caption));
        return;
    }
    const isStall = freeze.verdict === 'stall';
    const end = isStall ? 'Only a timeout can move anything.' : 'Nothing here can move again.';
    const heading = el('b', '', `${isStall ? 'Stall' : 'Deadlock'}: ${freeze.cause}. `);
    fill(
        bar,
        icon('blocked'),
        el(
            'span',
            '',
            heading,
            isStall || !freeze.summary ? `${freeze.summary} ${end}` : freeze.summary,
        ),
    );
}

export class SceneView {
    element = el('div', 'scene');
    /** @type {Map<number, {card: Card, node: HTMLElement}>} */
    #cards = new Map();
    /** @type {Map<number, HTMLElement>} */
    #permits = new Map();
    /** @type {Arrow[]} */
    #arrows = [];
    #playback;
    #controls;
    #panels;

    /**
     * @param {Playback} playback
     * @param {(card: Card) => Node[]} [controls] What to add to each card
     */
    constructor(playback, controls = () => []) {
        this.#playback = playback;
        this.#controls = controls;
        this.#panels = [panelsOf(playback, 'pools'), panelsOf(playback, 'permits')];
        this.element.classList.toggle(
            'one-pool',
            playback.pools.length === 1 && !playback.pools[0].carriers,
        );
        new ResizeObserver(() => drawArrows(this.element, this.#arrows)).observe(this.element);
    }

    /**
     * @param {Frame} frame
     * @param {object} options
     * @param {boolean} options.isFrozen
     * @param {boolean} [options.glide] Whether tasks slide to their new places
     * @param {Playback} [options.playback] Another playback of the same scenario, which the frame is from
     */
    show(frame, { isFrozen, glide = true, playback = this.#playback }) {
        const before = new Map(
            [...this.#cards].map(([id, { node }]) => [id, node.getBoundingClientRect()]),
        );
        this.#playback = playback;
        this.element.classList.toggle('frozen', isFrozen);
        this.#cards.clear();
        this.#arrows = [];
        const [pools, permits] = this.#panels;
        const hidden =
            playback.pools.length + playback.permits.length - pools.length - permits.length;
        fill(
            this.element,
            ...pools.map((index) => this.#pool(playback.pools[index], frame.pools[index])),
            ...permits.map((index) => this.#permit(frame, index)),
            ...ASIDES.map(([key, title]) => this.#aside(frame, key, title)),
            hidden > 0 && el('span', 'more', `+${digits(hidden)} quieter pools and permits`),
        );
        this.#arrows.push(...this.#waits().slice(-MAX_ARROWS));
        drawArrows(this.element, this.#arrows);
        if (glide && !matchMedia('(prefers-reduced-motion: reduce)').matches) {
            this.#glide(before);
        }
    }

    /** The cards on show. */
    get cards() {
        return [...this.#cards.values()].map(({ card }) => card);
    }

    /** @param {number} index */
    #card(index) {
        const card = this.#playback.cards[index];
        const tags = card.holds.map(([permit, count]) => {
            const name = this.#playback.permits[permit].name;
            return el('span', 'tag', icon('held'), count > 1 ? `${name} ×${count}` : name);
        });
        const node = el(
            'div',
            `card ${card.state} stage-${card.stage % STAGE_COLOURS}`,
            el('b', '', cardName(this.#playback, card)),
            el('span', 'doing', icon(card.state), card.doing),
            ...tags,
            card.pinned && el('span', 'tag', 'pinned'),
            card.timed && el('span', 'tag', 'timed'),
            ...this.#controls(card),
        );
        this.#cards.set(card.id, { card, node });
        return node;
    }

    /**
     * @param {string} label
     * @param {Line} line
     */
    #line(label, line) {
        const cards = line.cards.map((index) => this.#card(index));
        const rest =
            line.length === 0 ? el('span', 'empty', 'empty') : moreChip(line.length - cards.length);
        return el('div', 'line', el('span', 'label', label), el('div', 'row', ...cards, rest));
    }

    /**
     * @param {number[]} tasks
     * @param {string} noun
     * @param {number} number
     */
    #seat(tasks, noun, number) {
        const state =
            tasks.length > 0 ? this.#playback.cards[tasks[tasks.length - 1]].state : 'idle';
        const cards = tasks.map((index) => this.#card(index));
        const word = state === 'blocked' || state === 'idle' ? state : 'busy';
        const heading = el(
            'span',
            'label',
            el('span', '', el('span', 'noun', `${noun} `), `${number}`),
            el('b', '', word),
        );
        return el('div', `seat ${state}`, heading, ...cards);
    }

    /**
     * @param {PoolDesign} design
     * @param {PoolState} pool
     */
    #pool(design, pool) {
        const noun = design.carriers ? 'carrier' : 'thread';
        const seats = pool.seats.flatMap((tasks, i) =>
            tasks ? [this.#seat(tasks, noun, i + 1)] : [],
        );
        const row = el('div', 'row seats', ...seats, moreChip(pool.threads - seats.length));
        const queue = this.#line('queue', pool.queue);
        const head = this.#cards.get(this.#playback.cards[pool.queue.cards[0]]?.id)?.node;
        if (head && pool.blocked === pool.threads) {
            this.#arrows.push({ from: head, to: row, back: true });
        }
        const figures = `${digits(pool.blocked)} blocked · ${digits(pool.queue.length)} queued`;
        return el(
            'section',
            `panel pool${seats.length > 6 ? ' dense' : ''}`,
            panelHeading(design.name, poolSizes(design), figures),
            el('div', 'floor', row, queue),
            pool.door.length > 0 && this.#line('waiting for room', pool.door),
        );
    }

    /**
     * @param {Frame} frame
     * @param {number} index
     */
    #permit(frame, index) {
        const { name, size } = this.#playback.permits[index];
        const { held, lost, waiting } = frame.permits[index];
        /** @type {[string, number][]} */
        const shares = [
            ['lost', lost],
            ['held', held],
            ['free', size - held - lost],
        ];
        const tokens = shares.map(([kind, count]) => {
            const shown = size <= MAX_TOKENS ? count : Math.min(count, 1);
            const icons = Array.from({ length: shown }, () => icon(kind));
            return count > 0 && el('span', 'share', ...icons, `${digits(count)} ${kind}`);
        });
        const heading = panelHeading(name, counted(size, 'permit'), `${digits(waiting)} waiting`);
        const panel = el('section', 'panel permits', heading, el('div', 'row', ...tokens));
        this.#permits.set(index, panel);
        return panel;
    }

    /**
     * @param {Frame} frame
     * @param {'delayed' | 'suspended' | 'own'} key
     * @param {string} title
     */
    #aside(frame, key, title) {
        const line = frame[key];
        return line.length > 0 && el('section', 'panel aside', this.#line(title, line));
    }

    /** @returns {Arrow[]} */
    #waits() {
        const shown = [...this.#cards.values()];
        return shown.flatMap(({ card, node }) => {
            if (card.awaitsPermit !== undefined) {
                // Any holder of several permits could end the wait, but a lock has only one.
                const isLock = this.#playback.permits[card.awaitsPermit].size === 1;
                const holder = shown.find((other) =>
                    other.card.holds.some(([permit]) => permit === card.awaitsPermit),
                );
                const to = (isLock && holder?.node) || this.#permits.get(card.awaitsPermit);
                return to ? [{ from: node, to }] : [];
            }
            return shown
                .filter((other) => other.card.stage === card.awaitsStage)
                .filter(
                    (other) =>
                        other.card.parent === card.id ||
                        this.#playback.stages[other.card.stage].once,
                )
                .map((other) => ({ from: node, to: other.node }));
        });
    }

    /** @param {Map<number, DOMRect>} before */
    #glide(before) {
        for (const [id, { card, node }] of this.#cards) {
            const now = node.getBoundingClientRect();
            const from = before.get(id) ?? before.get(card.parent) ?? now;
            const shift = `translate(${from.x - now.x}px, ${from.y - now.y}px)`;
            node.animate(
                { transform: [shift, 'none'], opacity: [before.has(id) ? 1 : 0, 1] },
                { duration: 240, easing: 'ease-out' },
            );
        }
    }
}
