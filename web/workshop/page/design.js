// The free page: any design, with the checker's verdict, its fixes and its story.
import { button, copyButton, el, fill, folded } from '../../report/page/dom.js';
import { reviewBar, reviewDetails, verdictBar } from '../../report/page/review.js';
import { askFindings } from './api.js';
import { Bench, CRIB, unreadableBar } from './bench.js';
import { Draft } from './draft.js';
import { MAX_DESIGN_BYTES, packDesign, unpackDesign } from './link.js';
import { Listing } from './listing.js';
import { progressOf, recordProgress } from './progress.js';

/** @import { Advice } from '../../report/page/types.js' */
/** @import { WorkshopData } from './types.js' */

export const OWN_DESIGN = { id: 'design' };

/** @param {File} file */
async function textOfFile(file) {
    const bytes = new Uint8Array(await file.arrayBuffer());
    const encoding = { '255,254': 'utf-16le', '254,255': 'utf-16be' }[bytes.slice(0, 2).join()];
    return new TextDecoder(encoding).decode(bytes);
}

export class DesignPage {
    #bench;
    #draft;
    #data;
    #signal;

    /**
     * @param {WorkshopData} data
     * @param {{side: HTMLElement, stage: HTMLElement, signal: AbortSignal}} context
     */
    constructor(data, { side, stage, signal }) {
        this.#data = data;
        this.#signal = signal;
        this.#bench = new Bench((attempt) => this.#check(attempt), signal);
        const given = [data.library['shared-pool'], ...Object.values(data.library)];
        this.#draft = new Draft(OWN_DESIGN, given, () => this.#bench.outdate());
        const download = button('download', 'Download', () => this.#download());
        const share = copyButton('Copy a link', () => this.#link());
        fill(
            side,
            el('div', 'toolbar', this.#libraryMenu(), this.#fileButton()),
            el('div', 'toolbar', this.#bench.button, download, share),
            this.#draft.editor.element,
            this.#draft.history,
            folded('What you can write', new Listing(CRIB).element),
        );
        fill(stage, this.#bench.verdict, this.#bench.replay);
    }

    /**
     * Opens the design in the link, or else the command's file if that is new, or else the draft.
     * @param {string} [packed]
     */
    async start(packed) {
        const { file } = this.#data;
        if (packed) {
            const text = await unpackDesign(packed).catch(() => null);
            if (this.#signal.aborted) {
                return;
            }
            // A reload must not put the link's design over later edits.
            history.replaceState(null, '', `#${OWN_DESIGN.id}`);
            if (text === null) {
                this.#bench.say(verdictBar('stall', 'The link is damaged. Was it cut short?'));
            } else {
                this.#open('design', text);
            }
        } else if (file && file.text !== progressOf(OWN_DESIGN).opened) {
            recordProgress(OWN_DESIGN, { opened: file.text });
            this.#open(file.name, file.text);
        } else {
            this.#bench.check();
        }
    }

    /**
     * @param {string} name
     * @param {string} text
     */
    #open(name, text) {
        recordProgress(OWN_DESIGN, { name: name.replace(/\.(ya?ml|json)$/i, '') });
        this.#use(text);
    }

    /** @param {string} text */
    #use(text) {
        this.#draft.replace(text);
        this.#bench.check();
    }

    #libraryMenu() {
        const { library } = this.#data;
        const names = ['Start from…', ...Object.keys(library)];
        const menu = el('select', '', ...names.map((name) => el('option', '', name)));
        menu.ariaLabel = 'Start from a built-in scenario';
        let isByMouse = false;
        menu.addEventListener('pointerdown', () => (isByMouse = true));
        menu.addEventListener('keydown', () => (isByMouse = false));
        menu.addEventListener('change', () => {
            if (menu.selectedIndex > 0) {
                this.#open(menu.value, library[menu.value]);
            }
            // With the focus, it would take the player's keys and open one scenario after another.
            if (isByMouse) {
                menu.selectedIndex = 0;
                menu.blur();
            }
        });
        return menu;
    }

    #fileButton() {
        const picker = Object.assign(el('input'), { type: 'file', hidden: true });
        picker.addEventListener('change', async () => {
            const file = picker.files?.[0];
            if (file && file.size > MAX_DESIGN_BYTES) {
                this.#bench.say(
                    verdictBar('stall', `${file.name} is too long. A scenario may have 1 MiB.`),
                );
            } else if (file) {
                this.#open(file.name, await textOfFile(file));
            }
            picker.value = '';
        });
        return el(
            'span',
            '',
            picker,
            button('', 'Open a file', () => picker.click()),
        );
    }

    #download() {
        const href = URL.createObjectURL(
            new Blob([this.#draft.editor.text], { type: 'text/yaml' }),
        );
        const download = `${progressOf(OWN_DESIGN).name ?? 'design'}.yaml`;
        Object.assign(el('a'), { href, download }).click();
        URL.revokeObjectURL(href);
    }

    async #link() {
        const packed = await packDesign(this.#draft.editor.text);
        return new URL(`#${OWN_DESIGN.id}/${packed}`, location.href).href;
    }

    /** @param {AbortSignal} signal */
    async #check(signal) {
        const { editor } = this.#draft;
        const { error, playback, fixed = [] } = await askFindings(editor.text, signal);
        signal.throwIfAborted();
        const review = playback?.results.check;
        if (error) {
            editor.showProblems([error]);
            this.#bench.say(unreadableBar(error));
        } else if (playback && review) {
            /** @param {Advice} fix */
            const apply = (fix) => {
                const text = fixed[review.fixes.indexOf(fix)];
                return text && button('apply', 'Apply', () => this.#use(text));
            };
            editor.showProblems(
                review.line ? [{ line: review.line, message: 'It waits here.' }] : [],
            );
            this.#bench.say(reviewBar(review, review.verdict), ...reviewDetails(review, apply));
            this.#bench.play(playback);
        }
    }
}
