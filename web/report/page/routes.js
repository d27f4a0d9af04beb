// Finds a way for each arrow across a grid: around the cards, and never along another arrow.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

/**
 * A way into or out of a box: a point on its edge, the cell where a route may first turn, the
 * cells on the way there, and the axis that they lie along.
 * @typedef {{edge: Point, cell: number, stub: number[], axis: number, cost: number}} Port
 */

// A step costs 1. Nothing is forbidden, so there always is a route.
export const THROUGH_CARD = 400;
export const THROUGH_TEXT = 12;
export const THROUGH_SEAT = 2;
const ALONG_ARROW = 150;
const ACROSS_ARROW = 14;
const BESIDE_ARROW = 2;
const BY_THE_SIDE = 8;
const TURN = 6;
const STUB_CELLS = 2;

export class Router {
    #pitch;
    #columns;
    /** A state is twice a cell, plus 1 if it is entered vertically. */
    #tolls;

    /**
     * @param {number} width
     * @param {number} height
     * @param {number} pitch The size of a cell
     */
    constructor(width, height, pitch) {
        this.#pitch = pitch;
        this.#columns = Math.ceil(width / pitch);
        this.#tolls = new Uint16Array(2 * this.#columns * Math.ceil(height / pitch));
    }

    /**
     * The columns and rows of the cells whose centres are in the box, or very near it.
     * @param {Box} box
     */
    #cellsOf({ left, top, right, bottom }) {
        const first = (/** @type {number} */ at) => Math.ceil((at - 2) / this.#pitch - 0.5);
        const last = (/** @type {number} */ at) => Math.floor((at + 2) / this.#pitch - 0.5);
        return { left: first(left), top: first(top), right: last(right), bottom: last(bottom) };
    }

    /**
     * @param {number} column
     * @param {number} row
     * @returns {number} -1 outside the grid
     */
    #cellAt(column, row) {
        const cell = row * this.#columns + column;
        const isInside = column >= 0 && column < this.#columns && row >= 0;
        return isInside && 2 * cell < this.#tolls.length ? cell : -1;
    }

    /** @param {number} cell */
    #centre(cell) {
        const [column, row] = [cell % this.#columns, Math.floor(cell / this.#columns)];
        return { x: (column + 0.5) * this.#pitch, y: (row + 0.5) * this.#pitch };
    }

    /**
     * @param {Box} box
     * @param {number} toll For each cell of it that a route crosses
     */
    avoid(box, toll) {
        const { left, top, right, bottom } = this.#cellsOf(box);
        for (let row = top; row <= bottom; row++) {
            for (let column = left; column <= right; column++) {
                const cell = this.#cellAt(column, row);
                this.#tolls[2 * cell] += toll;
                this.#tolls[2 * cell + 1] += toll;
            }
        }
    }

    /**
     * @param {Box} box
     * @param {number} length Of each stub, in cells
     */
    #portsOf(box, length) {
        const cells = this.#cellsOf(box);
        /** @type {Port[]} */
        const ports = [];
        for (const side of /** @type {const} */ (['left', 'right', 'top', 'bottom'])) {
            const axis = side === 'top' || side === 'bottom' ? 1 : 0;
            const outward = side === 'left' || side === 'top' ? -1 : 1;
            const [first, last] = axis ? [cells.left, cells.right] : [cells.top, cells.bottom];
            for (let along = first + 1; along < last; along++) {
                const stub = Array.from({ length }, (_, i) => {
                    const out = cells[side] + outward * (i + 1);
                    return axis ? this.#cellAt(along, out) : this.#cellAt(out, along);
                });
                const cell = stub[length - 1];
                const edge = { ...this.#centre(cell), [axis ? 'y' : 'x']: box[side] };
                // The middle of a side is the likeliest to be read as belonging to this box.
                const offCentre = Math.floor(Math.abs(2 * along - first - last) * 0.6);
                // An end that lay on another arrow, even across it, would seem to join it.
                const tolls = stub.map((at) =>
                    Math.max(this.#tolls[2 * at], this.#tolls[2 * at + 1]),
                );
                const cost = tolls.reduce(
                    (sum, toll) => sum + toll,
                    offCentre + (axis ? 0 : BY_THE_SIDE),
                );
                if (!stub.includes(-1)) {
                    ports.push({ edge, cell, stub, axis, cost });
                }
            }
        }
        return ports;
    }

    /**
     * The least number of steps from a cell to a port of the box.
     * @param {number} cell
     * @param {Box} cells
     */
    #distance(cell, { left, top, right, bottom }) {
        const [column, row] = [cell % this.#columns, Math.floor(cell / this.#columns)];
        const across = Math.max(left - column, column - right, 0);
        return Math.max(across + Math.max(top - row, row - bottom, 0) - STUB_CELLS, 0);
    }

    /**
     * A* search, with a bucket of states for each estimate of the whole cost.
     * @param {Port[]} starts
     * @param {Port[]} ends
     * @param {Box} goal In cells
     * @returns {number[]} The states of the cheapest route, from its end
     */
    #search(starts, ends, goal) {
        const finish = this.#tolls.length;
        const costs = new Int32Array(finish + 1).fill(2 ** 30);
        const previous = new Int32Array(finish + 1);
        const endsAt = new Map(ends.map((end) => [2 * end.cell + end.axis, end]));
        /** @type {number[][]} */
        const buckets = [];
        /** @type {(state: number, cost: number, from: number) => void} */
        const reach = (state, cost, from) => {
            if (state >= 0 && cost < costs[state]) {
                [costs[state], previous[state]] = [cost, from];
                const rest = state === finish ? 0 : this.#distance(state >> 1, goal);
                (buckets[cost + rest] ??= []).push(state);
            }
        };
        starts.forEach(({ cell, axis, cost }) => reach(2 * cell + axis, cost, -1));
        for (let estimate = 0; estimate < Math.min(buckets.length, costs[finish]); estimate++) {
            for (const state of buckets[estimate] ?? []) {
                const [cell, axis, cost] = [state >> 1, state & 1, costs[state]];
                const [column, row] = [cell % this.#columns, Math.floor(cell / this.#columns)];
                const end = endsAt.get(state);
                // A route that came out along the stub would leave no room for its head.
                if (end && previous[state] >> 1 !== end.stub[0]) {
                    reach(finish, cost + end.cost, state);
                }
                reach(state ^ 1, cost + TURN + this.#tolls[state ^ 1], state);
                for (let way = -1; way <= 1; way += 2) {
                    const next = 2 * this.#cellAt(column + way * (1 - axis), row + way * axis);
                    reach(next + axis, cost + 1 + this.#tolls[next + axis], state);
                }
            }
        }
        const states = [];
        for (let at = costs[finish] < 2 ** 30 ? previous[finish] : -1; at >= 0; at = previous[at]) {
            states.push(at);
        }
        return states;
    }

    /**
     * @param {number} state
     * @param {number} width How many cells to each side are as good as taken
     */
    #occupy(state, width) {
        const sideways = state & 1 ? 2 : 2 * this.#columns;
        this.#tolls[state] += ALONG_ARROW;
        this.#tolls[state ^ 1] += width > 0 ? ALONG_ARROW : ACROSS_ARROW;
        this.#tolls[state - sideways] += width > 0 ? ALONG_ARROW : BESIDE_ARROW;
        this.#tolls[state + sideways] += width > 0 ? ALONG_ARROW : BESIDE_ARROW;
    }

    /**
     * The corners of a route between the edges of two boxes, which later routes then avoid.
     * @param {Box} from
     * @param {Box} to
     * @returns {Point[]} None if a box has no room around it
     */
    route(from, to) {
        const [starts, ends] = [this.#portsOf(from, 1), this.#portsOf(to, STUB_CELLS)];
        // An arrow to the task's own card must still go somewhere.
        const isLoop = from.left === to.left && from.top === to.top && from.right === to.right;
        const states = this.#search(
            starts.filter(({ axis }) => !isLoop || axis === 0),
            ends.filter(({ axis }) => !isLoop || axis === 1),
            this.#cellsOf(to),
        ).reverse();
        const start = starts.find(({ cell, axis }) => 2 * cell + axis === states[0]);
        const end = ends.find(({ cell, axis }) => 2 * cell + axis === states.at(-1));
        if (!start || !end) {
            return [];
        }
        states.forEach((state) => this.#occupy(state, 0));
        end.stub.forEach((cell) => this.#occupy(2 * cell + end.axis, 1));
        const corners = states.filter((state, i) => (state ^ 1) === states[i + 1]);
        return [start.edge, ...corners.map((state) => this.#centre(state >> 1)), end.edge];
    }
}
