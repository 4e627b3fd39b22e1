/** @import {Setup} from "./types.js" */
import { Store } from "../desk/store.js";
import { byId, setAddress } from "../editor/dom.js";
import { Keymap, listKeys } from "../editor/keys.js";
import { Reader } from "./reader.js";
import { showStatus } from "./status.js";

const SETTLE_MS = 400;

/** @type {Setup} */
const setup = JSON.parse(byId("reading-setup").textContent);
const reader = new Reader(setup, await Store.open(`${setup.owner}-reading`));
const { scroll, corrections, keymap } = reader;
const asked = new URLSearchParams(location.search);
const place = /** @type {HTMLInputElement} */ (byId("place"));

/** @type {Record<string, (press: Event) => unknown>} */
const actions = {
  Enter: (press) => reader.editor.glance.allows(press) && reader.markSentence(),
  "Shift+Enter": (press) => reader.editor.glance.allows(press) && reader.markParagraph(),
  N: () => reader.step(1),
  B: () => reader.step(-1),
  "Shift+X": () => reader.discard(),
  Escape: () => reader.close(),
};
for (const [key, run] of Object.entries(actions)) {
  const title = document.querySelector(`[data-key="${key}"]`)?.getAttribute("title") ?? "";
  keymap.offer(byId("dock").getAttribute("aria-label") ?? "", key, title, run);
}

function begin() {
  const pointed = scroll.root.querySelector(".line.pointed");
  const { top, bottom } = pointed?.getBoundingClientRect() ?? { top: 0, bottom: 0 };
  const isInView = bottom > 0 && top < innerHeight;
  const line = isInView ? scroll.find(setup.target ?? 0)?.line : scroll.top?.line;
  if (line) reader.open(line);
}
// While the editor is closed, the arrows and Space must scroll the page.
const outside = new Keymap();
outside.add("", { keys: ["Enter"], title: "", run: begin });
outside.offer("", "?", "", () => byId("keys").toggleAttribute("hidden"));
document.getElementById("begin")?.addEventListener("click", begin);
if (setup.has_entities) {
  const { offerLinks } = await import("../editor/links.js");
  const path = () => reader.line && `projects/${setup.project}/sentences/${reader.line.id}/`;
  offerLinks(reader.editor, reader.session, reader, path);
}
listKeys(reader.editor, reader);

scroll.root.addEventListener("click", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const line = scroll.find(Number(target.closest(".line")?.getAttribute("data-id")))?.line;
  // A drag selects text to copy.
  if (!line || !getSelection()?.isCollapsed) return;
  const { start, end, label } = target.closest("mark")?.dataset ?? {};
  reader.open(line, label ? { start: Number(start), end: Number(end), label } : undefined);
});

let timer = 0;
const showShare = () => (byId("share").textContent = `${Math.floor(place.valueAsNumber / 10)}%`);
scroll.addEventListener("moved", () => {
  const isWhole = !!scroll.stretches.at(-1)?.is_last;
  byId("the-end").hidden = !isWhole;
  const { top } = scroll;
  if (!top || place.matches(":active")) return;
  const isAtEnd = isWhole && scroll.root.getBoundingClientRect().bottom <= innerHeight;
  place.valueAsNumber = isAtEnd ? 1000 : top.share * 1000;
  showShare();
  clearTimeout(timer);
  // A reload or a bookmark comes back to this place.
  const address = `${setup.pages}documents/${setup.document}/?from=${top.line.id}`;
  timer = setTimeout(() => setAddress(address), SETTLE_MS);
});
place.oninput = showShare;
place.onchange = async () => {
  await reader.jump(`share=${place.value}`);
  scroll.fill();
};
const refresh = () => reader.refresh().catch(() => {});
addEventListener("focus", refresh);
reader.addEventListener("linked", refresh);

async function arrive() {
  const id = setup.target ?? Number(asked.get("from"));
  await reader.jump(id > 0 ? `at=${id}` : "");
  const found = scroll.find(id);
  const correction = corrections.all.get(id);
  if (found && setup.target) {
    found.node.classList.add("pointed");
    const [start, end] = ["start", "end"].map((name) => Number(asked.get(name)));
    found.node.querySelector(`[data-start="${start}"][data-end="${end}"]`)?.classList.add("pointed");
  }
  await scroll.fill();
  found?.node.scrollIntoView({ block: setup.target ? "center" : "start" });
  scroll.dispatchEvent(new Event("moved"));
  if (correction && asked.has("edit")) reader.resume(correction);
}

history.scrollRestoration = "manual";
await corrections.load();
showStatus(reader);
corrections.send();
reader.session.addEventListener("retry", () => scroll.stretches.length || arrive());
await arrive();
