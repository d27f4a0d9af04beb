// Opens links with seeded damage on the page for one's own design. Each must give the design that
// it was made from, or be refused and leave the editor alone.

const DESIGN = 'about: café ☕\npools: [\n';
const DRAFT = 'pools: {';
// Chromium ignores a page that changes its address over 200 times in 10 seconds.
const ROUNDS = 40;
const ALPHABET = 'AZaz09-_+/=%.~ é';

let seed = 1;

/** @param {number} limit */
function below(limit) {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
}

/** @param {string} text */
async function pack(text) {
    const stream = new Blob([text]).stream().pipeThrough(new CompressionStream('deflate'));
    const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
    return btoa(String.fromCharCode(...bytes))
        .replaceAll('+', '-')
        .replaceAll('/', '_')
        .replaceAll('=', '');
}

/**
 * Cuts it short, or drops, adds or changes characters. The first stays, so that it is still a link.
 * @param {string} packed
 */
function damage(packed) {
    const at = 1 + below(packed.length);
    const rest = below(4) === 0 ? '' : packed.slice(at + below(3));
    return packed.slice(0, at) + ALPHABET[below(ALPHABET.length)].repeat(below(3)) + rest;
}

/**
 * @param {string} packed
 * @returns {Promise<{text: string | undefined, isRefused: boolean}>}
 */
function follow(packed) {
    const before = document.querySelector('textarea');
    Object.assign(before ?? {}, { value: DRAFT });
    before?.dispatchEvent(new Event('input'));
    location.hash = `design/${packed}`;
    return new Promise((resolve) => {
        const observer = new MutationObserver(() => {
            const area = document.querySelector('textarea');
            const verdict = document.querySelector('.verdict')?.textContent;
            if (area !== before && verdict) {
                observer.disconnect();
                resolve({ text: area?.value, isRefused: verdict.includes('link is damaged') });
            }
        });
        observer.observe(document.body, { childList: true, subtree: true });
    });
}

// eslint-disable-next-line no-unused-vars -- The test calls it.
async function fuzzLinks() {
    // Only the reader is under test, so no check reaches the server.
    window.fetch = () => new Promise(() => {});
    const packed = await pack(DESIGN);
    const cases = [
        { link: packed, opens: true },
        { link: `${packed}).`, opens: true },
        { link: await pack(' '.repeat(2 << 20)), opens: false },
        ...Array.from({ length: ROUNDS }, () => ({ link: damage(packed), opens: undefined })),
    ];
    for (const { link, opens } of cases) {
        const { text, isRefused } = await follow(link);
        if (text !== (isRefused ? DRAFT : DESIGN) || opens === isRefused) {
            return `${link.slice(0, 99)} left ${JSON.stringify(text?.slice(0, 99))}`;
        }
    }
    return 'passed';
}
