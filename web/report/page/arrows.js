// Arrows between elements, on a layer above them. Each has a track of its own.
import { Router, THROUGH_CARD, THROUGH_SEAT, THROUGH_TEXT } from './routes.js';

/** @import { Point } from './routes.js' */

/**
 * @typedef {object} Arrow
 * @property {HTMLElement} from
 * @property {HTMLElement} to
 * @property {boolean} [isForThread] It goes from a queue to its pool's seats
 * @property {boolean} [isBystander] It is no part of the ring beside it
 */

const SVG = 'http://www.w3.org/2000/svg';
const CELL_REM = 0.36;
const HEAD_REM = 0.55;

/**
 * Where an element will be in its container once it has stopped sliding.
 * @param {HTMLElement} element
 */
function restingBox({ offsetLeft, offsetTop, offsetWidth, offsetHeight }) {
    return new DOMRect(offsetLeft, offsetTop, offsetWidth, offsetHeight);
}

/**
 * Arrows between cards are routed first, since a pool or a row of seats has room all around it.
 * @param {Arrow} arrow
 */
function turnOf({ to, isBystander }) {
    return isBystander ? 2 : to.matches('.card') ? 0 : 1;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...Element} children
 */
function svg(tag, attributes, ...children) {
    const element = document.createElementNS(SVG, tag);
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, `${value}`));
    element.append(...children);
    return element;
}

/**
 * The point that lies `length` from one point toward another, but at most `share` of the way.
 * @param {Point} from
 * @param {Point} to
 * @param {number} length
 * @param {number} share
 */
function toward(from, to, length, share) {
    const part = Math.min(length / Math.hypot(to.x - from.x, to.y - from.y), share);
    return { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part };
}

/**
 * A dot, a shaft with round corners, and a head. The casing makes a bridge where two cross.
 * @param {Arrow} arrow
 * @param {Point[]} route
 * @param {number} rem
 */
function arrowShape({ isForThread, isBystander }, route, rem) {
    const [start, tip] = [route[0], route[route.length - 1]];
    const neck = toward(tip, route[route.length - 2], HEAD_REM * rem, 1);
    const corners = route.slice(1, -1).map((corner, i) => {
        const [into, out] = [route[i], route[i + 2]].map((to) => toward(corner, to, rem / 2, 0.4));
        return `L${into.x} ${into.y} Q${corner.x} ${corner.y} ${out.x} ${out.y}`;
    });
    const d = `M${start.x} ${start.y} ${corners.join(' ')} L${neck.x} ${neck.y}`;
    const [wingX, wingY] = [(tip.y - neck.y) * 0.6, (tip.x - neck.x) * 0.6];
    const head = `M${tip.x} ${tip.y} L${neck.x + wingX} ${neck.y + wingY} l${-2 * wingX} ${-2 * wingY}z`;
    return svg(
        'g',
        { class: `arrow${isForThread ? ' for-thread' : ''}${isBystander ? ' bystander' : ''}` },
        svg('path', { class: 'casing', d }),
        svg('path', { class: 'shaft', d }),
        svg('circle', { class: 'tail', cx: start.x, cy: start.y, r: rem / 5 }),
        svg('path', { class: 'head', d: head }),
    );
}

/**
 * @param {HTMLElement} container
 * @param {number} rem
 */
function routerFor(container, rem) {
    const router = new Router(container.offsetWidth, container.offsetHeight, CELL_REM * rem);
    /** @type {[string, number][]} */
    const obstacles = [
        ['.card, .more, .share', THROUGH_CARD],
        ['h3 > *, .line > .label, .seat > .label > *', THROUGH_TEXT],
        ['.seat', THROUGH_SEAT],
    ];
    for (const [selector, toll] of obstacles) {
        for (const element of container.querySelectorAll(selector)) {
            router.avoid(restingBox(/** @type {HTMLElement} */ (element)), toll);
        }
    }
    return router;
}

/**
 * Adds the layer to `container`, which must be the offset parent of each end.
 * @param {HTMLElement} container
 * @param {Arrow[]} arrows
 */
export function drawArrows(container, arrows) {
    container.querySelector('.arrows')?.remove();
    if (arrows.length === 0) {
        return;
    }
    const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
    const router = routerFor(container, rem);
    const shapes = arrows
        .toSorted((a, b) => turnOf(a) - turnOf(b))
        .flatMap((arrow) => {
            const route = router.route(restingBox(arrow.from), restingBox(arrow.to));
            return route.length > 0 ? arrowShape(arrow, route, rem) : [];
        });
    container.append(svg('svg', { class: 'arrows', 'aria-hidden': 'true' }, ...shapes));
}
