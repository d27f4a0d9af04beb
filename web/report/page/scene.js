// Draws one frame: threads as seats, each queue as a line, and waits as arrows.
import { drawArrows } from './arrows.js';
import { counted, digits, el, fill, icon } from './dom.js';
import { Panels } from './panels.js';
import { waitArrows } from './waits.js';

/** @import { Arrow } from './arrows.js' */
/** @import { Card, Playback, Frame, Freeze, Line, PoolDesign, PoolState } from './types.js' */
/** @import { Places } from './waits.js' */

export const STAGE_COLOURS = 6;
const DENSE_SEATS = 6;
const MAX_TOKENS = 24;

/** @type {['delayed' | 'suspended' | 'own', string][]} */
const ASIDES = [
    ['suspended', 'Off their carriers'],
    ['own', 'On threads of their own'],
    ['delayed', 'Scheduled for later'],
];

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
    /** @type {Places} */
    #places = { cards: new Map(), pools: new Map(), permits: new Map() };
    /** @type {Arrow[]} */
    #arrows = [];
    #redraw = () => {};
    #playback;
    #controls;
    #panels;

    /**
     * @param {Playback} playback
     * @param {(card: Card) => Node[]} [controls] What to add to each card. No panel starts folded
     */
    constructor(playback, controls) {
        this.#playback = playback;
        this.#controls = controls;
        this.#panels = new Panels(playback, controls !== undefined, () => this.#redraw());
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
            [...this.#places.cards].map(([id, { node }]) => [id, node.getBoundingClientRect()]),
        );
        this.#playback = playback;
        this.#redraw = () => this.show(frame, { isFrozen, glide: false });
        this.element.classList.toggle('frozen', isFrozen);
        this.#places = { cards: new Map(), pools: new Map(), permits: new Map() };
        const { pools, permits } = this.#panels.listed;
        const hidden =
            playback.pools.length + playback.permits.length - pools.length - permits.length;
        fill(
            this.element,
            ...pools.map((index) => this.#pool(frame.pools[index], index)),
            ...permits.map((index) => this.#permit(frame, index)),
            ...ASIDES.map(([key, title]) => this.#aside(frame, key, title)),
            hidden > 0 && el('span', 'more', `+${digits(hidden)} quieter pools and permits`),
        );
        this.#arrows = waitArrows(playback, frame, this.#places);
        drawArrows(this.element, this.#arrows);
        if (glide && !matchMedia('(prefers-reduced-motion: reduce)').matches) {
            this.#glide(before);
        }
    }

    /** The cards on show. */
    get cards() {
        return [...this.#places.cards.values()].map(({ card }) => card);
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
            ...(this.#controls?.(card) ?? []),
        );
        this.#places.cards.set(card.id, { card, node });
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
     * @param {PoolState} pool
     * @param {number} index
     */
    #pool(pool, index) {
        const design = this.#playback.pools[index];
        const figures = `${digits(pool.blocked)} blocked · ${digits(pool.queue.length)} queued`;
        const panel = this.#panels.panel('pools', index, poolSizes(design), figures);
        if (!this.#panels.isOpen('pools', index)) {
            this.#places.pools.set(index, { panel });
            return panel;
        }
        const noun = design.carriers ? 'carrier' : 'thread';
        const seats = pool.seats.flatMap((tasks, i) =>
            tasks ? [this.#seat(tasks, noun, i + 1)] : [],
        );
        const row = el('div', 'row seats', ...seats, moreChip(pool.threads - seats.length));
        panel.classList.toggle('dense', seats.length > DENSE_SEATS);
        panel.append(el('div', 'floor', row, this.#line('queue', pool.queue)));
        if (pool.door.length > 0) {
            panel.append(this.#line('waiting for room', pool.door));
        }
        this.#places.pools.set(index, { panel, seats: row });
        return panel;
    }

    /**
     * @param {Frame} frame
     * @param {number} index
     */
    #permit(frame, index) {
        const { size } = this.#playback.permits[index];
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
        const figures = `${digits(waiting)} waiting`;
        const panel = this.#panels.panel('permits', index, counted(size, 'permit'), figures);
        if (this.#panels.isOpen('permits', index)) {
            panel.append(el('div', 'row', ...tokens));
        }
        this.#places.permits.set(index, panel);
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

    /** @param {Map<number, DOMRect>} before */
    #glide(before) {
        for (const [id, { card, node }] of this.#places.cards) {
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
