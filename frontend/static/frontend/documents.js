/** Ticking documents in the list, and naming new metadata. */

/** @param {string} selector @returns {HTMLInputElement[]} */
const all = (selector) => /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll(selector)]);

/** Also at the start, since somebody may have been quicker than this script. */
function followFields() {
  for (const field of all("#new-value")) field.dataset.key = all("#new-key")[0].value.trim();
  const hasChosen = all("[name=documents]:checked").length > 0;
  for (const button of all("[data-for-chosen]")) button.disabled = !hasChosen;
}

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  if ("all" in target.dataset) {
    for (const box of all("[name=documents]")) box.checked = target.checked;
  }
  followFields();
});
document.addEventListener("refreshed", followFields);
followFields();
