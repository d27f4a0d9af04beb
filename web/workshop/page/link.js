// A design inside a link. It is compressed, and the checksum shows a link that was cut short.

export const MAX_DESIGN_BYTES = 1 << 20;

/** @param {string} text */
export async function packDesign(text) {
    const stream = new Blob([text]).stream().pipeThrough(new CompressionStream('deflate'));
    const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
    const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
    return base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

/** A short link can inflate a thousand times, so this ends a stream that is no scenario. */
function sizeLimit() {
    let size = 0;
    return new TransformStream({
        transform(bytes, controller) {
            size += bytes.length;
            if (size > MAX_DESIGN_BYTES) {
                throw new RangeError('too long');
            }
            controller.enqueue(bytes);
        },
    });
}

/**
 * Rejects a link that is damaged or holds too much.
 * @param {string} packed It may end with the punctuation of the sentence that it stood in
 */
export async function unpackDesign(packed) {
    const base64 = packed.match(/^[\w-]*/)?.[0] ?? '';
    const binary = atob(base64.replaceAll('-', '+').replaceAll('_', '/'));
    const stream = new Blob([Uint8Array.from(binary, (each) => each.charCodeAt(0))]).stream();
    const inflated = stream.pipeThrough(new DecompressionStream('deflate'));
    return new Response(inflated.pipeThrough(sizeLimit())).text();
}
