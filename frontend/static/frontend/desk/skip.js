/** @import {Desk} from "./desk.js" */
/** @import {Item} from "./types.js" */
import { byId } from "../editor/dom.js";
import { keyName } from "../editor/keys.js";

/** @type {(item: Item) => boolean} */
const isSkipped = ({ flag, state }) => Boolean(flag) || state === "skipped";

/** The dialog that asks why a sentence is skipped, or flagged once accepted. @param {Desk} desk */
export function offerSkip(desk) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("skip-dialog"));
  const form = /** @type {HTMLFormElement} */ (dialog.firstElementChild);

  function open() {
    if (!desk.item) return;
    form.reset();
    dialog.showModal();
  }

  desk.addKey("K", gettext("Skip or flag, with a reason"), open);
  desk.addKey("Shift+K", gettext("Take a skip or a flag back"), (press) => {
    if (!desk.item || !isSkipped(desk.item) || !desk.maySubmit(press)) return;
    desk.item.withdraws = true;
    desk.finish();
  });
  desk.addEventListener("change", () => {
    byId("flagged").hidden = !desk.item || !isSkipped(desk.item);
    document.body.classList.toggle("accepted", desk.item?.state === "submitted");
  });
  byId("skip-cancel").onclick = () => dialog.close();
  dialog.onclose = () => desk.editor.focus();
  dialog.onkeydown = (event) => {
    if (event.target === byId("skip-note")) return;
    const reason = form.querySelectorAll("input")[Number(keyName(event)) - 1];
    if (reason?.type !== "radio") return;
    reason.checked = true;
    reason.focus();
  };
  form.onsubmit = () => {
    const answers = new FormData(form);
    desk.finish({ reason: String(answers.get("reason")), note: String(answers.get("note")) });
  };
  return open;
}
