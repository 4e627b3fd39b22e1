// While an input method composes in a field, its keys and half-typed text reach no other script.
addEventListener("keydown", (event) => {
  // Safari ends a composition before it reports the key that ended it, as 229.
  if (!(event.isComposing || event.keyCode === 229)) return;
  if (!(/** @type {Element} */ (event.target).matches("textarea, input:read-write"))) return;
  event.stopImmediatePropagation();
  if (/^(Enter|Escape)$/.test(event.key)) event.preventDefault();
}, true);
addEventListener("input", (event) => {
  if (/** @type {InputEvent} */ (event).isComposing) event.stopImmediatePropagation();
}, true);
addEventListener("compositionend", ({ target }) => target?.dispatchEvent(new Event("input", { bubbles: true })));
