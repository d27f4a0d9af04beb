// What a page keeps in the browser.

/** @typedef {'localStorage' | 'sessionStorage'} Area The second is this tab's own */

/** @type {Map<string, unknown>} Stands in where the browser refuses to store anything */
const unsaved = new Map();

/**
 * What `store` kept, in this visit or an earlier one.
 * @param {string} key
 * @param {Area} area
 */
export function stored(key, area = 'localStorage') {
    try {
        return (
            unsaved.get(area + key) ??
            JSON.parse(window[area].getItem(`lifeguard/${key}`) ?? 'null')
        );
    } catch {
        return null;
    }
}

/**
 * @param {string} key
 * @param {unknown} value
 * @param {Area} area
 */
export function store(key, value, area = 'localStorage') {
    try {
        window[area].setItem(`lifeguard/${key}`, JSON.stringify(value));
        unsaved.delete(area + key);
    } catch {
        unsaved.set(area + key, value);
    }
}
