// Curved arrows between elements, on a layer above them.

/**
 * A `back` arrow leaves from the left, for the seats above or beside it.
 * @typedef {{from: HTMLElement, to: HTMLElement, back?: boolean}} Arrow
 */

/** @typedef {{x: number, y: number, dx: number, dy: number}} Port A point and the way out of it */

const SVG = 'http://www.w3.org/2000/svg';

/**
 * Where an element will be in its container once it has stopped sliding.
 * @param {HTMLElement} element
 */
function restingBox({ offsetLeft, offsetTop, offsetWidth, offsetHeight }) {
    return new DOMRect(offsetLeft, offsetTop, offsetWidth, offsetHeight);
}

/**
 * @param {DOMRect} box
 * @param {number} dx
 * @param {number} dy
 * @returns {Port}
 */
function portOf(box, dx, dy) {
    return {
        x: box.x + (box.width * (1 + dx)) / 2,
        y: box.y + (box.height * (1 + dy)) / 2,
        dx,
        dy,
    };
}

/**
 * @param {Arrow} arrow
 * @returns {[Port, Port]}
 */
function choosePorts(arrow) {
    const [from, to] = [restingBox(arrow.from), restingBox(arrow.to)];
    if (arrow.back) {
        return [portOf(from, -1, 0), portOf(to, from.top >= to.bottom ? -1 : 1, 0)];
    }
    if (arrow.from.parentElement === arrow.to.parentElement && from.x === to.x) {
        // One above the other, with no room between them.
        return [portOf(from, 1, 0), portOf(to, 1, 0)];
    }
    if (to.top >= from.bottom) {
        return [portOf(from, 0, 1), portOf(to, 0, -1)];
    }
    if (to.bottom <= from.top) {
        return [portOf(from, 0, -1), portOf(to, 0, 1)];
    }
    return [portOf(from, 0, 1), portOf(to, 0, 1)];
}

/**
 * @param {string} classes
 * @param {string} outline
 */
function svgPath(classes, outline) {
    const path = document.createElementNS(SVG, 'path');
    path.setAttribute('class', classes);
    path.setAttribute('d', outline);
    return path;
}

/**
 * @param {Arrow} arrow
 * @param {[Port, Port]} ports
 * @param {number} rem
 */
function arrowPaths(arrow, [start, tip], rem) {
    const head = 0.55 * rem;
    const end = { x: tip.x + tip.dx * head, y: tip.y + tip.dy * head };
    const turnsBack = start.dx === tip.dx && start.dy === tip.dy;
    const reach = turnsBack ? 1.5 * rem : Math.min(Math.abs(end.y - start.y) * 0.5, 5 * rem);
    const curve =
        `M${start.x} ${start.y} C${start.x + start.dx * reach} ${start.y + start.dy * reach} ` +
        `${end.x + tip.dx * reach} ${end.y + tip.dy * reach} ${end.x} ${end.y}`;
    const [wingX, wingY] = [tip.dy * head * 0.6, tip.dx * head * 0.6];
    const point = `M${tip.x} ${tip.y} L${end.x + wingX} ${end.y + wingY} l${-2 * wingX} ${-2 * wingY}z`;
    return [svgPath(arrow.back ? 'shaft back' : 'shaft', curve), svgPath('head', point)];
}

/**
 * Adds the layer to `container`, which must be the offset parent of each end.
 * @param {HTMLElement} container
 * @param {Arrow[]} arrows
 */
export function drawArrows(container, arrows) {
    const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
    const layer = document.createElementNS(SVG, 'svg');
    layer.setAttribute('class', 'arrows');
    layer.ariaHidden = 'true';
    const ports = arrows.map(choosePorts);
    for (const [start] of ports) {
        // An arrow that left from the tip of another would look as if it had two heads.
        if (ports.some(([, tip]) => tip.x === start.x && tip.y === start.y)) {
            start.x += Math.abs(start.dy) * 2 * rem;
            start.y += Math.abs(start.dx) * 0.7 * rem;
        }
    }
    layer.append(...arrows.flatMap((arrow, i) => arrowPaths(arrow, ports[i], rem)));
    container.querySelector('.arrows')?.remove();
    container.append(layer);
}
