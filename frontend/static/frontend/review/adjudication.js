// The adjudication screen: pick a version with one key, or edit, and go on to the next dispute.
/** @import {Label, Range, Sentence, Span} from "../editor/types.js" */
import { request } from "../api.js";
import { byId } from "../editor/dom.js";
import { Editor } from "../editor/editor.js";
import { Keymap } from "../editor/keys.js";
import { inOrder, inside, overlaps, sameSpans, wholeGraphemes } from "../editor/spans.js";
import { loggedIn } from "../login.js";
import { reasonOf, tell } from "../messages.js";

/** @type {{sentence: Sentence & {base_revision: number | null}, versions: Span[][], labels: Label[], naming: number}} */
const { sentence, versions, labels, naming } = JSON.parse(byId("setup").textContent ?? "");
const form = byId("ruling");
const reason = /** @type {HTMLInputElement} */ (byId("reason"));
const following = document.getElementById("following");
const keymap = new Keymap();
const editor = new Editor({ sentence: byId("sentence"), controls: byId("controls"), keymap });
let saving = false;

/** @type {(selector: string) => HTMLElement[]} */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/** A span around a difference is no part of it. @type {(spans: Span[], range: Range) => Span[]} */
const within = (spans, range) =>
  spans.filter((s) => overlaps(s, range) && !(sentence.nested && inside(range, s))).sort(inOrder);

/** @param {Span[]} spans @param {Event} press */
async function save(spans, press) {
  if (saving || !editor.glance.allows(press)) return;
  saving = true;
  try {
    const ruling = { spans, naming, reason: reason.value, base_revision: sentence.base_revision };
    const { conflict } = await loggedIn(() => request("PUT", form.dataset.url ?? "", ruling));
    if (conflict) byId("overtaken").hidden = false;
    else if (following) return following.click();
    else return location.reload();
  } catch (error) {
    tell(form, reasonOf(error), "error");
  }
  saving = false;
}

/** @param {Span[]} spans */
function load(spans) {
  editor.edit((markup) => markup.commit({ spans: [...spans].sort(inOrder), focus: null }));
  editor.focus();
}

if (sentence.nested) await editor.learnNesting();
editor.show({ ...sentence, spans: wholeGraphemes(sentence.text, sentence.spans) }, labels);
byId("keys").append(...keymap.tables());

/** These keys are written on the page, so they are in no table.
 * @type {(key: string, run: (press: Event) => unknown) => void} */
const bind = (key, run) => keymap.add("", { keys: [key], title: "", run: (_, press) => run(press) });

for (const button of all("[data-pick]")) {
  const spans = versions[Number(button.dataset.pick)];
  button.onclick = (click) => save(spans, click);
  bind(button.dataset.key ?? "", (press) => save(spans, press));
  bind(`Shift+${button.dataset.key}`, () => load(spans));
}
bind("Enter", (press) => save(editor.spans, press));
bind("E", () => reason.focus());
bind("N", (press) => editor.glance.allows(press) && following?.click());

for (const button of all("[data-take]")) {
  const range = { start: Number(button.dataset.start), end: Number(button.dataset.end) };
  const reading = within(versions[Number(button.dataset.take)], range);
  const showState = () => {
    button.setAttribute("aria-pressed", String(sameSpans(within(editor.spans, range), reading)));
  };
  button.onclick = () => load([...editor.spans.filter((s) => !within([s], range).length), ...reading]);
  editor.addEventListener("change", showState);
  showState();
}

byId("save").onclick = (click) => {
  click.preventDefault();
  save(editor.spans, click);
};
// Enter ends the reason without saving: the version is still to be chosen.
reason.addEventListener("keydown", (event) => {
  if (!["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  editor.focus();
});
editor.focus();
