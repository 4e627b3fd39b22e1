/** @import {Desk} from "./desk.js" */
/** @import {Item} from "./types.js" */
import { byId } from "../editor/dom.js";
import { keyName } from "../editor/keys.js";

/** @type {(item: Item) => boolean} */
const isSkipped = ({ flag, state }) => Boolean(flag) || state === "skipped";

/** The dialog that asks why a sentence is skipped. @param {Desk} desk */
export function offerSkip(desk) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("skip-dialog"));
  const form = /** @type {HTMLFormElement} */ (dialog.firstElementChild);
  const note = byId("skip-note");

  desk.addKey("K", gettext("Skip, with a reason"), () => {
    if (!desk.item) return;
    form.reset();
    dialog.showModal();
  });
  desk.addKey("Shift+K", gettext("Take a skip back and accept"), (press) => {
    if (!desk.item || !isSkipped(desk.item) || !desk.maySubmit(press)) return;
    desk.item.withdraws = true;
    desk.finish();
  });
  desk.addEventListener("change", () => {
    byId("flagged").hidden = !desk.item || !isSkipped(desk.item);
  });
  byId("skip-cancel").onclick = () => dialog.close();
  dialog.onclose = () => desk.editor.root.focus();
  dialog.onkeydown = (event) => {
    if (event.target === note) {
      // Safari ends a composition before it reports the Enter that ended it.
      if (event.key === "Enter" && (event.isComposing || event.keyCode === 229)) event.preventDefault();
      return;
    }
    const reason = form.querySelectorAll("input")[Number(keyName(event)) - 1];
    if (reason?.type !== "radio") return;
    reason.checked = true;
    reason.focus();
  };
  form.onsubmit = () => {
    const answers = new FormData(form);
    desk.finish({ reason: String(answers.get("reason")), note: String(answers.get("note")) });
  };
}
