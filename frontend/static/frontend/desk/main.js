/** @import {Setup} from "./types.js" */
import { byId } from "../editor/dom.js";
import { listKeys } from "../editor/keys.js";
import { offerAsking } from "../guideline/asking.js";
import { offerGuideline } from "../guideline/panel.js";
import { Desk } from "./desk.js";
import { rehearseNext } from "./rehearsal.js";
import { offerSkip } from "./skip.js";
import { showStatus } from "./status.js";
import { Store } from "./store.js";
import { claimDesk } from "./tabs.js";
import { showTeamTags } from "./team.js";
import { showToday } from "./today.js";

/** @type {Setup} */
const setup = JSON.parse(byId("desk-setup").textContent);
const asked = new URLSearchParams(location.search);
const desk = new Desk(setup, await Store.open(setup.owner));
const { outbox, queue } = desk;

claimDesk(setup.owner, () => {
  outbox.handedOver = true;
  desk.refresh();
});
byId("take-over").onclick = () => location.reload();

async function practise(step = 1) {
  const { Practice } = await import("./practice.js");
  desk.practice = new Practice(desk, step);
  desk.show();
}
byId("practise").onclick = () => practise();

showToday(desk, setup.today);
const askWhy = offerSkip(desk);
offerAsking(desk);
offerGuideline(desk);
showStatus(desk);
showTeamTags(desk);
rehearseNext(desk);
if (setup.alone) (await import("./alone.js")).keepSupplied(desk);
if (setup.has_entities) {
  const { offerLinks } = await import("../editor/links.js");
  offerLinks(desk.editor, desk.session, desk, () => desk.item && `assignments/${desk.item.id}/`);
}
desk.addKey("?", gettext("Show or hide the keys"), () => desk.togglePanel(byId("keys")));
listKeys(desk.editor, desk);

await outbox.load();
await queue.load();
const toCome = [...setup.practice.lessons, ...queue.open, ...queue.done];
if (toCome.some(({ nested }) => nested)) await desk.editor.learnNesting();
const wanted = Number(asked.get("assignment"));
if (asked.has("practice") || !(setup.practised || wanted)) await practise(Number(asked.get("practice")));
else desk.show();
outbox.send();
const isOpen = wanted && (await (await import("./earlier.js")).revise(desk, wanted));
if (isOpen && asked.has("flag")) askWhy();
queue.refill();
