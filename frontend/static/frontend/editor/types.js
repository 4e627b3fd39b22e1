// Types only: no page loads this file. Offsets count code points, end excluded.

/** @typedef {{start: number, end: number, label?: string}} Range */

/**
 * @typedef {object} Span
 * @property {number} start
 * @property {number} end
 * @property {string} label
 * @property {number | null} [confidence] The model's, until a person edits the span.
 * @property {boolean} [guessed] The editor chose the label, and chooses again if a boundary moves.
 */

/** @typedef {{name: string, title: string, description?: string, colour: string, key: string}} Label */

/**
 * A string to tag wherever it recurs.
 * @typedef {object} Repeat
 * @property {string} text
 * @property {string} label
 * @property {string[]} [beside] The other labels that it has on the same characters.
 */

/** @typedef {"start" | "end"} Edge */

/**
 * @typedef {object} Sentence
 * @property {string} text
 * @property {Span[]} spans
 * @property {boolean} [nested] Its spans may lie inside one another.
 * @property {Span[]} [candidates] Entities that the model did not choose, likeliest first.
 * @property {number[]} [word_ends]
 * @property {Record<string, number[]>} [label_scores] For each label, a score for each character.
 */

/**
 * One step of the undo history. Never changed in place.
 * @typedef {object} State
 * @property {Span[]} spans In text order, outer before inner.
 * @property {Range | null} focus A span, a suggestion or untagged text.
 * @property {Range[]} dismissed Text for which nothing is suggested any more.
 * @property {Repeat[]} repeats
 */

/**
 * @typedef {object} Command
 * @property {string[]} keys Such as "Enter", "X" or "Shift+ArrowLeft". Buttons show the first.
 * @property {string} title
 * @property {(key: string, press: Event) => unknown} run
 * @property {string} [shown] The keys as the key list writes them, where that differs.
 * @property {() => boolean} [applies] While this is false, the key does nothing and is not listed.
 * @property {boolean} [repeats] Holding the key down runs it again.
 */

export {};
