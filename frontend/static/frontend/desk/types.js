// Types only: no page loads this file.
/** @import {Label, Sentence, Span} from "../editor/types.js" */

/**
 * @typedef {object} AssignmentFields
 * @property {number} id
 * @property {string[]} before
 * @property {string[]} after
 * @property {boolean} blind
 * @property {Record<string, Record<string, number> | null> | null} team_tags
 * @property {number | null} revision
 * @property {string} state
 * @property {string[]} labels Those that the student is asked about.
 * @property {number} naming
 * @property {Label[]} [offered] As they were named then.
 * @property {Skip | null} flag
 * @property {boolean} remembers Names that people tag reach its highlights.
 * @property {string} note Why the work was sent back.
 */

/**
 * @typedef {object} DraftFields What the browser adds to an assignment.
 * @property {Span[]} [edited] The spans as edited and not yet accepted.
 * @property {boolean} [unread] Only "tag the same string" has edited it, from another sentence.
 * @property {number} [spent] Active milliseconds not yet submitted.
 * @property {number} [project]
 * @property {Span[]} [shown] The highlights from which its first answer was made.
 * @property {boolean} [withdraws] The student has taken their flag back.
 * @property {number} [guideline] The guideline's version when it was accepted.
 */

/** @typedef {Sentence & AssignmentFields & DraftFields} Item */

/** @typedef {{reason: string, note: string}} Skip */

/**
 * A submission or a skip that the server has not confirmed.
 * @typedef {object} Entry
 * @property {string} id Makes a repeated delivery harmless.
 * @property {number} order
 * @property {Item} item With the spans to submit, and the revision they were edited from.
 * @property {Skip} [skip]
 */

/** @typedef {"" | "offline" | "logged-out" | "stranger"} Trouble */

/** @typedef {Sentence & {instruction: string, goal: Span[]}} Lesson */

/**
 * What the page hands to the script.
 * @typedef {object} Setup
 * @property {number} user
 * @property {string} owner Names this user's storage.
 * @property {number} project
 * @property {Label[]} labels
 * @property {number} naming
 * @property {boolean} has_entities
 * @property {boolean} alone Nobody else works in the project.
 * @property {number} guideline The newest version that the student has been shown.
 * @property {boolean} practised
 * @property {number} today Sentences finished today.
 * @property {{labels: Label[], lessons: Lesson[]}} practice
 */

export {};
