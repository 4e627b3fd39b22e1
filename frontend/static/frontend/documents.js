/** Names new metadata after what is typed beside it. */

const key = /** @type {HTMLInputElement} */ (document.getElementById("new-key"));
const nameValue = () => document.getElementById("new-value")?.setAttribute("data-key", key.value.trim());

key.addEventListener("input", nameValue);
// Somebody may have been quicker than this script.
nameValue();
