/** @import {Repeat, Span} from "../editor/types.js" */
/** @import {Outbox} from "./outbox.js" */
/** @import {Item, Skip} from "./types.js" */
import { recurrences, repeatOf, sameSpan, sameSpans, tagRecurrences } from "../editor/spans.js";
import { isRefusal } from "./session.js";

const AHEAD = 20;
const REFILL_BELOW = 12;
/** Asking again renews the leases, so a desk that holds work asks only while it is used. */
const RENEW_MS = 60000;
/** It also brings what the model and the other students have learnt meanwhile. */
const FRESH_MS = 20000;

/** The sentences to come and those behind, with their drafts. Fires "change" when more arrive. */
export class Queue extends EventTarget {
  /** @type {Item[]} */ open = [];
  /** @type {Item[]} Newest first. */ done = [];
  /** The index in `done` of the sentence being revised, or -1. */
  back = -1;
  /** The server's latest answer had no further work. */
  exhausted = false;
  refusal = "";
  /** While asking: work that the answer may still list as open. @type {Set<number> | null} */
  #finished = null;
  #askedAt = 0;
  /** An answer on its way changes a name that recurs in the open sentences. */
  #stale = false;

  /** @param {number} project @param {Outbox} outbox
   * @param {(items: Item[]) => Promise<void>} prepare Awaited before new sentences are shown. */
  constructor(project, outbox, prepare) {
    super();
    this.prepare = prepare;
    this.project = project;
    this.outbox = outbox;
    this.session = outbox.session;
    this.session.addEventListener("retry", () => this.refill());
    setInterval(() => this.open.length || document.hidden || this.refill(), RENEW_MS);
    outbox.addEventListener("stored", (event) => {
      const { item, revision } = /** @type {CustomEvent} */ (event).detail;
      if (this.#stale) this.refill();
      const own = this.find(item.id);
      if (!own || own.revision !== item.revision) return;
      own.revision = revision;
      if (own.edited) this.#saveDraft(own);
    });
  }

  /** @returns {Item | undefined} */
  get current() {
    return this.done[this.back] ?? this.open[0];
  }

  /** @param {number} id */
  find(id) {
    return [...this.open, ...this.done].find((item) => item.id === id);
  }

  /** @param {Item} item */
  drop({ id }) {
    this.open = this.open.filter((item) => item.id !== id);
    this.done = this.done.filter((item) => item.id !== id);
  }

  /** Take up what an earlier visit left on this computer. */
  async load() {
    for (const { item } of this.outbox.entries) {
      if (item.project !== this.project) continue;
      this.drop(item);
      this.done.unshift({ ...item, spent: 0, withdraws: undefined });
    }
    for (const draft of await this.outbox.store.all("drafts")) {
      if (draft.project !== this.project) continue;
      this.drop(draft);
      if (draft.state !== "open") this.done.splice(++this.back, 0, draft);
      else if (draft.unread) this.open.push(draft);
      else this.open.unshift(draft);
    }
  }

  async refill() {
    if (this.#finished || this.outbox.handedOver) return;
    const finished = (this.#finished = new Set(this.outbox.entries.map(({ item }) => item.id)));
    const count = AHEAD + finished.size;
    this.#askedAt = Date.now();
    try {
      /** @type {Item[]} */
      const listed = await this.session.call("POST", `projects/${this.project}/assignments/`, { count });
      await this.prepare(listed);
      this.#merge(listed.filter(({ id }) => !finished.has(id)), finished.size > 0);
      this.exhausted = listed.length < count;
      this.refusal = "";
      this.#finished = null;
      if (!this.open.length && !this.exhausted) setTimeout(() => this.refill(), 500);
    } catch (/** @type {any} */ error) {
      this.#finished = null;
      if (isRefusal(error)) this.refusal = error.message;
    }
    this.dispatchEvent(new Event("change"));
  }

  /** What the student has edited or is reading stays, even if its lease has ended.
   * @param {Item[]} listed @param {boolean} behind The server lacked some answers. */
  #merge(listed, behind) {
    const { current } = this;
    const ids = new Set(listed.map(({ id }) => id));
    const known = new Map();
    for (const item of this.open) {
      if (item === current || (item.edited && !item.unread)) known.set(item.id, item);
      else if (!ids.has(item.id) && item.edited) this.outbox.store.write(["drafts", item.id]);
    }
    const kept = this.open.filter((item) => item.edited || (behind && this.#stale));
    const carried = new Map(kept.map((item) => [item.id, item]));
    this.#stale &&= behind;
    for (const item of listed) {
      if (item.id !== current?.id && !known.has(item.id)) known.set(item.id, carried.get(item.id) ?? item);
    }
    this.open = [...known.values()];
    this.done = this.done.filter((item) => item === current || !known.has(item.id));
    this.back = current ? this.done.indexOf(current) : -1;
  }

  /** @param {Item} item */
  #saveDraft(item) {
    this.outbox.store.write(["drafts", item.id, item.edited && { ...item, project: this.project }]);
  }

  /** Keep edits that are not accepted yet. @param {Item} item @param {Span[]} spans */
  draft(item, spans, unread = false) {
    if (sameSpans(spans, item.edited ?? item.spans)) return;
    item.edited = sameSpans(spans, item.spans) ? undefined : spans;
    item.unread = unread;
    this.#saveDraft(item);
  }

  /** Where a string recurs in the other open sentences. Blind ones get no highlights.
   * @param {Repeat} repeat */
  recurrences(repeat) {
    return this.open
      .filter((item) => item !== this.current && !item.blind && item.text.includes(repeat.text))
      .filter((item) => item.naming === this.current?.naming)
      .flatMap((item) =>
        recurrences([...item.text], item.word_ends ?? [], item.edited ?? item.spans, repeat, item.nested).map(
          (span) => ({ item, span }),
        ),
      );
  }

  /** @param {Repeat} repeat */
  carry(repeat) {
    for (const { item, span } of this.recurrences(repeat)) {
      const spans = tagRecurrences(item.edited ?? item.spans, [span], repeat, item.nested);
      this.draft(item, spans, !item.edited || item.unread);
    }
  }

  /** The next sentence cannot wait for the server, whose word on the others follows.
   * @param {Item} item @param {Span[]} spans */
  #remember(item, spans) {
    const before = (item.shown ??= item.spans);
    const chars = [...item.text];
    /** @type {(some: Span[], others: Span[]) => Repeat[]} */
    const namesOnlyIn = (some, others) =>
      some
        .filter((span) => !others.some((other) => sameSpan(span, other)))
        .map((span) => repeatOf(chars, some, span));
    const added = namesOnlyIn(spans, before);
    const later = this.open.filter((each) => each !== item && each.remembers && !each.edited && each.naming === item.naming);
    const changed = [...added, ...namesOnlyIn(before, spans)];
    this.#stale ||= later.some(({ text }) => changed.some((name) => text.includes(name.text)));
    for (const next of later) {
      for (const name of added.filter(({ text }) => [...text].length > 1)) {
        const found = recurrences([...next.text], [], next.spans, name, next.nested);
        next.spans = tagRecurrences(next.spans, found, name, next.nested);
      }
    }
  }

  /** Submit or skip the current sentence and go on. @param {Span[]} spans @param {Skip} [skip] */
  finish(spans, skip) {
    const item = /** @type {Item} */ (this.current);
    const revising = this.back >= 0;
    // Going over finished work with Enter must not turn a skip into an answer.
    const finished = item.state !== "open" && !this.outbox.problemsWith(item).length;
    if (!finished || skip || item.edited || item.withdraws) {
      const keepsEdits = skip && item.edited && item.state === "submitted";
      Object.assign(item, { edited: undefined, project: this.project, note: "" });
      if (keepsEdits) {
        this.outbox.add(Object.assign(item, { spans }));
        item.spent = 0;
      }
      item.state = skip && item.state !== "submitted" ? "skipped" : "submitted";
      if (skip || item.withdraws) item.flag = skip ?? null;
      if (!skip && item.remembers) this.#remember(item, spans);
      if (!skip) item.spans = spans;
      this.outbox.add(item, skip);
      item.withdraws = undefined;
      this.#finished?.add(item.id);
    }
    item.spent = 0;
    if (revising) return void this.back--;
    this.done.unshift(...this.open.splice(0, 1));
    const low = this.open.length < (this.exhausted ? 1 : REFILL_BELOW);
    if (low || Date.now() - this.#askedAt > FRESH_MS) this.refill();
  }
}
