/** A class list can be added only as it was previewed: a change asks for a new preview. */

/** @typedef {{line: number, username: string, name: string, outcome: string, note: string}} Listed */

const form = /** @type {HTMLFormElement} */ (document.getElementById("class-list"));
const preview = /** @type {HTMLElement} */ (document.getElementById("class-preview"));
const add = /** @type {HTMLButtonElement} */ (preview.querySelector("button"));

/** Whether the form has changed since it was last sent. */
let isChanged = false;

function withdrawPreview() {
  isChanged = preview.hidden = add.disabled = true;
}

/** @param {Listed} person */
function rowOf({ username, name, outcome, note }) {
  const row = document.createElement("tr");
  for (const text of [username, name, note]) row.insertCell().textContent = text;
  row.className = outcome === "refused" ? "error" : "";
  return row;
}

/** @param {{people: Listed[], passed_over: string[]}} answer */
function showPreview({ people, passed_over: passedOver }) {
  /** @param {string} outcome */
  const count = (outcome) => people.filter((person) => person.outcome === outcome).length;
  const [summary, unread] = preview.querySelectorAll("p");
  const counts = { listed: people.length, made: count("new"), refused: count("refused") };
  const text = counts.refused
    ? gettext("Of these people, %(refused)s cannot be added. Mend or delete their lines, and preview again.")
    : gettext("People listed: %(listed)s. New accounts: %(made)s. Check that logins and names are in the right columns.");
  summary.textContent = interpolate(text, counts, true);
  unread.textContent = interpolate(gettext("Not read as people: %s"), [passedOver.join(" / ")]);
  unread.hidden = !passedOver.length;
  preview.querySelector("tbody")?.replaceChildren(...people.map(rowOf));
  preview.hidden = false;
  add.disabled = counts.refused > 0;
  summary.focus();
}

form.addEventListener("input", withdrawPreview);
form.addEventListener("reset", withdrawPreview);
form.addEventListener("submit", () => form.hasAttribute("aria-busy") || (isChanged = false));
form.addEventListener("sent", (event) => {
  const answer = /** @type {CustomEvent} */ (event).detail;
  if (answer.people && !isChanged) showPreview(answer);
});

const days = /** @type {HTMLFormElement} */ (document.getElementById("work-sheet"));
days.addEventListener("input", () => {
  const [first, last] = days.querySelectorAll("input");
  last.min = first.value;
});

export {};
