/** @import {Store} from "../desk/store.js" */
/** @import {Label, Range, Span} from "../editor/types.js" */
/** @import {Correction, Line, Seen, Setup, Stretch} from "./types.js" */
import { isRefusal, Session } from "../desk/session.js";
import { byId } from "../editor/dom.js";
import { Editor } from "../editor/editor.js";
import { Keymap } from "../editor/keys.js";
import { bare, inOrder, sameSpans, wholeGraphemes } from "../editor/spans.js";
import { Corrections } from "./corrections.js";
import { drawMarks, isDisputed, stateOf } from "./drawing.js";
import { Scroll, steadily } from "./scroll.js";

/** @type {(line: Line) => Seen} */
const seenIn = ({ base_revision, last_fix, in_force, naming }) => ({ base_revision, last_fix, in_force, naming });

/** The running text, with the editor in place of one sentence. Fires "change" when that changes. */
export class Reader extends EventTarget {
  /** The sentence in the editor. @type {Line | undefined} */ line;
  keymap = new Keymap();
  #slot = byId("sentence");

  /** @param {Setup} setup @param {Store} store */
  constructor(setup, store) {
    super();
    this.setup = setup;
    this.session = new Session(setup.user);
    this.corrections = new Corrections(setup.project, this.session, store);
    const head = /** @type {HTMLElement} */ (document.querySelector(".reader-head"));
    this.scroll = new Scroll(byId("text"), head, (query) => this.#fetch(query), (line, node) => {
      const correction = this.corrections.all.get(line.id);
      node.dataset.state = stateOf(line, correction);
      node.replaceChildren(drawMarks(line.text, correction?.spans ?? line.spans, setup.labels));
    });
    this.keymap.enabled = false;
    this.editor = new Editor({ sentence: this.#slot, controls: byId("controls"), keymap: this.keymap });
    this.editor.addEventListener("change", () => this.#keepEdits());
    this.corrections.addEventListener("change", (event) => {
      const id = /** @type {CustomEvent} */ (event).detail;
      const { line, editor } = this;
      this.scroll.redraw(id);
      const isDiscarded = line?.id === id && !this.corrections.all.has(id);
      if (line && isDiscarded && !sameSpans(editor.spans, line.spans)) editor.show(line, setup.labels);
    });
    this.corrections.addEventListener("stored", (event) => {
      const { correction, revision } = /** @type {CustomEvent} */ (event).detail;
      this.#stored(correction, revision);
    });
    this.scroll.addEventListener("moved", () => this.line && !this.#slot.isConnected && this.close());
    this.session.addEventListener("retry", () => {
      this.scroll.fill();
      this.corrections.send();
    });
  }

  /** @param {string} query @returns {Promise<Stretch>} */
  async #fetch(query) {
    const { setup, session } = this;
    const project = `projects/${setup.project}/`;
    /** @type {Stretch} */
    const stretch = await session.call("GET", `${project}documents/${setup.document}/text/?${query}`);
    const { labels, in_force, nested, naming } = stretch;
    if (nested) await this.editor.learnNesting();
    if (labels.join() !== setup.labels.map(({ name }) => name).join()) {
      /** @type {(Label & {archived: boolean})[]} */
      const all = await session.call("GET", `${project}labels/`);
      setup.labels = all.filter(({ archived }) => !archived);
    }
    for (const line of stretch.sentences) {
      Object.assign(line, { in_force, nested, naming, spans: wholeGraphemes(line.text, line.spans).sort(inOrder) });
    }
    return stretch;
  }

  /** Catch up with what others have done to the text on the page, or near one sentence.
   * @param {string[]} queries */
  async refresh(queries = this.scroll.stretches.map(({ query }) => query)) {
    for (const query of queries) {
      const { sentences } = await this.#fetch(query);
      // The editor goes on from what it was given, and so does the base of its edits.
      const { line } = this;
      /** @type {(each: Line) => string} */
      const basis = (each) => JSON.stringify([seenIn(each), each.spans.map(bare)]);
      this.scroll.update(sentences.filter((each) => each.id !== line?.id || basis(each) === basis(line)));
    }
  }

  /** Bring a sentence onto the page. It is missing if a mend has replaced it. @param {number} id */
  async reach(id) {
    if (!this.scroll.find(id)) await this.jump(`at=${id}`).then(() => this.scroll.fill());
    return this.scroll.find(id);
  }

  /** @param {string} query */
  async jump(query) {
    this.close();
    try {
      await this.scroll.jump(query);
      byId("refusal").hidden = true;
    } catch (/** @type {any} */ error) {
      if (isRefusal(error)) Object.assign(byId("refusal"), { hidden: false, textContent: error.message });
    }
  }

  /** @param {Line} line @param {Range} [focus] */
  open(line, focus) {
    const node = this.scroll.find(line.id)?.node;
    if (!node || this.setup.withdrawn) return;
    steadily(node, () => this.close());
    const top = node.getBoundingClientRect().top;
    this.line = line;
    node.after(this.#slot);
    node.hidden = true;
    this.#slot.hidden = byId("dock").hidden = false;
    document.documentElement.classList.add("docked");
    this.keymap.enabled = true;
    const { editor } = this;
    editor.show(line, this.setup.labels, this.corrections.all.get(line.id)?.spans);
    editor.spread();
    scrollBy(0, editor.cells[0].getBoundingClientRect().top - top);
    if (focus) editor.edit((markup) => markup.focus(focus));
    this.#slot.scrollIntoView({ block: "nearest" });
    editor.focus();
    this.dispatchEvent(new Event("change"));
    this.#advise(line).catch(() => {});
  }

  /** The model's other readings and word ends come late, for the open sentence only.
   * @param {Line} line */
  async #advise(line) {
    if (line.blind) return;
    const path = `projects/${this.setup.project}/review/sentences/${line.id}/`;
    const { candidates, word_ends, label_scores } = await this.session.call("GET", path);
    if (this.line === line) this.editor.advise({ ...line, candidates, word_ends, label_scores });
  }

  close() {
    if (!this.line) return;
    const node = this.scroll.find(this.line.id)?.node;
    if (node) node.hidden = false;
    this.line = undefined;
    this.keymap.enabled = false;
    this.#slot.hidden = byId("dock").hidden = true;
    document.documentElement.classList.remove("docked");
    this.scroll.root.after(this.#slot);
    this.dispatchEvent(new Event("change"));
  }

  /** Open the next or previous sentence, or close the editor if there is none. @param {number} by */
  step(by, from = this.line) {
    const { lines } = this.scroll;
    const next = from && lines[lines.indexOf(from) + by];
    if (next) this.open(next);
    else this.close();
  }

  /** @param {Line} line @param {Span[]} spans @param {boolean} marked @returns {Correction} */
  #correction(line, spans, marked) {
    const earlier = this.corrections.all.get(line.id);
    const seen = earlier?.seen ?? seenIn(line);
    const { project, document } = this.setup;
    return { id: line.id, project, document, text: line.text, spans, seen, marked };
  }

  #keepEdits() {
    const { line, corrections } = this;
    if (!line) return;
    const { spans } = this.editor;
    const earlier = corrections.all.get(line.id);
    if (sameSpans(spans, earlier?.spans ?? line.spans)) return;
    // What was marked as read may have reached the server, so going back from it is an edit too.
    if (!earlier?.marked && sameSpans(spans, line.spans)) corrections.drop(line.id);
    else corrections.keep(this.#correction(line, spans, false));
  }

  discard() {
    const { line } = this;
    if (line) this.editor.edit((markup) => markup.restore(line.spans));
    if (line && !this.corrections.all.get(line.id)?.marked) this.corrections.drop(line.id);
  }

  /** @param {Line} line */
  #mark(line) {
    const earlier = this.corrections.all.get(line.id);
    if (!earlier && line.status === "adjudicated" && line.is_complete) return;
    this.corrections.keep(this.#correction(line, earlier?.spans ?? line.spans.map(bare), true));
  }

  markSentence() {
    if (!this.line) return;
    this.#mark(this.line);
    this.step(1);
  }

  /** Sentences that show no highlights, or only one side of a dispute, count only if edited. */
  markParagraph() {
    const paragraph = this.#slot.parentElement;
    if (!this.line || !paragraph) return;
    const lines = this.scroll.lines.filter(({ id }) => this.scroll.find(id)?.node.parentElement === paragraph);
    if (paragraph.offsetHeight > innerHeight && !confirm(byId("long-paragraph").textContent)) return;
    for (const line of lines) {
      const correction = this.corrections.all.get(line.id);
      const isPlain = !(line.blind || line.is_complete || isDisputed(line));
      if (correction ? !correction.problem : isPlain) this.#mark(line);
    }
    this.step(1, lines.at(-1));
  }

  /** Open a correction that is not saved. One that was refused lies over what counts now.
   * @param {Correction} correction */
  async resume({ id, document }) {
    if (document !== this.setup.document) return location.assign(`${this.setup.pages}sentences/${id}/?edit`);
    const found = await this.reach(id);
    this.close();
    if (this.corrections.all.get(id)?.problem) await this.refresh([`at=${id}`]).catch(() => {});
    const correction = this.corrections.all.get(id);
    if (!correction || (!found && this.session.trouble)) return;
    if (!found || this.setup.withdrawn) {
      return this.corrections.keep({ ...correction, problem: byId("out-of-reach").textContent });
    }
    if (correction.problem) {
      this.corrections.keep({ ...correction, seen: seenIn(found.line), problem: undefined });
    }
    found.node.scrollIntoView({ block: "center" });
    this.open(found.line);
  }

  /** @param {Correction} correction @param {number} revision */
  #stored({ id, spans }, revision) {
    const line = this.scroll.find(id)?.line;
    if (!line) return;
    Object.assign(line, {
      spans,
      base_revision: revision,
      saved_revision: revision,
      status: "adjudicated",
      set: line.set ?? "seed",
      is_read: true,
      is_complete: true,
      held_by: [],
    });
    this.#keepEdits();
  }
}
