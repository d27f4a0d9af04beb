// A design as numbered lines, with notes on some of them, to read or to edit.
import { el, fill } from '../../report/page/dom.js';
import { prose } from './prose.js';

/** @import { Problem } from './types.js' */

/** @param {string} line */
function coloured(line) {
    return line
        .split(/(#.*|[\w-]+:(?= |$))/)
        .map((part, i) =>
            i % 2 ? el('span', part.startsWith('#') ? 'comment' : 'key', part) : part,
        );
}

export class Listing {
    #lines = el('div', 'lines');
    sheet = el('div', 'sheet', this.#lines);
    element = el('div', 'listing', this.sheet);

    /** @param {string} text */
    constructor(text) {
        this.setText(text.trimEnd());
    }

    /** @param {string} text */
    setText(text) {
        fill(
            this.#lines,
            ...text.split('\n').map((line) => el('div', 'code-line', ...coloured(line))),
        );
    }

    /**
     * Replaces all the notes. A line past the end means the last.
     * @param {{line: number, kind: string, note?: HTMLElement}[]} notes
     */
    annotate(notes) {
        const lines = [...this.#lines.children];
        for (const line of lines) {
            line.className = 'code-line';
            line.querySelector('.notes-here')?.remove();
        }
        for (const { line, kind, note } of notes.filter((each) => each.line > 0)) {
            const row = lines[Math.min(line, lines.length) - 1];
            row.classList.add(kind);
            if (note) {
                (
                    row.querySelector('.notes-here') ?? row.appendChild(el('span', 'notes-here'))
                ).append(note);
            }
        }
    }
}

/** A transparent text area over a listing, which shows what is typed. */
export class Editor {
    #listing = new Listing('');
    #area = el('textarea');
    #problems = el('div', 'problems');
    #onChange;
    element = el('div', 'editor', this.#listing.element, this.#problems);

    /**
     * @param {string} text
     * @param {(text: string) => void} onChange
     */
    constructor(text, onChange) {
        Object.assign(this.#area, {
            wrap: 'off',
            spellcheck: false,
            autocapitalize: 'off',
            ariaLabel: 'Your design',
        });
        this.#area.value = text;
        this.#listing.setText(text);
        this.#listing.sheet.append(this.#area);
        this.#onChange = onChange;
        this.#area.addEventListener('input', () => this.#showText());
        this.#area.addEventListener('keydown', (event) => {
            if (event.key === 'Enter' && !event.ctrlKey && !event.metaKey && !event.isComposing) {
                event.preventDefault();
                const line = this.text.slice(0, this.#area.selectionStart).split('\n').at(-1) ?? '';
                this.#type(`\n${line.match(/^ */)?.[0]}`);
            }
        });
    }

    get text() {
        return this.#area.value;
    }

    /**
     * Replaces the selection in the one way that the browser can undo.
     * @param {string} text
     */
    #type(text) {
        document.execCommand('insertText', false, text);
    }

    #showText() {
        this.#listing.setText(this.text);
        this.#area.scrollTo(0, 0);
        fill(this.#problems);
        this.#onChange(this.text);
    }

    /** @param {string} text */
    replaceAll(text) {
        this.#area.value = text;
        this.#showText();
    }

    /**
     * Marks their lines. The words go under the design, where they cover none of it.
     * @param {Problem[]} problems
     */
    showProblems(problems) {
        const placed = problems.filter(({ line }) => line > 0);
        this.#listing.annotate(placed.map(({ line }) => ({ line, kind: 'faulty' })));
        fill(
            this.#problems,
            ...placed.map(({ line, message }) => prose(`Line ${line}: ${message}`)),
        );
    }
}
