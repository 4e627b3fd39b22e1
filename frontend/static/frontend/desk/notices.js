// What the server has said of work that does not count. Loaded when it first says so.
/** @import {Desk} from "./desk.js" */
import { button, byId, element, fill } from "../editor/dom.js";
import { revise } from "./earlier.js";

/** @type {(item: {text: string}) => string} */
const beginning = ({ text }) => [...text].slice(0, 20).join("");

/** @param {Desk} desk */
export function listProblems(desk) {
  const { outbox, queue } = desk;
  const list = byId("problems");
  const entries = outbox.entries.filter(({ id }) => outbox.problems.has(id));
  const ids = entries.map(({ id }) => id).join();
  if (ids === list.dataset.ids) return;
  list.dataset.ids = ids;
  const notices = entries.map((entry) => {
    const text = fill(gettext("Your work on “%(text)s” does not count yet. %(reason)s"), {
      text: beginning(entry.item),
      reason: outbox.problems.get(entry.id) ?? "",
    });
    const notice = element("p", "desk-notice", element("span", "", text));
    if (entry.item.project === queue.project) {
      notice.append(button(() => revise(desk, entry.item.id, entry.item), gettext("Open mine")));
    }
    const discard = () => confirm(gettext("Discard this work?")) && outbox.remove([entry]);
    notice.append(button(discard, gettext("Discard mine")));
    return notice;
  });
  list.replaceChildren(...notices);
}

/** @param {{item: {text: string}, message: string}} receipt */
export function showReceipt({ item, message }) {
  const notice = element("p", "desk-notice", element("span", "", `“${beginning(item)}” ${message}`));
  notice.append(button(() => notice.remove(), gettext("Close")));
  byId("receipts").replaceChildren(notice);
}
