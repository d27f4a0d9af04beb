// Building elements. Text only ever enters a page as a text node, never as markup.
import { store, stored } from './storage.js';

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, classes = '', ...children) {
    const element = document.createElement(tag);
    if (classes) {
        element.className = classes;
    }
    fill(element, ...children);
    return element;
}

/**
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
    element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/**
 * @param {string} classes
 * @param {Child} label
 * @param {() => void} onClick
 * @param {string} [shortcut] The key that does the same
 */
export function button(classes, label, onClick, shortcut) {
    const element = el('button', classes, label, shortcut && el('kbd', '', shortcut));
    element.type = 'button';
    element.addEventListener('click', onClick);
    return element;
}

/**
 * A shape from theme.css, which says in a second way what a colour says.
 * @param {string} name
 */
export function icon(name) {
    const element = el('i', `icon ${name}`);
    element.ariaHidden = 'true';
    return element;
}

/**
 * A button that copies some text, and says whether it could.
 * @param {string} label
 * @param {() => string | Promise<string>} text
 */
export function copyButton(label, text) {
    const element = button('copy', label, async () => {
        element.style.minWidth = `${element.offsetWidth}px`;
        try {
            await navigator.clipboard.writeText(await text());
            fill(element, 'Copied');
        } catch {
            fill(element, 'Not allowed to copy');
        }
    });
    element.addEventListener('pointerleave', () => fill(element, label));
    return element;
}

/**
 * Something that stays folded until it is asked for.
 * @param {string} title
 * @param {...Child} contents
 */
export function folded(title, ...contents) {
    return el('details', '', el('summary', '', title), ...contents);
}

/** @param {number} number */
export function digits(number) {
    return number.toLocaleString('en-US');
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
    return `${digits(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * Whether a key press is meant for the page, and not for a field or the browser.
 * @param {KeyboardEvent} event
 */
export function isShortcut(event) {
    const isTyping =
        event.target instanceof HTMLTextAreaElement || event.target instanceof HTMLSelectElement;
    return !isTyping && !event.ctrlKey && !event.metaKey && !event.altKey;
}

/** A control that the mouse pressed would keep the focus, and take the next Space for itself. */
export function keepKeysAfterClicks() {
    addEventListener('click', ({ detail }) => {
        const control = document.activeElement;
        if (detail > 0 && control instanceof HTMLElement && control.matches('button, summary')) {
            control.blur();
        }
    });
}

/**
 * Puts the keyboard and a screen reader at something that is not a control.
 * @param {HTMLElement} element
 */
export function moveFocusTo(element) {
    element.tabIndex = -1;
    element.focus({ preventScroll: true });
}

/** @returns {unknown} */
export function pageData() {
    return JSON.parse(document.getElementById('data')?.textContent ?? 'null');
}

/**
 * The bar at the top of a page, with a switch between light and dark.
 * @param {string} subtitle
 * @param {...Child} children
 */
export function masthead(subtitle, ...children) {
    const root = document.documentElement;
    root.style.colorScheme = stored('theme') ?? '';
    const toggle = button('quiet theme', icon('contrast'), () => {
        const isDark = root.style.colorScheme
            ? root.style.colorScheme === 'dark'
            : matchMedia('(prefers-color-scheme: dark)').matches;
        root.style.colorScheme = isDark ? 'light' : 'dark';
        store('theme', root.style.colorScheme);
        dispatchEvent(new Event('themechange'));
    });
    toggle.title = toggle.ariaLabel = 'Switch between light and dark';
    const brand = el('span', 'brand', icon('ring'), el('b', '', 'lifeguard'), subtitle);
    return el('header', 'masthead', brand, ...children, toggle);
}
