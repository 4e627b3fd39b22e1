/** @import {Session} from "./session.js" */
/** @import {Change, Store} from "./store.js" */
/** @import {Entry, Item, Skip} from "./types.js" */
import { isRefusal } from "./session.js";

/** A server on this same computer would compete with painting the next sentence. */
const PAINT_FIRST_MS = 40;

/** `crypto.randomUUID` is missing over plain HTTP. */
export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * Accepted work on its way to the server. An entry leaves only when the server has confirmed it
 * or the student has dealt with its refusal. Fires "change", and "stored" with the item, its new
 * revision and the server's message if that does not count.
 */
export class Outbox extends EventTarget {
  /** @type {Entry[]} Oldest first. */ entries = [];
  /** Why the server did not count an entry, by id. @type {Map<string, string>} */
  problems = new Map();
  /** Ids of entries that are in memory only; true if writing failed. @type {Map<string, boolean>} */
  unwritten = new Map();
  /** Another tab has taken over, and sends what is on disk. */
  handedOver = false;
  /** The last attempt left something unsent. */
  stalled = false;
  #sending = false;

  /** @param {Session} session @param {Store} store */
  constructor(session, store) {
    super();
    this.session = session;
    this.store = store;
  }

  async load() {
    this.entries = (await this.store.all("outbox")).sort((a, b) => a.order - b.order);
  }

  get waiting() {
    return this.entries.filter(({ id }) => !this.problems.has(id));
  }

  /** @param {Item} item */
  problemsWith({ id }) {
    return this.entries.filter((entry) => entry.item.id === id && this.problems.has(entry.id));
  }

  /** @param {Item} item @param {Skip} [skip] */
  async add(item, skip) {
    const order = (this.entries.at(-1)?.order ?? 0) + 1;
    const entry = { id: newId(), order, item: { ...item }, skip };
    const replaced = skip ? [] : this.problemsWith(item);
    this.entries.push(entry);
    this.unwritten.set(entry.id, false);
    const writing = this.remove(replaced, ["outbox", entry.id, entry], ["drafts", item.id]);
    setTimeout(() => this.send(), PAINT_FIRST_MS);
    if (await writing) this.unwritten.delete(entry.id);
    else this.unwritten.set(entry.id, true);
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Entry[]} entries @param {Change[]} changes Made in the same transaction. */
  remove(entries, ...changes) {
    this.entries = this.entries.filter((entry) => !entries.includes(entry));
    for (const { id } of entries) changes.push(["outbox", id]);
    this.dispatchEvent(new Event("change"));
    return this.store.write(...changes);
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    /** Assignments on which the server fails. They must not hold up the rest. */
    const failing = new Set();
    for (;;) {
      const entry = this.waiting.find(
        ({ id, item }) => !failing.has(item.id) && (!this.handedOver || this.unwritten.get(id)),
      );
      if (!entry) break;
      try {
        await this.#deliver(entry);
      } catch (/** @type {any} */ error) {
        if (isRefusal(error)) this.problems.set(entry.id, error.message);
        else if (error.status === 500) failing.add(entry.item.id);
        else break;
      }
    }
    this.#sending = false;
    this.stalled = this.waiting.length > 0;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Entry} entry */
  async #deliver(entry) {
    const { id, item, skip } = entry;
    if (skip) {
      await this.session.call("PUT", `assignments/${item.id}/skip/`, {
        ...skip,
        submission_id: id,
        active_ms: item.spent,
      });
      return void this.remove([entry]);
    }
    const { revision, conflict, message } = await this.session.call(
      "PUT",
      `assignments/${item.id}/submission/`,
      {
        spans: item.spans,
        shown: item.shown,
        submission_id: id,
        base_revision: item.revision,
        active_ms: item.spent,
        guideline_version: item.guideline,
        naming: item.naming ?? 0,
        withdraws_flag: item.withdraws,
      },
    );
    if (conflict) {
      this.problems.set(id, gettext("It was changed elsewhere first, and that version counts."));
      return;
    }
    // Later edits of the same sentence were made on top of this one.
    const later = this.entries.filter(
      (other) => other !== entry && other.item.id === item.id && other.item.revision === item.revision,
    );
    for (const other of later) other.item.revision = revision;
    this.remove([entry], ...later.map((e) => /** @type {Change} */ (["outbox", e.id, e])));
    this.dispatchEvent(new CustomEvent("stored", { detail: { item, revision, message } }));
  }
}
