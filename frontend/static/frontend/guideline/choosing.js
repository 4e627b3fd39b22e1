/** The work that a ruling touches follows its example and the supervisor's ticks. Both are kept in
 * the address, so they outlast paging and a reload, and only the server says what is queued. */
import { showSaved } from "../controls.js";
import { element, setAddress } from "../editor/dom.js";
import { refresh } from "../live.js";

const PAUSE_MS = 300;

/** @type {(selector: string) => HTMLInputElement[]} */
const inputs = (selector) => /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll(selector)]);

/** @param {string} view A query whose `kind` and `page` say which lines to show. */
function showTouched(view) {
  const given = inputs("[data-query]:not([type=checkbox]:not(:checked))");
  const query = new URLSearchParams([["chosen", ""], ...given.map(({ name, value }) => [name, value])]);
  for (const [name, value] of new URLSearchParams(view)) {
    if (name === "kind" || name === "page") query.set(name, value);
  }
  setAddress(`${location.pathname}?${query}`);
  return refresh();
}

/** A tick takes the place of the narrower ones under it. @param {HTMLInputElement} tick */
function choose({ value, checked, dataset }) {
  const overruled = [value, ...(dataset.choice ?? "").split(" ")];
  for (const old of inputs("#choices input")) {
    const isNameUnder = !value.includes(":") && old.value.startsWith(`${value}:`);
    if (isNameUnder || overruled.includes(old.value)) old.remove();
  }
  const name = checked ? "include" : "exclude";
  const choice = Object.assign(element("input", ""), { type: "checkbox", name, value, checked: true });
  choice.dataset.query = "";
  document.getElementById("choices")?.append(choice);
  showTouched(location.search);
}

/** @param {HTMLElement} touched */
function follow(touched) {
  let timer = 0;
  document.addEventListener("input", ({ target }) => {
    if (!(target instanceof HTMLInputElement)) return;
    if (target.matches("[data-choice]")) choose(target);
    if (!target.matches("[data-query]")) return;
    clearTimeout(timer);
    timer = setTimeout(() => showTouched(""), PAUSE_MS);
  });
  // Leaving the page would lose the rule that is being written.
  touched.addEventListener("click", async (event) => {
    const link = /** @type {Element} */ (event.target).closest("a[href^='?']");
    if (!(link instanceof HTMLAnchorElement)) return;
    event.preventDefault();
    const isPaging = link.closest(".paging");
    await showTouched(link.search);
    if (isPaging) touched.scrollIntoView();
  });
  document.addEventListener("refreshed", () => inputs("[data-choice]").forEach(showSaved));
  // Typed before this script arrived, or restored by the browser.
  if (inputs("[data-query]").some(({ value, defaultValue }) => value !== defaultValue)) showTouched("");
}

const touched = document.getElementById("touched");
if (touched) follow(touched);
