/** @import {Desk} from "./desk.js" */
import { byId, fill, setAddress } from "../editor/dom.js";
import { sameSpans } from "../editor/spans.js";

/** Short lessons on invented sentences, in the real editor. Nothing is submitted. */
export class Practice {
  #index;

  /** @param {Desk} desk @param {number} step From 1. */
  constructor(desk, step) {
    this.desk = desk;
    this.#index = desk.setup.practice.lessons[step - 1] ? step - 1 : 0;
    byId("practice-end").onclick = () => this.#end();
  }

  get #lesson() {
    return this.desk.setup.practice.lessons[this.#index];
  }

  draw() {
    const { labels, lessons } = this.desk.setup.practice;
    const step = { step: this.#index + 1, steps: lessons.length };
    byId("practice-step").textContent = fill(gettext("Practice %(step)s of %(steps)s"), step);
    byId("practice-task").textContent = this.#lesson.instruction;
    this.desk.editor.show(this.#lesson, labels);
    setAddress(`${location.pathname}?practice=${step.step}`);
  }

  check() {
    const { desk } = this;
    if (!sameSpans(desk.editor.spans, this.#lesson.goal)) {
      return desk.say(gettext("Not quite yet. Z undoes; then follow the instruction."));
    }
    this.#index++;
    if (this.#lesson) desk.show();
    else this.#end();
  }

  #end() {
    const { desk } = this;
    desk.practice = null;
    desk.show();
    desk.say(gettext("Now for real sentences. Press ? to see all keys."));
    desk.session.call("PATCH", "me/", { practice_done: true }).catch(() => {});
  }
}
