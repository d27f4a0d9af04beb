// A design inside a link. It is compressed, and the checksum shows a link that was cut short.

/** @param {string} text */
export async function packDesign(text) {
    const stream = new Blob([text]).stream().pipeThrough(new CompressionStream('deflate'));
    const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
    const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
    return base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

/** @param {string} packed */
export async function unpackDesign(packed) {
    const binary = atob(packed.replaceAll('-', '+').replaceAll('_', '/'));
    const stream = new Blob([Uint8Array.from(binary, (each) => each.charCodeAt(0))]).stream();
    return new Response(stream.pipeThrough(new DecompressionStream('deflate'))).text();
}
