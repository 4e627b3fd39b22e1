/** @import {Keymap} from "./keys.js" */
/** @import {Nesting} from "./nesting/nesting.js" */
/** @import {Label, Repeat, Sentence, Span} from "./types.js" */
import { isDoubtful } from "./advice.js";
import { bindKeys } from "./commands.js";
import { Controls } from "./controls.js";
import { element } from "./dom.js";
import { Glance } from "./glance.js";
import { reveal, spreadTags, spreadWhenRewrapped } from "./layout.js";
import { Markup } from "./markup.js";
import { listenToPointer } from "./pointer.js";
import { bare } from "./spans.js";
import { drawSentence, shade, titleOf } from "./view.js";

const LONG_SENTENCE = 160;

/**
 * Edits the spans of one sentence at a time, by mouse and keys. It talks to no server.
 * Fires "change" after each gesture, also one that only moves the focus.
 */
export class Editor extends EventTarget {
  root = element("div", "sentence editable");
  /** @type {HTMLElement[]} */ cells = [];
  /** @type {Label[]} */ labels = [];
  markup = new Markup({ text: "", spans: [] }, []);
  /** How often a string recurs untagged in other sentences. @type {(repeat: Repeat) => number} */
  countElsewhere = () => 0;
  /** @type {Nesting | undefined} */ nesting;
  glance = new Glance();
  #list = element("ul", "visually-hidden");
  #speech = element("p", "visually-hidden");
  #controls;
  #isSpread = true;

  /** @param {{sentence: HTMLElement, controls: HTMLElement, keymap: Keymap}} parts */
  constructor({ sentence, controls, keymap }) {
    super();
    this.keymap = keymap;
    Object.assign(this.root, { tabIndex: 0, lang: "zh" });
    // This role makes screen readers pass single letters on to the page.
    this.root.setAttribute("role", "application");
    this.#list.setAttribute("aria-label", gettext("Highlights"));
    this.#speech.setAttribute("aria-live", "polite");
    sentence.append(this.root, this.#list, this.#speech);
    bindKeys(this);
    listenToPointer(this);
    this.#controls = new Controls(this, controls);
    spreadWhenRewrapped(this.root);
  }

  /** Take the keyboard, with the focus on screen. */
  focus() {
    this.root.focus({ preventScroll: true });
    this.#reveal();
  }

  /** Part the tags, which may move the lines. It measures, so it waits for the caller's other
   * changes to the page: one layout then serves them all. */
  spread() {
    if (!this.#isSpread) spreadTags(this.root);
    this.#isSpread = true;
  }

  #reveal(endLast = false) {
    this.spread();
    const { focus } = this.markup.state;
    const edges = focus ? [focus.end - 1, focus.start] : [];
    for (const at of endLast ? edges.reverse() : edges) reveal(this.cells[at]);
  }

  /** Must be awaited before a sentence with `nested` is shown. */
  async learnNesting() {
    const { Nesting } = await import("./nesting/nesting.js");
    this.nesting ??= new Nesting(this, this.#controls);
  }

  /** @param {Sentence} sentence @param {string[]} labels @returns {Markup} */
  #markupOf(sentence, labels) {
    return new (sentence.nested && this.nesting ? this.nesting.Markup : Markup)(sentence, labels);
  }

  /** The spans as the API takes them. */
  get spans() {
    return this.markup.state.spans.map(bare);
  }

  /** @param {Sentence} sentence @param {Label[]} labels
   * @param {Span[]} [edited] Earlier edits, restored as one step that can be undone. */
  show(sentence, labels, edited) {
    const { lastLabel } = this.markup;
    const names = labels.map((label) => label.name);
    this.markup = this.#markupOf(sentence, names);
    if (names.includes(lastLabel)) this.markup.lastLabel = lastLabel;
    if (edited) this.markup.restore(edited);
    if (labels !== this.labels) {
      this.labels = labels;
      this.#controls.drawTypes();
    }
    this.root.setAttribute("aria-label", sentence.text);
    this.root.classList.toggle("long", sentence.text.length > LONG_SENTENCE);
    this.#draw();
    this.glance.begin();
    const highlights = [...this.#list.children].map((item) => item.textContent);
    this.#speech.textContent = [sentence.text, ...highlights].join("; ");
  }

  /** Take up a model's analysis that has come after its sentence. @param {Sentence} sentence */
  advise(sentence) {
    // The letters that W has put on screen must go on naming the same words.
    if (this.keymap.capture) return;
    this.markup.advice = this.#markupOf(sentence, this.markup.advice.labels).advice;
    this.#draw();
  }

  /** @param {(markup: Markup) => unknown} change */
  edit(change) {
    const { markup } = this;
    const before = markup.span;
    const was = markup.state;
    change(markup);
    // Whoever works on a sentence has seen it.
    this.glance.end();
    this.#draw();
    const { focus, spans } = markup.state;
    this.#reveal(focus?.start === was.focus?.start);
    const focused = markup.span ?? markup.offer;
    const gone = before && spans.length < was.spans.length ? `${gettext("Removed")}; ` : "";
    this.#speech.textContent = gone + (focused ? this.#describe(focused) : "");
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Span} span */
  #describe(span) {
    const parts = [this.markup.advice.text(span), titleOf(this.labels, span.label)];
    parts.push(...(this.nesting?.whereIs(span) ?? []));
    if (!this.markup.state.spans.includes(span)) parts.push(gettext("not tagged"));
    else if (isDoubtful(span)) parts.push(gettext("doubtful"));
    return parts.join(", ");
  }

  #draw() {
    const { state, suggestions, span } = this.markup;
    this.keymap.capture = null;
    this.cells = drawSentence(this.root, this.markup, this.labels);
    this.nesting?.draw();
    if (!span) shade(this.cells, "selected", state.focus);
    const described = [...state.spans, ...suggestions].map((s) => this.#describe(s));
    this.#list.replaceChildren(...described.map((text) => element("li", "", text)));
    this.#controls.draw();
    this.#isSpread = false;
    queueMicrotask(() => this.spread());
  }
}
