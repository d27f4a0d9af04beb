// Who waits for whom in a frame, and which of those waits deserve an arrow.

/** @import { Arrow } from './arrows.js' */
/** @import { Card, Frame, Playback } from './types.js' */

/**
 * Where a scene has put things. Cards go by id. A folded pool has no seats.
 * @typedef {object} Places
 * @property {Map<number, {card: Card, node: HTMLElement}>} cards
 * @property {Map<number, {panel: HTMLElement, seats?: HTMLElement}>} pools
 * @property {Map<number, HTMLElement>} permits
 */

/**
 * `from` cannot go on before `to` does. Each is a card, or a key such as "pool 2".
 * @typedef {{from: Card | string, to: Card | string, arrow?: Arrow}} Need
 */

const MAX_ARROWS = 8;
const MAX_ARROWS_TO_ONE = 3;

/**
 * What stands for a task of the stage that has no card: the "+N more" that counts it, or its pool.
 * Nothing does if the task may have been dropped, or may be outside its pool.
 * @param {Playback} playback
 * @param {Frame} frame
 * @param {Places} places
 * @param {number} pool
 */
function standIn(playback, frame, places, pool) {
    const { panel, seats } = places.pools.get(pool) ?? {};
    const asides = [frame.delayed, frame.suspended];
    if (playback.pools[pool]?.drops || asides.some((line) => line.length > line.cards.length)) {
        return undefined;
    }
    const chips = [...(panel?.querySelectorAll('span.more') ?? [])];
    const target = !seats ? panel : chips.length > 1 ? panel?.querySelector('h3 b') : chips[0];
    return target instanceof HTMLElement ? target : undefined;
}

/**
 * @param {Playback} playback
 * @param {Frame} frame
 * @param {Places} places
 * @returns {Need[]}
 */
function taskNeeds(playback, frame, places) {
    const shown = [...places.cards.values()];
    return shown.flatMap(({ card, node }) => {
        if (card.awaitsStage === undefined) {
            return [];
        }
        const { once, pool } = playback.stages[card.awaitsStage];
        /** @type {Need[]} */
        const needs = shown
            .filter((other) => other.card.stage === card.awaitsStage)
            .filter((other) => once || other.card.parent === card.id)
            .map((other) => ({
                from: card,
                to: other.card,
                arrow: { from: node, to: other.node },
            }));
        const to = needs.length === 0 && standIn(playback, frame, places, pool);
        return to ? [{ from: card, to: `pool ${pool}`, arrow: { from: node, to } }] : needs;
    });
}

/**
 * @param {Playback} playback
 * @param {Places} places
 * @returns {Need[]}
 */
function permitNeeds(playback, places) {
    const shown = [...places.cards.values()];
    return shown.flatMap(({ card, node }) => {
        /** @type {Need[]} */
        const needs = card.holds.map(([permit]) => ({ from: `permit ${permit}`, to: card }));
        const wanted = card.awaitsPermit;
        if (wanted !== undefined) {
            // Any holder of several permits could end the wait, but a lock has only one.
            const isLock = playback.permits[wanted].size === 1;
            const holder = shown.find((other) => other.card.holds.some(([at]) => at === wanted));
            const to = (isLock && holder?.node) || places.permits.get(wanted);
            needs.push({ from: card, to: `permit ${wanted}`, arrow: to && { from: node, to } });
        }
        return needs;
    });
}

/**
 * A task needs the one that runs on top of it, and a queue needs any of its blocked threads.
 * @param {Playback} playback
 * @param {Frame} frame
 * @param {Places} places
 */
function threadNeeds({ cards }, frame, places) {
    /** @type {Need[]} */
    const needs = [];
    for (const [index, { seats }] of places.pools) {
        const pool = frame.pools[index];
        const key = `pool ${index}`;
        const stacks = pool.seats.flatMap((seat) => (seat ? [seat.map((at) => cards[at])] : []));
        for (const stack of stacks) {
            needs.push(...stack.slice(1).map((guest, i) => ({ from: stack[i], to: guest })));
        }
        if (pool.blocked === pool.threads) {
            const waiting = [...pool.queue.cards, ...pool.door.cards].map((at) => cards[at]);
            const head = pool.queue.length > 0 && places.cards.get(waiting[0].id)?.node;
            const arrow = head && seats ? { from: head, to: seats, isForThread: true } : undefined;
            needs.push(
                ...stacks.map((stack) => ({ from: key, to: stack[stack.length - 1] })),
                ...waiting.map((card) => ({ from: card, to: key })),
                { from: key, to: key, arrow },
            );
        }
    }
    return needs;
}

/**
 * A test of whether a need leads back to itself.
 * @param {Need[]} needs
 */
function ringTest(needs) {
    /** @type {Map<Card | string, (Card | string)[]>} */
    const next = new Map();
    needs.forEach(({ from, to }) => next.set(from, [...(next.get(from) ?? []), to]));
    /** @param {Need} need */
    return ({ from, to }) => {
        const reached = new Set(next.get(to)?.filter((node) => node !== to));
        for (const node of reached) {
            next.get(node)?.forEach((further) => reached.add(further));
        }
        return reached.has(from);
    };
}

/**
 * Takes one arrow of each kind in turn, so that a crowd of like waits cannot hide the rest of a ring.
 * @param {Need[]} needs
 */
function takingTurns(needs) {
    /** @type {Map<unknown, number>} */
    const seen = new Map();
    /** @param {unknown} key */
    const count = (key) => seen.set(key, (seen.get(key) ?? 0) + 1).get(key) ?? 0;
    return needs
        .map((need) => ({ need, repeat: count(need.from) }))
        .sort((a, b) => a.repeat - b.repeat)
        .map(({ need }) => ({
            need,
            turn:
                typeof need.from === 'string' ? 0 : count(`${need.from.stage} ${need.from.doing}`),
        }))
        .sort((a, b) => a.turn - b.turn)
        .map(({ need }) => need)
        .filter(({ arrow }) => count(arrow?.to) <= MAX_ARROWS_TO_ONE);
}

/**
 * The waits of a ring come first. Beside a ring, the others are bystanders, and get arrows only if
 * every wait can have one.
 * @param {Playback} playback
 * @param {Frame} frame
 * @param {Places} places
 * @returns {Arrow[]}
 */
export function waitArrows(playback, frame, places) {
    const needs = [
        ...threadNeeds(playback, frame, places),
        ...taskNeeds(playback, frame, places),
        ...permitNeeds(playback, places),
    ];
    const drawable = needs.filter(({ arrow }) => arrow);
    const ring = drawable.filter(ringTest(needs));
    const hasRing = ring.some(({ arrow }) => !arrow?.isForThread);
    const chosen = hasRing && drawable.length > MAX_ARROWS ? ring : drawable;
    return takingTurns(chosen)
        .slice(0, MAX_ARROWS)
        .flatMap((need) =>
            need.arrow ? { ...need.arrow, isBystander: hasRing && !ring.includes(need) } : [],
        );
}
