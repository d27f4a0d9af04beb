// A design that is being edited. Whatever replaces it, here or in another tab, it can be had back.
import { button, counted, el, fill, folded } from '../../report/page/dom.js';
import { store, stored } from '../../report/page/storage.js';
import { Editor, Listing } from './listing.js';
import { progressOf, recordProgress } from './progress.js';

const MAX_VERSIONS = 20;

export class Draft {
    /** The list of earlier versions. */
    history = el('div', 'history');
    #owner;
    #given;
    /** What this tab last read or wrote. A stored draft that differs is another tab's work. */
    #known;

    /**
     * @param {{id: string}} owner
     * @param {string[]} given Texts that are nobody's work. It begins with the first
     * @param {() => void} onChange
     */
    constructor(owner, given, onChange) {
        this.#owner = owner;
        this.#given = given;
        this.#known =
            stored(`tab/${owner.id}`, 'sessionStorage') ?? progressOf(owner).draft ?? given[0];
        this.editor = new Editor(this.#known, (text) => {
            this.#save(text);
            onChange();
        });
        this.#showHistory();
    }

    /** @param {string} text */
    replace(text) {
        if (text !== this.editor.text) {
            this.#keep(this.editor.text);
            this.editor.replaceAll(text);
        }
    }

    /** @param {string} text */
    #save(text) {
        const { draft } = progressOf(this.#owner);
        if (draft !== undefined && draft !== this.#known) {
            this.#keep(draft);
        }
        this.#known = text;
        store(`tab/${this.#owner.id}`, text, 'sessionStorage');
        recordProgress(this.#owner, { draft: text });
    }

    /** @param {string} text */
    #keep(text) {
        const others = (progressOf(this.#owner).earlier ?? []).filter((each) => each !== text);
        if (!this.#given.includes(text)) {
            recordProgress(this.#owner, { earlier: [text, ...others].slice(0, MAX_VERSIONS) });
            this.#showHistory();
        }
    }

    #showHistory() {
        const { earlier = [] } = progressOf(this.#owner);
        const versions = earlier.map((text) =>
            el(
                'div',
                'version',
                button('restore', 'Bring this back', () => this.replace(text)),
                new Listing(text).element,
            ),
        );
        fill(
            this.history,
            earlier.length > 0 && folded(counted(earlier.length, 'earlier version'), ...versions),
        );
    }
}
