/** @import {Controls} from "../controls.js" */
/** @import {Editor} from "../editor.js" */
/** @import {Range, Span} from "../types.js" */
import { element, fill } from "../dom.js";
import { parentOf } from "./layers.js";
import { NestedMarkup } from "./markup.js";
import { carryTagsOver, stack } from "./view.js";

/** All that an editor needs for names inside names. Flat projects never load it. */
export class Nesting {
  Markup = NestedMarkup;
  #tools = element("fieldset", "tools");

  /** @param {Editor} editor @param {Controls} controls */
  constructor(editor, controls) {
    this.editor = editor;
    /** @type {(key: string, text: string, title: string, edit: (m: NestedMarkup) => void) => void} */
    const offer = (key, text, title, edit) => {
      const run = () => editor.edit((markup) => markup instanceof NestedMarkup && edit(markup));
      const applies = () => editor.markup.nested;
      editor.keymap.add(gettext("Names inside names"), { keys: [key], title, run, applies });
      this.#tools.append(controls.tool(key, text, { title, run }));
    };
    offer("I", gettext("Add inside"), gettext("Add a name inside the focus; press again for another"),
      (m) => m.addInside());
    offer("O", gettext("Add around"), gettext("Add a name around the focus; press again for another"),
      (m) => m.addAround());
    offer("V", gettext("One more type"), gettext("Give the same characters one more type"),
      (m) => m.addLabel());
    controls.types.after(this.#tools);
    new ResizeObserver(() => carryTagsOver(editor.root, editor.cells)).observe(editor.root);
  }

  draw() {
    const { nested, span } = this.editor.markup;
    Object.assign(this.#tools, { hidden: !nested, disabled: !span });
    this.editor.root.classList.toggle("nested", nested);
    if (nested) stack(this.editor);
  }

  /** For a screen reader. @param {Span} span */
  whereIs(span) {
    const { state, advice } = this.editor.markup;
    const parent = parentOf(state.spans, span);
    return parent ? [fill(gettext("inside %(name)s"), { name: advice.text(parent) })] : [];
  }

  /** @param {Range} span */
  tagOf({ start, end, label = "" }) {
    const same = `[data-start="${start}"][data-end="${end}"][data-label="${CSS.escape(label)}"]`;
    return this.editor.root.querySelector(`.tag.of-entity${same}`);
  }
}
