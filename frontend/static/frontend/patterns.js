/** Shows what a pattern would find, before it is added. */
import { request } from "./api.js";
import { colourLabels } from "./colours.js";
import { valuesOf } from "./form-values.js";
import { isFitToSend } from "./forms.js";
import { loggedIn } from "./login.js";
import { explain, tell } from "./messages.js";

/** @typedef {{text: string, count: number, before: string, after: string}} Found */

const form = /** @type {HTMLFormElement} */ (document.getElementById("new-pattern"));
const preview = /** @type {HTMLElement} */ (document.getElementById("pattern-preview"));
let latest = 0;

/** @param {string} name */
const field = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

function hide() {
  latest++;
  preview.hidden = true;
}

/** @param {Found} found @param {string} label */
function rowOf({ text, count, before, after }, label) {
  const row = document.createElement("tr");
  const mark = document.createElement("mark");
  mark.dataset.label = label;
  mark.textContent = text;
  row.insertCell().append(before, mark, after);
  Object.assign(row.insertCell(), { className: "figure", textContent: count.toLocaleString() });
  return row;
}

async function show() {
  hide();
  if (!isFitToSend(form)) return;
  const [turn, values] = [latest, valuesOf(form.elements)];
  try {
    const found = await loggedIn(() => request("POST", form.dataset.previews ?? "", values));
    if (turn !== latest) return;
    const counts = [found.matches, found.distinct, found.characters].map((n) => n.toLocaleString());
    const summary = gettext("Matches: %s, different ones: %s, in %s characters of the corpus.");
    preview.querySelector("p")?.replaceChildren(interpolate(summary, counts));
    const rows = found.names.map((/** @type {Found} */ name) => rowOf(name, values.label));
    preview.querySelector("tbody")?.replaceChildren(...rows);
    preview.querySelector("table")?.toggleAttribute("hidden", !rows.length);
    preview.hidden = false;
    tell(form, "");
    colourLabels();
  } catch (error) {
    if (turn === latest) tell(form, explain(error, [...form.elements], values), "error");
  }
}

document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest("[data-try]");
  if (!(button instanceof HTMLElement)) return;
  if (button.dataset.text) {
    field("text").value = button.dataset.text;
    field("label").value = button.dataset.for ?? "";
    field("inside_only").checked = "inside" in button.dataset;
    field("is_regex").checked = false;
  }
  show();
});
form.addEventListener("input", hide);
form.addEventListener("reset", hide);
