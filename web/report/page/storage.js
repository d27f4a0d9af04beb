// What a page keeps in the browser.

/** @type {Map<string, unknown>} Stands in where the browser refuses to store anything */
const unsaved = new Map();

/**
 * What `store` kept, in this visit or an earlier one.
 * @param {string} key
 */
export function stored(key) {
    try {
        return unsaved.get(key) ?? JSON.parse(localStorage.getItem(`lifeguard/${key}`) ?? 'null');
    } catch {
        return null;
    }
}

/**
 * @param {string} key
 * @param {unknown} value
 */
export function store(key, value) {
    try {
        localStorage.setItem(`lifeguard/${key}`, JSON.stringify(value));
    } catch {
        unsaved.set(key, value);
    }
}
