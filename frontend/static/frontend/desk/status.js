/** @import {Desk} from "./desk.js" */
import { byId, fill, onDemand } from "../editor/dom.js";

/** Keep the page truthful about what the server has, and what only this computer has.
 * @param {Desk} desk */
export function showStatus(desk) {
  const { outbox, session, queue, editor } = desk;
  const status = byId("save-state");
  let isWarned = false;

  const atRisk = () => outbox.entries.some(({ id }) => outbox.unwritten.get(id));

  /** @returns {[state: string, text: string]} */
  function summary() {
    const count = outbox.waiting.length;
    if (count && (outbox.stalled || atRisk())) {
      const text = atRisk()
        ? gettext("Not saved: %(count)s. Keep this page open.")
        : gettext("Not sent yet: %(count)s, kept on this computer");
      return ["waiting", fill(text, { count })];
    }
    if (count) return ["sending", gettext("Saving…")];
    if (outbox.entries.length) return ["problem", gettext("Some work needs your attention")];
    if (queue.current?.edited) return ["draft", gettext("Enter saves these edits")];
    return ["saved", gettext("All saved")];
  }

  /** @param {CustomEvent} [stored] */
  async function notify(stored) {
    /** @type {typeof import("./notices.js") | undefined} */
    const notices = await onDemand("desk/notices.js");
    notices?.listProblems(desk);
    if (stored) notices?.showReceipt(stored.detail);
  }

  outbox.addEventListener("stored", (event) => {
    if (event instanceof CustomEvent && event.detail.message) notify(event);
  });

  function draw() {
    const [state, text] = summary();
    if (text !== status.textContent) [status.dataset.state, status.textContent] = [state, text];
    for (const trouble of ["offline", "logged-out"]) byId(trouble).hidden = session.trouble !== trouble;
    if (outbox.problems.size) notify();
  }

  for (const source of [outbox, session, editor, desk]) source.addEventListener("change", draw);
  for (const link of document.querySelectorAll(".log-in")) {
    link.addEventListener("click", () => (isWarned = true));
  }
  addEventListener("warned", () => (isWarned = true));
  addEventListener("beforeunload", (event) => {
    if (!atRisk() && (isWarned || outbox.handedOver || !outbox.waiting.length)) return;
    event.preventDefault();
    event.returnValue = true;
  });
}
