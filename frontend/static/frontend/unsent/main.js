// On every page, and before logging out: look for work that is only on this computer.
import { Store, TABLES } from "../desk/store.js";
import { byId, onDemand } from "../editor/dom.js";

const { owner = "", logout, editing = "" } = byId("unsent").dataset;
const opening = Promise.all([owner, `${owner}-reading`].map(Store.open));
let isClear = false;

/** False if the user would rather stay. */
async function look(isLeaving = false) {
  isClear = false;
  // A page that edits looks after its own store.
  const own = isLeaving ? -1 : ["desk", "reading"].indexOf(editing);
  const stores = (await opening).map((store, index) => (index === own ? new Store() : store));
  const held = await Promise.all(stores.flatMap((store) => TABLES.map((table) => store.all(table))));
  isClear = !held.flat().length;
  if (isClear) return (byId("unsent").hidden = true);
  return (await onDemand("unsent/sending.js"))?.settle(stores, isLeaving);
}

look();
addEventListener("focus", () => look());
document.querySelector(`form[action="${logout}"]`)?.addEventListener("submit", async (event) => {
  if (isClear && !editing) return;
  event.preventDefault();
  if ((await look(true).catch(() => {})) === false) return;
  dispatchEvent(new Event("warned"));
  /** @type {HTMLFormElement} */ (event.target).submit();
});
