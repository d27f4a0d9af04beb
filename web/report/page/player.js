// Plays playbacks side by side on one clock: the controls, and under them a scene and a timeline for
// each. The controls come first, so that nothing that grows can move them.
import { Axis } from './axis.js';
import { button, el, fill, icon, isShortcut } from './dom.js';
import { legend } from './legend.js';
import { SceneView, showStatus } from './scene.js';
import { Timeline } from './timeline.js';

/** @import { Playback, Frame } from './types.js' */

const SLOWEST_STEP_MS = 650;
const FASTEST_STEP_MS = 40;
const WHOLE_PLAYBACK_MS = 30000;
const GLIDE_MS = 250;
const TICK_PIXELS = 150;

/**
 * The index of the frame that has the most tasks for the longest.
 * @param {Playback} playback
 */
function busiestFrame({ frames }) {
    const weights = frames.map(({ pools, suspended, time }, i) => {
        const tasks = pools.reduce((sum, pool) => sum + pool.busy, suspended.length);
        return tasks * ((frames[i + 1]?.time ?? time) - time);
    });
    return weights.indexOf(Math.max(...weights));
}

/**
 * The freeze at a frame, or an earlier one if no task has ended since.
 * @param {Frame[]} frames
 * @param {number} index
 */
function freezeAt(frames, index) {
    const { ended, failed, freeze } = frames[index];
    const earlier = frames.findLast(
        (frame, i) => i < index && frame.freeze?.verdict === 'deadlock',
    );
    if (freeze || !earlier?.freeze || earlier.ended !== ended || earlier.failed !== failed) {
        return freeze;
    }
    return { ...earlier.freeze, summary: 'No task has ended since it formed.' };
}

/** One playback's part of the player. */
class Screen {
    #status = el('div', 'status');
    #view = el('div', 'view');
    #scene;
    #shown = -1;

    /**
     * @param {Playback} playback
     * @param {Node} [heading]
     */
    constructor(playback, heading) {
        this.playback = playback;
        this.#scene = new SceneView(playback);
        fill(this.#view, this.#status, this.#scene.element);
        this.timeline = new Timeline(playback);
        this.element = el(
            'div',
            'screen',
            el('div', '', heading),
            this.#view,
            this.timeline.element,
        );
    }

    /**
     * @param {number} index
     * @param {string} time Of that frame
     * @param {boolean} glide
     */
    show(index, time, glide) {
        if (index === this.#shown) {
            return;
        }
        this.#shown = index;
        const { frames } = this.playback;
        const frame = frames[index];
        const isSample = index + 1 < frames.length && frames[index + 1].moment > frame.moment + 1;
        const caption = isSample ? `A sample, from ${time}: ${frame.caption}` : frame.caption;
        const freeze = freezeAt(frames, index);
        showStatus(this.#status, caption, freeze);
        this.#scene.show(frame, { isFrozen: freeze !== undefined, glide });
        // It only ever grows, so the timeline below does not jump about under the pointer.
        this.#view.style.minHeight = `${this.#view.offsetHeight}px`;
    }
}

export class Player {
    element = el('div', 'player');
    #screens;
    #axis;
    #position = 0;
    #timer = 0;
    #playButton = button('primary play', '', () => this.#toggle());
    #slider = el('input');
    #clock = el('output', 'clock');
    #spacing = button('spacing', 'Even steps', () => this.#toggleSpacing(), 'E');
    /** @type {number[]} The positions of the freezes */
    #freezes;

    /**
     * Call start once `element` is in the page.
     * @param {Playback[]} playbacks
     * @param {(playback: Playback) => Node} [heading] What stands above each scene
     */
    constructor(playbacks, heading) {
        this.#screens = playbacks.map((playback) => new Screen(playback, heading?.(playback)));
        this.#axis = new Axis(playbacks);
        this.#freezes = playbacks
            .flatMap(({ frames }, i) =>
                this.#axis.positions[i].filter((_, at) => frames[at].freeze),
            )
            .sort((a, b) => a - b);
        this.#axis.isEven = playbacks.length === 1 && this.#freezes.length > 0;
        fill(
            this.element,
            this.#controls(),
            legend(),
            el('div', 'screens', ...this.#screens.map((screen) => screen.element)),
        );
        this.#screens.forEach((screen) => this.#scrubWith(screen.timeline.track));
    }

    /**
     * Opens at the first freeze, or else at a busy moment.
     * @param {AbortSignal} signal Ends the player
     */
    start(signal) {
        const repaint = () => this.#paint();
        const resizes = new ResizeObserver(repaint);
        resizes.observe(this.#screens[0].timeline.track);
        addEventListener('themechange', repaint, { signal });
        matchMedia('(prefers-color-scheme: dark)').addEventListener('change', repaint, { signal });
        addEventListener('keydown', (event) => this.#onKey(event), { signal });
        signal.addEventListener('abort', () => {
            resizes.disconnect();
            this.#pause();
        });
        const busiest = this.#axis.positions[0][busiestFrame(this.#screens[0].playback)];
        this.#seek(this.#freezes[0] ?? busiest);
    }

    #controls() {
        Object.assign(this.#slider, { type: 'range', max: this.#axis.last, ariaLabel: 'Position' });
        this.#slider.addEventListener('input', () => this.#seek(this.#slider.valueAsNumber));
        /** @type {[string, string, () => void][]} */
        const small = [
            ['back', 'Step back (←)', () => this.#step(-1)],
            ['forward', 'Step forward (→)', () => this.#step(1)],
            ['minus', 'Zoom out (-)', () => this.#zoom(0.5)],
            ['plus', 'Zoom in (+)', () => this.#zoom(2)],
        ];
        const [back, forward, zoomOut, zoomIn] = small.map(([name, title, action]) =>
            Object.assign(button(name, icon(name), action), { title, ariaLabel: title }),
        );
        const toFreeze =
            this.#freezes.length > 0 &&
            button('to-freeze', 'Freeze', () => this.#nextFreeze(), 'F');
        const spacing = this.#axis.hasClock && this.#spacing;
        const view = el('span', 'view-controls', spacing, zoomOut, zoomIn);
        return el(
            'div',
            'transport',
            this.#playButton,
            back,
            forward,
            this.#slider,
            this.#clock,
            toFreeze,
            view,
        );
    }

    /** @param {HTMLElement} track */
    #scrubWith(track) {
        /** @param {PointerEvent} event */
        const scrub = (event) => {
            const box = track.getBoundingClientRect();
            const place = Math.min(Math.max((event.clientX - box.x) / box.width, 0), 1);
            this.#seek(this.#axis.positionAt(place));
        };
        track.addEventListener('pointerdown', (event) => {
            track.setPointerCapture(event.pointerId);
            scrub(event);
        });
        track.addEventListener('pointermove', (event) => {
            if (track.hasPointerCapture(event.pointerId)) {
                scrub(event);
            }
        });
    }

    /** @param {KeyboardEvent} event */
    #onKey(event) {
        const stride = event.shiftKey ? 10 : 1;
        /** @type {Record<string, () => void>} */
        const actions = {
            ' ': () => this.#toggle(),
            arrowleft: () => this.#step(-stride),
            arrowright: () => this.#step(stride),
            home: () => this.#seek(0),
            end: () => this.#seek(this.#axis.last),
            f: () => this.#nextFreeze(),
            e: () => this.#toggleSpacing(),
            '+': () => this.#zoom(2),
            '=': () => this.#zoom(2),
            '-': () => this.#zoom(0.5),
        };
        const pressesControl =
            event.key === ' ' &&
            event.target instanceof Element &&
            event.target.matches('button, summary');
        const action = actions[event.key.toLowerCase()];
        if (action && isShortcut(event) && !pressesControl) {
            event.preventDefault();
            action();
        }
    }

    #paint() {
        this.#spacing.ariaPressed = String(this.#axis.isEven);
        this.#screens.forEach(({ timeline }, i) => {
            const ticks = this.#axis.ticks(Math.max(timeline.track.clientWidth / TICK_PIXELS, 2));
            timeline.paint(this.#axis.edgesOf(i), ticks);
        });
        this.#show(false);
    }

    /** @param {boolean} glide */
    #show(glide) {
        const place = this.#axis.offsetOf(this.#position);
        this.#screens.forEach((screen, i) => {
            const index = this.#axis.frameAt(i, this.#position);
            screen.show(index, this.#axis.label(this.#axis.positions[i][index]), glide);
            screen.timeline.show(screen.playback.frames[index], place);
        });
        this.#slider.valueAsNumber = this.#position;
        this.#clock.value = this.#slider.ariaValueText = this.#axis.label(this.#position);
    }

    /**
     * @param {number} position
     * @param {boolean} glide
     */
    #moveTo(position, glide) {
        this.#position = Math.min(Math.max(position, 0), this.#axis.last);
        this.#show(glide);
        const place = this.#axis.offsetOf(this.#position);
        if (place < 0 || place > 1) {
            this.#zoom(1);
        }
    }

    /** @param {number} position */
    #seek(position) {
        this.#pause();
        this.#moveTo(position, false);
    }

    /** @param {number} stride */
    #step(stride) {
        this.#pause();
        this.#moveTo(this.#position + stride, true);
    }

    /** @param {number} factor */
    #zoom(factor) {
        this.#axis.focus(this.#position, factor);
        this.#paint();
    }

    #toggleSpacing() {
        this.#axis.isEven = !this.#axis.isEven;
        this.#zoom(0);
    }

    #nextFreeze() {
        this.#seek(
            this.#freezes.find((at) => at > this.#position) ?? this.#freezes[0] ?? this.#position,
        );
    }

    #pause() {
        clearInterval(this.#timer);
        this.#timer = 0;
        fill(this.#playButton, icon('running'), 'Play');
    }

    #toggle() {
        if (this.#timer) {
            this.#pause();
            return;
        }
        if (this.#position === this.#axis.last) {
            this.#moveTo(0, false);
        }
        const pace = Math.min(
            Math.max(WHOLE_PLAYBACK_MS / this.#axis.last, FASTEST_STEP_MS),
            SLOWEST_STEP_MS,
        );
        fill(this.#playButton, icon('blocked'), 'Pause');
        this.#timer = setInterval(() => {
            this.#moveTo(this.#position + 1, pace > GLIDE_MS);
            if (this.#position === this.#axis.last || this.#freezes.includes(this.#position)) {
                this.#pause();
            }
        }, pace);
    }
}
