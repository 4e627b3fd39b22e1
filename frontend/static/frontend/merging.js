/** Keeps the names that are ticked for a merge while the reader searches and pages on. */

const form = /** @type {HTMLFormElement | null} */ (document.getElementById("merging"));
const KEY = `merging ${location.pathname}`;

/** @type {{label: string, names: string[]}} */
const chosen = JSON.parse(sessionStorage.getItem(KEY) ?? '{"label": "", "names": []}');

/** @returns {NodeListOf<HTMLInputElement>} */
const ticks = () => document.querySelectorAll("#names [data-text]");

/** @param {string} text @param {boolean} isChosen */
function choose(text, isChosen) {
  chosen.names = [...chosen.names.filter((name) => name !== text), ...(isChosen ? [text] : [])];
  sessionStorage.setItem(KEY, JSON.stringify(chosen));
  show();
}

/** @param {string} text */
function chip(text) {
  const sent = Object.assign(document.createElement("input"), { type: "checkbox", name: "names" });
  Object.assign(sent, { value: text, checked: true, hidden: true });
  const button = Object.assign(document.createElement("button"), { type: "button" });
  button.append(text);
  button.addEventListener("click", () => choose(text, false));
  return [sent, button];
}

function show() {
  const { label, names } = chosen;
  for (const tick of ticks()) {
    const fits = tick.dataset.nameLabel === label;
    tick.checked = fits && names.includes(tick.dataset.text ?? "");
    tick.disabled = !fits && names.length > 0;
  }
  document.getElementById("chosen-names")?.replaceChildren(...names.flatMap(chip));
  form?.querySelector("[name=label]")?.setAttribute("value", label);
  form?.querySelector("select")?.replaceChildren(...names.map((name) => new Option(name, name)));
  form?.querySelector(".primary")?.toggleAttribute("disabled", names.length < 2);
}

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement && target.dataset.text)) return;
  chosen.label = target.dataset.nameLabel ?? "";
  choose(target.dataset.text, target.checked);
});
// They stay on this page, in case the merge is refused.
form?.addEventListener("submit", () => sessionStorage.removeItem(KEY));
document.addEventListener("refreshed", show);
show();
