/** Sorting a label's names before it is split. A name moves, stays, or is left to students. */
export {};

const splitting = /** @type {HTMLFormElement} */ (document.getElementById("splitting"));
const ending = /** @type {HTMLInputElement} */ (document.getElementById("ending"));
const rows = [...splitting.querySelectorAll("tbody tr")].map((row) => [...row.querySelectorAll("input")]);

function count() {
  const moved = rows.filter(([moves]) => moves.checked).length;
  const kept = rows.filter(([, stays]) => stays.checked).length;
  const text = gettext("Names that move: %s. That stay: %s. Unticked: %s.");
  document.getElementById("ticked")?.replaceChildren(interpolate(text, [moved, kept, rows.length - moved - kept]));
}

splitting.addEventListener("change", ({ target }) => {
  const row = rows.find((ticks) => ticks.some((tick) => tick === target));
  for (const tick of row ?? []) tick.checked &&= tick === target;
  count();
});
function moveByEnding() {
  const wanted = ending.value.trim();
  for (const [moves, stays] of wanted ? rows : []) {
    if (moves.value.endsWith(wanted)) [moves.checked, stays.checked] = [true, false];
  }
  count();
}
document.getElementById("move-by-ending")?.addEventListener("click", moveByEnding);
// Enter here must not send the form.
ending?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  moveByEnding();
});
document.getElementById("keep-rest")?.addEventListener("click", () => {
  for (const [moves, stays] of rows) stays.checked = !moves.checked;
  count();
});
count();
