/** @import {Desk} from "../desk/desk.js" */
import { newId } from "../desk/outbox.js";
import { isRefusal } from "../desk/session.js";
import { byId, fill } from "../editor/dom.js";

/** @typedef {{key: string, project: number, assignment: number, body: object, atRisk?: boolean}} Question */

/** One key asks about the focus. The question stays on this computer until the server has it.
 * @param {Desk} desk */
export async function offerAsking(desk) {
  const { session, editor, outbox } = desk;
  /** @type {Question[]} */
  const waiting = [];
  let sending = false;

  /** @param {boolean} withNote */
  async function ask(withNote) {
    if (!desk.item) return;
    const { state, span, advice } = editor.markup;
    const { start, end } = state.focus ?? { start: 0, end: advice.chars.length };
    const text = advice.text({ start, end });
    const note = withNote ? prompt(fill(gettext("Your question about “%(text)s”"), { text })) : "";
    if (note === null) return;
    const key = `${Date.now()}-${newId()}`;
    const body = { question_id: key, start, end, label: span?.label, note: note.slice(0, 2000) };
    /** @type {Question} */
    const question = { key, project: desk.setup.project, assignment: desk.item.id, body };
    waiting.push(question);
    desk.say(fill(gettext("Asked about “%(text)s”. Go on."), { text: [...text].slice(0, 20).join("") }));
    const writing = outbox.store.write(["questions", key, question]);
    send();
    question.atRisk = !(await writing);
  }

  async function send() {
    if (sending) return;
    sending = true;
    for (let question; (question = waiting[0]); waiting.shift()) {
      try {
        await session.call("POST", `assignments/${question.assignment}/questions/`, question.body);
      } catch (/** @type {any} */ error) {
        if (!isRefusal(error)) break;
        desk.say(error.message);
      }
      outbox.store.write(["questions", question.key]);
    }
    sending = false;
    const count = waiting.length;
    byId("unsent-questions").textContent = count
      ? fill(gettext("Questions not sent yet: %(count)s"), { count })
      : "";
  }

  desk.addKey("Q", gettext("Ask the supervisor about the focus"), () => ask(false));
  desk.addKey("Shift+Q", gettext("Ask, with a note"), () => ask(true));
  session.addEventListener("retry", send);
  addEventListener("beforeunload", (event) => {
    if (waiting.some(({ atRisk }) => atRisk)) event.preventDefault();
  });
  waiting.push(...(await outbox.store.all("questions")));
  send();
}
