// Types only: no page loads this file.
/** @import {Label, Span} from "../editor/types.js" */

/** @typedef {Span & {by_people?: boolean, entity?: string | null, ambiguous?: boolean}} Tag */

/**
 * What the reader had before them. The server overwrites nothing that they have not seen.
 * @typedef {object} Seen
 * @property {number | null} base_revision
 * @property {number} last_fix
 * @property {string[]} in_force
 * @property {number} naming
 */

/**
 * @typedef {object} LineFields
 * @property {boolean} nested
 * @property {number} id
 * @property {string} text
 * @property {Tag[]} spans
 * @property {boolean} begins_paragraph
 * @property {boolean} is_read
 * @property {boolean} is_complete It was read for all that is asked now.
 * @property {boolean} blind
 * @property {string | null} set
 * @property {string | null} status
 * @property {string[]} held_by
 * @property {number} [saved_revision] What this page last saved for it.
 */

/** @typedef {LineFields & Seen} Line A sentence of the running text. */

/**
 * @typedef {object} Stretch
 * @property {Line[]} sentences
 * @property {boolean} is_first
 * @property {boolean} is_last
 * @property {number} from_share
 * @property {number} to_share
 * @property {string[]} labels
 * @property {string[]} in_force
 * @property {number} naming
 * @property {boolean} nested
 */

/**
 * Tags for a sentence that the server has not confirmed. Never changed in place.
 * @typedef {object} Correction
 * @property {number} id The sentence's.
 * @property {number} project
 * @property {number} document
 * @property {string} text
 * @property {Span[]} spans
 * @property {Seen} seen
 * @property {boolean} marked As read, and so to be sent.
 * @property {string} [problem] Why the server did not count it.
 */

/**
 * @typedef {object} Setup
 * @property {number} user
 * @property {string} owner
 * @property {number} project
 * @property {Label[]} labels
 * @property {boolean} has_entities
 * @property {number} document
 * @property {boolean} withdrawn
 * @property {number | null} target The sentence to point at.
 * @property {string} pages The address under which the project's pages lie.
 */

export {};
