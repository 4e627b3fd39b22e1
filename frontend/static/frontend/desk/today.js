/** @import {Desk} from "./desk.js" */
import { byId, fill } from "../editor/dom.js";

const ASK_EVERY_MS = 120_000;

/** Counts along, and asks the server too: a day ends, and work is also done elsewhere.
 * @param {Desk} desk @param {number} today */
export function showToday({ outbox, session, queue }, today) {
  let stored = 0;
  const draw = () => (byId("today").textContent = fill(gettext("Today: %(today)s"), { today }));

  async function ask() {
    if (document.hidden) return;
    const before = stored;
    const own = await session.call("GET", `projects/${queue.project}/my-progress/`).catch(() => null);
    if (own && stored === before && !outbox.waiting.length) today = own.today.sentences;
    draw();
  }

  outbox.addEventListener("stored", (event) => {
    const { item } = /** @type {CustomEvent} */ (event).detail;
    if (item.revision === null && item.project === queue.project) today++;
    stored++;
    draw();
  });
  document.addEventListener("visibilitychange", ask);
  setInterval(ask, ASK_EVERY_MS);
  draw();
}
