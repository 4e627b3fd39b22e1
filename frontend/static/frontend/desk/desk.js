/** @import {Label} from "../editor/types.js" */
/** @import {Store} from "./store.js" */
/** @import {Practice} from "./practice.js" */
/** @import {Item, Setup, Skip} from "./types.js" */
import { byId, fill, onDemand, setAddress } from "../editor/dom.js";
import { Editor } from "../editor/editor.js";
import { Keymap } from "../editor/keys.js";
import { inOrder, wholeGraphemes } from "../editor/spans.js";
import { Clock, Interrupted } from "./clock.js";
import { Outbox } from "./outbox.js";
import { Queue } from "./queue.js";
import { Session } from "./session.js";

/** Puts the queue's current sentence in the editor. Fires "change" when it shows another. */
export class Desk extends EventTarget {
  /** The assignment on screen; none in the practice. @type {Item | undefined} */ item;
  /** @type {Practice | null} */ practice = null;
  keymap = new Keymap();
  #clock = new Clock();
  #interrupted;
  /** Labels that were archived are asked for only once. */
  #lookedUp = new Set();

  /** @param {Setup} setup @param {Store} store */
  constructor(setup, store) {
    super();
    this.setup = setup;
    this.session = new Session(setup.user);
    this.outbox = new Outbox(this.session, store);
    this.session.addEventListener("retry", () => this.outbox.send());
    this.queue = new Queue(setup.project, this.outbox, (items) => this.#prepare(items));
    this.#interrupted = new Interrupted(setup.owner);
    const keepTime = () => {
      this.#bookTime();
      if (!this.outbox.handedOver) this.#interrupted.keep(this.item);
    };
    addEventListener("pagehide", keepTime);
    document.addEventListener("visibilitychange", keepTime);
    this.addKey("Enter", gettext("Accept and go on"), (press) => this.maySubmit(press) && this.finish());
    this.addKey("B", gettext("Back to the sentence before"), () => this.#goBack());
    this.addKey("N", gettext("Forward again"), () => this.#goTo(this.queue.back - 1));
    this.addKey("Escape", gettext("Return to new sentences"), () => this.#goTo(-1));
    const { keymap } = this;
    this.editor = new Editor({ sentence: byId("sentence"), controls: byId("controls"), keymap });
    this.editor.countElsewhere = (repeat) => (this.item ? this.queue.recurrences(repeat).length : 0);
    this.editor.addEventListener("change", () => {
      this.say("");
      this.#bookTime();
      if (this.item) this.queue.draft(this.item, this.editor.spans);
    });
    for (const source of [this.queue, this.session]) {
      source.addEventListener("change", () => this.refresh());
    }
  }

  /** @param {string} key @param {string} title @param {(press: Event) => unknown} run */
  addKey(key, title, run) {
    this.keymap.offer(gettext("Desk"), key, title, run);
  }

  /** Open or close a side panel. The editor's keys go on working. @param {HTMLElement} panel */
  togglePanel(panel, open = Boolean(panel.hidden)) {
    for (const each of document.querySelectorAll(".desk-panel")) {
      each.toggleAttribute("hidden", each !== panel || !open);
    }
    this.editor.focus();
  }

  /** @param {string} text */
  say(text) {
    byId("message").textContent = text;
  }

  #bookTime() {
    const spent = this.#clock.take();
    if (this.item) this.item.spent = (this.item.spent ?? 0) + spent;
  }

  /** Labels or nesting may have changed since the page was loaded. @param {Item[]} items */
  async #prepare(items) {
    for (const item of items) item.spans = wholeGraphemes(item.text, item.spans).sort(inOrder);
    if (items.some(({ nested }) => nested)) await this.editor.learnNesting();
    const known = new Set(this.setup.labels.map(({ name }) => name));
    const unknown = items.flatMap(({ labels }) => labels).filter((name) => !known.has(name));
    const naming = Math.max(this.setup.naming, ...items.map((item) => item.naming || 0));
    if (naming !== this.setup.naming || unknown.some((name) => !this.#lookedUp.has(name))) {
      /** @type {(Label & {archived: boolean})[]} */
      const labels = await this.session.call("GET", `projects/${this.setup.project}/labels/`);
      Object.assign(this.setup, { naming, labels: labels.filter(({ archived }) => !archived) });
      for (const name of unknown) this.#lookedUp.add(name);
    }
    for (const item of items) item.offered ??= this.setup.labels;
  }

  /** Show the right screen, without disturbing a sentence that is being edited. */
  refresh() {
    const { queue, session } = this;
    if (!this.practice && queue.current !== this.item) return this.show();
    let screen = "work";
    if (this.outbox.handedOver) screen = "other-tab";
    else if (session.trouble === "stranger") screen = "stranger";
    else if (!this.item && !this.practice) {
      screen = queue.refusal ? "refused" : queue.exhausted ? "finished" : "loading";
    }
    byId("refusal").textContent = queue.refusal;
    this.keymap.enabled = !["other-tab", "stranger"].includes(screen);
    for (const part of document.querySelectorAll("[data-screen]")) {
      part.toggleAttribute("hidden", part.getAttribute("data-screen") !== screen);
    }
  }

  show() {
    const { queue, editor, practice } = this;
    this.#bookTime();
    const item = (this.item = practice ? undefined : queue.current);
    if (item) this.#interrupted.resume(item);
    byId("before").textContent = item?.before.join("") ?? "";
    byId("after").textContent = item?.after.join("") ?? "";
    byId("practice").hidden = !practice;
    byId("revising").hidden = !item || queue.back < 0;
    byId("blind").hidden = !item?.blind;
    byId("sent-back").hidden = !item?.note;
    byId("sent-back").textContent = fill(gettext("Sent back: %(note)s"), { note: item?.note ?? "" });
    this.say("");
    this.refresh();
    if (practice) practice.draw();
    else {
      const older = item?.naming === this.setup.naming ? null : item?.offered;
      editor.show(item ?? { text: "", spans: [] }, older ?? this.setup.labels, item?.edited);
      setAddress(location.pathname + (queue.back < 0 ? "" : `?assignment=${item?.id}`));
    }
    this.dispatchEvent(new Event("change"));
    scrollTo(0, 0);
    editor.focus();
  }

  /** @param {Event} press */
  maySubmit(press) {
    const isSeen = this.editor.glance.allows(press);
    if (!isSeen) this.say(gettext("This sentence has only just appeared, so it is not accepted yet."));
    return isSeen;
  }

  /** Accept the sentence on screen, or skip it. @param {Skip} [skip] */
  finish(skip) {
    const { queue, editor } = this;
    if (this.practice) return this.practice.check();
    if (!this.item || !this.keymap.enabled) return;
    this.#bookTime();
    if (!skip) for (const repeat of editor.markup.state.repeats) queue.carry(repeat);
    this.item.guideline = this.setup.guideline;
    this.#interrupted.forget(this.item);
    queue.finish(editor.spans, skip);
    this.show();
  }

  /** Changes to finished work would be easy to forget, so they are settled first. */
  mayLeave() {
    const unsettled = this.queue.back >= 0 && this.item?.edited;
    if (unsettled) this.say(gettext("Press Enter to keep these changes, or Z to undo them."));
    return !unsettled && !this.practice;
  }

  /** @param {number} back */
  #goTo(back) {
    if (back < -1 || back === this.queue.back || !this.mayLeave()) return;
    this.queue.back = back;
    this.show();
  }

  async #goBack() {
    const { queue, item } = this;
    if (!queue.done[queue.back + 1]) {
      /** @type {typeof import("./earlier.js") | undefined} */
      const earlier = await onDemand("desk/earlier.js");
      if (!earlier || !(await earlier.fetchEarlier(queue))) return;
    }
    if (queue.done[queue.back + 1]?.nested) await this.editor.learnNesting();
    if (item !== this.item) return;
    if (queue.done[queue.back + 1]) this.#goTo(queue.back + 1);
    else this.say(gettext("There is no earlier sentence."));
  }
}
