/** @import {Session} from "../desk/session.js" */
/** @import {Store} from "../desk/store.js" */
/** @import {Correction} from "./types.js" */
import { isRefusal } from "../desk/session.js";

const BUSY_RETRY_MS = 3000;

/**
 * A reader's corrections in one project. Each stays on this computer until the server counts it or
 * the reader discards it. Fires "change" with the sentence's id, before which "stored" gives the
 * correction and its revision if it now counts.
 */
export class Corrections extends EventTarget {
  /** By the sentence's id. @type {Map<number, Correction>} */
  all = new Map();
  /** The browser has refused to store one. */
  isAtRisk = false;
  /** No sentence can become a seed until an import or a draw has ended. */
  isHeldUp = false;
  #sending = false;
  #timer = 0;

  /** @param {number} project @param {Session} session @param {Store} store */
  constructor(project, session, store) {
    super();
    this.project = project;
    this.session = session;
    this.store = store;
  }

  async load() {
    for (const correction of await this.store.all("drafts")) {
      if (correction.project === this.project) this.all.set(correction.id, correction);
    }
  }

  get drafts() {
    return [...this.all.values()].filter(({ marked, problem }) => !marked && !problem);
  }

  get waiting() {
    return [...this.all.values()].filter(({ marked, problem }) => marked && !problem);
  }

  get refused() {
    return [...this.all.values()].filter(({ problem }) => problem);
  }

  /** @param {Correction} correction */
  async keep(correction) {
    const { id } = correction;
    this.all.set(id, correction);
    const writing = this.store.write(["drafts", id, correction]);
    this.#announce(id);
    if (correction.marked) this.send();
    if (await writing) return;
    this.isAtRisk = true;
    this.#announce(id);
  }

  /** @param {number} id */
  drop(id) {
    if (!this.all.delete(id)) return;
    this.store.write(["drafts", id]);
    this.#announce(id);
  }

  /** @param {number} id */
  #announce(id) {
    this.dispatchEvent(new CustomEvent("change", { detail: id }));
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    /** Sentences on which the server fails. They must not hold up the rest. */
    const failing = new Set();
    let busy = 0;
    for (let next; (next = this.waiting.find(({ id }) => !failing.has(id))); ) {
      try {
        await this.#deliver(next);
      } catch (/** @type {any} */ error) {
        if (error.code === "busy") busy = next.id;
        if (error.code === "busy" || error.status === 500) failing.add(next.id);
        else if (isRefusal(error)) this.#refuse(next, error.message);
        else break;
      }
    }
    this.#sending = false;
    this.isHeldUp = !!busy;
    if (!busy) return;
    this.#announce(busy);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.send(), BUSY_RETRY_MS);
  }

  /** @param {Correction} sent */
  async #deliver(sent) {
    const { id, spans, seen } = sent;
    const path = `projects/${this.project}/sentences/${id}/reading/`;
    const { revision, conflict } = await this.session.call("PUT", path, { spans, ...seen });
    if (conflict) {
      return this.#refuse(sent, gettext("It was changed elsewhere first, and that version counts."));
    }
    this.dispatchEvent(new CustomEvent("stored", { detail: { correction: sent, revision } }));
    const latest = this.all.get(id);
    if (latest === sent) this.drop(id);
    // An edit made meanwhile lies on top of the one that was sent.
    else if (latest) this.keep({ ...latest, seen: { ...latest.seen, base_revision: revision } });
    else this.#announce(id);
  }

  /** @param {Correction} sent @param {string} problem */
  #refuse(sent, problem) {
    this.keep({ ...(this.all.get(sent.id) ?? sent), marked: false, problem });
  }
}
