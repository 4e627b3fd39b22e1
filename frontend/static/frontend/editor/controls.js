/** @import {Editor} from "./editor.js" */
/** @import {Command, Span} from "./types.js" */
import { button, element, fill } from "./dom.js";
import { keyCap } from "./keys.js";
import { colour, titleOf } from "./view.js";

const READINGS_SHOWN = 3;

/** The buttons that do with the mouse what the keys do, and teach those keys. */
export class Controls {
  #offers = element("div", "offers");
  types = element("div", "tools");

  /** @param {Editor} editor @param {HTMLElement} root */
  constructor(editor, root) {
    this.editor = editor;
    /** @type {(text: string, ...keys: string[]) => HTMLElement} */
    const pair = (text, left, right) => {
      const group = element("span", "pair", text, this.tool(left, "←"), this.tool(right, "→"));
      group.setAttribute("role", "group");
      group.setAttribute("aria-label", text);
      return group;
    };
    this.needFocus = element("fieldset", "tools",
      pair(gettext("Start"), "A", "S"),
      pair(gettext("End"), "D", "F"),
      this.tool("C", gettext("Split")),
      this.tool("M", gettext("Merge")),
      this.tool("X", gettext("Delete")),
    );
    this.undo = this.tool("Z", gettext("Undo"));
    this.redo = this.tool("Y", gettext("Redo"));
    const edits = element("div", "tools", this.needFocus, this.undo, this.redo);
    root.append(this.#offers, element("div", "tool-rows", this.types, edits));
  }

  /** @param {string} key @param {string} text @param {Omit<Command, "keys">} [command] */
  tool(key, text, command = this.editor.keymap.find(key)) {
    const tool = button((click) => command?.run(key, click), text);
    tool.append(keyCap(key));
    tool.title = command?.title ?? "";
    return tool;
  }

  drawTypes() {
    const { editor } = this;
    this.types.replaceChildren(
      ...editor.labels.map(({ name, title, description, key }) => {
        const tool = button(() => editor.edit((markup) => markup.setLabel(name)), title || name);
        if (key) tool.append(keyCap(key));
        tool.title = description ?? "";
        tool.classList.add("type");
        return colour(tool, editor.labels, name);
      }),
    );
    document.getElementById("meanings")?.replaceChildren(
      ...editor.labels.flatMap(({ name, title, description }) =>
        description ? [element("dt", "", title || name), element("dd", "", description)] : [],
      ),
    );
  }

  draw() {
    const { editor } = this;
    const { markup, labels } = editor;
    const { span, offer, advice, state } = markup;
    this.needFocus.disabled = !state.focus;
    this.undo.disabled = !markup.past.length;
    this.redo.disabled = !markup.future.length;
    labels.forEach(({ name }, index) =>
      this.types.children[index].setAttribute("aria-pressed", String(name === span?.label)),
    );

    /** @type {(entity: Span) => string} */
    const name = (entity) => `${advice.text(entity)} · ${titleOf(labels, entity.label)}`;
    const offers = [];
    if (span) {
      const readings = markup.readings.slice(0, READINGS_SHOWN).map((reading) =>
        button(() => editor.edit((m) => m.replace(reading)), name(reading)),
      );
      if (readings.length) offers.push(this.tool("R", gettext("Next reading")), ...readings);
      const repeat = { text: advice.text(span), label: span.label };
      const noted = state.repeats.some((r) => r.text === repeat.text && r.label === repeat.label);
      const count = markup.recurrences.length + (noted ? 0 : editor.countElsewhere(repeat));
      const text = gettext("Tag %(count)s more of “%(text)s”");
      if (count) offers.push(this.tool("T", fill(text, { count, text: repeat.text })));
    }
    if (offer) {
      offers.push(this.tool("Space", fill(gettext("Add %(entity)s"), { entity: name(offer) })));
    }
    const hadFocus = this.#offers.contains(document.activeElement);
    this.#offers.replaceChildren(...offers);
    if (hadFocus) editor.focus();
  }
}
