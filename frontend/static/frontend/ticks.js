/** Keeps a list's ticks while its reader pages on, says how many there are, and sends them all.
 *
 * `parts/ticks.html` goes into the list's form. The ticks last until the list is asked for with
 * other filters, or an act has used them.
 */

/** @param {HTMLElement} summary @param {HTMLFormElement} form */
function keepTicks(summary, form) {
  const name = summary.dataset.ticks ?? "";
  const filters = [...new URLSearchParams(location.search)].filter(
    ([key, value]) => value && !["page", "cursor"].includes(key),
  );
  const [key, list] = [`ticks ${location.pathname}`, JSON.stringify(filters.sort())];
  const stored = JSON.parse(sessionStorage.getItem(key) ?? "{}");
  /** @type {Set<string>} */
  const ticked = new Set(stored.list === list ? stored.ticked : []);
  const elsewhere = summary.appendChild(document.createElement("span"));

  const boxes = () =>
    [...form.querySelectorAll("input")].filter((box) => box.name === name && !box.hidden);

  /** @param {string} value */
  const unseenBox = (value) =>
    Object.assign(document.createElement("input"), { type: "checkbox", name, value, checked: true, hidden: true });

  function show() {
    const here = boxes();
    for (const box of here) box.checked = ticked.has(box.value);
    const others = [...ticked].filter((value) => !here.some((box) => box.value === value));
    elsewhere.replaceChildren(...others.map(unseenBox));
    const text = others.length ? gettext("Ticked: %s, of which on other pages: %s") : gettext("Ticked: %s");
    summary.querySelector("[role=status]")?.replaceChildren(interpolate(text, [ticked.size, others.length]));
    summary.querySelector("button")?.toggleAttribute("hidden", !ticked.size);
    for (const button of form.querySelectorAll("[data-for-ticked]")) button.toggleAttribute("disabled", !ticked.size);
    const all = form.querySelector("[data-all]");
    if (all instanceof HTMLInputElement) all.checked = here.length > 0 && here.every((box) => box.checked);
    sessionStorage.setItem(key, JSON.stringify({ list, ticked: [...ticked] }));
  }

  /** @param {HTMLInputElement[]} changed @param {boolean} isTicked */
  function tick(changed, isTicked) {
    for (const { value } of changed) ticked[isTicked ? "add" : "delete"](value);
    show();
  }

  function clear() {
    ticked.clear();
    show();
  }

  form.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement)) return;
    if ("all" in target.dataset) tick(boxes(), target.checked);
    else if (target.name === name) tick([target], target.checked);
  });
  summary.querySelector("button")?.addEventListener("click", clear);
  form.addEventListener("sent", ({ target }) => target === form && clear());
  document.addEventListener("refreshed", show);
  addEventListener("pageshow", show);
  // Somebody may have been quicker than this script.
  tick(boxes().filter((box) => box.checked), true);
}

export function watchTicks() {
  for (const summary of document.querySelectorAll("[data-ticks]")) {
    const form = summary.closest("form");
    if (form && summary instanceof HTMLElement) keepTicks(summary, form);
  }
  // A page that acts on another page's ticks names that page.
  document.addEventListener("sent", ({ target }) => {
    if (target instanceof HTMLElement) sessionStorage.removeItem(`ticks ${target.dataset.usesTicksOf}`);
  });
}
